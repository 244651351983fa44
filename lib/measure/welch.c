#include "measure/welch.h"

#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/pink.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Rounded up to a power of two of frames, which makes a segment 1.02 s long at 48 kHz. */
#define MIN_HOP_S 0.3

/* The constant to which the squares of three overlapping Hann windows sum. */
#define WINDOW_POWER (9.0 / 8)

/* No band reaches higher, and the bins above would only cost time. */
#define TOP_HZ 24000.0

enum { HOPS = 3 }; /* in a segment */

/* The samples of one segment, as a ring of hops, so that stepping on moves only pointers. */
typedef struct segment_ring {
    tw_excerpt_reader *reader;
    size_t channels;
    float *hops[HOPS];  /* one channel after another; the oldest first */
    float *interleaved; /* a hop, as it is read */
} segment_ring;

typedef struct analysis {
    size_t hop;
    tw_long_fft *fft;
    float *hann;
    float complex *reference;
    segment_ring dry, wet;
    tw_arena arena;
} analysis;

static tw_status advance(segment_ring *ring, size_t hop, tw_error *error)
{
    float *oldest = ring->hops[0];
    memmove(ring->hops, ring->hops + 1, (HOPS - 1) * sizeof *ring->hops);
    ring->hops[HOPS - 1] = oldest;
    if (ring->channels == 1)
        return tw_excerpt_read(ring->reader, oldest, hop, error);
    TW_TRY(tw_excerpt_read(ring->reader, ring->interleaved, hop, error));
    for (size_t channel = 0; channel < ring->channels; channel++)
        for (size_t i = 0; i < hop; i++)
            oldest[channel * hop + i] = ring->interleaved[i * ring->channels + channel];
    return TW_OK;
}

/* In runs of a fixed length, which compilers vectorise. */
static void multiply(const float *restrict a, const float *restrict b, float *restrict product,
                     size_t hop)
{
    enum { RUN = 256 };
    for (size_t first = 0; first < hop; first += RUN)
        for (size_t i = 0; i < RUN; i++)
            product[first + i] = a[first + i] * b[first + i];
}

static const float complex *transform(analysis *work, const segment_ring *ring, size_t channel)
{
    size_t hop = work->hop;
    for (size_t part = 0; part < HOPS; part++)
        multiply(ring->hops[part] + channel * hop, work->hann + part * hop,
                 work->fft->samples + part * hop, hop);
    tw_long_fft_forward(work->fft);
    return work->fft->bins;
}

static void add_power(double *power, const float complex *bins, size_t count)
{
    for (size_t bin = 0; bin < count; bin++)
        power[bin] += tw_power(bins[bin]);
}

/* The complex product is written out, since C's own is slowed by its checks for infinities. */
void tw_welch_add(const tw_channel_pair *pair, const float complex *reference,
                  const float complex *wet, size_t first, size_t end)
{
    for (size_t bin = first; bin < end; bin++) {
        double a = crealf(reference[bin]), b = cimagf(reference[bin]);
        double c = crealf(wet[bin]), d = cimagf(wet[bin]);
        pair->reference[bin] += a * a + b * b;
        pair->wet[bin] += c * c + d * d;
        pair->cross[bin] += a * c + b * d + I * (a * d - b * c);
    }
}

static void add_channel_by_channel(analysis *work, tw_spectra *spectra)
{
    size_t count = spectra->bin_count;
    for (size_t channel = 0; channel < work->dry.channels; channel++) {
        memcpy(work->reference, transform(work, &work->dry, channel),
               count * sizeof *work->reference);
        TW_KERNEL(tw_welch_add)
        (&spectra->pairs[channel], work->reference, transform(work, &work->wet, channel), 0, count);
    }
}

static void add_against_mean(analysis *work, tw_spectra *spectra)
{
    size_t count = spectra->bin_count;
    float share = 1 / (float)work->dry.channels;
    memset(work->reference, 0, count * sizeof *work->reference);
    for (size_t channel = 0; channel < work->dry.channels; channel++) {
        const float complex *bins = transform(work, &work->dry, channel);
        add_power(spectra->dry, bins, count);
        for (size_t bin = 0; bin < count; bin++)
            work->reference[bin] += share * bins[bin];
    }
    for (size_t channel = 0; channel < work->wet.channels; channel++)
        TW_KERNEL(tw_welch_add)
    (&spectra->pairs[channel], work->reference, transform(work, &work->wet, channel), 0, count);
}

