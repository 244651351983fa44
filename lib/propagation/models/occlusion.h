/* What the models that know nothing of materials share: one occlusion value, from 0 in the open to
 * 1 when fully occluded, which sets a gain and a low-pass.
 *
 * Ours: the gain's loss in dB, and that of the low-pass at the top of hearing, both grow in
 * proportion to the value. So nothing jumps as it leaves 0, and the cut-off then falls by about
 * equal intervals. Tested in tests/propagation/test_hemisphere.c. */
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
tw_status tw_cast_straight_ray(const tw_query *query, tw_answer *answer, bool *is_blocked,
                               tw_error *error);

/* For a model with an FIR that knows no edges: if `settings.phantoms` is on, adds the paths round
 * the screens to its finished answer. */
tw_status tw_add_edge_arrivals(const tw_query *query, tw_answer *answer, tw_error *error);

#endif
