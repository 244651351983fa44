/* A pool of voices that renders any number of arrivals of one mono signal.
 *
 *     dry --+--> gate --> voice --> binaural panner --+--> mix
 *           +--> gate --> voice --> binaural panner --+
 *           ...                     (with an HRTF)
 *
 * Arrivals are matched by `id` from one set of targets to the next, so that each keeps its
 * voice. One that appears or vanishes is faded at the gate, before the delay, so that sound in
 * flight still arrives. A voice that has drained is reused. Setting targets may allocate, and
 * mixing never does. Tested in tests/render/test_voice_pool.c. */
#ifndef TW_RENDER_VOICE_POOL_H
#define TW_RENDER_VOICE_POOL_H

#include "dsp/hrtf.h"
#include "render/mix.h"
#include "render/voice.h"

typedef struct tw_voice_pool_options {
    tw_voice_options voice; /* with the direct arrival's longest delay; others are made to fit */
    const tw_hrtf *hrtf;    /* NULL for mono */
    bool has_direct;        /* the targets always hold an arrival with TW_DIRECT_ID */
    /* The arrivals trade sound with each other, so one must fade in just as the others' gains make
     * room for it, and not a time of flight later. The gates then come after the voices, and a new
     * voice starts with the sound that is in flight in the direct one. */
    bool gates_on_arrival;
} tw_voice_pool_options;

typedef struct tw_voice_pool tw_voice_pool;

tw_status tw_voice_pool_create(const tw_voice_pool_options *options, tw_voice_pool **pool,
                               tw_error *error);
void tw_voice_pool_destroy(tw_voice_pool *pool);

/* Gives all that arrives from now on. The first call applies at once, and there is silence
 * before it. */
tw_status tw_voice_pool_set_targets(tw_voice_pool *pool, const tw_arrival *arrivals, size_t count,
                                    double yaw_deg, tw_error *error);

/* Adds one block of `dry`, as it arrives, to the mix. */
void tw_voice_pool_mix(tw_voice_pool *pool, const float *dry, tw_mix *mix);

/* The voice of the direct sound, in a pool that has one. */
const tw_voice *tw_voice_pool_direct(const tw_voice_pool *pool);

/* The arrivals as far as they have glided and faded, in a pool that has a direct one, which
 * comes first. */
void tw_voice_pool_current(const tw_voice_pool *pool, tw_arrivals *arrivals);

/* How many voices have been made. */
size_t tw_voice_pool_size(const tw_voice_pool *pool);

#endif
