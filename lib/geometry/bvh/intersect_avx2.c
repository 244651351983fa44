/* intersect.c, for four rays at a time. There is no fused multiply-add, so that both round
 * alike. */
#include "geometry/bvh/intersect.h"

#if TW_HAS_AVX2

#include <immintrin.h>

typedef __m256d lanes;

#define ALL(value) _mm256_set1_pd(value)
#define IS(a, relation, b) _mm256_cmp_pd(a, b, _CMP_##relation##_OQ)
#define BITS(mask) ((unsigned)_mm256_movemask_pd(mask))

TW_AVX2 static inline lanes choose(lanes mask, lanes yes, lanes no)
{
    return _mm256_blendv_pd(no, yes, mask);
}

TW_AVX2 static inline lanes sign_of(lanes value)
{
    return _mm256_and_pd(ALL(-0.0), value);
}

TW_AVX2 static inline lanes absolute(lanes value)
{
    return _mm256_andnot_pd(ALL(-0.0), value);
}

TW_AVX2 static inline lanes dot(tw_vec3 v, const tw_ray_quad *rays)
{
    return v.x * _mm256_loadu_pd(rays->x) + v.y * _mm256_loadu_pd(rays->y) +
           v.z * _mm256_loadu_pd(rays->z);
}

/* `lift_m` is the nudge along the normal. */
TW_AVX2 static inline lanes true_distance(lanes nudged_m, lanes slope, lanes lift_m, lanes length_m)
{
    lanes height_m = nudged_m * slope + lift_m, on_m = ALL(TW_ON_SURFACE_M);
    lanes at_m =
        choose(IS(absolute(height_m - length_m * slope), LE, on_m), length_m, height_m / slope);
    at_m = _mm256_andnot_pd(IS(absolute(height_m), LE, on_m), at_m);
    return choose(IS(absolute(at_m - nudged_m), LE, ALL(TW_OVERSHOOT_M)), at_m, nudged_m);
}

/* The faces by which four rays enter a box, or leave it. */
typedef struct faces {
    lanes nudged_m;
    lanes is_axis[3];
} faces;

TW_AVX2 static inline lanes by_axis(const faces *at, const lanes values[3])
{
    return choose(at->is_axis[2], values[2], choose(at->is_axis[1], values[1], values[0]));
}

/* The first axis wins a tie. */
TW_AVX2 static inline faces faces_at(lanes nudged_m, const lanes of_axis_m[3])
{
    lanes first = IS(of_axis_m[0], EQ, nudged_m), second = IS(of_axis_m[1], EQ, nudged_m);
    lanes neither = IS(_mm256_or_pd(first, second), EQ, _mm256_setzero_pd());
    return (faces){nudged_m, {first, _mm256_andnot_pd(first, second), neither}};
}

typedef struct box_view {
    const tw_box *box;
    double start[3];
    lanes lifts_m[3];
} box_view;

/* The rays of a group are tested without a branch, and their hits are then recorded in one loop. */
enum { GROUP_QUADS = 4, GROUP_RAYS = GROUP_QUADS * TW_QUAD_RAYS };
static_assert(GROUP_RAYS <= 32, "a mask has a bit for each ray of a group");

typedef struct group {
    size_t first_ray, count;
    const tw_ray_quad *quads;
} group;

static inline group group_from(const tw_hit_context *context, size_t ray)
{
    size_t left = (context->packet->count - ray + TW_QUAD_RAYS - 1) / TW_QUAD_RAYS;
    return (group){ray, left < GROUP_QUADS ? left : GROUP_QUADS,
                   &context->quads[ray / TW_QUAD_RAYS]};
}

typedef struct distances {
    double nudged_m[GROUP_RAYS], at_m[GROUP_RAYS];
} distances;

typedef struct face_hits {
    distances along;
    double normal[3][GROUP_RAYS];
} face_hits;

#define PUT(array, quad, value) _mm256_storeu_pd((array) + (quad)*TW_QUAD_RAYS, value)

/* `outward` is 0 where the normal is with the ray, and -0 where it is against. Returns a bit for
 * each ray that is near an edge. */
