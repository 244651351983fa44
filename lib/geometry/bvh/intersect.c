#include "geometry/bvh/intersect.h"

/* Where the true ray intersects the plane of a nudged ray's hit. A surface within
 * TW_ON_SURFACE_M of an end snaps to that end. */
static double true_distance(const tw_hit_context *context, const tw_ray *ray, const tw_hit *hit)
{
    double slope = tw_dot(hit->normal, ray->direction);
    double height_m = hit->nudged_m * slope + tw_dot(hit->normal, context->nudge);
    double at_m = height_m / slope;
    if (fabs(height_m) <= TW_ON_SURFACE_M)
        at_m = 0;
    else if (fabs(height_m - ray->length_m * slope) <= TW_ON_SURFACE_M)
        at_m = ray->length_m;
    /* For a ray almost in the plane that distance is ill-conditioned, so the nudged one stands. */
    return fabs(at_m - hit->nudged_m) <= TW_OVERSHOOT_M ? at_m : hit->nudged_m;
}

static void record(const tw_hit_context *context, size_t ray, tw_hit hit)
{
    if (!tw_hits_have_room(context->hits, 1))
        return;
    tw_hit *added = tw_add_hit(context->hits, ray);
    hit.at_m = true_distance(context, &context->packet->rays[ray], &hit);
    hit.next = added->next;
    *added = hit;
}

/* The slab method, in the box's local coordinates, in which the rays begin at `start`. */
static void cross_box(const tw_hit_context *context, const tw_box *box, const double start[3],
                      size_t index, tw_hit hit)
{
    const tw_ray *ray = &context->packet->rays[index];
    double slopes[3], in_m = -INFINITY, out_m = INFINITY;
    int in = 0, out = 0;
    for (int axis = 0; axis < 3; axis++) {
        slopes[axis] = tw_dot(box->axes[axis], ray->direction);
        double inverse_slope = tw_reciprocal(slopes[axis]),
               half_m = copysign(box->half_m[axis], inverse_slope);
        double from = (-half_m - start[axis]) * inverse_slope,
               to = (half_m - start[axis]) * inverse_slope;
        if (from > in_m)
            in_m = from, in = axis;
        if (to < out_m)
            out_m = to, out = axis;
    }
    if (in_m >= out_m || out_m < -TW_OVERSHOOT_M || in_m > ray->length_m + TW_OVERSHOOT_M)
        return;

    for (int axis = 0; axis < 3; axis++) {
        double edge_m = box->half_m[axis] - TW_NEAR_EDGE_M;
        hit.near_edge |= axis != in && fabs(start[axis] + in_m * slopes[axis]) > edge_m;
        hit.near_edge |= axis != out && fabs(start[axis] + out_m * slopes[axis]) > edge_m;
    }
    hit.step = -1;
    hit.nudged_m = out_m;
    hit.normal = tw_scale(box->axes[out], copysign(1, slopes[out]));
    record(context, index, hit);
    hit.step = 1;
    hit.nudged_m = in_m;
    hit.normal = tw_scale(box->axes[in], -copysign(1, slopes[in]));
    record(context, index, hit);
}

static void intersect_box(const tw_hit_context *context, uint32_t index, size_t first)
{
    const tw_ray_packet *packet = context->packet;
    const tw_primitives *primitives = &packet->geometry->primitives;
    const tw_box *box = &primitives->boxes.items[index];
    tw_hit hit = {
        .body = box->body, .primitive = index, .tag = primitives->bodies.items[box->body].tag};
    double start[3];
    tw_start_in_box(context, box, start);
    for (size_t i = first; i < packet->count; i++)
        if (packet->rays[i].length_m > 0)
            cross_box(context, box, start, i, hit);
}

static inline bool passes_left(tw_vec3 plane, tw_vec3 direction)
{
    double side = tw_dot(plane, direction);
    return (side == 0 ? tw_side_in_a_tie(plane) : side) > 0;
}

static bool passes_near_edge(const tw_triangle_view *view, tw_vec3 direction)
{
    for (int k = 0; k < 3; k++) {
        double side = tw_dot(view->planes[k], direction);
        if (side * side < tw_near_edge_limit(view, k))
            return true;
    }
    return false;
}

static void intersect_triangle(const tw_hit_context *context, uint32_t index, size_t first)
{
    const tw_ray_packet *packet = context->packet;
    const tw_triangle *triangle = &packet->geometry->primitives.triangles.items[index];
    tw_triangle_view view = tw_view_triangle(context, triangle);
    tw_vec3 normal = {0};
    for (size_t i = first; i < packet->count; i++) {
        const tw_ray *ray = &packet->rays[i];
        bool left = passes_left(view.planes[0], ray->direction);
        if (left != passes_left(view.planes[1], ray->direction) ||
            left != passes_left(view.planes[2], ray->direction))
            continue;
        if (tw_dot(normal, normal) == 0)
            normal = tw_unit(tw_twice_area(triangle->corners));
        double slope = tw_dot(normal, ray->direction);
        double nudged_m = slope != 0 ? tw_dot(normal, view.corners[0]) / slope : INFINITY;
        if (nudged_m >= -TW_OVERSHOOT_M && nudged_m <= ray->length_m + TW_OVERSHOOT_M)
            record(context, i,
                   (tw_hit){.body = triangle->body,
                            .primitive = index,
                            .step = slope < 0 ? 1 : -1,
                            .nudged_m = nudged_m,
                            .normal = normal,
                            .tag = triangle->tag,
                            .near_edge = passes_near_edge(&view, ray->direction)});
    }
}

const tw_ray_kernels tw_ray_kernels_scalar = {tw_frustum_cull, intersect_box, intersect_triangle};
