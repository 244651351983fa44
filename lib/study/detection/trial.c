#include "study/detection/trial.h"

#include "base/memory.h"
#include "base/workers.h"
#include "detect/listen.h"

/* A detection matches an event if it is the first this long or less after the onset. */
#define MATCH_S 0.1

/* An SI-SDR is held within this, since a silent or a perfect extraction has none. */
#define EXTREME_DB 60.0

/* One method on one seed. */
typedef struct attempt {
    const tw_trial *trial;
    tw_run *run;
    tw_detect_method method;
    uint64_t seed;
    const tw_planned_event *events;
    tw_trial_outcome *outcomes;
    size_t quiet_alarms, other_alarms;
} attempt;

/* Scale-invariant signal-to-distortion ratio (Le Roux and others, 2019), over both ears. */
static double si_sdr_db(const float *estimate, const tw_event_clip *clip,
                        const tw_planned_event *event)
{
    double along = 0, target_energy = 0, energy = 0;
    for (int64_t i = 0; i < 2 * (int64_t)clip->frames; i++) {
        int64_t at = i + 2 * (clip->first_frame - event->start);
        double target = at >= 0 && at < 2 * (int64_t)event->frames ? event->samples[at] : 0;
        along += target * estimate[i];
        target_energy += target * target;
        energy += (double)estimate[i] * estimate[i];
    }
    double wanted = along * along / target_energy;
    return fmin(fmax(10 * log10(wanted / fmax(energy - wanted, 0)), -EXTREME_DB), EXTREME_DB);
}

static tw_status match(void *user, const tw_event *heard, const tw_event_clip *clip,
                       tw_error *error)
{
    (void)error;
    attempt *work = user;
    const tw_protocol *protocol = &work->trial->protocol;
    double since_s = heard->time_s - protocol->calibrate_s - protocol->quiet_s;
    if (since_s < 0) {
        work->quiet_alarms++;
        return TW_OK;
    }
    size_t n = (size_t)fmin(since_s / TW_EVENT_SPACING_S, (double)tw_protocol_events(protocol) - 1);
    tw_trial_outcome *outcome = &work->outcomes[n];
    double latency_s = heard->time_s - outcome->time_s;
    if (outcome->detected || latency_s < 0 || latency_s > MATCH_S) {
        work->other_alarms++;
        return TW_OK;
    }
    outcome->detected = true;
    outcome->side = heard->side;
    outcome->lag_us = heard->lag_us;
    outcome->ild_db = heard->ild_db;
    outcome->latency_ms = 1000 * latency_s;
    outcome->raw_si_sdr_db = si_sdr_db(clip->raw, clip, &work->events[n]);
    outcome->si_sdr_db = si_sdr_db(clip->extracted, clip, &work->events[n]);
    return TW_OK;
}

static tw_status run_attempt(void *attempts, size_t index, tw_error *error)
{
    attempt *work = (attempt *)attempts + index;
    const tw_protocol *protocol = &work->trial->protocol;
    tw_stream *stream;
    TW_TRY(tw_protocol_open(protocol, work->seed, work->run, &stream, &work->events, error));
    for (size_t i = 0; i < tw_protocol_events(protocol); i++) {
        const tw_planned_event *event = &work->events[i];
        work->outcomes[i] = (tw_trial_outcome){event->signal,
                                               event->azimuth,
                                               event->snr,
                                               (double)event->start / protocol->rate_hz,
                                               false,
                                               TW_FROM_UNKNOWN,
                                               NAN,
                                               NAN,
                                               NAN,
                                               NAN,
                                               NAN};
    }
    tw_detector_options options = {.method = work->method, .calibrate_s = protocol->calibrate_s};
    tw_listen_hooks hooks = {work, .wants_clips = true, .event = match};
    tw_status status = tw_listen(stream, &options, &hooks, work->run, error);
    tw_stream_close(stream);
    return status;
}

static tw_status run_trial(const tw_trial *trial, tw_run *run, tw_arena *arena, tw_sink *sink,
                           tw_error *error)
{
    size_t methods = trial->with_classic ? 2 : 1, events = tw_protocol_events(&trial->protocol);
    size_t count = methods * trial->seeds;
    attempt *attempts = tw_arena_alloc(arena, count, sizeof *attempts);
    tw_trial_outcome *outcomes = tw_arena_alloc(arena, count * events, sizeof *outcomes);
    if (!attempts || !outcomes)
        return tw_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        bool is_baseline = i >= trial->seeds;
        attempts[i] = (attempt){trial, run, is_baseline ? TW_DETECT_CLASSIC : trial->method,
                                trial->seed + i - (is_baseline ? trial->seeds : 0),
                                .outcomes = outcomes + i * events};
    }
    TW_TRY(tw_run_tasks(trial->jobs, count, run_attempt, attempts, error));

    tw_trial_score scores[2] = {0};
    for (size_t i = count; i-- > 0;) {
        tw_trial_score *score = &scores[i >= trial->seeds];
        score->method = attempts[i].method;
        score->outcomes = attempts[i].outcomes;
        score->count += events;
        score->quiet_alarms += attempts[i].quiet_alarms;
        score->other_alarms += attempts[i].other_alarms;
    }
    return tw_trial_report(trial, scores, methods, sink, error);
}

tw_status tw_study_trial(const tw_trial *trial, tw_run *run, tw_sink *sink, tw_error *error)
{
    tw_arena arena = {0};
    tw_status status = run_trial(trial, run, &arena, sink, error);
    tw_arena_free(&arena);
    return status;
}
