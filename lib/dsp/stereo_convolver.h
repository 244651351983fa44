/* One input through pairs of responses, as dsp/convolver.h does through single ones.
 *
 * A pair is one complex response, left + i right, so that each transform serves both ears.
 * Proved against the direct sum in tests/dsp/test_binaural.c. Only creating allocates. */
#ifndef TW_DSP_STEREO_CONVOLVER_H
#define TW_DSP_STEREO_CONVOLVER_H

#include <stddef.h>

typedef struct tw_stereo_convolver tw_stereo_convolver;

/* Holds `slots` pairs, which start silent. NULL when memory runs out. */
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
