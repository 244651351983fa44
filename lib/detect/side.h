/* Ours: the side of a sound that stands out from known noise, or of a continuous one. Proved by
 * `thruwall trial`, and in tests/detect. */
#ifndef TW_DETECT_SIDE_H
#define TW_DETECT_SIDE_H

#include "detect/cues.h"

/* Fills the cues from frames, less the noise, each bin weighed by how far it stands out. */
void tw_gather_above_noise(tw_cues *cues, const tw_frame *const *frames, size_t count,
                           const tw_covariance *noise);

/* The same where all is signal. False if the frames are silent. */
bool tw_gather_steady(tw_cues *cues, const tw_frame *const *frames, size_t count);

/* Fills all of an event but its time and azimuth. True if one channel looks inverted. */
bool tw_judge_side(tw_cues *cues, tw_event *event);

#endif
