/* What a band lets through, from the transfer function H = cross spectrum / dry spectrum.
 *
 * The mean of |H|^2 is pink-weighted, so it does not depend on the signal's spectrum, and noise in
 * the wet recording averages out of it. It holds for a path that does not change and whose response
 * is short beside the window. Proved against known filters in tests/measure/test_measure.c. */
#ifndef TW_MEASURE_TRANSFER_H
#define TW_MEASURE_TRANSFER_H

#include "base/bands.h"
#include "measure/welch.h"

/* Below this, what the dry recording explains is less than 10 dB above what it does not. */
#define TW_MIN_COHERENCE (10.0 / 11)

typedef struct tw_transfer {
    double tau;       /* the share of energy; NaN if the dry recording has none */
    double coherence; /* the share of the wet energy that the dry recording explains, or NaN */
} tw_transfer;

tw_transfer tw_transfer_between(const tw_spectra *spectra, double low_hz, double high_hz);

/* An octave's coherence, or NaN if it has too little of the dry energy to tell whether the two
 * recordings are coherent. */
double tw_telling_coherence(const tw_spectra *spectra, tw_bands octaves, int band);

#endif
