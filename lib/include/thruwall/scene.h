/* Loading a scene, and tracing it. */
#ifndef THRUWALL_SCENE_H
#define THRUWALL_SCENE_H

#include <thruwall/bands.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A scene never changes, so any number of threads may trace it at once. */
typedef struct tw_scene tw_scene;

typedef struct tw_scene_options {
    size_t size;
    const char *const *overrides; /* each KEY=VALUE, as for `thruwall --set` */
    size_t override_count;
    void (*warn)(void *user, const char *message); /* or NULL */
    void *user;
} tw_scene_options;

static inline tw_scene_options tw_scene_defaults(void)
{
    tw_scene_options options = {sizeof options, NULL, 0, NULL, NULL};
    return options;
}

/* `path` is a file, or else the name of a bundled scene. `options` may be NULL. */
TW_API tw_status tw_scene_open(const char *path, const tw_scene_options *options, tw_scene **scene,
                               tw_error *error);

/* Accepts NULL. */
TW_API void tw_scene_free(tw_scene *scene);

/* In the file's order, and NULL past the last. */
TW_API const char *tw_scene_source_name(const tw_scene *scene, size_t source);
TW_API const char *tw_scene_listener_name(const tw_scene *scene, size_t listener);

/* One thread's scratch, good for any scene. With it tracing allocates nothing. */
typedef struct tw_workspace tw_workspace;

TW_API tw_status tw_workspace_create(tw_workspace **workspace, tw_error *error);
TW_API void tw_workspace_destroy(tw_workspace *workspace);

typedef struct tw_trace_options {
    size_t size;
    size_t source, listener; /* places in the scene */
    double time_s;
    tw_band_set bands;
    const double *source_at, *listener_at; /* x, y and z in place of the scene's, or NULL */
} tw_trace_options;

static inline tw_trace_options tw_trace_defaults(void)
{
    tw_trace_options options = {sizeof options, 0, 0, 0, TW_IN_OCTAVES, NULL, NULL};
    return options;
}

/* The loss by the source's model. `count` must be the band set's own. `azimuth_deg` may be NULL; it
 * gets the heard direction (0 ahead, +90 left), or NaN for a sound from straight above or below. */
TW_API tw_status tw_trace(const tw_scene *scene, tw_workspace *workspace,
                          const tw_trace_options *options, double *loss_db, size_t count,
                          double *azimuth_deg, tw_error *error);

#ifdef __cplusplus
}
#endif

#endif
