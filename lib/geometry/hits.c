#include "geometry/hits.h"

/* The square roots of 2, 3 and 5, each above TW_ON_SURFACE_M. */
static const tw_vec3 NUDGE_M = {1.41421356237e-5, 1.73205080757e-5, 2.2360679775e-5};

/* More than the distance between a ray's two nudged copies. */
#define NEAR_EDGE_M 1e-4

/* How far past its ends a ray is followed, to find a surface that an end lies on. */
#define OVERSHOOT_M 0.01

typedef struct walk {
    const tw_fan *fan;
    const tw_shapes *shapes;
    tw_hits *hits;
    tw_vec3 nudge, start;
    tw_vec3 per_least, per_most; /* reciprocals of the corners of the box round the rays' ends */
    tw_vec3 per_direction[TW_MAX_RAYS];
} walk;

typedef struct span {
    double from, to;
} span;

/* Never infinite, since 0 times that is NaN. */
static double reciprocal(double value)
{
    return fabs(value) > 1e-100 ? 1 / value : 1e100;
}

static tw_vec3 reciprocals(tw_vec3 v)
{
    return (tw_vec3){reciprocal(v.x), reciprocal(v.y), reciprocal(v.z)};
}

/* The part of `shares` over which some ray of the bundle can be between `low` and `high`. */
static inline span clip_bundle(span shares, double low, double high, double per_least,
                               double per_most)
{
    double at_low = (low - OVERSHOOT_M) * per_most, at_high = (high + OVERSHOOT_M) * per_least;
    if (per_most > 0)
        shares.from = tw_most(shares.from, at_low);
    else
        shares.to = tw_least(shares.to, at_low);
    if (per_least > 0)
        shares.to = tw_least(shares.to, at_high);
    else
        shares.from = tw_most(shares.from, at_high);
    return shares;
}

static inline span clip_ray(span along, double low, double high, double per_direction)
{
    double a = (low - TW_ON_SURFACE_M) * per_direction;
    double b = (high + TW_ON_SURFACE_M) * per_direction;
    return (span){tw_most(along.from, tw_least(a, b)), tw_least(along.to, tw_most(a, b))};
}

/* The first ray from `first` on that meets the bounds, or the number of rays. One test of the
 * pyramid round the whole bundle turns most nodes away. */
static size_t first_to_meet(const walk *w, const tw_bounds *bounds, size_t first)
{
    tw_vec3 low = tw_sub(bounds->min, w->start), high = tw_sub(bounds->max, w->start);
    span shares = clip_bundle((span){0, 1}, low.x, high.x, w->per_least.x, w->per_most.x);
    shares = clip_bundle(shares, low.y, high.y, w->per_least.y, w->per_most.y);
    shares = clip_bundle(shares, low.z, high.z, w->per_least.z, w->per_most.z);
    if (shares.from > shares.to)
        return w->fan->count;
    for (; first < w->fan->count; first++) {
        span along = {-OVERSHOOT_M, w->fan->rays[first].length_m + OVERSHOOT_M};
        along = clip_ray(along, low.x, high.x, w->per_direction[first].x);
        along = clip_ray(along, low.y, high.y, w->per_direction[first].y);
        along = clip_ray(along, low.z, high.z, w->per_direction[first].z);
        if (along.from <= along.to)
            break;
    }
    return first;
}

static bool is_ignored(const tw_ignored *ignored, tw_tag tag)
{
    for (size_t i = 0; ignored && i < ignored->count; i++)
        if (ignored->solids[i] == tag.solid)
            return true;
    return false;
}

/* Where the true ray meets the plane of a hit. */
static double true_distance(const walk *w, const tw_ray *ray, const tw_hit *hit)
{
    double slope = tw_dot(hit->normal, ray->direction);
    double height_m = hit->nudged_m * slope + tw_dot(hit->normal, w->nudge);
    double at_m = height_m / slope;
    if (fabs(height_m) <= TW_ON_SURFACE_M)
        at_m = 0;
    else if (fabs(height_m - ray->length_m * slope) <= TW_ON_SURFACE_M)
        at_m = ray->length_m;
    /* A ray that runs almost in the plane meets it nowhere in particular. */
    return fabs(at_m - hit->nudged_m) <= OVERSHOOT_M ? at_m : hit->nudged_m;
}

static void record(const walk *w, size_t ray, tw_hit hit)
{
    tw_hits *hits = w->hits;
    if (hits->count == TW_MAX_HITS) {
        hits->overflowed = true;
        return;
    }
    hit.at_m = true_distance(w, &w->fan->rays[ray], &hit);
    hit.next = hits->first[ray];
    hits->first[ray] = hits->count;
    hits->items[hits->count++] = hit;
}

/* The slab method, in the box's own axes, in which the rays begin at `start`. */
static void cross_box(const walk *w, const tw_box *box, const double start[3], size_t index)
{
    const tw_ray *ray = &w->fan->rays[index];
    double slopes[3];
    span inside = {-INFINITY, INFINITY};
    int in = 0, out = 0;
    for (int axis = 0; axis < 3; axis++) {
        slopes[axis] = tw_dot(box->axes[axis], ray->direction);
        double per_slope = reciprocal(slopes[axis]),
               half_m = copysign(box->half_m[axis], per_slope);
        double from = (-half_m - start[axis]) * per_slope, to = (half_m - start[axis]) * per_slope;
        if (from > inside.from)
            inside.from = from, in = axis;
        if (to < inside.to)
            inside.to = to, out = axis;
    }
    if (inside.from >= inside.to || inside.to < -OVERSHOOT_M ||
        inside.from > ray->length_m + OVERSHOOT_M)
        return;

    tw_hit hit = {.body = box->body, .tag = w->shapes->bodies.items[box->body].tag};
    for (int axis = 0; axis < 3; axis++) {
        double edge_m = box->half_m[axis] - NEAR_EDGE_M;
        hit.near_edge |= axis != in && fabs(start[axis] + inside.from * slopes[axis]) > edge_m;
        hit.near_edge |= axis != out && fabs(start[axis] + inside.to * slopes[axis]) > edge_m;
    }
    hit.step = 1;
    hit.nudged_m = inside.from;
    hit.normal = tw_scale(box->axes[in], -copysign(1, slopes[in]));
    record(w, index, hit);
    hit.step = -1;
    hit.nudged_m = inside.to;
    hit.normal = tw_scale(box->axes[out], copysign(1, slopes[out]));
    record(w, index, hit);
}

