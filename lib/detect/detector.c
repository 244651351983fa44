#include "detect/method.h"

#include "base/stream.h"
#include "detect/side.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A channel this far under the other is dead: no head casts such a shadow. */
#define DEAD_RATIO 1e-4

/* Below this the ears of any head are in phase. The bass must be there, and not only leakage. */
#define IN_PHASE_HZ 300.0
#define MIN_BASS_SHARE 1e-3
#define INVERTED_COHERENCE (-0.5)

/* The channels are judged by about their last ten seconds. */
#define WIRING_DECAY 0.999

enum { KEPT_FRAMES = 10, STEADY_FRAMES = 9, STEADY_HOPS = 10 };

const char *const tw_detect_method_names[] = {"whitened", "classic", NULL};
const char *const tw_heard_side_names[] = {"unknown", "left", "right", NULL};

static const tw_detection_method *const methods[] = {
    [TW_DETECT_WHITENED] = &tw_whitened_method, [TW_DETECT_CLASSIC] = &tw_classic_method};

struct tw_detector {
    tw_frame_layout layout;
    const tw_detection_method *method; /* NULL for a steady sound */
    void *state;
    tw_analyser analyser;
    tw_cues cues;
    float *window; /* interleaved */
    size_t filled;
    uint64_t frames, calibration; /* heard, and needed before any fires */
    uint64_t samples;             /* fed */
    tw_frame kept[KEPT_FRAMES];   /* a ring */
    uint64_t fired;               /* the count of frames when a pending event fired, or 0 */
    double fired_s;
    tw_covariance whole, bass;
    const char *fault;
};

tw_status tw_detector_create(const tw_detector_options *options, tw_detector **detector,
                             tw_error *error)
{
    if (options->rate_hz < TW_MIN_RATE_HZ || options->rate_hz > TW_MAX_RATE_HZ)
        return tw_fail(error, "the rate should be from %d to %d Hz", TW_MIN_RATE_HZ,
                       TW_MAX_RATE_HZ);
    if ((size_t)options->method >= TW_COUNT(methods))
        return tw_fail(error, "the method should be whitened or classic");
    if (!options->steady && !(options->calibrate_s >= TW_SHORTEST_CALIBRATION_S &&
                              options->calibrate_s <= TW_LONGEST_CALIBRATION_S))
        return tw_fail(error, "the calibration should last from %g to %g s",
                       TW_SHORTEST_CALIBRATION_S, TW_LONGEST_CALIBRATION_S);
    tw_detector *made = calloc(1, sizeof *made);
    if (!made)
        return tw_fail_memory(error);
    const tw_frame_layout *layout = &made->layout;
    made->layout = tw_frame_layout_at(options->rate_hz);
    made->window = calloc(2 * layout->window, sizeof *made->window);
    if (options->steady) {
        /* Silence first, so that a window ends with each hundredth of a second. */
        made->filled = layout->window - layout->hop;
    } else {
        made->method = methods[options->method];
        made->calibration =
            (uint64_t)((options->calibrate_s * options->rate_hz - (double)layout->window) /
                       (double)layout->hop) +
            1;
        made->state = made->method->create(layout, made->calibration);
    }
    if (!made->window || (made->method && !made->state) ||
        !tw_analyser_init(&made->analyser, layout->window, options->rate_hz) ||
        !tw_cues_init(&made->cues, layout, options->hrtf)) {
        tw_detector_destroy(made);
        return tw_fail_memory(error);
    }
    *detector = made;
    return TW_OK;
}

void tw_detector_destroy(tw_detector *detector)
{
    if (!detector)
        return;
    tw_cues_free(&detector->cues);
    tw_analyser_free(&detector->analyser);
    free(detector->state);
    free(detector->window);
    free(detector);
}

bool tw_detector_is_calibrated(const tw_detector *detector)
{
    return detector->frames >= detector->calibration;
}

static const char *const inverted_fault =
    "one channel seems to be inverted, so no side is given; check the wiring";

static const char *present_fault(const tw_detector *detector)
{
    tw_covariance whole = detector->whole, bass = detector->bass;
    if (whole.left < DEAD_RATIO * whole.right)
        return "the left channel is dead, so no side is given";
    if (whole.right < DEAD_RATIO * whole.left)
        return "the right channel is dead, so no side is given";
    bool has_bass = bass.left + bass.right > MIN_BASS_SHARE * (whole.left + whole.right);
    return has_bass && creal(bass.cross) < INVERTED_COHERENCE * sqrt(bass.left * bass.right)
               ? inverted_fault
               : NULL;
}