/* Turns the sums into one-sided shares of the mean square, by Parseval's theorem. */
static void finish(const analysis *work, tw_spectra *spectra, int64_t frames)
{
    double scale = 2 / (WINDOW_POWER * (double)work->fft->size * (double)frames);
    for (size_t bin = 0; bin < spectra->bin_count; bin++) {
        /* Channel by channel, the references are the dry channels. */
        for (size_t i = 0; work->dry.channels == work->wet.channels && i < work->dry.channels; i++)
            spectra->dry[bin] += spectra->pairs[i].reference[bin];
        spectra->dry[bin] *= scale / (double)work->dry.channels;
        for (int i = 0; i < spectra->pair_count; i++) {
            const tw_channel_pair *pair = &spectra->pairs[i];
            pair->reference[bin] *= scale;
            pair->wet[bin] *= scale;
            pair->cross[bin] *= scale;
            spectra->wet[bin] += pair->wet[bin] / spectra->pair_count;
        }
    }
}

static tw_status analyse(analysis *work, tw_spectra *spectra, tw_error *error)
{
    int64_t frames = work->dry.reader->excerpt->frames;
    size_t segments = ((size_t)frames + work->hop - 1) / work->hop + HOPS - 1;
    for (size_t i = 0; i < segments; i++) {
        TW_TRY(advance(&work->dry, work->hop, error));
        if (work->wet.reader)
            TW_TRY(advance(&work->wet, work->hop, error));
        if (work->dry.channels == work->wet.channels)
            add_channel_by_channel(work, spectra);
        else
            add_against_mean(work, spectra);
    }
    finish(work, spectra, frames);
    return TW_OK;
}

static bool create_ring(analysis *work, segment_ring *ring, tw_excerpt_reader *reader)
{
    ring->reader = reader;
    ring->channels = reader->excerpt->recording->stream->channels;
    for (size_t i = 0; i < HOPS; i++) {
        ring->hops[i] = tw_arena_alloc(&work->arena, work->hop * ring->channels, sizeof(float));
        if (!ring->hops[i])
            return false;
    }
    ring->interleaved = tw_arena_alloc(&work->arena, work->hop * ring->channels, sizeof(float));
    return ring->interleaved != NULL;
}

static bool create_analysis(analysis *work, tw_excerpt_reader *dry, tw_excerpt_reader *wet)
{
    work->hop = tw_power_of_two((size_t)(MIN_HOP_S * dry->excerpt->recording->stream->rate_hz));
    size_t size = HOPS * work->hop;
    work->fft = tw_long_fft_create(size);
    work->hann = tw_arena_alloc(&work->arena, size, sizeof *work->hann);
    work->reference = tw_arena_alloc(&work->arena, size / 2 + 1, sizeof *work->reference);
    if (!work->fft || !work->hann || !work->reference)
        return false;
    for (size_t i = 1; i <= size / 2; i++)
        work->hann[i] = work->hann[size - i] =
            (float)(0.5 - 0.5 * cos(2 * TW_PI * (double)i / (double)size));
    return create_ring(work, &work->dry, dry) && (!wet || create_ring(work, &work->wet, wet));
}

static bool create_spectra(const analysis *work, tw_spectra *spectra)
{
    const tw_excerpt *excerpt = work->dry.reader->excerpt;
    double rate_hz = excerpt->recording->stream->rate_hz;
    spectra->duration_s = tw_excerpt_duration_s(excerpt);
    spectra->bin_hz = rate_hz / (double)work->fft->size;
    size_t count = (size_t)lround(fmin(rate_hz / 2, TOP_HZ) / spectra->bin_hz) + 1;
    spectra->bin_count = count;
    spectra->pair_count = (int)work->wet.channels;

    tw_arena *arena = &spectra->arena;
    spectra->dry = tw_arena_alloc(arena, count, sizeof *spectra->dry);
    spectra->wet = tw_arena_alloc(arena, count, sizeof *spectra->wet);
    spectra->pairs = tw_arena_alloc(arena, work->wet.channels, sizeof *spectra->pairs);
    if (!spectra->dry || !spectra->wet || !spectra->pairs)
        return false;
    for (int i = 0; i < spectra->pair_count; i++) {
        tw_channel_pair *pair = &spectra->pairs[i];
        pair->reference = tw_arena_alloc(arena, count, sizeof *pair->reference);
        pair->wet = tw_arena_alloc(arena, count, sizeof *pair->wet);
        pair->cross = tw_arena_alloc(arena, count, sizeof *pair->cross);
        if (!pair->reference || !pair->wet || !pair->cross)
            return false;
    }
    return true;
}

tw_status tw_welch(tw_excerpt_reader *dry, tw_excerpt_reader *wet, tw_spectra *spectra,
                   tw_error *error)
{
    assert(!wet || wet->excerpt->frames == dry->excerpt->frames);
    analysis work = {0};
    tw_status status = create_analysis(&work, dry, wet) && create_spectra(&work, spectra)
                           ? analyse(&work, spectra, error)
                           : tw_fail_memory(error);
    tw_long_fft_destroy(work.fft);
    tw_arena_free(&work.arena);
    return status;
}

