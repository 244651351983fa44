/* Loading a scene, and tracing it. */
#ifndef THRUWALL_SCENE_H
#define THRUWALL_SCENE_H

#include <thruwall/bands.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A scene never changes, so any number of threads may trace it at once. */
typedef struct tw_scene tw_scene;

typedef struct tw_scene_options {
    size_t size;
    /* Each KEY=VALUE, as for `thruwall --set`. "settings.model=shadow" picks a model, and
     * "sources.NAME.soundmap=FILE" gives the model `soundmap` its map. */
    const char *const *overrides;
    size_t override_count;
    void (*warn)(void *user, const char *message); /* called while it opens; or NULL */
    void *user;
} tw_scene_options;

static inline tw_scene_options tw_scene_defaults(void)
{
    tw_scene_options options = {sizeof options, NULL, 0, NULL, NULL};
    return options;
}

/* `path` is a file, or else the name of a bundled scene. `options` may be NULL.
 *
 * TW_BAD_INPUT: the scene, an override or a file that it names is wrong or missing.
 * TW_BAD_ENVIRONMENT: no memory, or a program that reads one of those files is missing. */
TW_API tw_status tw_scene_open(const char *path, const tw_scene_options *options, tw_scene **scene,
                               tw_error *error);

/* Accepts NULL. */
TW_API void tw_scene_close(tw_scene *scene);

/* In the file's order, and NULL past the last. A name lasts as long as its scene. */
TW_API const char *tw_scene_source_name(const tw_scene *scene, size_t source);
TW_API const char *tw_scene_listener_name(const tw_scene *scene, size_t listener);

/* One thread's scratch, good for any scene. With it tracing allocates nothing. */
typedef struct tw_workspace tw_workspace;

/* TW_BAD_ENVIRONMENT: no memory. */
TW_API tw_status tw_workspace_create(tw_workspace **workspace, tw_error *error);

/* Accepts NULL. */
TW_API void tw_workspace_destroy(tw_workspace *workspace);

typedef struct tw_trace_options {
    size_t size;
    size_t source, listener; /* places in the scene, from 0 */
    double time_s;           /* at which keyed positions and doors are taken */
    tw_band_set bands;
    const double *source_at, *listener_at; /* x, y and z in place of the scene's, or NULL */
} tw_trace_options;

static inline tw_trace_options tw_trace_defaults(void)
{
    tw_trace_options options = {sizeof options, 0, 0, 0, TW_IN_OCTAVES, NULL, NULL};
    return options;
}

/* By whether the straight line is blocked, and whether both ends are in one room. */
typedef enum tw_condition {
    TW_CLEAR = 0,      /* in sight, in one room */
    TW_OBSTRUCTED = 1, /* hidden, in one room */
    TW_EXCLUDED = 2,   /* in sight, from another room */
    TW_OCCLUDED = 3    /* hidden, in another room */
} tw_condition;

/* What `thruwall trace` shows beside the loss. A field that the library lacks is left as it was. */
typedef struct tw_trace_details {
    size_t size;
    tw_condition condition;
    bool is_off_map;    /* the listener is beyond the source's soundmap */
    double azimuth_deg; /* as heard: 0 ahead, +90 left, NaN from straight above or below */
    double distance_m;  /* in a straight line */
    double occlusion;   /* from 0 to 1, or NaN if the model has no such value */
} tw_trace_details;

static inline tw_trace_details tw_trace_details_defaults(void)
{
    tw_trace_details details = {sizeof details, TW_CLEAR, false, 0, 0, 0};
    return details;
}

/* The loss by the source's model, once any smoothing has settled. `options` and `details` may be
 * NULL.
 *
 * TW_BAD_INPUT: no such source or listener, a time or point that is not finite or is out of range,
 * a `count` other than tw_band_count(options->bands), a ray that crosses more solids than it can
 * hold, or a soundmap that is missing or does not hold for this source or these doors. */
TW_API tw_status tw_trace(const tw_scene *scene, tw_workspace *workspace,
                          const tw_trace_options *options, double *loss_db, size_t count,
                          tw_trace_details *details, tw_error *error);

#ifdef __cplusplus
}
#endif

#endif
