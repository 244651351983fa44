/* What a league is asked: the scene, the grid, the reference and the tolerance. */
#ifndef TW_STUDY_LEAGUE_LEAGUE_REQUEST_H
#define TW_STUDY_LEAGUE_LEAGUE_REQUEST_H

#include "propagation/query.h"
#include "study/common/verdict.h"
#include "wave/wave.h"

typedef struct tw_league_request {
    tw_scene_request scene;
    tw_selection base; /* of that scene; its first source and first listener are used */
    const char *grid;  /* as `scan` takes it, or NULL for one that fits the scene */
    bool only_own_model;
    bool with_auto; /* each model that has paths is entered with `auto` as well as `declared` */
    double time_s;
    tw_bands bands;
    int jobs;

    /* Makes the wave solver the reference; or NULL. Its bands and jobs are those above. */
    const tw_wave_options *wave;

    const tw_tolerance *tolerance; /* which must fit the bands; or NULL for no verdict */
    bool by_rms;                   /* judges the RMS error, and not the worst one */

    /* Or NULL. `done` rises from 0 to `total` for each entry, and before that for a map that is
     * baked for it. It is called from any thread, but from one at a time. */
    void (*progress)(void *user, const char *entry, uint64_t done, uint64_t total);
    void *user;
} tw_league_request;

#endif
