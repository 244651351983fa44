/* A band equaliser: a filter that brings a known response to a target energy in each third.
 *
 * Ours. A feedback delay network has few modes in a low third, so its level there scatters by
 * decibels, and a wall's slope weights those modes unevenly. So the design is iterative: an FIR
 * is designed (fir.h), the response is measured through it, and the error corrects the next
 * design. Tested through tests/render/test_reverb.c. */
#ifndef TW_DSP_BAND_EQ_H
#define TW_DSP_BAND_EQ_H

#include "dsp/fft.h"
#include "dsp/fir.h"

/* Scratch for designing, which any number of equalisers may share. */
typedef struct tw_band_eq_designer {
    double rate_hz;
    tw_fir_designer *designer;
    tw_fft *fft; /* at least as long as the designer's filters */
} tw_band_eq_designer;

typedef struct tw_band_eq tw_band_eq;

/* It starts silent, and fades to each design over `fade_blocks`. NULL when memory runs out. */
tw_band_eq *tw_band_eq_create(double rate_hz, size_t block_frames, size_t fade_blocks);
void tw_band_eq_destroy(tw_band_eq *eq);

/* Makes even the first design fade in, for an equaliser that is added while sound is playing. */
void tw_band_eq_force_fade(tw_band_eq *eq);

/* Designs it so that `response`, in the FFT's bins, has the pink-weighted `energy` once it has been
 * through the filter. Returns the filter's response, which lasts until the FFT is next used. A
 * design before the first block applies at once; any other should wait for the last fade to end. */
const double complex *tw_band_eq_design(tw_band_eq *eq, const tw_band_eq_designer *tools,
                                        const double complex *response,
                                        const double energy[TW_THIRDS]);

/* Filters one block in place. */
void tw_band_eq_process(tw_band_eq *eq, float *samples);

#endif
