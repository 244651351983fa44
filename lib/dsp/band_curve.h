/* A smooth gain curve whose pink-weighted energy in each third is given.
 *
 * Ours. The curve is a cubic B-spline in dB over log frequency, with two knots to a third, and is
 * level beyond the ladder. Joining the bands' levels is not enough: on a slope, a band's energy
 * comes from its louder edge. So Gauss-Newton steps minimise the bands' squared errors plus a small
 * penalty on curvature. Proved through the filters of tests/dsp/test_fir.c. */
#ifndef TW_DSP_BAND_CURVE_H
#define TW_DSP_BAND_CURVE_H

#include "base/bands.h"

#include <stddef.h>

enum { TW_CURVE_KNOTS_PER_THIRD = 2, TW_CURVE_KNOTS = TW_CURVE_KNOTS_PER_THIRD * TW_THIRDS + 1 };

typedef struct tw_band_curve {
    double knots_db[TW_CURVE_KNOTS];
} tw_band_curve;

/* A start for fitting: a curve that runs near each third's level. */
tw_band_curve tw_band_curve_through(const double level_db[TW_THIRDS]);

/* Moves a curve to the best fit that it can find. It never gets worse. */
void tw_band_curve_fit(tw_band_curve *curve, const double level_db[TW_THIRDS]);

/* A frequency as a position along the curve, in knots. */
double tw_band_curve_position(double hz);

/* The curve at each position, soonest if they are in order. */
void tw_band_curve_db(const tw_band_curve *curve, const double *positions, size_t count,
                      double *level_db);

#endif
