/* One source's part in a render: its signal, and the chains, echoes and reverberation by which the
 * listener hears it. */
#ifndef TW_RENDER_PLAYER_H
#define TW_RENDER_PLAYER_H

#include "propagation/realtime/tracker.h"
#include "render/echoes.h"
#include "render/render_options.h"
#include "render/reverb.h"
#include "render/signals.h"

/* What the players of one render share. The renderer owns it, and keeps its time. */
typedef struct tw_ensemble {
    tw_selection selection;
    tw_render_options options;
    tw_run *run;
    int rate_hz;
    size_t block_frames;
    int64_t position; /* the frame at which the block begins */
    double time_s;    /* the scene's, for that block */
    bool is_settled;  /* every source is followed once, in the first block */
    tw_tracker *follower;
    tw_workspace *workspace; /* NULL without reflections */
    tw_reverb *reverb;       /* or NULL */
    tw_clips clips;
    float *dry; /* a block, for each player in turn */
    tw_mix heard, open;
} tw_ensemble;

typedef struct tw_player {
    tw_ensemble *ensemble;
    size_t place; /* of its source in the selection */
    const tw_source *source;
    tw_stream *signal;
    int64_t start;           /* the frame at which it begins */
    tw_chains *heard, *open; /* `open` may be NULL */
    tw_image_cache *mirrors; /* these two are NULL without reflections */
    tw_echoes *echoes;
} tw_player;

/* A player starts as {0}, and needs closing even after a failure. */
tw_status tw_player_open(tw_player *player, tw_ensemble *ensemble, size_t place,
                         tw_signals *signals, tw_error *error);
void tw_player_close(tw_player *player);

/* Adds a block, with up to `wanted` frames of its signal, to the ensemble's mixes. `frames` of the
 * block pass before that signal has ended. */
tw_status tw_player_play(tw_player *player, size_t wanted, size_t *frames, tw_error *error);

/* Once the render is over: of a loss that its filter missed, and of a sample or tail that was cut.
 */
void tw_player_warn_of_miss(const tw_player *player);
void tw_player_warn_of_cut(const tw_player *player);

#endif
