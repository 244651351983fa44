#include "measure/windows.h"

#include "base/bands.h"
#include "base/memory.h"
#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/pink.h"
#include "measure/guards.h"
#include "measure/levels.h"
#include "measure/recording.h"

#include <stdlib.h>
#include <string.h>

/* ---- One segment of the STFT ---- */

/* Segments lie under a Hann window, and step by a quarter of their length. */
enum { HOPS_IN_SEGMENT = 4 };

typedef struct band_estimate {
    double dry, wet;   /* mean squares, as the energy mean of the channels */
    double dry_around; /* the same, with the half octave on each side */
    double tau;        /* 0 if the dry recording has nothing here */
    double bias;       /* the part of `tau` that is due to the window's spectral smoothing */
    double coherent;   /* the part of `tau` that is coherent */
} band_estimate;

typedef struct segment_estimate {
    double dry, wet; /* mean squares at all frequencies */
    bool is_clipped; /* the wet recording is */
    band_estimate bands[TW_MAX_BANDS];
} segment_estimate;

/* The mean square of a Hann window, and the variance of its power spectrum in bins squared. */
#define HANN_POWER (3.0 / 8)
#define HANN_VARIANCE (1.0 / 3)

/* A short segment of noise has bins with almost no power, where a ratio would be wild. So each
 * bin is smoothed with its two neighbours at this weight, which adds to the window's own
 * smoothing. */
#define NEIGHBOUR_WEIGHT 0.1
#define KERNEL_VARIANCE (HANN_VARIANCE + 2 * NEIGHBOUR_WEIGHT / (1 + 2 * NEIGHBOUR_WEIGHT))

/* A bin 35 dB under its band's mean is a gap in the signal, and says nothing about the loss. */
#define GAP_SHARE 3e-4

typedef struct stft_input {
    tw_recording *recording;
    int64_t position;
    int64_t clipped_until; /* the end of the last read that held clipped samples */
    size_t channels;
    float *samples;      /* one segment, interleaved */
    float complex *bins; /* channel after channel */
    double *power;       /* the energy mean of the channels */
} stft_input;

typedef struct stft_pair {
    tw_bands bands;
    size_t hop, bin_count;
    double bin_hz;
    bool started;
    tw_fftf *fft;
    float *hann;
    stft_input dry, wet;
    tw_arena arena;
} stft_pair;

/* The Hann window, `share` of the way through it; 0 outside. */
static double hann_at(double share)
{
    return share > 0 && share < 1 ? 0.5 - 0.5 * cos(2 * TW_PI * share) : 0;
}

static tw_status advance(const stft_pair *self, stft_input *input, tw_error *error)
{
    size_t fresh = self->started ? self->hop : self->fft->size;
    size_t kept = (self->fft->size - fresh) * input->channels;
    memmove(input->samples, input->samples + fresh * input->channels,
            kept * sizeof *input->samples);
    int64_t clipped_before = *input->recording->clipped;
    TW_TRY(
        tw_recording_read(input->recording, input->position, fresh, input->samples + kept, error));
    input->position += (int64_t)fresh;
    if (*input->recording->clipped > clipped_before)
        input->clipped_until = input->position;
    return TW_OK;
}

/* Fills the segment's spectra, and returns its mean square. */
static double transform(const stft_pair *self, stft_input *input)
{
    size_t size = self->fft->size, count = self->bin_count;
    double scale = 2 / (HANN_POWER * (double)size * (double)size * (double)input->channels),
           sum = 0;
    memset(input->power, 0, count * sizeof *input->power);
    for (size_t channel = 0; channel < input->channels; channel++) {
        for (size_t i = 0; i < size; i++)
            self->fft->samples[i] = self->hann[i] * input->samples[i * input->channels + channel];
        tw_fftf_forward(self->fft);
        memcpy(input->bins + channel * count, self->fft->bins, count * sizeof *input->bins);
        for (size_t bin = 0; bin < count; bin++) {
            double power = scale * tw_power(self->fft->bins[bin]);
            input->power[bin] += power;
            sum += power;
        }
    }
    return sum;
}