TW_AVX2 static inline __attribute__((always_inline)) unsigned
hit_faces(const box_view *view, faces at, const lanes slopes[3], lanes length_m, double outward,
          face_hits *found, size_t quad)
{
    const tw_box *box = view->box;
    const tw_vec3 *axes = box->axes;
    lanes slope = by_axis(&at, slopes), near = _mm256_setzero_pd();
    lanes sign = _mm256_or_pd(ALL(1), _mm256_xor_pd(sign_of(slope), ALL(outward)));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        lanes off_m = absolute(view->start[axis] + at.nudged_m * slopes[axis]);
        lanes beyond = IS(off_m, GT, ALL(box->half_m[axis] - TW_NEAR_EDGE_M));
        near = _mm256_or_pd(near, _mm256_andnot_pd(at.is_axis[axis], beyond));
    }
    PUT(found->along.nudged_m, quad, at.nudged_m);
    PUT(found->along.at_m, quad,
        true_distance(at.nudged_m, slope * sign, by_axis(&at, view->lifts_m) * sign, length_m));
    PUT(found->normal[0], quad,
        by_axis(&at, (lanes[]){ALL(axes[0].x), ALL(axes[1].x), ALL(axes[2].x)}) * sign);
    PUT(found->normal[1], quad,
        by_axis(&at, (lanes[]){ALL(axes[0].y), ALL(axes[1].y), ALL(axes[2].y)}) * sign);
    PUT(found->normal[2], quad,
        by_axis(&at, (lanes[]){ALL(axes[0].z), ALL(axes[1].z), ALL(axes[2].z)}) * sign);
    return BITS(near);
}

static inline tw_vec3 normal_of(const face_hits *found, int lane)
{
    return (tw_vec3){found->normal[0][lane], found->normal[1][lane], found->normal[2][lane]};
}

/* What all the hits of one primitive have in common. */
typedef struct identity {
    uint32_t body, primitive;
    tw_tag tag;
} identity;

TW_AVX2 static inline void record(tw_hit *hit, identity of, const distances *along, int lane,
                                  tw_vec3 normal, int step, unsigned near_edge)
{
    hit->body = of.body;
    hit->primitive = of.primitive;
    hit->tag = of.tag;
    hit->nudged_m = along->nudged_m[lane];
    hit->at_m = along->at_m[lane];
    hit->normal = normal;
    hit->step = (short)step;
    hit->near_edge = near_edge >> lane & 1;
}

/* Four rays between each pair of a box's faces. */
typedef struct slabs {
    lanes slopes[3], from_m[3], to_m[3], in_m, out_m;
} slabs;

/* Returns a bit for each ray that hits the box. */
TW_AVX2 static inline unsigned cross_slabs(const box_view *view, const tw_ray_quad *rays, slabs *s)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        lanes slope = s->slopes[axis] = dot(view->box->axes[axis], rays);
        lanes inverse_slope =
            choose(IS(absolute(slope), GT, ALL(TW_MIN_DIVISOR)), 1 / slope, ALL(TW_MAX_RECIPROCAL));
        lanes half_m = _mm256_or_pd(ALL(view->box->half_m[axis]), sign_of(inverse_slope));
        s->from_m[axis] = (-half_m - view->start[axis]) * inverse_slope;
        s->to_m[axis] = (half_m - view->start[axis]) * inverse_slope;
    }
    s->in_m = _mm256_max_pd(s->from_m[2], _mm256_max_pd(s->from_m[1], s->from_m[0]));
    s->out_m = _mm256_min_pd(s->to_m[2], _mm256_min_pd(s->to_m[1], s->to_m[0]));
    lanes length_m = _mm256_loadu_pd(rays->length_m);
    return BITS(IS(s->in_m, LT, s->out_m)) & BITS(IS(s->out_m, GE, ALL(-TW_OVERSHOOT_M))) &
           BITS(IS(s->in_m, LE, length_m + TW_OVERSHOOT_M)) & BITS(IS(length_m, GT, ALL(0)));
}

TW_AVX2 static inline void cross_box(const box_view *view, identity of, group rays, tw_hits *hits)
{
    slabs crossed[GROUP_QUADS];
    unsigned hit_mask = 0, near_edge = 0;
    for (size_t i = 0; i < rays.count; i++)
        hit_mask |= cross_slabs(view, &rays.quads[i], &crossed[i]) << i * TW_QUAD_RAYS;
    if (!hit_mask || !tw_hits_have_room(hits, 2 * __builtin_popcount(hit_mask)))
        return;

    face_hits in, out;
    for (size_t i = 0; i < rays.count; i++) {
        const slabs *s = &crossed[i];
        lanes length_m = _mm256_loadu_pd(rays.quads[i].length_m);
        unsigned near =
            hit_faces(view, faces_at(s->in_m, s->from_m), s->slopes, length_m, -0.0, &in, i);
        near |= hit_faces(view, faces_at(s->out_m, s->to_m), s->slopes, length_m, 0.0, &out, i);
        near_edge |= near << i * TW_QUAD_RAYS;
    }
    for (; hit_mask; hit_mask &= hit_mask - 1) {
        int lane = __builtin_ctz(hit_mask);
        size_t ray = rays.first_ray + lane;
        record(tw_add_hit(hits, ray), of, &out.along, lane, normal_of(&out, lane), -1, near_edge);
        record(tw_add_hit(hits, ray), of, &in.along, lane, normal_of(&in, lane), 1, near_edge);
    }
}

