/* `trial`: the detector scored on a rendered protocol. */
#ifndef TW_STUDY_DETECTION_TRIAL_H
#define TW_STUDY_DETECTION_TRIAL_H

#include "base/table.h"
#include "detect/detector.h"
#include "study/detection/protocol.h"

typedef struct tw_trial {
    tw_protocol protocol;
    tw_detect_method method;
    bool with_classic; /* beside it, on the same audio */
    uint64_t seed;     /* the first */
    size_t seeds;
    int jobs;
} tw_trial;

/* What became of one event. */
typedef struct tw_trial_outcome {
    size_t signal, azimuth, snr; /* places in the protocol's lists */
    double time_s;
    bool detected;
    tw_heard_side side;
    double lag_us, ild_db, latency_ms, raw_si_sdr_db, si_sdr_db;
} tw_trial_outcome;

/* One method's, over all the seeds. */
typedef struct tw_trial_score {
    tw_detect_method method;
    const tw_trial_outcome *outcomes;
    size_t count;
    size_t quiet_alarms, other_alarms; /* in the time with no event, and among the events */
} tw_trial_score;

tw_status tw_study_trial(const tw_trial *trial, tw_run *run, tw_sink *sink, tw_error *error);

/* Yields the tables `snr`, `signals`, `azimuths`, `classic`, `false_alarms` and `events`. */
tw_status tw_trial_report(const tw_trial *trial, const tw_trial_score *scores, size_t count,
                          tw_sink *sink, tw_error *error);

#endif