/* Bins at the edges count in part. */
static double power_between(const stft_pair *self, const stft_input *input, double low_hz,
                            double high_hz)
{
    tw_pink_band band = tw_pink_band_of(self->bin_count, self->bin_hz, low_hz, high_hz);
    double sum = 0;
    for (size_t bin = band.first_bin; bin < band.end_bin; bin++)
        sum += input->power[bin] * (tw_clamp((double)bin + 0.5, band.low, band.high) -
                                    tw_clamp((double)bin - 0.5, band.low, band.high));
    return sum;
}

static double smoothed(const double *power, size_t bin)
{
    return power[bin] + NEIGHBOUR_WEIGHT * (power[bin - 1] + power[bin + 1]);
}

/* NaN in a gap, and at the ends of the spectrum. */
static double tau_at(const stft_pair *self, size_t bin, double gap_power)
{
    if (bin == 0 || bin + 1 >= self->bin_count)
        return NAN;
    double dry = smoothed(self->dry.power, bin);
    return dry > gap_power ? smoothed(self->wet.power, bin) / dry : NAN;
}

/* The same dry channel if the two have as many, and otherwise the sum of the dry channels. */
static double complex reference_at(const stft_pair *self, size_t channel, size_t bin)
{
    const stft_input *dry = &self->dry;
    if (dry->channels == self->wet.channels)
        return dry->bins[channel * self->bin_count + bin];
    double complex sum = 0;
    for (size_t i = 0; i < dry->channels; i++)
        sum += dry->bins[i * self->bin_count + bin];
    return sum;
}

/* Magnitude-squared coherence, averaged over three bins since there is only one segment. */
static double coherence_at(const stft_pair *self, size_t centre)
{
    double coherent = 0, total = 0;
    for (size_t channel = 0; channel < self->wet.channels; channel++) {
        double complex cross = 0;
        double dry_power = 0;
        for (size_t bin = centre - 1; bin <= centre + 1; bin++) {
            double complex dry = reference_at(self, channel, bin);
            double complex wet = self->wet.bins[channel * self->bin_count + bin];
            cross += wet * conj(dry);
            dry_power += tw_power(dry);
            total += tw_power(wet);
        }
        if (dry_power > 0)
            coherent += tw_power(cross) / dry_power;
    }
    return total > 0 ? coherent / total : 0;
}

/* A ratio of band sums is weighted by the dry spectrum, which is very uneven in a short segment
 * of noise, so on a slope it scatters by a dB or more. Instead each bin has its own ratio of
 * powers, and their mean is pink-weighted. */
static band_estimate estimate_band(const stft_pair *self, double low_hz, double high_hz)
{
    band_estimate estimate = {
        .dry = power_between(self, &self->dry, low_hz, high_hz),
        .wet = power_between(self, &self->wet, low_hz, high_hz),
        .dry_around = power_between(self, &self->dry, low_hz / sqrt(2), high_hz * sqrt(2))};
    double gap_power = GAP_SHARE * estimate.dry * self->bin_hz / (high_hz - low_hz), weights = 0;
    tw_pink_band band = tw_pink_band_of(self->bin_count, self->bin_hz, low_hz, high_hz);
    for (size_t bin = band.first_bin; bin < band.end_bin; bin++) {
        double tau = tau_at(self, bin, gap_power), weight = tw_pink_weight(&band, bin);
        if (isnan(tau))
            continue;
        weights += weight;
        estimate.tau += weight * tau;
        estimate.coherent += weight * tau * coherence_at(self, bin);

        /* To second order, smoothing biases a curve by half the kernel's variance times the
         * curve's second derivative. */
        double curvature =
            tau_at(self, bin - 1, gap_power) - 2 * tau + tau_at(self, bin + 1, gap_power);
        if (!isnan(curvature))
            estimate.bias += weight * KERNEL_VARIANCE / 2 * curvature;
    }
    if (weights > 0) {
        estimate.tau /= weights;
        estimate.coherent /= weights;
        estimate.bias /= weights;
    }
    return estimate;
}

