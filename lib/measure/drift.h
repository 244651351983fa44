/* The drift between the sample clocks of two recordings of one sound, as when one device plays and
 * another records. At 50 ppm the delay grows by 0.3 ms in 6 s, and the treble cancels out of a
 * cross spectrum that is averaged over that time.
 *
 * A cross spectrum G is taken in each of a row of evenly spaced segments. In G[i + 1] conj(G[i])
 * the phase of the path cancels, and what is left is the slope of the delay that was gained in
 * between. This is the coherence-drift method of estimating a sampling-rate offset. It takes a
 * steady path, and a sound that keeps to the same frequencies, which a sweep does not.
 *
 * Tested in tests/cli/test_measure_coverage.c. */
#ifndef TW_MEASURE_DRIFT_H
#define TW_MEASURE_DRIFT_H

#include "measure/recording.h"

/* The excerpts have one length, and are aligned at their starts. A frame of `dry` takes
 * 1 + `drift` frames of `wet`. The result is 0 if they are too short or the drift is too slight to
 * matter, and is meaningless if they are not coherent. */
tw_status tw_clock_drift(const tw_excerpt *dry, const tw_excerpt *wet, double *drift,
                         tw_error *error);

#endif
