/* Bakes a soundmap: precomputes one source's answers, under its own model, at each node of a grid
 * and for each combination of door angles.
 *
 * To query with one that is in memory:
 *
 *     tw_source mapped = *source;
 *     mapped.settings.model = TW_MODEL_SOUNDMAP;
 *     mapped.soundmap = &map;
 */
#ifndef TW_STUDY_SCAN_BAKE_H
#define TW_STUDY_SCAN_BAKE_H

#include "io/soundmap.h"
#include "study/scan/scan.h"

typedef struct tw_bake_request {
    tw_pose pose;     /* the source, and whatever the grid and `doors` leave out */
    tw_steps grid[3]; /* an axis with a count of 0 stays where the listener is */
    const tw_door_states *doors;
    size_t door_count;
    int jobs;
    void (*progress)(void *user, uint64_t done, uint64_t total); /* or NULL */
    void *user;
    tw_run *run; /* for warnings, or NULL */
} tw_bake_request;

/* The map lives in the arena, and borrows names from the scene and angles from the request. */
tw_status tw_bake(const tw_bake_request *request, tw_arena *arena, tw_soundmap *map,
                  tw_error *error);

/* Turns a planned scan into a request, all but its jobs and progress. It fails unless the scan has
 * one source and a grid, and varies only the angles of doors. */
tw_status tw_bake_request_of(tw_scan *scan, tw_bake_request *request, tw_error *error);

/* Writes the table `soundmap`. */
void tw_bake_report(const tw_soundmap *map, tw_sink *sink);

#endif
