/* Binaural panning: convolves one mono sound with the HRIRs of a direction that may change.
 *
 * It adds no latency to that of the responses. The direction is sampled in steps of whole
 * blocks, at least 10 ms long, and the outputs for the last three are crossfaded along a
 * quadratic B-spline (ours). That follows a steady turn at a steady pace, where a raised-cosine
 * crossfade would flutter, and it has no corner at a jump. Only creating allocates. It serves
 * one thread at a time. Tested in tests/dsp/test_binaural.c. */
#ifndef TW_DSP_BINAURAL_H
#define TW_DSP_BINAURAL_H

#include "dsp/hrtf.h"

typedef struct tw_binaural tw_binaural;

/* The HRTF must outlive it. It starts straight ahead. */
tw_status tw_binaural_create(const tw_hrtf *hrtf, size_t block_frames, tw_binaural **binaural,
                             tw_error *error);
void tw_binaural_destroy(tw_binaural *binaural);

/* In head coordinates, as for tw_hrtf_pair(). A direction set before the first block applies at
 * once; a later one is reached in two steps. */
void tw_binaural_set_direction(tw_binaural *binaural, tw_vec3 direction);

/* Reads and writes one block. `mono` may be either output. */
void tw_binaural_process(tw_binaural *binaural, const float *mono, float *left, float *right);

#endif
