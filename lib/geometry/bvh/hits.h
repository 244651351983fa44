/* Where a bundle of rays meets surfaces, from one walk of the tree.
 *
 * Ours: levels are drawn on a grid, so rays run through edges, corners and seams all the time.
 * Which surfaces a ray meets is therefore decided for a copy of it, nudged by some hundredths of a
 * millimetre in a direction that no grid shares. Distances are those of the true ray. */
#ifndef TW_GEOMETRY_BVH_HITS_H
#define TW_GEOMETRY_BVH_HITS_H

#include "geometry/bvh/primitives.h"

enum { TW_MAX_HITS = 2 * TW_MAX_CROSSINGS, TW_NO_HIT = -1 };

typedef struct tw_hit {
    uint32_t body;
    uint32_t shape; /* its index among the boxes or the facets, which settles a tie */
    tw_tag tag;
    double nudged_m; /* along the nudged ray; hits a little beyond either end are found too */
    double at_m;     /* along the true ray; exactly 0 or its length for an end on the surface */
    tw_vec3 normal;  /* against the ray on the way in, and with it on the way out */
    short step;      /* 1 into the body, -1 out of it */
    bool near_edge;  /* so near that a nudge the other way might miss */
    int next;        /* the same ray's next hit, in no order */
} tw_hit;

typedef struct tw_hits {
    int first[TW_MAX_RAYS]; /* of each ray */
    int count;
    bool overflowed;
    tw_hit items[TW_MAX_HITS];
} tw_hits;

typedef struct tw_ray_kernels tw_ray_kernels;

/* The fastest that this CPU runs. */
const tw_ray_kernels *tw_best_ray_kernels(void);

typedef struct tw_fan {
    const tw_ray_kernels *kernels;
    const tw_geometry *geometry;
    const tw_ignored *ignored;
    tw_vec3 origin;
    int nudge; /* 1 or -1 */
    const tw_ray *rays;
    size_t count;
} tw_fan;

void tw_find_hits(const tw_fan *fan, tw_hits *hits);

/* A quick test. If it is true, the point is in no closed mesh, however it is nudged. */
bool tw_is_far_from_closed_bodies(const tw_geometry *geometry, tw_vec3 point);

/* Another. If it is true, these are rays that may be cast, and none would have a hit. */
bool tw_is_far_from_surfaces(const tw_geometry *geometry, tw_vec3 origin, const tw_vec3 *ends,
                             size_t count);

#endif
