/* A bounding volume hierarchy. Embree's surface-area builder chooses its shape, and it is copied
 * out with bounds in double, so that a whole bundle of rays can walk it at once, anywhere in the
 * world. */
#ifndef TW_GEOMETRY_BVH_BVH_H
#define TW_GEOMETRY_BVH_BVH_H

#include "geometry/bvh/bounds.h"

enum { TW_BRANCHES = 4 };

/* A leaf holds `count` items from `first`. With a count of 0, `first` is another node. */
typedef struct tw_branch {
    uint32_t first, count;
} tw_branch;

/* The branches' bounds lie side by side, axis by axis, to be tested at once. A branch that is not
 * used has TW_NO_BOUNDS, which nothing meets. */
typedef struct tw_fork {
    double min[3][TW_BRANCHES], max[3][TW_BRANCHES];
    tw_branch branches[TW_BRANCHES];
} tw_fork;

/* Node 0 is the root. A tree of nothing has no nodes. */
typedef struct tw_tree {
    tw_bounds bounds;
    TW_ARRAY(tw_fork) nodes;
    TW_ARRAY(uint32_t) items; /* places in the list that it was built from */
} tw_tree;

/* The tree starts as {0}, and is the caller's to free even on failure. */
tw_status tw_tree_build(const tw_bounds *items, size_t count, tw_tree *tree, tw_error *error);
void tw_tree_free(tw_tree *tree);

static inline tw_bounds tw_branch_bounds(const tw_fork *node, int branch)
{
    return (tw_bounds){{node->min[0][branch], node->min[1][branch], node->min[2][branch]},
                       {node->max[0][branch], node->max[1][branch], node->max[2][branch]}};
}

#endif
