#include "measure/frames.h"

#include "base/memory.h"
#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/pink.h"

#include <stdlib.h>
#include <string.h>

/* The mean square of a Hann window, and the variance of its power spectrum in bins squared. */
#define HANN_POWER (3.0 / 8)
#define HANN_SPREAD (1.0 / 3)

/* Noise has bins with next to nothing in them. Each bin's neighbours count this much beside it. */
#define SIDE_WEIGHT 0.1
#define SPREAD (HANN_SPREAD + 2 * SIDE_WEIGHT / (1 + 2 * SIDE_WEIGHT))

/* A bin 35 dB under its band's mean is a gap in the signal, and says nothing about the loss. */
#define GAP_SHARE 3e-4

typedef struct side {
    tw_recording *recording;
    int64_t position;
    int64_t clipped_until; /* the end of the last read that held clipped samples */
    size_t channels;
    float *samples;      /* one frame, interleaved */
    float complex *bins; /* channel after channel */
    double *power;       /* the energy mean of the channels */
} side;

struct tw_frames {
    tw_bands bands;
    size_t hop, bin_count;
    double bin_hz;
    bool started;
    tw_fftf *fft;
    float *hann;
    side dry, wet;
    tw_arena arena;
};

double tw_hann(double share)
{
    return share > 0 && share < 1 ? 0.5 - 0.5 * cos(2 * TW_PI * share) : 0;
}

/* ---- Spectra ---- */

static tw_status advance(const tw_frames *self, side *of, tw_error *error)
{
    size_t fresh = self->started ? self->hop : self->fft->size;
    size_t kept = (self->fft->size - fresh) * of->channels;
    memmove(of->samples, of->samples + fresh * of->channels, kept * sizeof *of->samples);
    int64_t clipped_before = *of->recording->clipped;
    TW_TRY(tw_recording_read(of->recording, of->position, fresh, of->samples + kept, error));
    of->position += (int64_t)fresh;
    if (*of->recording->clipped > clipped_before)
        of->clipped_until = of->position;
    return TW_OK;
}

/* Yields the mean square. */
static double transform(const tw_frames *self, side *of)
{
    size_t size = self->fft->size, count = self->bin_count;
    double scale = 2 / (HANN_POWER * (double)size * (double)size * (double)of->channels), sum = 0;
    memset(of->power, 0, count * sizeof *of->power);
    for (size_t channel = 0; channel < of->channels; channel++) {
        for (size_t i = 0; i < size; i++)
            self->fft->samples[i] = self->hann[i] * of->samples[i * of->channels + channel];
        tw_fftf_forward(self->fft);
        memcpy(of->bins + channel * count, self->fft->bins, count * sizeof *of->bins);
        for (size_t bin = 0; bin < count; bin++) {
            double power = scale * tw_power(self->fft->bins[bin]);
            of->power[bin] += power;
            sum += power;
        }
    }
    return sum;
}

/* Bins at the edges count in part. */
static double power_between(const tw_frames *self, const side *of, double low_hz, double high_hz)
{
    tw_pink_band band = tw_pink_band_of(self->bin_count, self->bin_hz, low_hz, high_hz);
    double sum = 0;
    for (size_t bin = band.first_bin; bin < band.end_bin; bin++)
        sum += of->power[bin] * (tw_clamp((double)bin + 0.5, band.low, band.high) -
                                 tw_clamp((double)bin - 0.5, band.low, band.high));
    return sum;
}

/* ---- One bin, with its neighbours ---- */

static double pooled(const double *power, size_t bin)
{
    return power[bin] + SIDE_WEIGHT * (power[bin - 1] + power[bin + 1]);
}

/* NaN in a gap, and at the ends of the spectrum. */
static double tau_at(const tw_frames *self, size_t bin, double gap_power)
{
    if (bin == 0 || bin + 1 >= self->bin_count)
        return NAN;
    double dry = pooled(self->dry.power, bin);
    return dry > gap_power ? pooled(self->wet.power, bin) / dry : NAN;
}

/* The same dry channel if the two have as many, and otherwise the sum of the dry channels. */
static double complex reference_at(const tw_frames *self, size_t channel, size_t bin)
{
    const side *dry = &self->dry;
    if (dry->channels == self->wet.channels)
        return dry->bins[channel * self->bin_count + bin];
    double complex sum = 0;
    for (size_t i = 0; i < dry->channels; i++)
        sum += dry->bins[i * self->bin_count + bin];
    return sum;
}

