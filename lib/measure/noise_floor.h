/* Correcting a recording's bands by a recording of its background.
 *
 * The margins of 10 and 6 dB are those of ISO 16283-1: the background's energy is subtracted, by no
 * more than the 1.3 dB that 6 dB gives. Ours: it is subtracted above 10 dB too, where it is still
 * worth up to 0.46 dB, and any band under 10 dB is flagged. Proved in
 * tests/cli/test_measure_captures.c. */
#ifndef TW_MEASURE_NOISE_FLOOR_H
#define TW_MEASURE_NOISE_FLOOR_H

#include "measure/levels.h"

/* Lowers and flags `powers`, which `method` gave. Does nothing if the options have no background.
 */
tw_status tw_take_out_background(const tw_measure_options *options, tw_method method,
                                 tw_band_powers *powers, tw_error *error);

#endif
