/* Closest-hit queries: the first surface along each direction from a point, in a scene as it is
 * posed: doorways are cut out, doors' leaves are in place, and the solids that the pose's source
 * ignores are not there. Tested in tests/propagation/test_probe.c. */
#ifndef TW_PROPAGATION_RAYS_SURFACES_H
#define TW_PROPAGATION_RAYS_SURFACES_H

#include "propagation/query.h"

typedef struct tw_surface {
    bool found;        /* false for a ray that escapes, which has nothing else */
    bool holds_origin; /* the ray starts inside this solid, so the distance is 0 */
    double distance_m;
    tw_vec3 point;
    tw_vec3 normal; /* a unit vector, on the origin's side */
    tw_tag tag;
} tw_surface;

/* Takes any number of unit vectors, and allocates nothing. */
tw_status tw_first_surfaces(const tw_query *query, tw_vec3 origin, const tw_vec3 *directions,
                            size_t count, tw_surface *surfaces, tw_error *error);

/* One of `count` directions that share the sphere evenly (a Fibonacci lattice). Each `phase` from 0
 * to 1 gives another such set. */
tw_vec3 tw_sphere_direction(size_t index, size_t count, double phase);

/* One of `count` level directions, counter-clockwise. `phase` turns them by a share of a step. */
tw_vec3 tw_horizontal_direction(size_t index, size_t count, double phase);

#endif
