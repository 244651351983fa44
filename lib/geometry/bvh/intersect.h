/* A bundle of rays against one box or one facet. The AVX2 kernels take four rays at a time through
 * the same arithmetic as the plain ones, and give the same bits. */
#ifndef TW_GEOMETRY_BVH_INTERSECT_H
#define TW_GEOMETRY_BVH_INTERSECT_H

#include "geometry/bvh/frustum.h"
#include "geometry/bvh/hits.h"

/* More than the distance between a ray's two nudged copies. */
#define TW_NEAR_EDGE_M 1e-4

/* How far past its ends a ray is followed, to find a surface that an end lies on. */
#define TW_OVERSHOOT_M 0.01

enum { TW_PACKET_RAYS = 4 };

/* Rays side by side. The last is filled up with rays of no length, which meet nothing. */
typedef struct tw_packet {
    double x[TW_PACKET_RAYS], y[TW_PACKET_RAYS], z[TW_PACKET_RAYS], length_m[TW_PACKET_RAYS];
} tw_packet;

typedef struct tw_meeting {
    const tw_fan *fan;
    tw_hits *hits;
    tw_vec3 nudge;
    tw_packet packets[TW_MAX_RAYS / TW_PACKET_RAYS];
} tw_meeting;

/* Each adds the hits of one shape, by its index. Rays before `first` are known to miss it. */
struct tw_ray_kernels {
    bool (*gather)(const tw_tree *tree, const tw_pyramid *pyramid, tw_gathering *found);
    void (*meet_box)(const tw_meeting *meeting, uint32_t index, size_t first);
    void (*meet_facet)(const tw_meeting *meeting, uint32_t index, size_t first);
};

extern const tw_ray_kernels tw_ray_kernels_plain, tw_ray_kernels_avx2;

/* False, and the hits have overflowed, unless there is room for this many more. */
static inline bool tw_hits_have_room(tw_hits *hits, int count)
{
    hits->overflowed |= hits->count + count > TW_MAX_HITS;
    return !hits->overflowed;
}

/* A new hit of a ray, for the caller to fill but for `next`. */
static inline tw_hit *tw_add_hit(tw_hits *hits, size_t ray)
{
    tw_hit *hit = &hits->items[hits->count];
    hit->next = hits->first[ray];
    hits->first[ray] = hits->count++;
    return hit;
}

/* Where the nudged rays begin, in a box's own axes. */
static inline void tw_start_in_box(const tw_meeting *meeting, const tw_box *box, double start[3])
{
    tw_vec3 offset = tw_add(tw_sub(meeting->fan->origin, box->centre), meeting->nudge);
    for (int axis = 0; axis < 3; axis++)
        start[axis] = tw_dot(box->axes[axis], offset);
}

/* A facet as seen from where the nudged rays begin. */
typedef struct tw_facet_view {
    tw_vec3 corners[3];
    tw_vec3 planes[3]; /* the normals of those through that point and each edge */
} tw_facet_view;

static inline tw_facet_view tw_view_facet(const tw_meeting *meeting, const tw_facet *facet)
{
    tw_vec3 a = tw_sub(tw_sub(facet->corners[0], meeting->fan->origin), meeting->nudge);
    tw_vec3 b = tw_sub(tw_sub(facet->corners[1], meeting->fan->origin), meeting->nudge);
    tw_vec3 c = tw_sub(tw_sub(facet->corners[2], meeting->fan->origin), meeting->nudge);
    return (tw_facet_view){{a, b, c}, {tw_cross(a, b), tw_cross(b, c), tw_cross(c, a)}};
}

/* The side of an edge on which a ray passes is its dot product with the edge's plane, or this if
 * that is 0. The edge's other facet has exactly the opposite plane, and so the opposite answer even
 * in a tie: no ray slips between two facets. */
static inline double tw_side_in_a_tie(tw_vec3 plane)
{
    return plane.x != 0 ? plane.x : plane.y != 0 ? plane.y : plane.z;
}

/* A ray is near an edge if the square of its side is under this. */
static inline double tw_near_edge_limit(const tw_facet_view *view, int edge)
{
    tw_vec3 along = tw_sub(view->corners[(edge + 1) % 3], view->corners[edge]);
    return TW_NEAR_EDGE_M * TW_NEAR_EDGE_M * tw_dot(along, along);
}

#endif