static double coherence_at(const tw_frames *self, size_t centre)
{
    double explained = 0, heard = 0;
    for (size_t channel = 0; channel < self->wet.channels; channel++) {
        double complex cross = 0;
        double dry_power = 0;
        for (size_t bin = centre - 1; bin <= centre + 1; bin++) {
            double complex dry = reference_at(self, channel, bin);
            double complex wet = self->wet.bins[channel * self->bin_count + bin];
            cross += wet * conj(dry);
            dry_power += tw_power(dry);
            heard += tw_power(wet);
        }
        if (dry_power > 0)
            explained += tw_power(cross) / dry_power;
    }
    return heard > 0 ? explained / heard : 0;
}

/* ---- Bands ---- */

static tw_frame_band measure_band(const tw_frames *self, double low_hz, double high_hz)
{
    tw_frame_band found = {
        .dry = power_between(self, &self->dry, low_hz, high_hz),
        .wet = power_between(self, &self->wet, low_hz, high_hz),
        .dry_around = power_between(self, &self->dry, low_hz / sqrt(2), high_hz * sqrt(2))};
    double gap_power = GAP_SHARE * found.dry * self->bin_hz / (high_hz - low_hz), weights = 0;
    tw_pink_band band = tw_pink_band_of(self->bin_count, self->bin_hz, low_hz, high_hz);
    for (size_t bin = band.first_bin; bin < band.end_bin; bin++) {
        double tau = tau_at(self, bin, gap_power), weight = tw_pink_weight(&band, bin);
        if (isnan(tau))
            continue;
        weights += weight;
        found.tau += weight * tau;
        found.explained += weight * tau * coherence_at(self, bin);

        /* To second order, blurring adds half the blur's variance times the curvature. */
        double curvature =
            tau_at(self, bin - 1, gap_power) - 2 * tau + tau_at(self, bin + 1, gap_power);
        if (!isnan(curvature))
            found.smear += weight * SPREAD / 2 * curvature;
    }
    if (weights > 0) {
        found.tau /= weights;
        found.explained /= weights;
        found.smear /= weights;
    }
    return found;
}

tw_status tw_frames_next(tw_frames *frames, tw_band_frame *frame, tw_error *error)
{
    TW_TRY(advance(frames, &frames->dry, error));
    TW_TRY(advance(frames, &frames->wet, error));
    frames->started = true;
    frame->is_clipped =
        frames->wet.clipped_until > frames->wet.position - (int64_t)frames->fft->size;
    frame->dry = transform(frames, &frames->dry);
    frame->wet = transform(frames, &frames->wet);
    for (int band = 0; band < frames->bands.count; band++)
        frame->bands[band] = measure_band(frames, tw_band_low_hz(frames->bands, band),
                                          tw_band_high_hz(frames->bands, band));
    return TW_OK;
}

/* ---- Creating ---- */

static bool create_side(tw_frames *self, side *of, tw_recording *recording, int64_t start)
{
    size_t channels = recording->stream->channels;
    *of = (side){.recording = recording, .position = start, .channels = channels};
    of->samples = tw_arena_alloc(&self->arena, self->fft->size * channels, sizeof *of->samples);
    of->bins = tw_arena_alloc(&self->arena, self->bin_count * channels, sizeof *of->bins);
    of->power = tw_arena_alloc(&self->arena, self->bin_count, sizeof *of->power);
    return of->samples && of->bins && of->power;
}

tw_status tw_frames_create(tw_recording *dry, int64_t dry_start, tw_recording *wet,
                           int64_t wet_start, size_t hop, tw_bands bands, tw_frames **frames,
                           tw_error *error)
{
    size_t size = TW_HOPS_IN_FRAME * hop;
    tw_frames *self = malloc(sizeof *self);
    if (!self)
        return tw_fail_memory(error);
    *self = (tw_frames){.bands = bands,
                        .hop = hop,
                        .bin_count = size / 2 + 1,
                        .bin_hz = dry->stream->rate_hz / (double)size,
                        .fft = tw_fftf_create(size)};
    self->hann = tw_arena_alloc(&self->arena, size, sizeof *self->hann);
    if (!self->fft || !self->hann || !create_side(self, &self->dry, dry, dry_start) ||
        !create_side(self, &self->wet, wet, wet_start)) {
        tw_frames_destroy(self);
        return tw_fail_memory(error);
    }
    for (size_t i = 0; i < size; i++)
        self->hann[i] = (float)tw_hann((double)i / (double)size);
    *frames = self;
    return TW_OK;
}

void tw_frames_destroy(tw_frames *frames)
{
    if (!frames)
        return;
    tw_fftf_destroy(frames->fft);
    tw_arena_free(&frames->arena);
    free(frames);
}
