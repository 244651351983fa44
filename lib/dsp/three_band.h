/* The three-band filter of games: fourth-order Linkwitz-Riley crossovers at 355 and 1400 Hz.
 *
 * Each crossover's two sides are squared Butterworth filters, which are in phase at every frequency
 * and sum to an all-pass. The low band goes through the upper crossover's all-pass, so that equal
 * gains sum flat. Valid from 8 kHz up. Proved in tests/dsp/test_three_band.c. */
#ifndef TW_DSP_THREE_BAND_H
#define TW_DSP_THREE_BAND_H

#include <stddef.h>

enum { TW_THREE_BANDS = 3 };

/* On amplitude, from low to high. */
typedef struct tw_three_gains {
    double band[TW_THREE_BANDS];
} tw_three_gains;

typedef struct tw_biquad {
    double b0, b1, b2, a1, a2;
    double state[2];
} tw_biquad;

typedef struct tw_crossover {
    tw_biquad low[2], high[2];
} tw_crossover;

typedef struct tw_three_band {
    tw_crossover lower, upper;
    tw_biquad all_pass;
} tw_three_band;

tw_three_band tw_three_band_at(double rate_hz);

/* Filters in place, while the gains ramp across the block. */
void tw_three_band_process(tw_three_band *filter, const tw_three_gains *from,
                           const tw_three_gains *to, float *samples, size_t frames);

/* |H| at a frequency below Nyquist. */
double tw_three_band_magnitude(const tw_three_gains *gains, double rate_hz, double hz);

/* How the bands leak into each other. The pink-weighted energy in the octave round centre c is the
 * sum over i and j of energy[c][i][j] * gain i * gain j. */
typedef struct tw_three_band_overlap {
    double energy[TW_THREE_BANDS][TW_THREE_BANDS][TW_THREE_BANDS];
} tw_three_band_overlap;

tw_three_band_overlap tw_three_band_overlap_at(double rate_hz);

/* The share of pink noise that some gains let through in the octave round one centre. */
double tw_three_band_tau(const tw_three_band_overlap *overlap, const tw_three_gains *gains,
                         int centre);

/* Ours. The gains that measure as `wanted` would if the bands did not overlap. Where its neighbours
 * alone make a band too loud, its gain is 0: a negative one would cut a notch. */
tw_three_gains tw_three_band_compensate(const tw_three_band_overlap *overlap,
                                        const tw_three_gains *wanted);

#endif