static tw_status stft_next(stft_pair *stft, segment_estimate *segment, tw_error *error)
{
    TW_TRY(advance(stft, &stft->dry, error));
    TW_TRY(advance(stft, &stft->wet, error));
    stft->started = true;
    segment->is_clipped = stft->wet.clipped_until > stft->wet.position - (int64_t)stft->fft->size;
    segment->dry = transform(stft, &stft->dry);
    segment->wet = transform(stft, &stft->wet);
    for (int band = 0; band < stft->bands.count; band++)
        segment->bands[band] = estimate_band(stft, tw_band_low_hz(stft->bands, band),
                                             tw_band_high_hz(stft->bands, band));
    return TW_OK;
}

/* The next segment starts at this frame of the wet recording. */
static void stft_restart(stft_pair *stft, int64_t wet_start)
{
    stft->dry.position += wet_start - stft->wet.position;
    stft->wet.position = wet_start;
    stft->wet.clipped_until = 0;
    stft->started = false;
}

static bool create_input(stft_pair *self, stft_input *input, tw_recording *recording, int64_t start)
{
    size_t channels = recording->stream->channels;
    *input = (stft_input){.recording = recording, .position = start, .channels = channels};
    input->samples =
        tw_arena_alloc(&self->arena, self->fft->size * channels, sizeof *input->samples);
    input->bins = tw_arena_alloc(&self->arena, self->bin_count * channels, sizeof *input->bins);
    input->power = tw_arena_alloc(&self->arena, self->bin_count, sizeof *input->power);
    return input->samples && input->bins && input->power;
}

static void stft_destroy(stft_pair *stft)
{
    if (!stft)
        return;
    tw_fftf_destroy(stft->fft);
    tw_arena_free(&stft->arena);
    free(stft);
}

/* The recordings have one rate, and must outlive the STFT. `hop` and the starts count frames. */
static tw_status stft_create(tw_recording *dry, int64_t dry_start, tw_recording *wet,
                             int64_t wet_start, size_t hop, tw_bands bands, stft_pair **stft,
                             tw_error *error)
{
    assert(hop > 0 && dry->stream->rate_hz == wet->stream->rate_hz);
    size_t size = HOPS_IN_SEGMENT * hop;
    stft_pair *self = malloc(sizeof *self);
    if (!self)
        return tw_fail_memory(error);
    *self = (stft_pair){.bands = bands,
                        .hop = hop,
                        .bin_count = size / 2 + 1,
                        .bin_hz = dry->stream->rate_hz / (double)size,
                        .fft = tw_fftf_create(size)};
    self->hann = tw_arena_alloc(&self->arena, size, sizeof *self->hann);
    if (!self->fft || !self->hann || !create_input(self, &self->dry, dry, dry_start) ||
        !create_input(self, &self->wet, wet, wet_start)) {
        stft_destroy(self);
        return tw_fail_memory(error);
    }
    for (size_t i = 0; i < size; i++)
        self->hann[i] = (float)hann_at((double)i / (double)size);
    *stft = self;
    return TW_OK;
}

/* ---- Windows of segments ---- */

enum {
    HOPS_IN_WINDOW = 16,
    HOPS_IN_STEP = HOPS_IN_WINDOW / 2,
    SEGMENTS_IN_WINDOW = HOPS_IN_WINDOW - HOPS_IN_SEGMENT + 1
};

/* A segment 30 dB under its window's mean is a pause in the dry sound, and is left out. If
 * pauses hold more than a tenth of the taper's weight, the figure no longer stands for the whole
 * window. */
#define PAUSE_SHARE 1e-3
#define MIN_ACTIVE_SHARE 0.9

