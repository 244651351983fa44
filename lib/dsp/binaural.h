/* One mono sound, placed round a head.
 *
 * It adds no latency to that of the responses. The direction is taken up in steps of whole blocks,
 * at least 10 ms long, and the last three are mixed along a quadratic B-spline (ours). That follows
 * a steady turn at a steady pace, where a fade from rest to rest would flutter, and it has no
 * corner at a jump. Proved in tests/dsp/test_binaural.c. Only creating allocates. It serves one
 * thread at a time. */
#ifndef TW_DSP_BINAURAL_H
#define TW_DSP_BINAURAL_H

#include "dsp/hrtf.h"

typedef struct tw_binaural tw_binaural;

/* The set must outlive it. It starts straight ahead. */
tw_status tw_binaural_create(const tw_hrtf *hrtf, size_t block_frames, tw_binaural **binaural,
                             tw_error *error);
void tw_binaural_destroy(tw_binaural *binaural);

/* In the head's frame, as for tw_hrtf_pair(). A direction set before the first block applies at
 * once; a later one is reached in two steps. */
void tw_binaural_set_direction(tw_binaural *binaural, tw_vec3 direction);

/* Reads and writes one block. `mono` may be either output. */
void tw_binaural_process(tw_binaural *binaural, const float *mono, float *left, float *right);

#endif
