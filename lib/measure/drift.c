#include "measure/drift.h"

#include "base/units.h"
#include "dsp/fft.h"

#include <string.h>

#define MIN_SEGMENT_S 0.25
#define HIGH_HZ 8000.0
enum { MIN_SEGMENTS = 4, MAX_SEGMENTS = 24, NEWTON_STEPS = 4 };

/* Twice the 0.1% by which video equipment pulls a rate up or down. */
#define MAX_DRIFT 2e-3

/* A delay that changes by less than this in all costs under 0.01 dB at 10 kHz. */
#define SLIGHT_CHANGE_S 2e-6

/* Over a long recording the segments would drift out of each other's reach. So the estimate starts
 * on a short span, and places the segments of each longer one. */
#define FIRST_SPAN_S 8.0
enum { SPAN_GROWTH = 8 };

/* Keeps a bin of perfect coherence from outweighing all others. */
#define MIN_INCOHERENCE 0.01

typedef struct estimator {
    const tw_excerpt *dry, *wet;
    tw_fftf *fft;
    size_t bin_count;
    float *interleaved;
    float complex *dry_bins;
    double complex *previous; /* the last segment's cross spectrum, at unit magnitude */
    double complex *change;   /* from one segment to the next, as a mean */
    tw_arena arena;
} estimator;

static double radians_per_frame(const estimator *work, size_t bin)
{
    return 2 * TW_PI * (double)bin / (double)work->fft->size;
}

/* The sum of the channels, under a Hann window. */
static tw_status transform(estimator *work, const tw_excerpt *excerpt, int64_t offset,
                           tw_error *error)
{
    size_t size = work->fft->size, channels = excerpt->recording->stream->channels;
    tw_excerpt segment = {excerpt->recording, excerpt->first + offset, (int64_t)size,
                          (int64_t)size / 2, (int64_t)size / 2};
    TW_TRY(
        tw_excerpt_read(&(tw_excerpt_reader){.excerpt = &segment}, work->interleaved, size, error));
    memset(work->fft->samples, 0, size * sizeof *work->fft->samples);
    for (size_t i = 0; i < size; i++)
        for (size_t channel = 0; channel < channels; channel++)
            work->fft->samples[i] += work->interleaved[i * channels + channel];
    tw_fftf_forward(work->fft);
    return TW_OK;
}

/* Fills `change` with what `drift` does not yet explain. */
static tw_status compare_segments(estimator *work, int count, int64_t spacing, double drift,
                                  tw_error *error)
{
    memset(work->change, 0, work->bin_count * sizeof *work->change);
    memset(work->previous, 0, work->bin_count * sizeof *work->previous);
    for (int i = 0; i < count; i++) {
        double shift = drift * (double)(i * spacing), fraction = shift - round(shift);
        TW_TRY(transform(work, work->dry, i * spacing, error));
        memcpy(work->dry_bins, work->fft->bins, work->bin_count * sizeof *work->dry_bins);
        TW_TRY(transform(work, work->wet, i * spacing + llround(shift), error));
        for (size_t bin = 1; bin < work->bin_count; bin++) {
            double complex cross = work->fft->bins[bin] * conj(work->dry_bins[bin]);
            if (tw_power(cross) > 0)
                cross *= cexp(I * radians_per_frame(work, bin) * fraction) / sqrt(tw_power(cross));
            work->change[bin] += cross * conj(work->previous[bin]) / (count - 1);
            work->previous[bin] = cross;
        }
    }
    return TW_OK;
}

/* The delay in frames that best explains the phase of `change`: the peak of a cross-correlation
 * with maximum-likelihood (Hannan-Thomson) weights, refined by Newton's method. */
static double fit_delay(estimator *work, long reach)
{
    tw_fftf *fft = work->fft;
    memset(fft->bins, 0, (fft->size / 2 + 1) * sizeof *fft->bins);
    for (size_t bin = 1; bin < work->bin_count; bin++) {
        double coherence = tw_power(work->change[bin]);
        work->change[bin] *= coherence / (1 + MIN_INCOHERENCE - coherence);
        fft->bins[bin] = (float complex)work->change[bin];
    }
    tw_fftf_inverse(fft);
    long size = (long)fft->size, peak = 0;
    for (long lag = -reach; lag <= reach; lag++)
        if (fft->samples[(lag + size) % size] > fft->samples[(peak + size) % size])
            peak = lag;

    double delay = (double)peak;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double slope = 0, curvature = 0;
        for (size_t bin = 1; bin < work->bin_count; bin++) {
            double omega = radians_per_frame(work, bin);
            double complex rest = work->change[bin] * cexp(I * omega * delay);
            slope += omega * cimag(rest);
            curvature += omega * omega * creal(rest);
        }
        if (curvature > 0)
            delay -= tw_clamp(slope / curvature, -0.5, 0.5);
    }
    return delay;
}

static tw_status estimate(estimator *work, double *drift, tw_error *error)
{
    int64_t size = (int64_t)work->fft->size, frames = work->dry->frames, span = 0;
    int rate_hz = work->dry->recording->stream->rate_hz;
    while (span < frames) {
        span = span == 0 ? (int64_t)(FIRST_SPAN_S * rate_hz) : span * SPAN_GROWTH;
        span = span < frames ? span : frames;
        int count = (int)fmin(2 * (double)span / (double)size, MAX_SEGMENTS);
        if (count < MIN_SEGMENTS)
            return TW_OK;
        int64_t spacing = (span - size) / (count - 1);
        TW_TRY(compare_segments(work, count, spacing, *drift, error));
        double reach = fmin(ceil(MAX_DRIFT * (double)spacing), (double)size / 4);
        *drift += fit_delay(work, (long)reach) / (double)spacing;
    }
    if (!(fabs(*drift) <= MAX_DRIFT) || fabs(*drift) * (double)frames < SLIGHT_CHANGE_S * rate_hz)
        *drift = 0;
    return TW_OK;
}

tw_status tw_clock_drift(const tw_excerpt *dry, const tw_excerpt *wet, double *drift,
                         tw_error *error)
{
    assert(dry->frames == wet->frames);
    const tw_stream *stream = dry->recording->stream;
    size_t size = tw_power_of_two((size_t)(MIN_SEGMENT_S * stream->rate_hz));
    size_t bin_count = (size_t)(fmin(HIGH_HZ / stream->rate_hz, 0.4) * (double)size);
    size_t channels = stream->channels + wet->recording->stream->channels;
    estimator work = {dry, wet, tw_fftf_create(size), .bin_count = bin_count};
    work.interleaved = tw_arena_alloc(&work.arena, size * channels, sizeof *work.interleaved);
    work.dry_bins = tw_arena_alloc(&work.arena, bin_count, sizeof *work.dry_bins);
    work.previous = tw_arena_alloc(&work.arena, bin_count, sizeof *work.previous);
    work.change = tw_arena_alloc(&work.arena, bin_count, sizeof *work.change);
    *drift = 0;
    tw_status status = work.fft && work.interleaved && work.dry_bins && work.previous && work.change
                           ? estimate(&work, drift, error)
                           : tw_fail_memory(error);
    tw_fftf_destroy(work.fft);
    tw_arena_free(&work.arena);
    return status;
}
