#include "measure/welch.h"

#include "base/units.h"
#include "dsp/fft.h"
#include "measure/welch_kernels.h"

#include <stdbool.h>
#include <string.h>

/* Rounded up to a power of two of frames, which makes the window 1.02 s long at 48 kHz. */
#define MIN_HOP_S 0.3

/* The squares of three overlapping Hann windows. */
#define WINDOW_POWER (9.0 / 8)

/* No band reaches higher, and the bins above would only cost time. */
#define TOP_HZ 24000.0

enum { HOPS = 3 }; /* in a window */

/* The samples under the window, as a ring of hops. */
typedef struct window_of {
    tw_excerpt_reader *reader;
    size_t channels;
    float *hops[HOPS];  /* one channel after another; the oldest first */
    float *interleaved; /* a hop, as it is read */
} window_of;

typedef struct analysis {
    size_t hop;
    tw_long_fft *fft;
    float *hann;
    float complex *reference;
    window_of dry, wet;
    tw_arena arena;
} analysis;

static tw_status advance(window_of *side, size_t hop, tw_error *error)
{
    float *oldest = side->hops[0];
    memmove(side->hops, side->hops + 1, (HOPS - 1) * sizeof *side->hops);
    side->hops[HOPS - 1] = oldest;
    if (side->channels == 1)
        return tw_excerpt_read(side->reader, oldest, hop, error);
    TW_TRY(tw_excerpt_read(side->reader, side->interleaved, hop, error));
    for (size_t channel = 0; channel < side->channels; channel++)
        for (size_t i = 0; i < hop; i++)
            oldest[channel * hop + i] = side->interleaved[i * side->channels + channel];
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

static const float complex *transform(analysis *work, const window_of *side, size_t channel)
{
    size_t hop = work->hop;
    for (size_t part = 0; part < HOPS; part++)
        multiply(side->hops[part] + channel * hop, work->hann + part * hop,
                 work->fft->samples + part * hop, hop);
    tw_long_fft_forward(work->fft);
    return work->fft->bins;
}

static void add_power(double *power, const float complex *bins, size_t count)
{
    for (size_t bin = 0; bin < count; bin++)
        power[bin] += tw_power(bins[bin]);
}

/* The product is written out, since C's own is slowed by its care for infinities. */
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
    size_t windows = ((size_t)frames + work->hop - 1) / work->hop + HOPS - 1;
    for (size_t i = 0; i < windows; i++) {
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

static bool create_window(analysis *work, window_of *side, tw_excerpt_reader *reader)
{
    side->reader = reader;
    side->channels = reader->excerpt->recording->stream->channels;
    for (size_t i = 0; i < HOPS; i++) {
        side->hops[i] = tw_arena_alloc(&work->arena, work->hop * side->channels, sizeof(float));
        if (!side->hops[i])
            return false;
    }
    side->interleaved = tw_arena_alloc(&work->arena, work->hop * side->channels, sizeof(float));
    return side->interleaved != NULL;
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
    return create_window(work, &work->dry, dry) && (!wet || create_window(work, &work->wet, wet));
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
