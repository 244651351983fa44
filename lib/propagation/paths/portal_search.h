/* Which chains of doorways may carry sound from one room to another: a beam search in the graph
 * whose vertices are the declared rooms, and whose edges are their doorways (portals).
 *
 * Chains grow by one doorway at a time, and never enter a room twice. Each has an upper estimate of
 * its energy, from the doorways' centres and their doors. At each step only the most promising go
 * on, and none that is far under the best chain that has arrived. So the search stops by level, and
 * its cost is at most order x beam x the doorways of one room. */
#ifndef TW_PROPAGATION_PATHS_PORTAL_SEARCH_H
#define TW_PROPAGATION_PATHS_PORTAL_SEARCH_H

#include "scene/scene.h"

enum { TW_BEAM_WIDTH = 64, TW_MAX_CHAINS = 256 };

/* A chain, by its last doorway. */
typedef struct tw_chain {
    const struct tw_chain *before; /* NULL for the start, which has no doorway */
    int doorway, room;             /* the room is the one that it has entered */
    size_t order;
    tw_vec3 at;
    double length_m; /* from centre to centre */
    double slack_m;  /* how much shorter it may be when pulled tight */
    double gain;     /* on energy: of its doors, and of the bends before the last */
    double estimate; /* of the energy that it can bring to the goal, relative to free field */
} tw_chain;

/* Scratch memory, and the result. */
typedef struct tw_portal_search {
    size_t count;
    tw_chain arrived[TW_MAX_CHAINS]; /* the highest estimate first */
    double left_out;                 /* the estimates of those that arrived and had no place */
    tw_chain beams[TW_MAX_ORDER + 1][TW_BEAM_WIDTH + 1];
    int hops[TW_MAX_ROOMS + 1], queue[TW_MAX_ROOMS + 1];
} tw_portal_search;

/* Between two points in different rooms, by the pose's doors and settings. */
void tw_search_portals(const tw_pose *pose, const int rooms[2], const tw_vec3 ends[2],
                       tw_portal_search *search);

/* Upper estimates, as factors on energy, of a door in one third, and of a bend with this detour. */
double tw_door_bound(const tw_pose *pose, int doorway, int third);
double tw_bend_bound(const tw_settings *settings, double detour_m, int third);

#endif
