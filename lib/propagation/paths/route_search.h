/* The shortest ways from room to room, pulled tight: one bend in each doorway's mid-plane, at the
 * point of the opening that makes the whole way shortest. */
#ifndef TW_PROPAGATION_PATHS_ROUTE_SEARCH_H
#define TW_PROPAGATION_PATHS_ROUTE_SEARCH_H

#include "diffraction/shapes.h"
#include "propagation/paths/routes.h"

enum { TW_TIGHT_WAYS = 4 };

typedef struct tw_way {
    size_t count; /* of doorways */
    int doorways[TW_MAX_ORDER];
    int rooms[TW_MAX_ORDER + 1];      /* before each doorway, and after the last */
    tw_vec3 points[TW_MAX_ORDER + 2]; /* its start, its bends and its end */
    double length_m;
} tw_way;

/* Fills up to TW_TIGHT_WAYS, shortest first, and yields how many. None enters a room twice. */
size_t tw_find_ways(const tw_scene *scene, const int rooms[2], const tw_vec3 ends[2],
                    size_t most_doorways, tw_way *ways);

/* One doorway of a way as an opening, with its neighbours on the way as source and receiver. */
tw_rectangle tw_way_opening(const tw_scene *scene, const tw_way *way, size_t index);

#endif