const char *tw_detector_fault(const tw_detector *detector)
{
    return detector->fault ? detector->fault : present_fault(detector);
}

static tw_covariance add_bins(tw_covariance sum, const tw_frame *frame, int first, int end)
{
    for (int k = first; k < end; k++)
        sum = tw_covariance_mix(sum, 1, frame->bins[k], 1);
    return sum;
}

static void watch_wiring(tw_detector *detector, const tw_frame *frame)
{
    int top = tw_bin_at(&detector->layout, IN_PHASE_HZ);
    tw_covariance bass = add_bins((tw_covariance){0}, frame, 2, top);
    tw_covariance whole = add_bins(bass, frame, top, detector->layout.bins);
    if (bass.left + bass.right > 0)
        detector->bass = tw_covariance_mix(detector->bass, WIRING_DECAY, bass, 1);
    if (whole.left + whole.right > 0)
        detector->whole = tw_covariance_mix(detector->whole, WIRING_DECAY, whole, 1);
}

/* Judges the latest frames. */
static void conclude(tw_detector *detector, size_t count, double time_s, tw_event_handler *handler,
                     void *user)
{
    const tw_frame *frames[KEPT_FRAMES];
    for (size_t i = 0; i < count; i++)
        frames[i] = &detector->kept[(detector->frames - count + i) % KEPT_FRAMES];
    tw_event event = {.time_s = time_s};
    bool looks_inverted;
    if (detector->method)
        looks_inverted =
            detector->method->judge(detector->state, &detector->cues, frames, count, &event);
    else if (tw_gather_steady(&detector->cues, frames, count))
        looks_inverted = tw_judge_side(&detector->cues, &event);
    else
        return;

    const char *fault = looks_inverted ? inverted_fault : present_fault(detector);
    event.azimuth_deg = fault ? NAN : tw_cues_azimuth_deg(&detector->cues, event.side);
    if (fault) {
        detector->fault = fault;
        event.side = TW_FROM_UNKNOWN;
        event.confidence = 0;
    }
    handler(user, &event);
}

void tw_detector_finish(tw_detector *detector, tw_event_handler *handler, void *user)
{
    if (detector->fired > 0)
        conclude(detector, detector->frames - detector->fired + 2, detector->fired_s, handler,
                 user);
    detector->fired = 0;
}

static void hear_window(tw_detector *detector, tw_event_handler *handler, void *user)
{
    tw_frame *frame = &detector->kept[detector->frames++ % KEPT_FRAMES];
    double time_s = (double)detector->samples / detector->layout.rate_hz;
    tw_analyser_frame(&detector->analyser, detector->window, detector->layout.bins, frame);
    watch_wiring(detector, frame);
    if (!detector->method) {
        if (detector->frames % STEADY_HOPS == 0)
            conclude(detector, STEADY_FRAMES, time_s, handler, user);
        return;
    }
    if (detector->method->hear(detector->state, frame)) {
        detector->fired = detector->frames;
        detector->fired_s = time_s;
    }
    if (detector->frames == detector->fired + detector->method->frames_after)
        tw_detector_finish(detector, handler, user);
}

void tw_detector_feed(tw_detector *detector, const float *samples, size_t frames,
                      tw_event_handler *handler, void *user)
{
    size_t window = detector->layout.window, hop = detector->layout.hop;
    while (frames > 0) {
        size_t taken = frames < window - detector->filled ? frames : window - detector->filled;
        memcpy(detector->window + 2 * detector->filled, samples, 2 * taken * sizeof *samples);
        samples += 2 * taken;
        frames -= taken;
        detector->filled += taken;
        detector->samples += taken;
        if (detector->filled < window)
            return;
        hear_window(detector, handler, user);
        detector->filled -= hop;
        memmove(detector->window, detector->window + 2 * hop,
                2 * detector->filled * sizeof *samples);
    }
}

void tw_detector_mask(const tw_detector *detector, const tw_event *event, tw_extractor *extractor)
{
    detector->method->mask(detector->state, event, extractor);
}