/* The smoothing bias is subtracted, but beyond this share its estimate cannot be trusted. */
#define MAX_BIAS_SHARE 0.2

/* Of three neighbouring bins in one segment. Unrelated sounds reach about 0.5. */
#define MIN_COHERENCE 0.9

/* Less than a thousandth of the taper's weight lies in this share at each end of a window, so no
 * window is added for a remainder as short. */
#define SLIGHT_REMAINDER 0.08

struct tw_windows {
    tw_recording dry, wet;
    tw_overlap overlap;
    stft_pair *stft;
    tw_measured common; /* what all windows have in common */
    unsigned incoherent_flag;
    double live_gain; /* as in measure/guards.h */
    bool reaches_end;
    int64_t hop, first, start, end; /* frames of the wet recording; `start` is the next window's */
    segment_estimate segments[SEGMENTS_IN_WINDOW];
    size_t segment_count;
};

static double segment_weight(int segment)
{
    return hann_at((segment + 1.0) / (SEGMENTS_IN_WINDOW + 1)) * 2 / (SEGMENTS_IN_WINDOW + 1);
}

double tw_window_taper(double share)
{
    double sum = 0;
    for (int segment = 0; segment < SEGMENTS_IN_WINDOW; segment++) {
        double height = hann_at((share * HOPS_IN_WINDOW - segment) / HOPS_IN_SEGMENT);
        sum += segment_weight(segment) * height * height;
    }
    return sum;
}

double tw_shortest_window_s(tw_bands bands)
{
    double segment_s = TW_MIN_BT_PRODUCT / (tw_band_high_hz(bands, 0) - tw_band_low_hz(bands, 0));
    return segment_s * HOPS_IN_WINDOW / HOPS_IN_SEGMENT;
}

/* One band's weighted mean over a window's segments. The transmission leaves out the pauses. */
typedef struct band_mean {
    band_estimate band;
    double all_dry, all_wet;
    double active; /* the share of the taper that is not pauses */
} band_mean;

static band_mean mean_of(const tw_windows *self, int band)
{
    band_mean mean = {0};
    for (int i = 0; i < SEGMENTS_IN_WINDOW; i++) {
        const segment_estimate *segment = &self->segments[i];
        double weight = segment_weight(i);
        mean.all_dry += weight * segment->dry;
        mean.all_wet += weight * segment->wet;
        mean.band.dry += weight * segment->bands[band].dry;
        mean.band.wet += weight * segment->bands[band].wet;
        mean.band.dry_around += weight * segment->bands[band].dry_around;
    }
    for (int i = 0; i < SEGMENTS_IN_WINDOW; i++) {
        const band_estimate *part = &self->segments[i].bands[band];
        double weight = part->dry > PAUSE_SHARE * mean.band.dry ? segment_weight(i) : 0;
        mean.active += weight;
        mean.band.tau += weight * part->tau;
        mean.band.bias += weight * part->bias;
        mean.band.coherent += weight * part->coherent;
    }
    return mean;
}

static unsigned level_flags(const tw_windows *self, const band_mean *mean, int band)
{
    double low_hz = tw_band_low_hz(self->common.bands, band);
    double high_hz = tw_band_high_hz(self->common.bands, band);
    double segment_s = self->common.duration_s * HOPS_IN_SEGMENT / HOPS_IN_WINDOW;
    unsigned dry = tw_level_flags(self->overlap.dry.recording, mean->all_dry, segment_s,
                                  mean->band.dry, low_hz, high_hz);
    unsigned wet =
        tw_level_flags(&self->wet, mean->all_wet, segment_s, mean->band.wet, low_hz, high_hz);
    if (dry & TW_MEASURED_QUANTISED ||
        tw_band_is_faint(mean->band.dry, mean->band.dry_around, mean->all_dry))
        dry |= TW_MEASURED_NO_SIGNAL;
    return dry | wet | (mean->active < MIN_ACTIVE_SHARE ? TW_MEASURED_FAINT : 0);
}

