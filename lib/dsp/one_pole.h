/* The one-pole low-pass with which stock game audio muffles a blocked sound. */
#ifndef TW_DSP_ONE_POLE_H
#define TW_DSP_ONE_POLE_H

#include "base/spectrum.h"

/* What a gain on amplitude and the analogue filter, |H|^2 = 1 / (1 + (f / cutoff)^2), let through
 * of pink noise in each band. The cutoff is above 0, or INFINITY for none. */
tw_spectrum tw_one_pole_spectrum(double gain, double cutoff_hz, tw_bands bands);

#endif
