#include "dsp/fdn.h"

#include "base/random.h"
#include "base/units.h"
#include "dsp/fdn_shelves.h"
#include "dsp/samples.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES = TW_FDN_LINES,
    RUN = TW_FDN_RUN_FRAMES,
    SHELVES = TW_FDN_MAX_SHELVES,
    OCTAVES = SHELVES + 1, /* 31.5 Hz to 16 kHz */
    FIT_ROUNDS = 12,
    READ_POINTS = 8, /* across an octave */
    STEP_FRAMES = 32 /* between two steps of a glide */
};

_Static_assert((int)TW_FDN_MAX_OUTPUTS == (int)LINES, "each line is an output");

/* The banks of lines: two that spread the input, and the loop. */
enum { FINE, COARSE, LOOP, BANKS };

/* Ours. A trip round a line of mean length loses 3 dB, and the lines together hold 0.8 of the decay
 * time. That is as many modes to a hertz, so they overlap and none rings alone. */
#define TRIPS_PER_T60 20.0
#define SHORTEST_MEAN_S 0.002
#define LONGEST_MEAN_S 0.1

/* In mean lengths. The input is spread over one, which fills the wait for the first trip. */
static const struct {
    double shortest, longest;
} bank_ranges[BANKS] = {[FINE] = {0, 0.15}, [COARSE] = {0, 0.85}, [LOOP] = {0.5, 1.5}};

/* No trip loses more, so that the shelves stay gentle and their product stays below 1. */
#define MAX_TRIP_LOSS_DB 30.0

#define READ_AT_DB 20.0
#define MAX_CORRECTION 2.0  /* a factor on a decay */
#define HIGHEST_CORNER 0.45 /* of the rate */
#define GLIDE_S 0.05
#define NEAR_SHARE 1e-4

/* Each line is a ring with room for a run on either side of its delay. The ring's start is repeated
 * after its end, so that a run never wraps. */
enum { SPARE_FRAMES = 2 * RUN, REPEATED_FRAMES = RUN };

typedef struct bank {
    float *samples[LINES];
    size_t length[LINES], at[LINES];
    float sign[LINES];
} bank;

struct tw_fdn {
    tw_fdn_shelves shelves;
    tw_shelving_kernel *shelve;
    double rate_hz;
    int octaves;            /* that begin below the highest corner */
    double corner[SHELVES]; /* between two octaves, warped */
    /* The decay in dB a second of each level between two corners. */
    double level[OCTAVES], target[OCTAVES];
    bool was_heard;
    size_t frames_to_step;
    size_t longest_run; /* which reads nothing from the loop that it has yet to write */
    bank banks[BANKS];
    float store[];
};

/* Frequency as the bilinear transform sees it. */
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

/* One length from each sixteenth of the range. The loop's are different primes, so that echoes
 * seldom coincide. Gives the frames that their rings take. */
static size_t draw_bank(bank *lines, int kind, double mean_frames, tw_random *random)
{
    double from = bank_ranges[kind].shortest, span = bank_ranges[kind].longest - from;
    size_t sum = 0, length = 0;
    for (int i = 0; i < LINES; i++) {
        double share = tw_random_between(random, i, i + 1) / LINES;
        length = (size_t)fmax(mean_frames * (from + span * share), (double)length + 1);
        while (kind == LOOP && !is_prime(length))
            length++;
        size_t place = tw_random_bits(random) % (size_t)(i + 1); /* shuffled as they come */
        lines->length[i] = lines->length[place];
        lines->length[place] = length;
        lines->sign[i] = tw_random_bits(random) & 1 ? 1 : -1;
        sum += length + SPARE_FRAMES + REPEATED_FRAMES;
    }
    return sum;
}

