/* The level of a sound calibrator's tone in a recording, which ties its samples to a pressure. */
#ifndef TW_MEASURE_CALIBRATOR_H
#define TW_MEASURE_CALIBRATOR_H

#include "base/stream.h"

/* In dB re a mean square of 1. Refuses what is not one steady tone, since a wrong calibration
 * shifts every band unseen. The stream must be able to seek. `channel` counts from 1, or is 0 for
 * the energy mean of all. */
tw_status tw_calibrator_level(tw_stream *stream, int channel, double *level_db, tw_error *error);

#endif
