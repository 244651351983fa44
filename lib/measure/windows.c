#include "measure/windows.h"

#include "base/units.h"
#include "measure/align.h"
#include "measure/frames.h"
#include "measure/levels.h"
#include "measure/span.h"

#include <stdlib.h>
#include <string.h>

enum {
    HOPS_IN_WINDOW = 16,
    HOPS_IN_STEP = HOPS_IN_WINDOW / 2,
    FRAMES_IN_WINDOW = HOPS_IN_WINDOW - TW_HOPS_IN_FRAME + 1
};

/* A frame 30 dB under its window's mean is a pause in the dry sound. A window that is more than a
 * tenth pauses does not tell what its taper asks. */
#define PAUSE_SHARE 1e-3
#define MIN_SOUNDING_SHARE 0.9

/* Smear is taken out, but more than this share is too much to take out truly. */
#define MAX_SMEAR_SHARE 0.2

/* Of three neighbouring bins in one frame. Unrelated sounds reach about 0.5. */
#define MIN_COHERENCE 0.9

struct tw_windows {
    tw_recording dry, wet;
    tw_frames *frames;
    tw_measured blank; /* what all windows have in common */
    bool needs_coherence;
    int64_t hop, start, end; /* samples of the wet recording; `start` is the next window's */
    tw_band_frame held[FRAMES_IN_WINDOW];
    size_t held_count;
};

static double frame_weight(int frame)
{
    return tw_hann((frame + 1.0) / (FRAMES_IN_WINDOW + 1)) * 2 / (FRAMES_IN_WINDOW + 1);
}

double tw_window_taper(double share)
{
    double sum = 0;
    for (int frame = 0; frame < FRAMES_IN_WINDOW; frame++) {
        double height = tw_hann((share * HOPS_IN_WINDOW - frame) / TW_HOPS_IN_FRAME);
        sum += frame_weight(frame) * height * height;
    }
    return sum;
}

double tw_shortest_window_s(tw_bands bands)
{
    double frame_s = TW_MIN_RESOLUTION / (tw_band_high_hz(bands, 0) - tw_band_low_hz(bands, 0));
    return frame_s * HOPS_IN_WINDOW / TW_HOPS_IN_FRAME;
}

/* ---- One window ---- */

/* A band's frames under the taper. The shares of energy leave out the pauses. */
typedef struct band_mean {
    tw_frame_band of;
    double all_dry, all_wet;
    double sounding; /* the share of the taper that is not pauses */
} band_mean;

static band_mean mean_of(const tw_windows *self, int band)
{
    band_mean mean = {0};
    for (int i = 0; i < FRAMES_IN_WINDOW; i++) {
        const tw_band_frame *frame = &self->held[i];
        double weight = frame_weight(i);
        mean.all_dry += weight * frame->dry;
        mean.all_wet += weight * frame->wet;
        mean.of.dry += weight * frame->bands[band].dry;
        mean.of.wet += weight * frame->bands[band].wet;
        mean.of.dry_around += weight * frame->bands[band].dry_around;
    }
    for (int i = 0; i < FRAMES_IN_WINDOW; i++) {
        const tw_frame_band *part = &self->held[i].bands[band];
        double weight = part->dry > PAUSE_SHARE * mean.of.dry ? frame_weight(i) : 0;
        mean.sounding += weight;
        mean.of.tau += weight * part->tau;
        mean.of.smear += weight * part->smear;
        mean.of.explained += weight * part->explained;
    }
    return mean;
}

static unsigned level_flags(const tw_windows *self, const band_mean *mean, int band)
{
    double low_hz = tw_band_low_hz(self->blank.bands, band);
    double high_hz = tw_band_high_hz(self->blank.bands, band);
    double frame_s = self->blank.duration_s * TW_HOPS_IN_FRAME / HOPS_IN_WINDOW;
    unsigned dry =
        tw_level_flags(&self->dry, mean->all_dry, frame_s, mean->of.dry, low_hz, high_hz);
    unsigned wet =
        tw_level_flags(&self->wet, mean->all_wet, frame_s, mean->of.wet, low_hz, high_hz);
    if (dry & TW_MEASURED_QUANTISED ||
        tw_band_is_faint(mean->of.dry, mean->of.dry_around, mean->all_dry))
        dry |= TW_MEASURED_NO_SIGNAL;
    return dry | wet | (mean->sounding < MIN_SOUNDING_SHARE ? TW_MEASURED_FAINT : 0);
}

static bool is_clipped(const tw_windows *self)
{
    for (int i = 0; i < FRAMES_IN_WINDOW; i++)
        if (self->held[i].is_clipped)
            return true;
    return false;
}

