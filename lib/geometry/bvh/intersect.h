/* Intersects a packet of rays with one box (the slab method) or one triangle (a watertight test
 * of edge functions). The AVX2 kernels take four rays at a time through the same arithmetic as
 * the scalar reference, and give the same bits. traversal.h explains the nudge. */
#ifndef TW_GEOMETRY_BVH_INTERSECT_H
#define TW_GEOMETRY_BVH_INTERSECT_H

#include "geometry/bvh/frustum.h"
#include "geometry/bvh/primitives.h"

/* More than the distance between a ray's two nudged copies. */
#define TW_NEAR_EDGE_M 1e-4

/* How far past its ends a ray is followed, to find a surface that an end lies on. */
#define TW_OVERSHOOT_M 0.01

enum { TW_MAX_HITS = 2 * TW_MAX_CROSSINGS, TW_NO_HIT = -1 };

typedef struct tw_hit {
    uint32_t body;
    uint32_t primitive; /* its index among the boxes or the triangles, which breaks a tie */
    tw_tag tag;
    double nudged_m; /* along the nudged ray; hits a little beyond either end are found too */
    double at_m;     /* along the true ray; exactly 0 or its length for an end on the surface */
    tw_vec3 normal;  /* against the ray on the way in, and with it on the way out */
    short step;      /* 1 into the body, -1 out of it */
    bool near_edge;  /* so near that a nudge the other way might miss */
    int next;        /* the same ray's next hit, in no order */
} tw_hit;

/* A pool of hits, in a linked list for each ray. */
typedef struct tw_hits {
    int first[TW_MAX_RAYS]; /* of each ray */
    int count;
    bool overflowed;
    tw_hit items[TW_MAX_HITS];
} tw_hits;

typedef struct tw_ray_kernels tw_ray_kernels;

/* Rays that share an origin. */
typedef struct tw_ray_packet {
    const tw_ray_kernels *kernels;
    const tw_geometry *geometry;
    const tw_ignored *ignored;
    tw_vec3 origin;
    int nudge; /* its sign: 1 or -1 */
    const tw_ray *rays;
    size_t count;
} tw_ray_packet;

enum { TW_QUAD_RAYS = 4 };

/* Four rays as a structure of arrays. The last four are padded with rays of no length, which hit
 * nothing. */
typedef struct tw_ray_quad {
    double x[TW_QUAD_RAYS], y[TW_QUAD_RAYS], z[TW_QUAD_RAYS], length_m[TW_QUAD_RAYS];
} tw_ray_quad;

typedef struct tw_hit_context {
    const tw_ray_packet *packet;
    tw_hits *hits;
    tw_vec3 nudge;
    tw_ray_quad quads[TW_MAX_RAYS / TW_QUAD_RAYS];
} tw_hit_context;

/* Each intersect function adds the hits of one primitive. Rays before `first` are known to miss
 * it. */
struct tw_ray_kernels {
    bool (*cull)(const tw_bvh *tree, const tw_frustum *frustum, tw_bvh_candidates *found);
    void (*intersect_box)(const tw_hit_context *context, uint32_t index, size_t first);
    void (*intersect_triangle)(const tw_hit_context *context, uint32_t index, size_t first);
};

extern const tw_ray_kernels tw_ray_kernels_scalar, tw_ray_kernels_avx2;

/* Whether this many more hits fit. If not, the pool is marked as overflowed. */
static inline bool tw_hits_have_room(tw_hits *hits, int count)
{
    hits->overflowed |= hits->count + count > TW_MAX_HITS;
    return !hits->overflowed;
}

/* Links a new hit into a ray's list. The caller has checked for room, and fills all but `next`. */
static inline tw_hit *tw_add_hit(tw_hits *hits, size_t ray)
{
    tw_hit *hit = &hits->items[hits->count];
    hit->next = hits->first[ray];
    hits->first[ray] = hits->count++;
    return hit;
}

/* The nudged origin in a box's local coordinates. */
static inline void tw_start_in_box(const tw_hit_context *context, const tw_box *box,
                                   double start[3])
{
    tw_vec3 offset = tw_add(tw_sub(context->packet->origin, box->centre), context->nudge);
    for (int axis = 0; axis < 3; axis++)
        start[axis] = tw_dot(box->axes[axis], offset);
}

/* A triangle relative to the nudged origin O. Each edge forms a plane with O, and a ray passes
 * through the triangle if it lies on the same side of all three.
 *
 *               a
 *             . |\
 *         .     | \        planes[0] = a x b
 *   O o---------|->\       planes[1] = b x c
 *         .     |___\      planes[2] = c x a
 *              b     c
 */
typedef struct tw_triangle_view {
    tw_vec3 corners[3];
    tw_vec3 planes[3]; /* normals, not of unit length */
} tw_triangle_view;

static inline tw_triangle_view tw_view_triangle(const tw_hit_context *context,
                                                const tw_triangle *triangle)
{
    tw_vec3 a = tw_sub(tw_sub(triangle->corners[0], context->packet->origin), context->nudge);
    tw_vec3 b = tw_sub(tw_sub(triangle->corners[1], context->packet->origin), context->nudge);
    tw_vec3 c = tw_sub(tw_sub(triangle->corners[2], context->packet->origin), context->nudge);
    return (tw_triangle_view){{a, b, c}, {tw_cross(a, b), tw_cross(b, c), tw_cross(c, a)}};
}

/* A ray's side of an edge is its dot product with the edge's plane, or this tie-break if that is
 * 0. The edge's other triangle has exactly the opposite plane, and so the opposite answer even
 * in a tie. That makes the test watertight: no ray slips between two triangles. */
static inline double tw_side_in_a_tie(tw_vec3 plane)
{
    return plane.x != 0 ? plane.x : plane.y != 0 ? plane.y : plane.z;
}

/* A ray is near an edge if the square of its side is under this. */
static inline double tw_near_edge_limit(const tw_triangle_view *view, int edge)
{
    tw_vec3 along = tw_sub(view->corners[(edge + 1) % 3], view->corners[edge]);
    return TW_NEAR_EDGE_M * TW_NEAR_EDGE_M * tw_dot(along, along);
}

#endif