TW_AVX2 static void intersect_box(const tw_hit_context *context, uint32_t index, size_t first)
{
    const tw_primitives *primitives = &context->packet->geometry->primitives;
    const tw_box *box = &primitives->boxes.items[index];
    identity of = {box->body, index, primitives->bodies.items[box->body].tag};
    box_view view;
    view.box = box;
    tw_start_in_box(context, box, view.start);
    for (int axis = 0; axis < 3; axis++)
        view.lifts_m[axis] = ALL(tw_dot(box->axes[axis], context->nudge));
    for (size_t ray = first - first % TW_QUAD_RAYS; ray < context->packet->count; ray += GROUP_RAYS)
        cross_box(&view, of, group_from(context, ray), context->hits);
}

/* Returns a bit for each ray whose line passes through the triangle. */
TW_AVX2 static inline unsigned pass_edges(const tw_triangle_view *view, group rays,
                                          lanes sides[][3])
{
    unsigned left[3], tied[3], real = 0;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        left[k] = tied[k] = 0;
    for (size_t i = 0; i < rays.count; i++) {
        size_t shift = i * TW_QUAD_RAYS;
        real |= BITS(IS(_mm256_loadu_pd(rays.quads[i].length_m), GT, ALL(0))) << shift;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            lanes side = sides[i][k] = dot(view->planes[k], &rays.quads[i]);
            left[k] |= BITS(IS(side, GT, ALL(0))) << shift;
            tied[k] |= BITS(IS(side, EQ, ALL(0))) << shift;
        }
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        if (tied[k] & real && tw_side_in_a_tie(view->planes[k]) > 0)
            left[k] |= tied[k];
    return real & ~((left[0] ^ left[1]) | (left[0] ^ left[2]));
}

TW_AVX2 static inline void cross_triangle(const tw_hit_context *context,
                                          const tw_triangle *triangle, uint32_t index, group rays)
{
    const tw_triangle_view view = tw_view_triangle(context, triangle);
    /* Begun early, since its root and its division take long. */
    tw_vec3 normal = tw_unit(tw_twice_area(triangle->corners));
    lanes sides[GROUP_QUADS][3];
    unsigned hit_mask = pass_edges(&view, rays, sides), reached = 0, enters = 0, near_edge = 0;
    if (!hit_mask)
        return;

    double depth_m = tw_dot(normal, view.corners[0]), lift_m = tw_dot(normal, context->nudge);
    const double limits[3] = {tw_near_edge_limit(&view, 0), tw_near_edge_limit(&view, 1),
                              tw_near_edge_limit(&view, 2)};
    distances along;
    for (size_t i = 0; i < rays.count; i++) {
        size_t shift = i * TW_QUAD_RAYS;
        lanes length_m = _mm256_loadu_pd(rays.quads[i].length_m), near = _mm256_setzero_pd();
        /* A slope of 0 gives infinity or NaN, and so no hit. */
        lanes slope = dot(normal, &rays.quads[i]), nudged_m = depth_m / slope;
        reached |= (BITS(IS(nudged_m, GE, ALL(-TW_OVERSHOOT_M))) &
                    BITS(IS(nudged_m, LE, length_m + TW_OVERSHOOT_M)))
                   << shift;
        enters |= BITS(slope) << shift;
        PUT(along.nudged_m, i, nudged_m);
        PUT(along.at_m, i, true_distance(nudged_m, slope, ALL(lift_m), length_m));
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            near = _mm256_or_pd(near, IS(sides[i][k] * sides[i][k], LT, ALL(limits[k])));
        near_edge |= BITS(near) << shift;
    }
    hit_mask &= reached;
    if (!tw_hits_have_room(context->hits, __builtin_popcount(hit_mask)))
        return;
    for (identity of = {triangle->body, index, triangle->tag}; hit_mask; hit_mask &= hit_mask - 1) {
        int lane = __builtin_ctz(hit_mask);
        record(tw_add_hit(context->hits, rays.first_ray + lane), of, &along, lane, normal,
               (int)(enters >> lane & 1) * 2 - 1, near_edge);
    }
}

TW_AVX2 static void intersect_triangle(const tw_hit_context *context, uint32_t index, size_t first)
{
    const tw_triangle *triangle = &context->packet->geometry->primitives.triangles.items[index];
    for (size_t ray = first - first % TW_QUAD_RAYS; ray < context->packet->count; ray += GROUP_RAYS)
        cross_triangle(context, triangle, index, group_from(context, ray));
}

const tw_ray_kernels tw_ray_kernels_avx2 = {tw_frustum_cull_avx2, intersect_box,
                                            intersect_triangle};

#endif
