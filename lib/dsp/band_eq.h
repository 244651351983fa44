/* A filter that brings a known response to a given energy in each third.
 *
 * Ours. A delay network has few modes in a low third, so its level there scatters by decibels, and
 * a wall's slope weighs those modes unevenly. So the filter is designed (fir.h), the whole is
 * measured, and it is designed again until they agree. Proved through tests/render/test_reverb.c.
 */
#ifndef TW_DSP_BAND_EQ_H
#define TW_DSP_BAND_EQ_H

#include "dsp/fft.h"
#include "dsp/fir.h"

/* What designing needs, for any number of levellers. */
typedef struct tw_band_eq_designer {
    double rate_hz;
    tw_fir_designer *designer;
    tw_fft *fft; /* at least as long as the designer's filters */
} tw_band_eq_designer;

typedef struct tw_band_eq tw_band_eq;

/* It starts silent, and fades to each design over `fade_blocks`. NULL when memory runs out. */
tw_band_eq *tw_band_eq_create(double rate_hz, size_t block_frames, size_t fade_blocks);
void tw_band_eq_destroy(tw_band_eq *leveller);

/* For one that joins a sound under way: even its first design is faded in. */
void tw_band_eq_join(tw_band_eq *leveller);

/* Designs it so that `response`, in the FFT's bins, has the pink-weighted `energy` once it has been
 * through the filter. Gives the filter's own response, which lasts until the FFT is next used. A
 * design before the first block applies at once; any other should wait for the last fade to end. */
const double complex *tw_band_eq_design(tw_band_eq *leveller, const tw_band_eq_designer *tools,
                                        const double complex *response,
                                        const double energy[TW_THIRDS]);

/* Filters one block in place. */
void tw_band_eq_process(tw_band_eq *leveller, float *samples);

#endif
