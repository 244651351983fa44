/* Convolution by uniformly partitioned overlap-save, with no latency beyond its block.
 *
 * The input's history is kept apart from the responses, so any of several responses can be heard
 * at any block as if it had always been there. Proved against the direct sum in
 * tests/dsp/test_convolver.c. Only creating allocates. */
#ifndef TW_DSP_CONVOLVER_H
#define TW_DSP_CONVOLVER_H

#include <stddef.h>

typedef struct tw_convolver tw_convolver;

/* Holds `slots` responses, which start silent. NULL when memory runs out. */
tw_convolver *tw_convolver_create(size_t block_frames, size_t tap_count, size_t slots);
void tw_convolver_destroy(tw_convolver *convolver);

void tw_convolver_load(tw_convolver *convolver, size_t slot, const float *taps);

/* Takes the next block of input. */
void tw_convolver_push(tw_convolver *convolver, const float *input);

/* Writes the newest block, as heard through one response. */
void tw_convolver_read(tw_convolver *convolver, size_t slot, float *output);

#endif
