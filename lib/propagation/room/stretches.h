/* A straight line through a building, as the stretches of air that it passes in each room.
 *
 * Ours: a gap too narrow to hold a field of its own is no stretch. So the cavity of a double wall
 * belongs to the wall, and it does not matter whether a room's box ends at a wall's face or inside
 * it. Proved in tests/propagation/test_diffuse.c. */
#ifndef TW_PROPAGATION_ROOM_STRETCHES_H
#define TW_PROPAGATION_ROOM_STRETCHES_H

#include "propagation/query.h"

/* Air that is narrower than this is a cavity. */
#define TW_CAVITY_M 0.3

typedef struct tw_stretch {
    int room;
    double from_m, to_m;
    size_t next_layer; /* the first of the line's layers that lies beyond it */
} tw_stretch;

/* The caller sets the first four fields, and frees `stretches` in the end. */
typedef struct tw_line {
    tw_vec3 origin, direction;
    double length_m;
    TW_ARRAY(int) rooms;    /* all that it may pass */
    const tw_layer *layers; /* in the workspace; doorways are not cut out of them */
    TW_ARRAY(tw_stretch) stretches;
} tw_line;

tw_status tw_follow_line(const tw_query *query, tw_line *line, tw_error *error);

/* Whether a stretch runs along the inside of a cavity, as against across it. */
tw_status tw_runs_in_cavity(const tw_query *query, const tw_line *line, const tw_stretch *stretch,
                            bool *is_in_cavity, tw_error *error);

#endif
