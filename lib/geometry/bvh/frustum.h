/* Frustum culling: finds the leaves of a BVH that any ray of a packet might hit.
 *
 * The frustum's apex is the rays' origin, and its base is the bounding box of their ends. One
 * slab test in interval arithmetic then stands for all the rays. It is conservative: it may keep
 * a node that no ray hits, but never drops one that a ray does.
 *
 *                      ___...---+-----+
 *           ___...---''         |  x  |
 *   apex o--------------------->| x  x|  base, round the ends x
 *           ```---...___        |  x  |
 *                       ```---..+-----+
 *        t = 0                   t = 1
 */
#ifndef TW_GEOMETRY_BVH_FRUSTUM_H
#define TW_GEOMETRY_BVH_FRUSTUM_H

#include "base/cpu.h"
#include "geometry/bvh/bvh.h"

typedef struct tw_frustum {
    double apex_max[3], apex_min[3]; /* the apex, grown by a margin */
    /* The reciprocals of the base's corners, relative to the apex. */
    double inverse_min[3], inverse_max[3];
} tw_frustum;

/* `base` is relative to the apex. */
tw_frustum tw_frustum_of(tw_vec3 apex, tw_bounds base, double margin_m);

/* Returns a mask with a bit for each of the node's children that the frustum overlaps. */
unsigned tw_frustum_overlaps(const tw_frustum *frustum, const tw_bvh_node *node);

/* A narrow packet in an ordinary level overlaps far fewer nodes and leaves than this. */
enum { TW_MAX_BVH_CANDIDATES = 96 };

/* The queue and the result of a breadth-first search. That order suits the CPU: the next node
 * seldom depends on the last, and the loop has no branch to mispredict. Each array has spare
 * room for one node, since children are written before they are counted. */
typedef struct tw_bvh_candidates {
    size_t node_count, leaf_count;
    tw_bvh_child nodes[TW_MAX_BVH_CANDIDATES + TW_BVH_WIDTH],
        leaves[TW_MAX_BVH_CANDIDATES + TW_BVH_WIDTH];
} tw_bvh_candidates;

/* Returns false if the candidates overflow. The tree must have a root. */
bool tw_frustum_cull(const tw_bvh *tree, const tw_frustum *frustum, tw_bvh_candidates *found);
bool tw_frustum_cull_avx2(const tw_bvh *tree, const tw_frustum *frustum, tw_bvh_candidates *found);

/* A reciprocal is clamped, because 0 times infinity would put NaN into a slab test. */
#define TW_MIN_DIVISOR 1e-100
#define TW_MAX_RECIPROCAL 1e100

static inline double tw_reciprocal(double value)
{
    return fabs(value) > TW_MIN_DIVISOR ? 1 / value : TW_MAX_RECIPROCAL;
}

#endif
