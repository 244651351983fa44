#include "dsp/fdn.h"

#include "base/random.h"
#include "base/statistics.h"
#include "base/units.h"
#include "dsp/fdn_kernels.h"
#include "dsp/fft.h"
#include "dsp/pink.h"
#include "dsp/samples.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINES = TW_FDN_LINES,
    CHUNK = TW_FDN_CHUNK_FRAMES,
    SHELVES = TW_FDN_MAX_SHELVES,
    OCTAVES = SHELVES + 1, /* 31.5 Hz to 16 kHz */
    FIT_ROUNDS = 12,
    OCTAVE_POINTS = 8, /* across an octave */
    STEP_FRAMES = 32   /* between two steps of a glide */
};

_Static_assert((int)TW_FDN_MAX_OUTPUTS == (int)LINES, "each line is an output");

/* The banks of delay lines: the two stages of the input diffuser, and the feedback loop. */
enum { FINE, COARSE, LOOP, BANKS };

/* Ours. A trip round a line of mean length loses 3 dB, and the total delay is 0.8 of the decay
 * time. The total delay in seconds is the modal density in modes per hertz, and at this density
 * the modes overlap, so that none rings alone. */
#define TRIPS_PER_T60 20.0
#define SHORTEST_MEAN_S 0.002
#define LONGEST_MEAN_S 0.1

/* The range of each bank's lengths, relative to the loop's mean. The diffuser spreads the input
 * over one mean length, which fills the wait for the first trip. */
static const struct {
    double shortest, longest;
} bank_ranges[BANKS] = {[FINE] = {0, 0.15}, [COARSE] = {0, 0.85}, [LOOP] = {0.5, 1.5}};

/* No trip loses more, so that the shelves stay gentle and their product stays below 1. */
#define MAX_TRIP_LOSS_DB 30.0

#define MID_T30_DB 20.0
#define MAX_CORRECTION 2.0  /* a factor on a decay */
#define HIGHEST_CORNER 0.45 /* of the rate */
#define GLIDE_S 0.05
#define NEAR_FRACTION 1e-4

/* Each line is a ring buffer with room for a chunk on either side of its delay. A guard region
 * repeats its start after its end, so that a chunk never wraps. */
enum { SPARE_FRAMES = 2 * CHUNK, GUARD_FRAMES = CHUNK };

typedef struct bank {
    float *samples[LINES];
    size_t length[LINES], at[LINES];
    float sign[LINES];
} bank;

struct tw_fdn {
    tw_fdn_shelves shelves;
    tw_fdn_absorb_kernel *absorb;
    double rate_hz;
    int octaves;            /* that begin below the highest corner */
    double corner[SHELVES]; /* between two octaves, warped */
    /* The decay rate in dB a second between each two corners: as it is, and where it glides to. */
    double level[OCTAVES], target[OCTAVES];
    bool has_started;
    size_t frames_to_step;
    size_t longest_chunk; /* no longer than the loop's shortest line */
    bank banks[BANKS];
    float store[];
};

/* ---- Design ---- */

/* Frequency prewarped for the bilinear transform. */
static double warped(const tw_fdn *fdn, double hz)
{
    return tan(TW_PI * fmin(hz / fdn->rate_hz, HIGHEST_CORNER));
}

