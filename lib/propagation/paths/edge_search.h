/* The search for all the strong paths round edges: A* over sequences of edges, in the visibility
 * graph.
 *
 * A path is kept if its rank (diffraction/chain.h) is above a cut, which is a share of the best
 * rank. That includes paths which pass an edge on its lit side. When an edge cuts a path off, the
 * path with that edge added jumps by the opposite amount, and so the sum is continuous.
 *
 * Its heuristic is in edge_labels.h. Both have a budget of work, so a query takes a bounded time.
 *
 * Nothing is kept from one query to the next, so answers do not depend on their order. */
#ifndef TW_PROPAGATION_PATHS_EDGE_SEARCH_H
#define TW_PROPAGATION_PATHS_EDGE_SEARCH_H

#include "propagation/paths/passage.h"

enum { TW_MAX_EDGE_PATHS = 192 };

typedef struct tw_edge_path {
    tw_edge_chain chain; /* of order 0 for the straight line */
    uint32_t ids[TW_MAX_CHAIN];
    tw_crossed crossed;
    double rank; /* with what it passes through */
} tw_edge_path;

typedef struct tw_edge_paths {
    const tw_edge_path *items;
    size_t count;
    double cut;      /* some of the paths may have fallen under it since they were found */
    bool is_partial; /* the search ran out of its budget while strong paths were left */
    size_t effort;   /* the work that it took, in about a quarter of a microsecond */
    const tw_passage *passage;
} tw_edge_paths;

/* One thread's scratch. NULL when memory runs out; free() ends it. */
typedef struct tw_edge_search tw_edge_search;
tw_edge_search *tw_edge_search_create(void);

/* From the source, and from its image if the scene has a ground. The paths are good until the next
 * search. */
tw_edge_paths tw_search_edges(tw_edge_search *search, const tw_pose *pose);

#endif
