/* Any number of arrivals of one mono signal, each through a chain of its own: a voice, and two ears
 * if there is a head.
 *
 * Arrivals are matched by `id` from one aim to the next. One that appears or vanishes is faded at
 * its chain's input, so that what is in flight still lands. A chain that has drained is used again.
 * Aiming may allocate, and mixing never does. Proved in tests/render/test_chains.c. */
#ifndef TW_RENDER_CHAINS_H
#define TW_RENDER_CHAINS_H

#include "dsp/hrtf.h"
#include "render/mix.h"
#include "render/voice.h"

typedef struct tw_chains_options {
    tw_voice_options voice; /* with the direct arrival's longest delay; others are made to fit */
    const tw_hrtf *hrtf;    /* NULL for mono */
    bool has_direct;        /* every aim will hold an arrival with TW_DIRECT_ID */
} tw_chains_options;

typedef struct tw_chains tw_chains;

tw_status tw_chains_create(const tw_chains_options *options, tw_chains **chains, tw_error *error);
void tw_chains_destroy(tw_chains *chains);

/* All that arrives from now on. The first aim applies at once, and there is silence before it. */
tw_status tw_chains_aim(tw_chains *chains, const tw_arrival *arrivals, size_t count, double yaw_deg,
                        tw_error *error);

/* Adds one block of `dry`, as it arrives, to the mix. */
void tw_chains_mix(tw_chains *chains, const float *dry, tw_mix *mix);

/* Of chains that have one. */
const tw_voice *tw_chains_direct_voice(const tw_chains *chains);

/* What the glides and fades have reached in chains that have a direct one, which comes first. */
void tw_chains_reached(const tw_chains *chains, tw_arrivals *arrivals);

/* How many chains have been made. */
size_t tw_chains_count(const tw_chains *chains);

#endif