void tw_spectra_free(tw_spectra *spectra)
{
    tw_arena_free(&spectra->arena);
}

double tw_power_between(const tw_spectra *spectra, const double *power, double low_hz,
                        double high_hz)
{
    double low = low_hz / spectra->bin_hz, high = high_hz / spectra->bin_hz, sum = 0;
    size_t end = (size_t)fmin(ceil(high + 0.5), (double)spectra->bin_count);
    for (size_t bin = (size_t)(low + 0.5); bin < end; bin++)
        sum += power[bin] * tw_clamp(high - ((double)bin - 0.5), 0, 1) *
               tw_clamp((double)bin + 0.5 - low, 0, 1);
    return sum;
}

/* ---- The H1 transfer estimate and coherence ---- */

/* Ours: a bin 50 dB under its band's mean is a gap in the signal, and says nothing about H. */
#define GAP_SHARE 1e-5

/* The coherence of a single segment is 1 for any two sounds. A short recording has few segments,
 * so neighbouring bins are pooled until there are this many independent averages, counted as
 * bandwidth times duration. */
#define MIN_AVERAGES 6.0

/* Ours: an octave with less than this share of the dry energy is not excited. */
#define MIN_EXCITATION_SHARE 1e-3

/* Pink-weighted sums over a band, each relative to the reference's power. */
typedef struct band_sums {
    double weight;
    double coherent; /* |H1|^2 */
    double total;    /* the wet power, noise and all */
} band_sums;

static band_sums sum_band(const tw_channel_pair *pair, const tw_pink_band *band, size_t pool,
                          double gap_power)
{
    band_sums sums = {0};
    for (size_t first = band->first_bin; first < band->end_bin; first += pool) {
        double weight = 0, reference = 0, wet = 0;
        double complex cross = 0;
        for (size_t bin = first; bin < first + pool && bin < band->end_bin; bin++) {
            if (pair->reference[bin] <= gap_power)
                continue;
            weight += tw_pink_weight(band, bin);
            reference += pair->reference[bin];
            wet += pair->wet[bin];
            cross += pair->cross[bin];
        }
        if (reference > 0) {
            sums.weight += weight;
            sums.coherent += weight * tw_power(cross / reference);
            sums.total += weight * (wet / reference);
        }
    }
    return sums;
}

tw_transfer tw_h1_transfer(const tw_spectra *spectra, double low_hz, double high_hz)
{
    tw_pink_band band = tw_pink_band_of(spectra->bin_count, spectra->bin_hz, low_hz, high_hz);
    size_t pool = (size_t)ceil(MIN_AVERAGES / (spectra->duration_s * spectra->bin_hz));

    /* Each channel counts by its share of the dry energy. */
    double transmitted = 0, coherent = 0, total = 0;
    for (int i = 0; i < spectra->pair_count; i++) {
        const tw_channel_pair *pair = &spectra->pairs[i];
        double power = tw_power_between(spectra, pair->reference, low_hz, high_hz);
        double gap_power = GAP_SHARE * power * spectra->bin_hz / (high_hz - low_hz);
        band_sums fine = sum_band(pair, &band, 1, gap_power);
        if (fine.weight == 0)
            continue;
        band_sums pooled = pool > 1 ? sum_band(pair, &band, pool, gap_power) : fine;
        transmitted += power * (fine.coherent / fine.weight);
        coherent += power * (pooled.coherent / pooled.weight);
        total += power * (pooled.total / pooled.weight);
    }
    double dry = tw_power_between(spectra, spectra->dry, low_hz, high_hz) * spectra->pair_count;
    return (tw_transfer){dry > 0 ? transmitted / dry : NAN, total > 0 ? coherent / total : NAN};
}

double tw_octave_coherence(const tw_spectra *spectra, tw_bands octaves, int band)
{
    double low_hz = tw_band_low_hz(octaves, band), high_hz = tw_band_high_hz(octaves, band);
    double all = tw_power_between(spectra, spectra->dry, 0, INFINITY);
    return tw_power_between(spectra, spectra->dry, low_hz, high_hz) > MIN_EXCITATION_SHARE * all
               ? tw_h1_transfer(spectra, low_hz, high_hz).coherence
               : NAN;
}

bool tw_are_coherent(const tw_spectra *spectra, tw_bands octaves, double min_coherence)
{
    for (int band = 0; band < octaves.count; band++)
        if (tw_octave_coherence(spectra, octaves, band) >= min_coherence)
            return true;
    return false;
}
