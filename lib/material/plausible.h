/* Whether a wall of some mass could have a placard. Ours, and wide on purpose: it is to catch a
 * wrong unit or a wrong row, not to judge a lab. Over the placard's octaves from 125 to 4000 Hz:
 *
 *   Too high  any is 10 dB above the best use of the mass, two equal leaves that nothing joins
 *   Too low   on average they are 18 dB under the mass law
 *
 * Tested in tests/material/test_predict.c. */
#ifndef TW_MATERIAL_PLAUSIBLE_H
#define TW_MATERIAL_PLAUSIBLE_H

#include "base/run.h"
#include "material/material.h"

/* Says nothing of a material with no surface mass, or of a prediction. */
void tw_warn_if_implausible(const tw_material *material, tw_run *run);

#endif
