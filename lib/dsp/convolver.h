/* Fast convolution by uniformly partitioned overlap-save, with no latency beyond its block.
 *
 *     last two blocks --> FFT --> X[0]   X[1]   X[2] ...    input spectra, newest first
 *                                  *      *      *
 *                                 H[0] + H[1] + H[2] ... --> inverse FFT --> second half
 *
 * H[k] is the spectrum of the response's kth block of taps. The input's history is kept apart
 * from the responses, which sit in numbered slots. So any slot can be read at any block as if
 * its response had always been there, which is what a crossfade needs. Only creating allocates.
 * Tested against the direct sum in tests/dsp/test_convolver.c. */
#ifndef TW_DSP_CONVOLVER_H
#define TW_DSP_CONVOLVER_H

#include <stddef.h>

/* ---- Mono ---- */

typedef struct tw_convolver tw_convolver;

/* Holds `slots` responses, which start silent. NULL when memory runs out. */
tw_convolver *tw_convolver_create(size_t block_frames, size_t tap_count, size_t slots);
void tw_convolver_destroy(tw_convolver *convolver);

void tw_convolver_load(tw_convolver *convolver, size_t slot, const float *taps);

/* Takes the next block of input. */
void tw_convolver_push(tw_convolver *convolver, const float *input);

/* Writes the newest block, as heard through one response. */
void tw_convolver_read(tw_convolver *convolver, size_t slot, float *output);

/* ---- Stereo ---- */

typedef struct tw_stereo_convolver tw_stereo_convolver;

/* The same for pairs of responses. A pair is packed as one complex response, left + i right, so
 * that each transform serves both ears. Tested in tests/dsp/test_binaural.c.
 *
 * It holds `slots` pairs, which start silent. NULL when memory runs out. */
tw_stereo_convolver *tw_stereo_convolver_create(size_t block_frames, size_t tap_count,
                                                size_t slots);
void tw_stereo_convolver_destroy(tw_stereo_convolver *convolver);

void tw_stereo_convolver_load(tw_stereo_convolver *convolver, size_t slot, const float *left_taps,
                              const float *right_taps);

/* Takes the next block of input. */
void tw_stereo_convolver_push(tw_stereo_convolver *convolver, const float *input);

/* Adds the newest block as heard through one pair, with a gain for each frame; NULL means 1. */
void tw_stereo_convolver_add(tw_stereo_convolver *convolver, size_t slot, const float *gains,
                             float *left, float *right);

#endif
