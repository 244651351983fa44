/* The one-pole low-pass with which stock game audio muffles a blocked sound.
 *
 * Ours: the usual digital forms stray from the analogue curve by an amount that depends on the
 * rate. This one adds a zero, placed so that the two also agree at 3 kHz. Valid from 8 kHz up, for
 * any cutoff. Tested in tests/dsp/test_one_pole.c. */
#ifndef TW_DSP_ONE_POLE_H
#define TW_DSP_ONE_POLE_H

#include "base/spectrum.h"

#include <stddef.h>

/* What a gain on amplitude and the analogue filter, |H|^2 = 1 / (1 + (f / cutoff)^2), let through
 * of pink noise in each band. The cutoff is above 0, or INFINITY for none. */
tw_spectrum tw_one_pole_spectrum(double gain, double cutoff_hz, tw_bands bands);

typedef struct tw_one_pole {
    double b0, b1, a1;
} tw_one_pole;

/* Starts as {0}. */
typedef struct tw_one_pole_state {
    double input, output;
} tw_one_pole_state;

/* With a gain of 1 at 0 Hz. A cutoff of INFINITY passes everything. */
tw_one_pole tw_one_pole_at(double cutoff_hz, double rate_hz);

/* Filters in place, while the coefficients ramp across the block. Every step between is stable. */
void tw_one_pole_process(tw_one_pole_state *state, const tw_one_pole *from, const tw_one_pole *to,
                         float *samples, size_t frames);

#endif