tw_fdn *tw_fdn_create(const tw_fdn_options *options)
{
    double mean_s = tw_clamp(options->suits_t60_s / TRIPS_PER_T60, SHORTEST_MEAN_S, LONGEST_MEAN_S);
    tw_random random = {options->seed};
    bank banks[BANKS] = {0};
    size_t frames = RUN; /* to prefetch from, after the last ring */
    for (int kind = 0; kind < BANKS; kind++)
        frames += draw_bank(&banks[kind], kind, mean_s * options->rate_hz, &random);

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
            next += lines->length[i] + SPARE_FRAMES + REPEATED_FRAMES;
        }
    fdn->longest_run = RUN;
    for (int i = 0; i < LINES; i++)
        fdn->longest_run = tw_min_size(fdn->longest_run, banks[LOOP].length[i]);

    fdn->rate_hz = options->rate_hz;
    for (fdn->octaves = 1; fdn->octaves < OCTAVES; fdn->octaves++) {
        double corner_hz = tw_band_low_hz(tw_bands_all(TW_BANDS_OCTAVE), fdn->octaves);
        if (corner_hz >= HIGHEST_CORNER * fdn->rate_hz)
            break;
        fdn->corner[fdn->octaves - 1] = warped(fdn, corner_hz);
    }
    fdn->shelves.count = fdn->octaves - 1;
    fdn->shelve = TW_KERNEL(tw_shelve);
    return fdn;
}

void tw_fdn_destroy(tw_fdn *fdn)
{
    free(fdn);
}

/* A Butterworth shelf from 0 dB up to `step_db`, which is half way there at its corner. */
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

/* What gentle shelves make of the target levels at a frequency. */
static double decay_at(const tw_fdn *fdn, double hz)
{
    double decay = fdn->target[0], at = warped(fdn, hz);
    for (int i = 1; i < fdn->octaves; i++)
        decay += (fdn->target[i] - fdn->target[i - 1]) / (1 + pow(fdn->corner[i - 1] / at, 4));
    return decay;
}

/* What a measurement reads in an octave: the slope of its backward integral, half way along a T30.
 * By then the slower side of the octave has the greater part. */
static double decay_read(const tw_fdn *fdn, int octave, double wanted)
{
    tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
    double low_hz = tw_band_low_hz(octaves, octave), high_hz = tw_band_high_hz(octaves, octave);
    double decay[READ_POINTS], slowest = INFINITY, power = 0, energy = 0;
    for (int i = 0; i < READ_POINTS; i++) {
        decay[i] = decay_at(fdn, low_hz + (high_hz - low_hz) * (i + 0.5) / READ_POINTS);
        slowest = fmin(slowest, decay[i]);
    }
    for (int i = 0; i < READ_POINTS; i++) {
        double left = tw_tau(READ_AT_DB * (decay[i] - slowest) / wanted);
        power += left;
        energy += left / decay[i];
    }
    return power / energy;
}

/* Ours. A shelf leaks into the octaves beside it, so the levels are corrected until each octave
 * reads right. Every level stays a loss, so nothing can grow. */
void tw_fdn_set_decay(tw_fdn *fdn, const double t60_s[TW_THIRDS])
{
    double wanted[OCTAVES] = {0};
    for (int i = 0; i < fdn->octaves; i++) {
        double time_s = t60_s[tw_band_middle_third(tw_bands_all(TW_BANDS_OCTAVE), i)];
        fdn->target[i] = wanted[i] = 60 / fmin(fmax(time_s, TW_FDN_SHORTEST_S), TW_FDN_LONGEST_S);
    }
    for (int round = 0; round < FIT_ROUNDS; round++)
        for (int i = 0; i < fdn->octaves; i++)
            fdn->target[i] = tw_clamp(fdn->target[i] * wanted[i] / decay_read(fdn, i, wanted[i]),
                                      wanted[i] / MAX_CORRECTION, wanted[i] * MAX_CORRECTION);
    if (!fdn->was_heard) {
        memcpy(fdn->level, fdn->target, sizeof fdn->level);
        design_filters(fdn);
    }
}

static void take_step(tw_fdn *fdn)
{
    double share = STEP_FRAMES / (GLIDE_S * fdn->rate_hz);
    bool has_moved = false;
    for (int i = 0; i < fdn->octaves; i++) {
        double left = fdn->target[i] - fdn->level[i];
        if (fabs(left) > NEAR_SHARE * fdn->target[i]) {
            fdn->level[i] += share * left;
            has_moved = true;
        }
    }
    if (has_moved)
        design_filters(fdn);
    fdn->frames_to_step = STEP_FRAMES;
}

/* The lines are too many for the CPU to foresee. Past the end of a ring this is merely wasted. */
static void prefetch_run(const float *samples)
{
    __builtin_prefetch(samples + RUN / 2 - 1);
    __builtin_prefetch(samples + RUN - 1);
}