static void meet_box(const walk *w, const tw_box *box, size_t first)
{
    if (is_ignored(w->fan->ignored, w->shapes->bodies.items[box->body].tag))
        return;
    tw_vec3 offset = tw_add(tw_sub(w->fan->origin, box->centre), w->nudge);
    double start[3];
    for (int axis = 0; axis < 3; axis++)
        start[axis] = tw_dot(box->axes[axis], offset);
    for (size_t i = first; i < w->fan->count; i++)
        if (w->fan->rays[i].length_m > 0)
            cross_box(w, box, start, i);
}

/* On which side of an edge a ray passes, given the normal of the plane through the edge and the
 * origin. The edge's other facet has exactly the opposite normal, and so the opposite answer even
 * in a tie: no ray slips between two facets. */
static inline bool passes_left(tw_vec3 plane, tw_vec3 direction)
{
    double side = tw_dot(plane, direction);
    if (side == 0)
        side = plane.x != 0 ? plane.x : plane.y != 0 ? plane.y : plane.z;
    return side > 0;
}

static bool passes_near_edge(const tw_vec3 corners[3], const tw_vec3 planes[3], tw_vec3 direction)
{
    for (int k = 0; k < 3; k++) {
        tw_vec3 edge = tw_sub(corners[(k + 1) % 3], corners[k]);
        double side = tw_dot(planes[k], direction);
        if (side * side < NEAR_EDGE_M * NEAR_EDGE_M * tw_dot(edge, edge))
            return true;
    }
    return false;
}

static void meet_facet(const walk *w, const tw_facet *facet, size_t first)
{
    if (is_ignored(w->fan->ignored, facet->tag))
        return;
    tw_vec3 corners[3], planes[3], normal = {0};
    for (int k = 0; k < 3; k++)
        corners[k] = tw_sub(tw_sub(facet->corners[k], w->fan->origin), w->nudge);
    for (int k = 0; k < 3; k++)
        planes[k] = tw_cross(corners[k], corners[(k + 1) % 3]);

    for (size_t i = first; i < w->fan->count; i++) {
        const tw_ray *ray = &w->fan->rays[i];
        bool left = passes_left(planes[0], ray->direction);
        if (left != passes_left(planes[1], ray->direction) ||
            left != passes_left(planes[2], ray->direction))
            continue;
        if (tw_dot(normal, normal) == 0)
            normal = tw_unit(tw_twice_area(facet->corners));
        double slope = tw_dot(normal, ray->direction);
        double nudged_m = slope != 0 ? tw_dot(normal, corners[0]) / slope : INFINITY;
        if (nudged_m >= -OVERSHOOT_M && nudged_m <= ray->length_m + OVERSHOOT_M)
            record(w, i,
                   (tw_hit){.body = facet->body,
                            .step = slope < 0 ? 1 : -1,
                            .nudged_m = nudged_m,
                            .normal = normal,
                            .tag = facet->tag,
                            .near_edge = passes_near_edge(corners, planes, ray->direction)});
    }
}

/* Rays before `first` have missed an ancestor of this node. */
static void visit(const walk *w, uint32_t at, size_t first)
{
    const tw_tree *tree = &w->fan->geometry->tree;
    const tw_node *node = &tree->nodes.items[at];
    first = first_to_meet(w, &node->bounds, first);
    if (first == w->fan->count)
        return;
    if (node->count == 0) {
        visit(w, at + 1, first);
        visit(w, node->first, first);
    }
    for (uint32_t i = 0; i < node->count; i++) {
        size_t item = tree->items.items[node->first + i], boxes = w->shapes->boxes.count;
        if (item < boxes)
            meet_box(w, &w->shapes->boxes.items[item], first);
        else
            meet_facet(w, &w->shapes->facets.items[item - boxes], first);
    }
}

void tw_find_hits(const tw_fan *fan, tw_hits *hits)
{
    walk w; /* not zeroed: most of it is room for rays that are not there */
    w.fan = fan;
    w.shapes = &fan->geometry->shapes;
    w.hits = hits;
    w.nudge = tw_scale(NUDGE_M, fan->nudge);
    w.start = tw_add(fan->origin, w.nudge);
    tw_bounds ends = TW_NO_BOUNDS;
    for (size_t i = 0; i < fan->count; i++) {
        tw_bounds_add(&ends, tw_scale(fan->rays[i].direction, fan->rays[i].length_m));
        w.per_direction[i] = reciprocals(fan->rays[i].direction);
        hits->first[i] = TW_NO_HIT;
    }
    w.per_least = reciprocals(ends.min);
    w.per_most = reciprocals(ends.max);
    hits->count = 0;
    hits->overflowed = false;
    if (fan->count > 0 && fan->geometry->tree.nodes.count > 0)
        visit(&w, 0, 0);
}
