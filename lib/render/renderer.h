/* What one listener hears: a block loop over the sources' arrivals. */
#ifndef TW_RENDER_RENDERER_H
#define TW_RENDER_RENDERER_H

#include "render/render_options.h"
#include "render/signals.h"

typedef struct tw_renderer tw_renderer;

/* For the selection's sources and its first listener. */
tw_status tw_renderer_create(const tw_selection *selection, tw_signals *signals,
                             const tw_render_options *options, tw_run *run, tw_renderer **renderer,
                             tw_error *error);
void tw_renderer_destroy(tw_renderer *renderer);

/* The samples are good until the next block. With an HRTF they are interleaved, left first. */
typedef struct tw_block {
    const float *heard, *open;
    size_t frames; /* 0 at the end */
} tw_block;

tw_status tw_renderer_next(tw_renderer *renderer, tw_block *block, tw_error *error);

#endif
