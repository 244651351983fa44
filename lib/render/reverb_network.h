/* Renders a plan of paths through coupled rooms, as a tree of feedback delay networks.
 *
 * A stage is a band equaliser (EQ) and an FDN. For a source next door to the listener:
 *
 *               source's room      listener's room
 *     input --> EQ --> FDN --+---> EQ --> FDN --+--> (+) --> EQ for each ear --> mix
 *                            |                  |     ^
 *                            |                  +-> more stages, if sound comes back
 *                            |
 *                            +---> EQ --> voice at the doorway (the inlet) ----> mix
 *
 * A stage's EQ stands for the wall before it, and is trimmed until the impulse response of the
 * path up to there has the plan's energy. So a door that shuts leaves what has passed it to ring
 * on. An ear's EQ makes up for the paths that were dropped, and for how the rest interfere. The
 * inlet is used only with two ears. Mixing never allocates. Tested in
 * tests/render/test_reverb.c. */
#ifndef TW_RENDER_REVERB_NETWORK_H
#define TW_RENDER_REVERB_NETWORK_H

#include "render/reverb_plan.h"
#include "render/voice_pool.h"

typedef struct tw_network_options {
    double rate_hz;
    size_t block_frames;
    size_t fade_blocks;              /* from one tuning to the next, at least */
    const tw_hrtf *hrtf;             /* NULL for mono */
    double gain[TW_EARS][TW_THIRDS]; /* of each channel, on a diffuse field's energy */
    uint64_t seed;
} tw_network_options;

typedef struct tw_network tw_network;

tw_status tw_network_create(const tw_network_options *options, tw_network **network,
                            tw_error *error);
void tw_network_destroy(tw_network *network);

/* The plan keeps the stages that it had, in their order. One that has barely changed costs nothing.
 */
tw_status tw_network_tune(tw_network *network, const tw_reverb_plan *plan, tw_error *error);

/* Tells it where the head is. The first call applies at once. */
tw_status tw_network_set_listener(tw_network *network, const tw_pose *pose, tw_error *error);

/* Adds one block of reverberation to the mix. */
void tw_network_mix(tw_network *network, const float *input, tw_mix *mix);

/* After how many frames without input nothing is left to hear. */
int64_t tw_network_tail_frames(const tw_network *network);

#endif
