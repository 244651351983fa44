/* Estimates of the rank of chain.h, for a search that must try thousands of edges: each edge by its
 * centre line, with no angles, in single precision, and four at a time. Points are counted from a
 * nearby origin of the caller's. Tested against the rank itself in
 * tests/diffraction/test_estimate.c.
 */
#ifndef TW_DIFFRACTION_ESTIMATE_H
#define TW_DIFFRACTION_ESTIMATE_H

#include "base/lanes.h"
#include "diffraction/chain.h"

/* One field of four structures, to which `items` points. */
#define TW_GATHER(items, field)                                                                    \
    ((tw_lanes){(float)(items)[0]->field, (float)(items)[1]->field, (float)(items)[2]->field,      \
                (float)(items)[3]->field})
#define TW_GATHER_POINTS(items, field, origin)                                                     \
    tw_lanes3_from(tw_sub((items)[0]->field, origin), tw_sub((items)[1]->field, origin),           \
                   tw_sub((items)[2]->field, origin), tw_sub((items)[3]->field, origin))

typedef struct tw_edge_lanes {
    tw_lanes3 origin, along;
    tw_lanes length_m, turn_rad;
} tw_edge_lanes;

tw_edge_lanes tw_gather_edges(const tw_edge *const edges[TW_LANES], tw_vec3 origin);

/* A path from one point to another by way of an edge. */
typedef struct tw_estimate {
    tw_lanes z_m;
    tw_lanes3 apex;
    tw_lanes in_m, out_m;
    tw_lanes rank; /* the edge's factor */
} tw_estimate;

void tw_estimate_bend(const tw_edge_lanes *edges, const tw_lanes3 *from, const tw_lanes3 *to,
                      tw_estimate *bend);

/* The apex alone. */
tw_lanes3 tw_estimate_apex(const tw_edge_lanes *edges, const tw_lanes3 *from, const tw_lanes3 *to);

/* Bends in a row rank no higher than one bend with the same detour. This catches what their own
 * ranks miss, where they lie so close together that each alone seems slight. */
static inline tw_lanes tw_detour_bound(tw_lanes way_m, tw_lanes3 from, tw_lanes3 to)
{
    tw_lanes detour_m = tw_lanes_max(way_m - tw_lanes3_distance(from, to), tw_lanes_of(0));
    return 1 / tw_lanes_sqrt(1 + (float)(TW_PI * TW_RANK_WAVENUMBER) * detour_m);
}

#endif
