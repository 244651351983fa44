/* Where a league's listener stands, and which of those places are neighbours. */
#ifndef TW_STUDY_LEAGUE_LEAGUE_GRID_H
#define TW_STUDY_LEAGUE_LEAGUE_GRID_H

#include "base/steps.h"
#include "propagation/query.h"

enum { TW_MAX_LEAGUE_POINTS = 1000000 };

typedef struct tw_league_point {
    tw_vec3 at;
    bool is_in_air;        /* a point inside a solid is not scored */
    bool sees_previous[3]; /* nothing stands between it and the point before it along each axis */
    const char *doubt;     /* the wave reference's status there, unless that is "ok"; or NULL */
} tw_league_point;

typedef struct tw_league_grid {
    tw_pose pose;
    tw_steps axes[3];
    size_t strides[3];       /* from a point to the next along each axis */
    const char *text;        /* as --grid would give it */
    tw_league_point *points; /* x changes fastest */
    size_t count, in_air, in_doubt;
} tw_league_grid;

/* The grid starts with its pose. Without `text` it covers the rooms, or else all that the scene
 * holds, at the listener's height. */
tw_status tw_league_make_grid(tw_league_grid *grid, const char *text, tw_arena *arena,
                              tw_error *error);

/* Axes that cover the grid at twice its spacing, with each point a quarter of a step from a node:
 *
 *     points    x   x   x   x
 *     nodes   o-------o-------o
 *
 * They stop short where they would leave the rooms. Returns the widest of their steps. */
double tw_league_coarser_axes(const tw_league_grid *grid, tw_steps coarser[3]);

#endif
