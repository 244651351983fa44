/* Reading a reverberant tail, by a plain FFT and sums of the tests' own. */
#ifndef TESTS_SUPPORT_TAIL_H
#define TESTS_SUPPORT_TAIL_H

#include "support/sound.h"

/* Schroeder's backward integral of a mono response between two frequencies, in dB from its start.
 * Each edge is a Butterworth magnitude of order 8, with no phase. */
double *tail_curve_db(sound response, double low_hz, double high_hz);

/* The time for 60 dB at the slope of the best line through a curve between two levels. */
double tail_t60_s(const double *curve_db, sound response, double from_db, double to_db);

/* The two together, from -5 to -35 dB in the octave round a frequency. */
double tail_t30_s(sound response, double centre_hz);

#endif
