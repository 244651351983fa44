/* What the surfaces round a source add to it: its early reflections, the samples that their
 * materials play, and its recorded tail.
 *
 *     dry -----------------> a voice for each reflection ---------------------> mix
 *     material's sample ---> a voice for each reflection off that material ---> mix
 *     dry + tail ----------> returned, for the source's own voices
 *
 * Samples and tails are triggered each time that the source's signal starts. A sample comes by
 * its surface's reflection, without the absorption. A tail joins the source's own sound, and so
 * passes whatever stands in its way. Tested in tests/cli/test_reflections.c. */
#ifndef TW_RENDER_ECHOES_H
#define TW_RENDER_ECHOES_H

#include "propagation/room/reflections.h"
#include "render/clips.h"
#include "render/voice_pool.h"

typedef struct tw_echoes_options {
    const tw_scene *scene;
    const tw_source *source;
    tw_voice_options voice; /* the direct sound's; each echo has its own filter and delay */
    const tw_hrtf *hrtf;    /* NULL for mono */
    int64_t start;          /* the frame at which the signal begins */
    int64_t period;         /* in frames, after which it begins again; 0 for never */
} tw_echoes_options;

typedef struct tw_echoes tw_echoes;

/* The clips must outlive it. */
tw_status tw_echoes_create(const tw_echoes_options *options, tw_clips *clips, tw_echoes **echoes,
                           tw_error *error);
void tw_echoes_destroy(tw_echoes *echoes);

/* Gives all that is reflected from now on. */
tw_status tw_echoes_set_targets(tw_echoes *echoes, const tw_reflections *reflections,
                                double yaw_deg, tw_error *error);

/* Goes to the block that begins at this frame, and triggers what is due in it. */
tw_status tw_echoes_advance(tw_echoes *echoes, const tw_query *query, int64_t position,
                            tw_error *error);

/* Whether any sample or tail has yet to end. */
bool tw_echoes_are_playing(const tw_echoes *echoes);

/* Adds the block's reflections and samples to the mix. Returns `dry` with its tail, which is good
 * until the next call. */
const float *tw_echoes_mix(tw_echoes *echoes, const float *dry, tw_mix *mix);

#endif