static bool is_clipped(const tw_windows *self)
{
    for (int i = 0; i < SEGMENTS_IN_WINDOW; i++)
        if (self->segments[i].is_clipped)
            return true;
    return false;
}

static void measure_band(const tw_windows *self, int band, tw_measured *measured)
{
    band_mean mean = mean_of(self, band);
    unsigned *flags = &measured->flags[band];
    *flags |= level_flags(self, &mean, band) | (is_clipped(self) ? TW_MEASURED_CLIPPED : 0);
    if (!(*flags & TW_MEASURED_NO_VALUE) && mean.band.tau == 0)
        *flags |= TW_MEASURED_NO_SIGNAL;
    if (*flags & TW_MEASURED_NO_VALUE)
        return;

    measured->coherence[band] = mean.band.coherent / mean.band.tau;
    if (measured->method == TW_METHOD_ENERGY) {
        measured->db[band] = tw_loss_db(self->live_gain * mean.band.wet / mean.band.dry);
        return;
    }
    double bias = mean.band.bias / mean.band.tau;
    if (fabs(bias) > MAX_BIAS_SHARE && !(measured->coherence[band] < MIN_COHERENCE))
        *flags |= TW_MEASURED_TOO_SHORT;
    bias = tw_clamp(bias, -MAX_BIAS_SHARE, MAX_BIAS_SHARE);
    measured->db[band] = tw_loss_db(self->live_gain * mean.band.tau / mean.active * (1 - bias));
}

/* One segment cannot tell noise from a change of the path, so it is the whole overlap that shows
 * whether the path is steady. */
static void flag_incoherent(const tw_windows *self, tw_measured *measured)
{
    for (int band = 0; band < measured->bands.count; band++)
        if (measured->coherence[band] < MIN_COHERENCE)
            measured->flags[band] |= self->incoherent_flag;
}

void tw_windows_reach_end(tw_windows *windows)
{
    windows->reaches_end = true;
}

tw_time_range tw_windows_extent(const tw_windows *windows)
{
    double rate_hz = windows->wet.stream->rate_hz;
    return (tw_time_range){(double)windows->first / rate_hz, (double)windows->end / rate_hz};
}

double tw_windows_wet_s(const tw_windows *windows)
{
    return (double)windows->wet.stream->frames / windows->wet.stream->rate_hz;
}

bool tw_windows_remain(const tw_windows *windows)
{
    return windows->start + HOPS_IN_WINDOW * windows->hop <= windows->end;
}

/* The next window starts at this one's centre, or else as late as it can. */
static void step_on(tw_windows *self)
{
    int64_t length = HOPS_IN_WINDOW * self->hop, remainder = self->end - self->start - length;
    self->start += HOPS_IN_STEP * self->hop;
    self->segment_count -= HOPS_IN_STEP;
    memmove(self->segments, self->segments + HOPS_IN_STEP,
            self->segment_count * sizeof *self->segments);
    if (self->reaches_end && !tw_windows_remain(self) &&
        (double)remainder > SLIGHT_REMAINDER * (double)length) {
        self->start = self->end - length;
        self->segment_count = 0;
        stft_restart(self->stft, self->start);
    }
}

tw_status tw_windows_next(tw_windows *windows, tw_window *window, tw_error *error)
{
    assert(tw_windows_remain(windows));
    for (; windows->segment_count < SEGMENTS_IN_WINDOW; windows->segment_count++)
        TW_TRY(stft_next(windows->stft, &windows->segments[windows->segment_count], error));
    window->measured = windows->common;
    for (int band = 0; band < windows->common.bands.count; band++)
        measure_band(windows, band, &window->measured);
    flag_incoherent(windows, &window->measured);
    tw_excerpt part = {&windows->wet, windows->start, HOPS_IN_WINDOW * windows->hop, 0, 0};
    tw_measured_flag_all(&window->measured, tw_dropout_flag(&windows->overlap, &part));
    window->time_s =
        (double)(windows->start + HOPS_IN_STEP * windows->hop) / windows->wet.stream->rate_hz;
    step_on(windows);
    return TW_OK;
}

