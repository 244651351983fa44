/* Sound through doorways: the paths from room to room that carry most. Proved in
 * tests/propagation/test_doorways.c. */
#ifndef TW_PROPAGATION_PATHS_ROUTES_H
#define TW_PROPAGATION_PATHS_ROUTES_H

#include "propagation/query.h"

enum { TW_MAX_ROUTES = 2 };

struct tw_route {
    size_t count; /* of doorways, from the source's side */
    int doorways[TW_MAX_ORDER];
    tw_vec3 bends[TW_MAX_ORDER];
    double length_m;
    tw_spectrum transmission; /* in the model's bands, relative to free field */
};

typedef struct tw_routes {
    bool same_room;
    size_t count;
    tw_route items[TW_MAX_ROUTES];
} tw_routes;

tw_status tw_find_routes(const tw_query *query, tw_routes *routes, tw_error *error);

#endif
