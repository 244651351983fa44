/* Binaural cues of one sound: the interaural time difference (ITD), the interaural level
 * difference (ILD), and the side and azimuth that follow from them. All are positive for the
 * left.
 *
 *                   0 degrees
 *                       ^
 *     +90, left  <-- (head) -->  -90, right
 *
 * Front and back give the same cues, so an azimuth is a lateral angle. The choice of side is
 * ours, and is tested by `thruwall trial` and in tests/detect. */
#ifndef TW_DETECT_CUES_H
#define TW_DETECT_CUES_H

#include "base/run.h"
#include "detect/event.h"
#include "detect/stft.h"
#include "dsp/hrtf.h"

#define TW_MAX_ITD_US 850.0

enum { TW_STEERED_DIRECTIONS = 72 };

typedef struct tw_cues {
    tw_stft_layout layout;
    tw_covariance sound[TW_MAX_BINS]; /* a method fills these two */
    double weight[TW_MAX_BINS];       /* how far to trust each bin */
    tw_fft *correlator;
    tw_covariance (*steering)[TW_MAX_BINS]; /* steering vectors round the head, or NULL */
} tw_cues;

/* Like tw_hrtf_open(), but prepares only the directions of the steering vectors. */
tw_status tw_cues_open_hrtf(const char *path, int rate_hz, tw_run *run, tw_hrtf **hrtf,
                            tw_error *error);

/* `hrtf` may be NULL. The cues start as {0}, and must be freed whether or not this succeeds.
 * False when memory runs out. */
bool tw_cues_init(tw_cues *cues, const tw_stft_layout *layout, const tw_hrtf *hrtf);
void tw_cues_free(tw_cues *cues);

void tw_cues_clear(tw_cues *cues);

/* The ITD, as the highest peak of the generalised cross-correlation with the phase transform, or
 * GCC-PHAT (Knapp and Carter, 1976). A pure delay gives a height of 1. */
typedef struct tw_itd {
    double us; /* of the highest peak; NaN if no bin has weight */
    double height;
    double rival;    /* the highest peak that would tell another side */
    double inverted; /* the depth of the lowest trough */
} tw_itd;

/* Delays within `centre_us` of 0 belong to neither side. */
tw_itd tw_cues_itd(tw_cues *cues, double low_hz, double high_hz, double centre_us);

/* The ILD between two frequencies, or NaN if no bin has weight. */
double tw_cues_ild_db(const tw_cues *cues, double low_hz, double high_hz);

/* The lateral angle on that side with the highest steered response power, where the HRTFs are
 * the steering vectors. NaN without an HRTF. */
double tw_cues_azimuth_deg(const tw_cues *cues, tw_heard_side side);

/* The side of a value that is positive for the left, unless it is within `centre` of 0, or NaN. */
tw_heard_side tw_side_of(double value, double centre);

/* 1 for the left, -1 for the right, and 0 for neither. */
double tw_side_sign(tw_heard_side side);

/* ---- Lateralisation ---- */

/* Fills the cues by spectral subtraction: the noise's covariance is taken from each segment's,
 * and each bin is weighted by how far it stands above the noise. */
void tw_cues_from_onset(tw_cues *cues, const tw_segment *const *segments, size_t count,
                        const tw_covariance *noise);

/* Fills the cues from a continuous sound, all of which is signal. False if it is silent. */
bool tw_cues_from_steady(tw_cues *cues, const tw_segment *const *segments, size_t count);

/* Fills all of an event but its time and azimuth, by a vote of the ITD and the ILD. True if one
 * channel looks inverted. */
bool tw_lateralise(tw_cues *cues, tw_event *event);

#endif
