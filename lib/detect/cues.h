/* From one sound's two spectra to the lag, the level difference and the angle between its ears. */
#ifndef TW_DETECT_CUES_H
#define TW_DETECT_CUES_H

#include "base/run.h"
#include "detect/detector.h"
#include "detect/noise.h"

#define TW_LONGEST_LAG_US 850.0

enum { TW_STEERED_DIRECTIONS = 72 };

typedef struct tw_cues {
    tw_frame_layout layout;
    tw_covariance sound[TW_MAX_BINS]; /* a method fills these two */
    double weight[TW_MAX_BINS];       /* how far to trust each bin */
    tw_fft *correlator;
    tw_covariance (*steering)[TW_MAX_BINS]; /* for each direction round the head, or NULL */
} tw_cues;

/* Like tw_hrtf_open(), but prepares only the directions that are steered by. */
tw_status tw_cues_open_hrtf(const char *path, int rate_hz, tw_run *run, tw_hrtf **hrtf,
                            tw_error *error);

/* `hrtf` may be NULL. It starts as {0}, and must be freed either way. False when memory runs out.
 */
bool tw_cues_init(tw_cues *cues, const tw_frame_layout *layout, const tw_hrtf *hrtf);
void tw_cues_free(tw_cues *cues);

void tw_cues_clear(tw_cues *cues);

/* Peaks of GCC-PHAT (Knapp and Carter, 1976), which is 1 for a pure delay. */
typedef struct tw_lag {
    double us; /* of the highest peak; NaN if no bin has weight */
    double height;
    double rival;    /* the highest peak that would tell another side */
    double inverted; /* the depth of the lowest trough */
} tw_lag;

/* Lags within `centre_us` of 0 are of neither side. */
tw_lag tw_cues_lag(tw_cues *cues, double low_hz, double high_hz, double centre_us);

/* NaN if no bin has weight. */
double tw_cues_ild_db(const tw_cues *cues, double low_hz, double high_hz);

/* The lateral angle on that side whose HRTF takes most of the sound's power. NaN without an HRTF.
 */
double tw_cues_azimuth_deg(const tw_cues *cues, tw_heard_side side);

/* The side of a value that is positive for the left, unless it is within `centre` of 0, or NaN. */
tw_heard_side tw_side_of(double value, double centre);

/* 1 for the left, -1 for the right, and 0 for neither. */
double tw_side_sign(tw_heard_side side);

#endif
