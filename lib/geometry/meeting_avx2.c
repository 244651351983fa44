/* meeting.c, for four rays at a time. Nothing is fused, so that both round alike. */
#include "geometry/meeting.h"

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

TW_AVX2 static inline lanes size_of(lanes value)
{
    return _mm256_andnot_pd(ALL(-0.0), value);
}

TW_AVX2 static inline lanes dot(tw_vec3 v, const tw_packet *rays)
{
    return v.x * _mm256_loadu_pd(rays->x) + v.y * _mm256_loadu_pd(rays->y) +
           v.z * _mm256_loadu_pd(rays->z);
}

/* `lift_m` is the nudge along the normal. */
TW_AVX2 static inline lanes true_distance(lanes nudged_m, lanes slope, lanes lift_m, lanes length_m)
{
    lanes height_m = nudged_m * slope + lift_m, on_m = ALL(TW_ON_SURFACE_M);
    lanes at_m =
        choose(IS(size_of(height_m - length_m * slope), LE, on_m), length_m, height_m / slope);
    at_m = _mm256_andnot_pd(IS(size_of(height_m), LE, on_m), at_m);
    return choose(IS(size_of(at_m - nudged_m), LE, ALL(TW_OVERSHOOT_M)), at_m, nudged_m);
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

typedef struct face_hits {
    lanes nudged_m, at_m;
    lanes normal[3];
    unsigned near_edge;
} face_hits;

/* `outward` is 0 where the normal is with the ray, and -0 where it is against. */
TW_AVX2 static inline __attribute__((always_inline)) face_hits
hit_faces(const box_view *view, faces at, const lanes slopes[3], lanes length_m, double outward)
{
    const tw_box *box = view->box;
    const tw_vec3 *axes = box->axes;
    lanes slope = by_axis(&at, slopes), near = _mm256_setzero_pd();
    lanes sign = _mm256_or_pd(ALL(1), _mm256_xor_pd(sign_of(slope), ALL(outward)));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        lanes off_m = size_of(view->start[axis] + at.nudged_m * slopes[axis]);
        lanes beyond = IS(off_m, GT, ALL(box->half_m[axis] - TW_NEAR_EDGE_M));
        near = _mm256_or_pd(near, _mm256_andnot_pd(at.is_axis[axis], beyond));
    }
    return (face_hits){
        at.nudged_m,
        true_distance(at.nudged_m, slope * sign, by_axis(&at, view->lifts_m) * sign, length_m),
        {by_axis(&at, (lanes[]){ALL(axes[0].x), ALL(axes[1].x), ALL(axes[2].x)}) * sign,
         by_axis(&at, (lanes[]){ALL(axes[0].y), ALL(axes[1].y), ALL(axes[2].y)}) * sign,
         by_axis(&at, (lanes[]){ALL(axes[0].z), ALL(axes[1].z), ALL(axes[2].z)}) * sign},
        BITS(near)};
}

/* What all the hits of one shape have in common. */
typedef struct identity {
    uint32_t body, shape;
    tw_tag tag;
} identity;

TW_AVX2 static inline void record(tw_hits *hits, size_t ray, identity of, const face_hits *found,
                                  int lane, int step, unsigned near_edge)
{
    tw_hit *hit = tw_add_hit(hits, ray);
    hit->body = of.body;
    hit->shape = of.shape;
    hit->tag = of.tag;
    hit->step = (short)step;
    hit->near_edge = near_edge >> lane & 1;
    hit->nudged_m = found->nudged_m[lane];
    hit->at_m = found->at_m[lane];
    hit->normal = (tw_vec3){found->normal[0][lane], found->normal[1][lane], found->normal[2][lane]};
}

