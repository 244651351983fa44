/* What the surfaces round a source make of it: its reflections, the samples that their materials
 * play, and its tail.
 *
 * Samples and tails are set off each time that the source's signal begins. A sample comes by its
 * surface's reflection, without the absorption. A tail joins the source's own sound, and so passes
 * whatever stands in its way. Proved in tests/cli/test_reflections.c. */
#ifndef TW_RENDER_ECHOES_H
#define TW_RENDER_ECHOES_H

#include "propagation/room/reflections.h"
#include "render/chains.h"
#include "render/clips.h"

typedef struct tw_echoes_options {
    const tw_scene *scene;
    const tw_source *source;
    tw_voice_options voice; /* but for the filter and the delay */
    const tw_hrtf *hrtf;    /* NULL for mono */
    int64_t start;          /* the frame at which the signal begins */
    int64_t period;         /* in frames, after which it begins again; 0 for never */
} tw_echoes_options;

typedef struct tw_echoes tw_echoes;

/* The clips must outlive it. */
tw_status tw_echoes_create(const tw_echoes_options *options, tw_clips *clips, tw_echoes **echoes,
                           tw_error *error);
void tw_echoes_destroy(tw_echoes *echoes);

/* All that is reflected from now on. */
tw_status tw_echoes_aim(tw_echoes *echoes, const tw_reflections *reflections, double yaw_deg,
                        tw_error *error);

/* Goes to the block that begins at this frame, and sets off what is due in it. */
tw_status tw_echoes_advance(tw_echoes *echoes, const tw_query *query, int64_t position,
                            tw_error *error);

/* Whether any sample or tail has yet to end. */
bool tw_echoes_ring(const tw_echoes *echoes);

/* Adds the block's reflections and samples to the mix. Yields `dry` with its tail, which is good
 * until the next call. */
const float *tw_echoes_mix(tw_echoes *echoes, const float *dry, tw_mix *mix);

#endif
