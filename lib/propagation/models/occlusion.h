/* What the schemes that know nothing of materials share: one value, from 0 in the open to 1 when
 * fully occluded, which sets a gain and a low-pass.
 *
 * Ours: the gain's loss in dB, and that of the low-pass at the top of hearing, both grow in
 * proportion to the value. So nothing jumps as it leaves 0, and the cut-off then falls by about
 * equal intervals. Proved in tests/propagation/test_hemisphere.c. */
#ifndef TW_PROPAGATION_MODELS_OCCLUSION_H
#define TW_PROPAGATION_MODELS_OCCLUSION_H

#include "propagation/query.h"

/* Of a Butterworth low-pass. */
typedef enum tw_lowpass_order { TW_FIRST_ORDER = 1, TW_SECOND_ORDER = 2 } tw_lowpass_order;

/* Gives the answer its value, and the direct arrival what follows from `occlusion_gain` and
 * `occlusion_cutoff_hz`: as its spectrum, or with TW_FILTER_LOWPASS as its low-pass, which can
 * only be of the first order. */
void tw_occlude(tw_answer *answer, double occlusion, tw_lowpass_order order,
                const tw_settings *settings);

/* Casts the straight line, which is the answer's first ray and gives its `condition`. `is_blocked`
 * may be NULL. */
tw_status tw_look_straight(const tw_query *query, tw_answer *answer, bool *is_blocked,
                           tw_error *error);

/* A scheme knows no materials, so `check` shows how far it is from the lab's own figures. */
tw_spectrum tw_lab_placard(const tw_material *material, const tw_settings *settings,
                           tw_bands bands);

#endif