static bool is_prime(size_t number)
{
    for (size_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return true;
}

/* Stratified sampling: one length from each sixteenth of the range. The loop's are distinct
 * primes, so that echoes seldom coincide. Returns the frames that their rings take. */
static size_t draw_lengths(bank *lines, int kind, double mean_frames, tw_random *random)
{
    double from = bank_ranges[kind].shortest, width = bank_ranges[kind].longest - from;
    size_t sum = 0, length = 0;
    for (int i = 0; i < LINES; i++) {
        double fraction = tw_random_between(random, i, i + 1) / LINES;
        length = (size_t)fmax(mean_frames * (from + width * fraction), (double)length + 1);
        while (kind == LOOP && !is_prime(length))
            length++;
        size_t other = tw_random_bits(random) % (size_t)(i + 1); /* Fisher-Yates, inside out */
        lines->length[i] = lines->length[other];
        lines->length[other] = length;
        lines->sign[i] = tw_random_bits(random) & 1 ? 1 : -1;
        sum += length + SPARE_FRAMES + GUARD_FRAMES;
    }
    return sum;
}

tw_fdn *tw_fdn_create(const tw_fdn_options *options)
{
    double mean_s =
        tw_clamp(options->nominal_t60_s / TRIPS_PER_T60, SHORTEST_MEAN_S, LONGEST_MEAN_S);
    tw_random random = {options->seed};
    bank banks[BANKS] = {0};
    size_t frames = CHUNK; /* to prefetch from, after the last ring */
    for (int kind = 0; kind < BANKS; kind++)
        frames += draw_lengths(&banks[kind], kind, mean_s * options->rate_hz, &random);

    size_t alignment = _Alignof(tw_fdn), bytes = sizeof(tw_fdn) + frames * sizeof(float);
    tw_fdn *fdn = aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
    if (!fdn)
        return NULL;
    memset(fdn, 0, bytes);
    memcpy(fdn->banks, banks, sizeof banks);
    float *next = fdn->store;
    for (bank *lines = fdn->banks; lines < fdn->banks + BANKS; lines++)
        for (int i = 0; i < LINES; i++) {
            lines->samples[i] = next;
            next += lines->length[i] + SPARE_FRAMES + GUARD_FRAMES;
        }
    fdn->longest_chunk = CHUNK;
    for (int i = 0; i < LINES; i++)
        fdn->longest_chunk = tw_min_size(fdn->longest_chunk, banks[LOOP].length[i]);

    fdn->rate_hz = options->rate_hz;
    for (fdn->octaves = 1; fdn->octaves < OCTAVES; fdn->octaves++) {
        double corner_hz = tw_band_low_hz(tw_bands_all(TW_BANDS_OCTAVE), fdn->octaves);
        if (corner_hz >= HIGHEST_CORNER * fdn->rate_hz)
            break;
        fdn->corner[fdn->octaves - 1] = warped(fdn, corner_hz);
    }
    fdn->shelves.count = fdn->octaves - 1;
    fdn->absorb = TW_KERNEL(tw_fdn_absorb);
    return fdn;
}

void tw_fdn_destroy(tw_fdn *fdn)
{
    free(fdn);
}

/* A second-order Butterworth high shelf from 0 dB to `step_db`, and half of that at its corner. */
static void design_shelf(tw_fdn_shelf *section, int line, double corner, double step_db)
{
    double spread = tw_amplitude(step_db / 4), squared = spread * spread;
    double zero = corner / spread, pole = corner * spread;
    double a0 = 1 + sqrt(2) * pole + pole * pole, scale = squared * squared / a0;
    section->b0[line] = scale * (1 + sqrt(2) * zero + zero * zero);
    section->b1[line] = scale * 2 * (zero * zero - 1);
    section->b2[line] = scale * (1 - sqrt(2) * zero + zero * zero);
    section->a1[line] = 2 * (pole * pole - 1) / a0;
    section->a2[line] = (1 - sqrt(2) * pole + pole * pole) / a0;
}

/* Each line's absorption filter loses the decay rate times the line's delay: a gain for the
 * lowest octave, and then a shelf at each corner for the step to the next. */
static void design_filters(tw_fdn *fdn)
{
    for (int line = 0; line < LINES; line++) {
        double trip_s = (double)fdn->banks[LOOP].length[line] / fdn->rate_hz;
        double below_db = fmin(fdn->level[0] * trip_s, MAX_TRIP_LOSS_DB);
        fdn->shelves.gain[line] = tw_amplitude(-below_db);
        for (int i = 1; i < fdn->octaves; i++) {
            double above_db = fmin(fdn->level[i] * trip_s, MAX_TRIP_LOSS_DB);
            design_shelf(&fdn->shelves.items[i - 1], line, fdn->corner[i - 1], below_db - above_db);
            below_db = above_db;
        }
    }
}

/* The decay rate at one frequency, were the shelves set to their targets. For small steps their
 * responses in dB add up linearly. */
static double decay_at(const tw_fdn *fdn, double hz)
{
    double decay = fdn->target[0], at = warped(fdn, hz);
    for (int i = 1; i < fdn->octaves; i++)
        decay += (fdn->target[i] - fdn->target[i - 1]) / (1 + pow(fdn->corner[i - 1] / at, 4));
    return decay;
}

/* The decay rate that a T30 would measure in an octave: the slope of Schroeder's backward
 * integral, half way along its range. By then the slower side of the octave dominates. */
static double measured_decay(const tw_fdn *fdn, int octave, double wanted)
{
    tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
    double low_hz = tw_band_low_hz(octaves, octave), high_hz = tw_band_high_hz(octaves, octave);
    double decay[OCTAVE_POINTS], slowest = INFINITY, power = 0, energy = 0;
    for (int i = 0; i < OCTAVE_POINTS; i++) {
        decay[i] = decay_at(fdn, low_hz + (high_hz - low_hz) * (i + 0.5) / OCTAVE_POINTS);
        slowest = fmin(slowest, decay[i]);
    }
    for (int i = 0; i < OCTAVE_POINTS; i++) {
        double left = tw_tau(MID_T30_DB * (decay[i] - slowest) / wanted);
        power += left;
        energy += left / decay[i];
    }
    return power / energy;
}

/* Ours. A shelf leaks into the octaves beside it, so the targets are corrected by fixed-point
 * iteration until each octave measures right. Every one stays a loss, so the loop is stable. */
void tw_fdn_set_decay(tw_fdn *fdn, const double t60_s[TW_THIRDS])
{
    double wanted[OCTAVES] = {0};
    for (int i = 0; i < fdn->octaves; i++) {
        double time_s = t60_s[tw_band_middle_third(tw_bands_all(TW_BANDS_OCTAVE), i)];
        fdn->target[i] = wanted[i] = 60 / fmin(fmax(time_s, TW_FDN_SHORTEST_S), TW_FDN_LONGEST_S);
    }
    for (int round = 0; round < FIT_ROUNDS; round++)
        for (int i = 0; i < fdn->octaves; i++)
            fdn->target[i] =
                tw_clamp(fdn->target[i] * wanted[i] / measured_decay(fdn, i, wanted[i]),
                         wanted[i] / MAX_CORRECTION, wanted[i] * MAX_CORRECTION);
    if (!fdn->has_started) {
        memcpy(fdn->level, fdn->target, sizeof fdn->level);
        design_filters(fdn);
    }
}

static void step_glide(tw_fdn *fdn)
{
    double fraction = STEP_FRAMES / (GLIDE_S * fdn->rate_hz);
    bool has_moved = false;
    for (int i = 0; i < fdn->octaves; i++) {
        double left = fdn->target[i] - fdn->level[i];
        if (fabs(left) > NEAR_FRACTION * fdn->target[i]) {
            fdn->level[i] += fraction * left;
            has_moved = true;
        }
    }
    if (has_moved)
        design_filters(fdn);
    fdn->frames_to_step = STEP_FRAMES;
}

/* ---- Processing ---- */

/* The lines are too many for the hardware prefetcher. Past the end of a ring this is harmless. */
static void prefetch_chunk(const float *samples)
{
    __builtin_prefetch(samples + CHUNK / 2 - 1);
    __builtin_prefetch(samples + CHUNK - 1);
}

/* Reads the chunk that was written one delay before the next write. */
static void read_bank(const bank *lines, tw_fdn_chunk *restrict chunk)
{
    for (int i = 0; i < LINES; i++) {
        size_t at = lines->at[i], length = lines->length[i];
        const float *from = lines->samples[i] + (at < length ? at + SPARE_FRAMES : at - length);
        float sign = lines->sign[i];
        prefetch_chunk(from + CHUNK);
#pragma GCC unroll 8
        for (size_t n = 0; n < CHUNK; n++)
            chunk->lines[i][n] = sign * from[n];
    }
}

/* The whole chunk is written, and the next overwrites whatever lies beyond its valid frames. */
static void write_bank(const bank *lines, const tw_fdn_chunk *restrict chunk)
{
    for (int i = 0; i < LINES; i++) {
        float *ring = lines->samples[i];
        size_t at = lines->at[i], size = lines->length[i] + SPARE_FRAMES;
#pragma GCC unroll 8
        for (size_t n = 0; n < CHUNK; n++)
            ring[at + n] = tw_flushf(chunk->lines[i][n]);
        if (at < GUARD_FRAMES)
            memcpy(ring + size, ring, GUARD_FRAMES * sizeof *ring);
        else if (at + CHUNK > size)
            memcpy(ring, ring + size, (at + CHUNK - size) * sizeof *ring);
    }
}

static void advance_bank(bank *lines, size_t frames)
{
    for (int i = 0; i < LINES; i++) {
        size_t at = lines->at[i] + frames, size = lines->length[i] + SPARE_FRAMES;
        lines->at[i] = at < size ? at : at - size;
    }
}

/* The orthogonal Hadamard matrix of order 4, on lines that lie `stride` apart. */
static inline void hadamard4(float (*lines)[CHUNK], size_t stride)
{
    for (size_t n = 0; n < CHUNK; n++) {
        float w = lines[0][n], x = lines[stride][n], y = lines[2 * stride][n],
              z = lines[3 * stride][n];
        lines[0][n] = ((w + x) + (y + z)) / 2;
        lines[stride][n] = ((w - x) + (y - z)) / 2;
        lines[2 * stride][n] = ((w + x) - (y + z)) / 2;
        lines[3 * stride][n] = ((w - x) - (y - z)) / 2;
    }
}

/* Order 16 is the Kronecker product of two of order 4: along the rows of a square of lines, and
 * then down its columns. */
static void hadamard16(tw_fdn_chunk *chunk)
{
    for (size_t row = 0; row < 4; row++)
        hadamard4(chunk->lines + 4 * row, 1);
    for (size_t column = 0; column < 4; column++)
        hadamard4(chunk->lines + column, 4);
}

/* The diffuser's lines may be shorter than a chunk, so each is written before it is read. */
static void diffuse_input(const tw_fdn *fdn, const float *input, size_t frames, tw_fdn_chunk *chunk)
{
    float padded[CHUNK] = {0};
    memcpy(padded, input, frames * sizeof *input);
    for (int i = 0; i < LINES; i++)
        memcpy(chunk->lines[i], padded, sizeof padded);
    write_bank(&fdn->banks[FINE], chunk);
    read_bank(&fdn->banks[FINE], chunk);
    hadamard16(chunk);
    write_bank(&fdn->banks[COARSE], chunk);
    read_bank(&fdn->banks[COARSE], chunk);
}

/* One chunk round the loop. `chunk` receives what enters the lines, which is also the output. */
static void circulate(tw_fdn *fdn, const float *input, size_t frames, tw_fdn_chunk *chunk)
{
    assert(frames <= fdn->longest_chunk);
    tw_fdn_chunk diffused;
    diffuse_input(fdn, input, frames, &diffused);
    read_bank(&fdn->banks[LOOP], chunk);
    fdn->absorb(&fdn->shelves, chunk, frames);
    for (int i = 0; i < LINES; i++)
        for (size_t n = 0; n < CHUNK; n++)
            chunk->lines[i][n] += diffused.lines[i][n];
    hadamard16(chunk);
    write_bank(&fdn->banks[LOOP], chunk);
    for (int kind = 0; kind < BANKS; kind++)
        advance_bank(&fdn->banks[kind], frames);
}

void tw_fdn_process(tw_fdn *fdn, const float *input, size_t frames, float *outputs, size_t count)
{
    assert(count <= TW_FDN_MAX_OUTPUTS);
    fdn->has_started = true;
    for (size_t done = 0; done < frames;) {
        if (fdn->frames_to_step == 0)
            step_glide(fdn);
        size_t length =
            tw_min_size(tw_min_size(frames - done, fdn->frames_to_step), fdn->longest_chunk);
        tw_fdn_chunk chunk;
        circulate(fdn, input + done, length, &chunk);
        for (size_t i = 0; i < count; i++)
            tw_copy_flushed(chunk.lines[i], outputs + i * frames + done, length);
        fdn->frames_to_step -= length;
        done += length;
    }
}

/* ---- The scalar reference of the absorption filters ---- */

/* One frame of every line through a biquad in transposed direct form II. */
static void pass_shelf(tw_fdn_shelf *s, double *restrict values)
{
    for (int i = 0; i < TW_FDN_LINES; i++) {
        double in = values[i], out = s->b0[i] * in + s->state[0][i];
        s->state[0][i] = s->b1[i] * in - s->a1[i] * out + s->state[1][i];
        s->state[1][i] = s->b2[i] * in - s->a2[i] * out;
        values[i] = out;
    }
}

void tw_fdn_absorb(tw_fdn_shelves *shelves, tw_fdn_chunk *chunk, size_t frames)
{
    for (size_t frame = 0; frame < frames; frame++) {
        double values[TW_FDN_LINES];
        for (int i = 0; i < TW_FDN_LINES; i++)
            values[i] = shelves->gain[i] * chunk->lines[i][frame];
        for (int i = 0; i < shelves->count; i++)
            pass_shelf(&shelves->items[i], values);
        for (int i = 0; i < TW_FDN_LINES; i++)
            chunk->lines[i][frame] = (float)values[i];
    }
    for (tw_fdn_shelf *s = shelves->items; s < shelves->items + shelves->count; s++)
        for (int i = 0; i < TW_FDN_LINES; i++) {
            s->state[0][i] = tw_flush(s->state[0][i]);
            s->state[1][i] = tw_flush(s->state[1][i]);
        }
}

/* ---- Selecting a seed ---- */

enum { CANDIDATES = 6, TEST_THIRD = TW_AT_125_HZ /* the middle of its octave */ };

/* The decay times worth selecting for. A longer one has modes enough, and a shorter one is lost
 * in the ringing of any band filter. */
#define SHORTEST_S 0.15
#define LONGEST_S 1.5

/* A response is measured until it has fallen by 54 dB, and the FFT has room for the filter to ring.
 */
#define MEASURED_T60S 0.9
#define RINGING_S 0.1

/* The range of a T30. */
#define FROM_DB 5.0
#define TO_DB 35.0

/* Band-passes the bins to the test octave, and equalises its thirds as the renderer will. */
static void isolate_octave(tw_fft *fft, double rate_hz)
{
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    size_t bins = fft->size / 2 + 1;
    double bin_hz = rate_hz / (double)fft->size, *power = fft->samples, level_db[3];
    for (size_t bin = 0; bin < bins; bin++)
        power[bin] = tw_power(fft->bins[bin]);
    for (int i = 0; i < 3; i++)
        level_db[i] = -tw_loss_db(tw_pink_mean(power, bins, bin_hz,
                                               tw_band_low_hz(thirds, TEST_THIRD - 1 + i),
                                               tw_band_high_hz(thirds, TEST_THIRD - 1 + i)));
    fft->bins[0] = 0;
    for (size_t bin = 1; bin < bins; bin++) {
        double ratio = (double)bin * bin_hz / tw_band_centre_hz(thirds, TEST_THIRD);
        double side = tw_clamp(3 * log2(ratio), -1, 1); /* in thirds */
        double third_db = level_db[1] + fabs(side) * (level_db[side < 0 ? 0 : 2] - level_db[1]);
        double off = sqrt(2) * (ratio - 1 / ratio); /* 1 at the edge of a Butterworth band */
        fft->bins[bin] *= tw_amplitude(-third_db) / sqrt(1 + pow(off, 6));
    }
}

/* T30 in frames: the least-squares slope of Schroeder's backward integral, extended to 60 dB. */
static double t30_frames(double *samples, size_t frames)
{
    double total = 0;
    for (size_t n = frames; n-- > 0;)
        samples[n] = total += samples[n] * samples[n];
    tw_line_fit fit = {0};
    for (size_t n = 0; n < frames; n++) {
        double down_db = tw_loss_db(samples[n] / total);
        if (down_db >= FROM_DB && down_db <= TO_DB)
            tw_line_fit_add(&fit, (double)n, down_db);
    }
    return 60 / tw_line_fit_slope(&fit);
}

static bool transform_response(const tw_fdn_options *options, const double *t60_s, size_t frames,
                               tw_fft *fft)
{
    tw_fdn *fdn = tw_fdn_create(options);
    float *response = calloc(frames, sizeof *response);
    bool allocated = fdn && response;
    if (allocated) {
        response[0] = 1;
        tw_fdn_set_decay(fdn, t60_s);
        tw_fdn_process(fdn, response, frames, response, 1);
        tw_fft_forward_padded(fft, response, frames);
    }
    free(response);
    tw_fdn_destroy(fdn);
    return allocated;
}

bool tw_fdn_select(tw_fdn_options *options, const double t60_s[TW_THIRDS])
{
    double time_s = t60_s[TEST_THIRD], rate_hz = options->rate_hz, best_error = INFINITY;
    if (!(time_s >= SHORTEST_S && time_s <= LONGEST_S))
        return true;
    size_t frames = (size_t)(MEASURED_T60S * time_s * rate_hz);
    tw_fft *fft = tw_fft_create(tw_power_of_two(frames + (size_t)(RINGING_S * rate_hz)));
    tw_random seeds = {options->seed};
    tw_fdn_options candidate = *options;
    bool allocated = fft != NULL;
    for (int i = 0; allocated && i < CANDIDATES; i++) {
        candidate.seed = tw_random_bits(&seeds);
        allocated = transform_response(&candidate, t60_s, frames, fft);
        isolate_octave(fft, rate_hz);
        tw_fft_inverse(fft);
        double error_s = fabs(t30_frames(fft->samples, frames) / rate_hz - time_s);
        if (error_s < best_error) {
            best_error = error_s;
            *options = candidate;
        }
    }
    tw_fft_destroy(fft);
    return allocated;
}
