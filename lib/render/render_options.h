/* What is asked of a render. */
#ifndef TW_RENDER_RENDER_OPTIONS_H
#define TW_RENDER_RENDER_OPTIONS_H

#include "dsp/hrtf.h"
#include "propagation/query.h"

/* Told what a sounding source is rendered with as a block starts: its losses and direction as far
 * as they have glided, and the wall rays cast for it since the last call. Where nothing moves, it
 * is told of every source once, at time 0. */
typedef void tw_answer_handler(void *user, const tw_pose *pose, const tw_answer *answer);

typedef struct tw_render_options {
    double duration_s; /* for which the signals loop; 0 plays them once */
    bool no_distance;  /* leaves out distance's gain and the time of flight */
    bool reflections;  /* adds reflections, and the samples and tails that the scene names */
    bool with_open;    /* also renders the same with nothing in the way */
    bool reverb;       /* adds the rooms' reverberation to what is heard */
    bool frozen;       /* the scene stands as at `frozen_at_s`, and all is heard at once */
    double frozen_at_s;
    uint64_t seed;                /* of the reverberation */
    const tw_hrtf *hrtf;          /* at the signals' rate, for two ears; NULL for mono */
    tw_answer_handler *on_answer; /* or NULL */
    bool tells_every_block;       /* even where nothing moves */
    void *user;
} tw_render_options;

#endif