static void measure_band(const tw_windows *self, int band, tw_measured *measured)
{
    band_mean mean = mean_of(self, band);
    unsigned *flags = &measured->flags[band];
    *flags = level_flags(self, &mean, band) | (is_clipped(self) ? TW_MEASURED_CLIPPED : 0);
    if (!(*flags & TW_MEASURED_NO_VALUE) && mean.of.tau == 0)
        *flags |= TW_MEASURED_NO_SIGNAL;
    if (*flags & TW_MEASURED_NO_VALUE)
        return;

    measured->coherence[band] = mean.of.explained / mean.of.tau;
    if (self->needs_coherence && measured->coherence[band] < MIN_COHERENCE)
        *flags |= TW_MEASURED_INCOHERENT;
    if (measured->method == TW_METHOD_ENERGY) {
        measured->db[band] = tw_loss_db(mean.of.wet / mean.of.dry);
        return;
    }
    double smear = mean.of.smear / mean.of.tau;
    if (fabs(smear) > MAX_SMEAR_SHARE && !(*flags & TW_MEASURED_INCOHERENT))
        *flags |= TW_MEASURED_TOO_SHORT;
    smear = tw_clamp(smear, -MAX_SMEAR_SHARE, MAX_SMEAR_SHARE);
    measured->db[band] = tw_loss_db(mean.of.tau / mean.sounding * (1 - smear));
}

bool tw_windows_remain(const tw_windows *windows)
{
    return windows->start + HOPS_IN_WINDOW * windows->hop <= windows->end;
}

tw_status tw_windows_next(tw_windows *windows, tw_window *window, tw_error *error)
{
    for (; windows->held_count < FRAMES_IN_WINDOW; windows->held_count++)
        TW_TRY(tw_frames_next(windows->frames, &windows->held[windows->held_count], error));
    window->measured = windows->blank;
    for (int band = 0; band < windows->blank.bands.count; band++)
        measure_band(windows, band, &window->measured);

    /* The next window starts at this one's centre. */
    windows->start += HOPS_IN_STEP * windows->hop;
    window->time_s = (double)windows->start / windows->wet.stream->rate_hz;
    windows->held_count -= HOPS_IN_STEP;
    memmove(windows->held, windows->held + HOPS_IN_STEP,
            windows->held_count * sizeof *windows->held);
    return TW_OK;
}

/* ---- Opening ---- */

static tw_status place_windows(tw_windows *self, const tw_excerpt *span, int64_t lag,
                               double window_s, tw_error *error)
{
    double rate_hz = self->wet.stream->rate_hz;
    int64_t span_end = span->first + span->frames, dry_end = self->dry.stream->frames + lag;
    self->hop = llround(window_s * rate_hz / HOPS_IN_WINDOW);
    self->start = span->first > lag ? span->first : lag;
    self->end = span_end < dry_end ? span_end : dry_end;
    self->blank.duration_s = (double)(HOPS_IN_WINDOW * self->hop) / rate_hz;
    if (!tw_windows_remain(self))
        return tw_fail(error,
                       "%s: only %.3f s is there to measure, which is less than a window of %g s; "
                       "use a shorter --window",
                       self->wet.stream->name, fmax((double)(self->end - self->start), 0) / rate_hz,
                       window_s);
    return tw_frames_create(&self->dry, self->start - lag, &self->wet, self->start,
                            (size_t)self->hop, self->blank.bands, &self->frames, error);
}

static tw_status prepare(tw_windows *self, tw_stream *dry, tw_stream *wet,
                         const tw_measure_options *options, double window_s, tw_error *error)
{
    tw_excerpt span;
    tw_alignment alignment;
    TW_TRY(tw_span_of_pair(dry, wet, options, &self->dry, &self->wet, &span, error));
    TW_TRY(tw_align(&self->dry, &span, &alignment, error));

    self->blank = tw_nothing_measured(options);
    if (options->method == TW_METHOD_AUTO)
        self->blank.method = alignment.found ? TW_METHOD_TRANSFER : TW_METHOD_ENERGY;
    self->needs_coherence = self->blank.method == TW_METHOD_TRANSFER;
    int rate_hz = self->wet.stream->rate_hz;
    if (alignment.found)
        self->blank.latency_s = (double)alignment.lag / rate_hz;

    /* So small a lag is the filter's own, and would only move the windows off round times. */
    bool is_slight = fabs((double)alignment.lag) < TW_PEAK_SLACK_S * rate_hz;
    if (is_slight && alignment.found)
        self->blank.latency_s = 0;
    return place_windows(self, &span, is_slight ? 0 : alignment.lag, window_s, error);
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
    tw_frames_destroy(windows->frames);
    tw_recording_close(&windows->dry);
    tw_recording_close(&windows->wet);
    free(windows);
}
