/* A scene to start from, for a bare mesh: its likely up axis and scale, the names of its materials,
 * and a source and a listener in air. */
#ifndef TW_STUDY_SCENE_INSPECT_STARTER_H
#define TW_STUDY_SCENE_INSPECT_STARTER_H

#include "scene/scene.h"

typedef struct tw_starter {
    /* From the caller. What it does not know is guessed, with a warning. */
    const char *path;
    bool knows_up;
    tw_up_axis up;
    double scale; /* 0 if unknown */

    bool as_room;
    tw_vec3 source, listener;
    tw_mesh mesh;
    tw_arena arena;
} tw_starter;

/* Free `starter` whether or not this succeeds. */
tw_status tw_starter_make(tw_starter *starter, tw_run *run, tw_error *error);
void tw_starter_free(tw_starter *starter);

/* The scene as YAML, for a file in `folder`, or in any folder if that is NULL. The text lasts as
 * long as the starter. */
tw_status tw_starter_text(tw_starter *starter, const char *folder, const char **text,
                          tw_error *error);

/* Loads that very text, so that what is reported of it is what its user will get. */
tw_status tw_starter_load(tw_starter *starter, tw_run *run, tw_scene **scene, tw_error *error);

#endif