/* ---- Opening ---- */

static tw_status place_windows(tw_windows *self, const tw_excerpt *selection, int64_t lag,
                               double window_s, tw_error *error)
{
    double rate_hz = self->wet.stream->rate_hz;
    tw_recording *dry = self->overlap.dry.recording;
    int64_t selection_end = selection->first + selection->frames,
            dry_end = dry->stream->frames + lag;
    self->hop = llround(window_s * rate_hz / HOPS_IN_WINDOW);
    self->first = self->start = selection->first > lag ? selection->first : lag;
    self->end = selection_end < dry_end ? selection_end : dry_end;
    self->common.duration_s = (double)(HOPS_IN_WINDOW * self->hop) / rate_hz;
    if (!tw_windows_remain(self))
        return tw_fail(error,
                       "%s: only %.3f s is there to measure, which is less than a window of %g s; "
                       "use a shorter --window",
                       self->wet.stream->name, fmax((double)(self->end - self->start), 0) / rate_hz,
                       window_s);
    return stft_create(dry, self->start - lag, &self->wet, self->start, (size_t)self->hop,
                       self->common.bands, &self->stft, error);
}

static tw_status prepare(tw_windows *self, tw_stream *dry, tw_stream *wet,
                         const tw_measure_options *options, double window_s, tw_error *error)
{
    tw_excerpt selection;
    tw_overlap *overlap = &self->overlap;
    tw_overlap_search search = {.must_exist = true, .path_changes = true};
    TW_TRY(tw_excerpt_open_pair(dry, wet, options, &self->dry, &self->wet, &selection, error));
    TW_TRY(tw_overlap_find(&self->dry, &selection, search, overlap, error));

    self->common = tw_measured_empty(options);
    TW_TRY(tw_guard_overlap(overlap, &selection, options, &self->common, &self->live_gain, error));
    self->incoherent_flag = tw_low_coherence_flag(overlap, options->method);
    if (options->method == TW_METHOD_AUTO)
        self->common.method = overlap->is_aligned ? TW_METHOD_TRANSFER : TW_METHOD_ENERGY;

    /* So small a lag is the filter's own, and would only move the windows off round times. */
    bool is_slight = fabs((double)overlap->lag) < TW_PEAK_SLACK_S * self->wet.stream->rate_hz;
    if (is_slight && overlap->is_aligned)
        self->common.latency_s = 0;
    return place_windows(self, &selection, is_slight ? 0 : overlap->lag, window_s, error);
}

tw_status tw_windows_open(tw_stream *dry, tw_stream *wet, const tw_measure_options *options,
                          double window_s, tw_windows **windows, tw_error *error)
{
    if (options->method == TW_METHOD_FILTERS)
        return tw_fail(error, "the method 'filters' takes a recording whole; for loss against "
                              "time, choose transfer or energy");
    if (!(window_s >= TW_MIN_WINDOW_S && window_s <= TW_MAX_WINDOW_S))
        return tw_fail(error, "cannot measure in windows of %g s; use %g to %g s", window_s,
                       TW_MIN_WINDOW_S, TW_MAX_WINDOW_S);
    tw_windows *self = calloc(1, sizeof *self);
    if (!self)
        return tw_fail_memory(error);
    tw_status status = prepare(self, dry, wet, options, window_s, error);
    if (status == TW_OK)
        *windows = self;
    else
        tw_windows_close(self);
    return status;
}

void tw_windows_close(tw_windows *windows)
{
    if (!windows)
        return;
    stft_destroy(windows->stft);
    tw_overlap_free(&windows->overlap);
    tw_recording_close(&windows->dry);
    tw_recording_close(&windows->wet);
    free(windows);
}
