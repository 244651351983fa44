/* A mix bus: one block, with the ears interleaved if there are two. The first sound is copied,
 * not added to zeros, so that a lone one keeps even the sign of a zero. */
#ifndef TW_RENDER_MIX_H
#define TW_RENDER_MIX_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tw_mix {
    float *samples;
    bool has_samples;
} tw_mix;

/* `sound` holds a block for each channel, end to end: one, or two ears. */
void tw_mix_add(tw_mix *mix, const float *sound, size_t channels, size_t frames);

/* Leaves silence if nothing was added. The next sound begins a new block. */
void tw_mix_finish(tw_mix *mix, size_t channels, size_t frames);

#endif