TW_AVX2 static void meet_box(const tw_meeting *meeting, uint32_t index, size_t first)
{
    const tw_shapes *shapes = &meeting->fan->geometry->shapes;
    const tw_box *box = &shapes->boxes.items[index];
    identity of = {box->body, index, shapes->bodies.items[box->body].tag};
    box_view view;
    view.box = box;
    tw_start_in_box(meeting, box, view.start);
    for (int axis = 0; axis < 3; axis++)
        view.lifts_m[axis] = ALL(tw_dot(box->axes[axis], meeting->nudge));

    for (size_t ray = first - first % TW_PACKET_RAYS; ray < meeting->fan->count;
         ray += TW_PACKET_RAYS) {
        const tw_packet *rays = &meeting->packets[ray / TW_PACKET_RAYS];
        lanes slopes[3], from[3], to[3], length_m = _mm256_loadu_pd(rays->length_m);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            slopes[axis] = dot(box->axes[axis], rays);
            lanes per_slope = choose(IS(size_of(slopes[axis]), GT, ALL(TW_LEAST_DIVISOR)),
                                     1 / slopes[axis], ALL(TW_MOST_RECIPROCAL));
            lanes half_m = _mm256_or_pd(ALL(box->half_m[axis]), sign_of(per_slope));
            from[axis] = (-half_m - view.start[axis]) * per_slope;
            to[axis] = (half_m - view.start[axis]) * per_slope;
        }
        lanes in_m = _mm256_max_pd(from[2], _mm256_max_pd(from[1], from[0]));
        lanes out_m = _mm256_min_pd(to[2], _mm256_min_pd(to[1], to[0]));
        unsigned met = BITS(IS(in_m, LT, out_m)) & BITS(IS(out_m, GE, ALL(-TW_OVERSHOOT_M))) &
                       BITS(IS(in_m, LE, length_m + TW_OVERSHOOT_M)) &
                       BITS(IS(length_m, GT, ALL(0)));
        if (!met || !tw_hits_have_room(meeting->hits, 2 * __builtin_popcount(met)))
            continue;
        face_hits in = hit_faces(&view, faces_at(in_m, from), slopes, length_m, -0.0);
        face_hits out = hit_faces(&view, faces_at(out_m, to), slopes, length_m, 0.0);
        for (; met; met &= met - 1) {
            int lane = __builtin_ctz(met);
            record(meeting->hits, ray + lane, of, &out, lane, -1, in.near_edge | out.near_edge);
            record(meeting->hits, ray + lane, of, &in, lane, 1, in.near_edge | out.near_edge);
        }
    }
}

TW_AVX2 static inline unsigned pass_left(lanes side, tw_vec3 plane)
{
    unsigned left = BITS(IS(side, GT, ALL(0))), tied = BITS(IS(side, EQ, ALL(0)));
    return left | (tw_side_in_a_tie(plane) > 0 ? tied : 0);
}

TW_AVX2 static void meet_facet(const tw_meeting *meeting, uint32_t index, size_t first)
{
    const tw_facet *facet = &meeting->fan->geometry->shapes.facets.items[index];
    const tw_facet_view view = tw_view_facet(meeting, facet);
    tw_vec3 normal = {0};
    bool has_normal = false;
    for (size_t ray = first - first % TW_PACKET_RAYS; ray < meeting->fan->count;
         ray += TW_PACKET_RAYS) {
        const tw_packet *rays = &meeting->packets[ray / TW_PACKET_RAYS];
        lanes sides[3], length_m = _mm256_loadu_pd(rays->length_m);
        unsigned left[3];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            sides[k] = dot(view.planes[k], rays);
            left[k] = pass_left(sides[k], view.planes[k]);
        }
        unsigned met =
            ~((left[0] ^ left[1]) | (left[0] ^ left[2])) & BITS(IS(length_m, GT, ALL(0)));
        if (!met)
            continue;
        if (!has_normal)
            normal = tw_unit(tw_twice_area(facet->corners));
        has_normal = true;
        /* A slope of 0 gives infinity or NaN, and so no hit. */
        lanes slope = dot(normal, rays), nudged_m = tw_dot(normal, view.corners[0]) / slope;
        met &= BITS(IS(nudged_m, GE, ALL(-TW_OVERSHOOT_M))) &
               BITS(IS(nudged_m, LE, length_m + TW_OVERSHOOT_M));
        if (!met || !tw_hits_have_room(meeting->hits, __builtin_popcount(met)))
            continue;
        face_hits found = {
            nudged_m,
            true_distance(nudged_m, slope, ALL(tw_dot(normal, meeting->nudge)), length_m),
            {ALL(normal.x), ALL(normal.y), ALL(normal.z)},
            0};
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            found.near_edge |= BITS(IS(sides[k] * sides[k], LT, ALL(tw_near_edge_limit(&view, k))));
        for (unsigned enters = BITS(slope); met; met &= met - 1) {
            int lane = __builtin_ctz(met);
            record(meeting->hits, ray + lane, (identity){facet->body, index, facet->tag}, &found,
                   lane, (int)(enters >> lane & 1) * 2 - 1, found.near_edge);
        }
    }
}

const tw_ray_kernels tw_ray_kernels_avx2 = {tw_gather_avx2, meet_box, meet_facet};

#endif
