/* The pyramid round a bundle of rays, and the leaves of a tree that it meets.
 *
 * Its apex is the rays' origin, and its base is the box round their ends. So one test by interval
 * arithmetic stands for all the rays, and errs only towards meeting. */
#ifndef TW_GEOMETRY_BVH_FRUSTUM_H
#define TW_GEOMETRY_BVH_FRUSTUM_H

#include "base/cpu.h"
#include "geometry/bvh/bvh.h"

typedef struct tw_pyramid {
    double apex_max[3], apex_min[3];  /* the apex, grown by a margin */
    double per_least[3], per_most[3]; /* reciprocals of the base's corners, as seen from the apex */
} tw_pyramid;

/* `base` is relative to the apex. */
tw_pyramid tw_pyramid_of(tw_vec3 apex, tw_bounds base, double margin_m);

/* A bit for each branch that it meets. */
unsigned tw_pyramid_meets(const tw_pyramid *pyramid, const tw_fork *node);

/* A thin bundle in an ordinary level meets far fewer. */
enum { TW_MAX_GATHERED = 96 };

/* A search by breadth: its next step seldom waits for the last, and it has no branch to guess. */
typedef struct tw_gathering {
    size_t node_count, leaf_count;
    tw_branch nodes[TW_MAX_GATHERED + TW_BRANCHES], leaves[TW_MAX_GATHERED + TW_BRANCHES];
} tw_gathering;

/* False if there are too many. The tree must have a root. */
bool tw_gather_plain(const tw_tree *tree, const tw_pyramid *pyramid, tw_gathering *found);
bool tw_gather_avx2(const tw_tree *tree, const tw_pyramid *pyramid, tw_gathering *found);

/* Never infinite, since 0 times that is NaN. */
#define TW_MIN_DIVISOR 1e-100
#define TW_MAX_RECIPROCAL 1e100

static inline double tw_reciprocal(double value)
{
    return fabs(value) > TW_MIN_DIVISOR ? 1 / value : TW_MAX_RECIPROCAL;
}

#endif
