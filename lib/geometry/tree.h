/* A bounding volume hierarchy. Embree's surface-area builder chooses its shape, and it is copied
 * out with bounds in double, so that a whole bundle of rays can walk it at once, anywhere in the
 * world. */
#ifndef TW_GEOMETRY_TREE_H
#define TW_GEOMETRY_TREE_H

#include "geometry/bounds.h"

typedef struct tw_node {
    tw_bounds bounds;
    /* A leaf holds `count` items from `first`. Any other node has a count of 0: one child follows
     * it, and `first` is the other. */
    uint32_t first, count;
} tw_node;

/* Node 0 is the root. A tree of nothing has no nodes. */
typedef struct tw_tree {
    TW_ARRAY(tw_node) nodes;
    TW_ARRAY(uint32_t) items; /* places in the list that it was built from */
} tw_tree;

/* The tree starts as {0}, and is the caller's to free even on failure. */
tw_status tw_tree_build(const tw_bounds *items, size_t count, tw_tree *tree, tw_error *error);
void tw_tree_free(tw_tree *tree);

#endif
