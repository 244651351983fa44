#include "diffraction/estimate.h"

#define TINY 1e-9F

tw_edge_lanes tw_gather_edges(const tw_edge *const edges[TW_LANES], tw_vec3 origin)
{
    return (tw_edge_lanes){
        TW_GATHER_POINTS(edges, origin, origin),
        tw_lanes3_from(edges[0]->along, edges[1]->along, edges[2]->along, edges[3]->along),
        TW_GATHER(edges, length_m), TW_GATHER(edges, open_rad) - (float)TW_PI};
}

/* A point in cylindrical coordinates round an edge. */
typedef struct polar {
    tw_lanes z, r;
    tw_lanes3 across;
} polar;

static inline polar polar_of(const tw_edge_lanes *edges, const tw_lanes3 *point)
{
    tw_lanes3 offset = tw_lanes3_sub(*point, edges->origin);
    tw_lanes z = tw_lanes3_dot(offset, edges->along);
    tw_lanes3 across = tw_lanes3_along(offset, edges->along, -z);
    return (polar){z, tw_lanes_sqrt(tw_lanes3_dot(across, across) + TINY), across};
}

static inline tw_lanes apex_z(const tw_edge_lanes *edges, const polar *a, const polar *b)
{
    tw_lanes z = (a->z * b->r + b->z * a->r) / (a->r + b->r);
    tw_lanes clearance = tw_lanes_of(TW_END_CLEARANCE_M);
    return tw_lanes_min(tw_lanes_max(z, clearance), edges->length_m - clearance);
}

tw_lanes3 tw_estimate_apex(const tw_edge_lanes *edges, const tw_lanes3 *from, const tw_lanes3 *to)
{
    polar a = polar_of(edges, from), b = polar_of(edges, to);
    return tw_lanes3_along(edges->origin, edges->along, apex_z(edges, &a, &b));
}

/* The share that lies beyond an end. Both are the roots of phases at the rank's wavenumber, times
 * pi. */
static inline tw_lanes beyond_end(tw_lanes bend, tw_lanes end)
{
    tw_lanes cross = 0.596F * bend * tw_lanes_abs(end), both = bend * bend + end * end;
    return 0.5F * (bend * bend + cross) /
           ((both + 2 * cross + TINY) * tw_lanes_sqrt((1 + end * end) * (1 + both)));
}

void tw_estimate_bend(const tw_edge_lanes *edges, const tw_lanes3 *from, const tw_lanes3 *to,
                      tw_estimate *bend)
{
    polar a = polar_of(edges, from), b = polar_of(edges, to);
    tw_lanes z = bend->z_m = apex_z(edges, &a, &b), before = z - a.z, after = b.z - z;
    tw_lanes in = bend->in_m = tw_lanes_sqrt(a.r * a.r + before * before);
    tw_lanes out = bend->out_m = tw_lanes_sqrt(b.r * b.r + after * after);
    bend->apex = tw_lanes3_along(edges->origin, edges->along, z);

    /* With the reach v = in out / (in + out) and sin^2(beta) = a.r b.r / (in out). */
    tw_lanes radii = a.r * b.r, per_length = 1 / (in + out), per_radii = 1 / radii;
    tw_lanes chord = tw_lanes_sqrt(
        tw_lanes_max(2 + 2 * tw_lanes3_dot(a.across, b.across) * per_radii, tw_lanes_of(0)));
    tw_lanes root = tw_lanes_sqrt((float)(TW_PI * TW_RANK_WAVENUMBER / 2) * radii * per_length);
    tw_lanes scale = root * (in + out) / (in * out);
    tw_lanes free = z - (before * out - after * in) * in * out * per_length * per_radii;

    tw_lanes first = beyond_end(root * chord, free * scale);
    tw_lanes last = beyond_end(root * chord, (edges->length_m - free) * scale);
    tw_lanes whole = 1 / tw_lanes_sqrt(1 + root * root * chord * chord);
    tw_lanes share = tw_lanes_select((free > 0) & (free < edges->length_m), whole - first - last,
                                     tw_lanes_abs(first - last));
    bend->rank =
        share * tw_lanes_min(3 * edges->turn_rad / (chord + 2 * edges->turn_rad), tw_lanes_of(1));
}