/* The run that went in one length before the next write. */
static void read_bank(const bank *lines, tw_fdn_run *restrict run)
{
    for (int i = 0; i < LINES; i++) {
        size_t at = lines->at[i], length = lines->length[i];
        const float *from = lines->samples[i] + (at < length ? at + SPARE_FRAMES : at - length);
        float sign = lines->sign[i];
        prefetch_run(from + RUN);
#pragma GCC unroll 8
        for (size_t n = 0; n < RUN; n++)
            run->lines[i][n] = sign * from[n];
    }
}

/* The whole run is written, and what lies beyond its frames is overwritten by the next. */
static void write_bank(const bank *lines, const tw_fdn_run *restrict run)
{
    for (int i = 0; i < LINES; i++) {
        float *ring = lines->samples[i];
        size_t at = lines->at[i], size = lines->length[i] + SPARE_FRAMES;
#pragma GCC unroll 8
        for (size_t n = 0; n < RUN; n++)
            ring[at + n] = tw_flushf(run->lines[i][n]);
        if (at < REPEATED_FRAMES)
            memcpy(ring + size, ring, REPEATED_FRAMES * sizeof *ring);
        else if (at + RUN > size)
            memcpy(ring, ring + size, (at + RUN - size) * sizeof *ring);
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
static inline void mix_four(float (*lines)[RUN], size_t stride)
{
    for (size_t n = 0; n < RUN; n++) {
        float w = lines[0][n], x = lines[stride][n], y = lines[2 * stride][n],
              z = lines[3 * stride][n];
        lines[0][n] = ((w + x) + (y + z)) / 2;
        lines[stride][n] = ((w - x) + (y - z)) / 2;
        lines[2 * stride][n] = ((w + x) - (y + z)) / 2;
        lines[3 * stride][n] = ((w - x) - (y - z)) / 2;
    }
}

/* That of order 16 is the same along the rows and then the columns of a square. */
static void mix(tw_fdn_run *run)
{
    for (size_t row = 0; row < 4; row++)
        mix_four(run->lines + 4 * row, 1);
    for (size_t column = 0; column < 4; column++)
        mix_four(run->lines + column, 4);
}

/* These lines may be shorter than a run, so each is written before it is read. */
static void spread_input(const tw_fdn *fdn, const float *input, size_t frames, tw_fdn_run *run)
{
    float padded[RUN] = {0};
    memcpy(padded, input, frames * sizeof *input);
    for (int i = 0; i < LINES; i++)
        memcpy(run->lines[i], padded, sizeof padded);
    write_bank(&fdn->banks[FINE], run);
    read_bank(&fdn->banks[FINE], run);
    mix(run);
    write_bank(&fdn->banks[COARSE], run);
    read_bank(&fdn->banks[COARSE], run);
}

/* Gives what enters the loop's lines. */
static void circulate(tw_fdn *fdn, const float *input, size_t frames, tw_fdn_run *run)
{
    tw_fdn_run spread;
    spread_input(fdn, input, frames, &spread);
    read_bank(&fdn->banks[LOOP], run);
    fdn->shelve(&fdn->shelves, run, frames);
    for (int i = 0; i < LINES; i++)
        for (size_t n = 0; n < RUN; n++)
            run->lines[i][n] += spread.lines[i][n];
    mix(run);
    write_bank(&fdn->banks[LOOP], run);
    for (int kind = 0; kind < BANKS; kind++)
        advance_bank(&fdn->banks[kind], frames);
}

void tw_fdn_process(tw_fdn *fdn, const float *input, size_t frames, float *outputs, size_t count)
{
    fdn->was_heard = true;
    for (size_t done = 0; done < frames;) {
        if (fdn->frames_to_step == 0)
            take_step(fdn);
        size_t now = tw_min_size(tw_min_size(frames - done, fdn->frames_to_step), fdn->longest_run);
        tw_fdn_run run;
        circulate(fdn, input + done, now, &run);
        for (size_t i = 0; i < count; i++)
            tw_copy_flushed(run.lines[i], outputs + i * frames + done, now);
        fdn->frames_to_step -= now;
        done += now;
    }
}
