#include "geometry/bvh/intersect.h"

/* The square roots of 2, 3 and 5, each above TW_ON_SURFACE_M. */
static const tw_vec3 NUDGE_M = {1.41421356237e-5, 1.73205080757e-5, 2.2360679775e-5};

/* A walk by depth, for a bundle whose pyramid meets too much. */
typedef struct walk {
    const tw_meeting *meeting;
    const tw_pyramid *pyramid;
    tw_vec3 start;
    tw_vec3 per_direction[TW_MAX_RAYS];
} walk;

const tw_ray_kernels *tw_best_ray_kernels(void)
{
#if TW_HAS_AVX2
    if (tw_cpu_runs_avx2())
        return &tw_ray_kernels_avx2;
#endif
    return &tw_ray_kernels_plain;
}

static void meet_leaf(const tw_meeting *meeting, tw_branch leaf, size_t first)
{
    const tw_fan *fan = meeting->fan;
    const tw_shapes *shapes = &fan->geometry->shapes;
    uint32_t boxes = (uint32_t)shapes->boxes.count;
    for (uint32_t i = 0; i < leaf.count; i++) {
        uint32_t item = fan->geometry->tree.items.items[leaf.first + i];
        if (item < boxes) {
            const tw_body *body = &shapes->bodies.items[shapes->boxes.items[item].body];
            if (!tw_is_ignored(fan->ignored, body->tag.solid))
                fan->kernels->meet_box(meeting, item, first);
        } else if (!tw_is_ignored(fan->ignored, shapes->facets.items[item - boxes].tag.solid)) {
            fan->kernels->meet_facet(meeting, item - boxes, first);
        }
    }
}

static inline tw_ray_interval clip_ray(tw_ray_interval along, double low, double high,
                                       double per_direction)
{
    double a = (low - TW_ON_SURFACE_M) * per_direction;
    double b = (high + TW_ON_SURFACE_M) * per_direction;
    return (tw_ray_interval){tw_max(along.from, tw_min(a, b)), tw_min(along.to, tw_max(a, b))};
}

/* The first ray from `first` on that meets the bounds, or the number of rays. */
static size_t first_to_meet(const walk *w, tw_bounds bounds, size_t first)
{
    const tw_fan *fan = w->meeting->fan;
    tw_vec3 low = tw_sub(bounds.min, w->start), high = tw_sub(bounds.max, w->start);
    for (; first < fan->count; first++) {
        tw_ray_interval along = {-TW_OVERSHOOT_M, fan->rays[first].length_m + TW_OVERSHOOT_M};
        along = clip_ray(along, low.x, high.x, w->per_direction[first].x);
        along = clip_ray(along, low.y, high.y, w->per_direction[first].y);
        along = clip_ray(along, low.z, high.z, w->per_direction[first].z);
        if (along.from <= along.to)
            break;
    }
    return first;
}

/* Rays before `first` have missed this node or an ancestor. */
static void visit(const walk *w, uint32_t at, size_t first)
{
    const tw_fan *fan = w->meeting->fan;
    const tw_fork *node = &fan->geometry->tree.nodes.items[at];
    unsigned met = tw_pyramid_meets(w->pyramid, node);
    for (int i = 0; i < TW_BRANCHES; i++) {
        size_t from =
            met >> i & 1 ? first_to_meet(w, tw_branch_bounds(node, i), first) : fan->count;
        if (from == fan->count)
            continue;
        if (node->branches[i].count == 0)
            visit(w, node->branches[i].first, from);
        else
            meet_leaf(w->meeting, node->branches[i], from);
    }
}

static void walk_ray_by_ray(const tw_meeting *meeting, const tw_pyramid *pyramid, tw_vec3 start)
{
    walk w; /* not zeroed: most of it is room for rays that are not there */
    w.meeting = meeting;
    w.pyramid = pyramid;
    w.start = start;
    for (size_t i = 0; i < meeting->fan->count; i++) {
        tw_vec3 along = meeting->fan->rays[i].direction;
        w.per_direction[i] =
            (tw_vec3){tw_reciprocal(along.x), tw_reciprocal(along.y), tw_reciprocal(along.z)};
    }
    visit(&w, 0, 0);
}

/* Yields the bounds of the rays' ends, as seen from their origin. */
static tw_bounds pack_rays(const tw_fan *fan, tw_packet *packets)
{
    tw_bounds ends = TW_NO_BOUNDS;
    static const tw_ray none = {0};
    for (size_t i = 0; i < fan->count || i % TW_PACKET_RAYS != 0; i++) {
        const tw_ray *ray = i < fan->count ? &fan->rays[i] : &none;
        tw_packet *packet = &packets[i / TW_PACKET_RAYS];
        packet->x[i % TW_PACKET_RAYS] = ray->direction.x;
        packet->y[i % TW_PACKET_RAYS] = ray->direction.y;
        packet->z[i % TW_PACKET_RAYS] = ray->direction.z;
        packet->length_m[i % TW_PACKET_RAYS] = ray->length_m;
        if (ray != &none)
            tw_bounds_add(&ends, tw_scale(ray->direction, ray->length_m));
    }
    return ends;
}

/* In a large level they are seldom in the cache, and may as well be waited for together. */
static inline __attribute__((always_inline)) void prefetch_shapes(const tw_geometry *geometry,
                                                                  const tw_gathering *found)
{
    const tw_shapes *shapes = &geometry->shapes;
    for (size_t i = 0; i < found->leaf_count; i++) {
        size_t item = geometry->tree.items.items[found->leaves[i].first];
        const char *shape = item < shapes->boxes.count
                                ? (const char *)&shapes->boxes.items[item]
                                : (const char *)&shapes->facets.items[item - shapes->boxes.count];
        __builtin_prefetch(shape);
        __builtin_prefetch(shape + sizeof(tw_facet) - 1);
    }
}

void tw_find_hits(const tw_fan *fan, tw_hits *hits)
{
    hits->count = 0;
    hits->overflowed = false;
    for (size_t i = 0; i < fan->count; i++)
        hits->first[i] = TW_NO_HIT;
    if (fan->count == 0 || fan->geometry->tree.nodes.count == 0)
        return;

    tw_meeting meeting; /* not zeroed either */
    meeting.fan = fan;
    meeting.hits = hits;
    meeting.nudge = tw_scale(NUDGE_M, fan->nudge);
    tw_vec3 start = tw_add(fan->origin, meeting.nudge);
    tw_pyramid pyramid = tw_pyramid_of(start, pack_rays(fan, meeting.packets), TW_OVERSHOOT_M);
    tw_gathering found;
    if (!fan->kernels->gather(&fan->geometry->tree, &pyramid, &found)) {
        walk_ray_by_ray(&meeting, &pyramid, start);
        return;
    }
    prefetch_shapes(fan->geometry, &found);
    for (size_t i = 0; i < found.leaf_count; i++)
        meet_leaf(&meeting, found.leaves[i], 0);
}

static bool meets_nothing(const tw_tree *tree, tw_vec3 apex, tw_bounds base, double margin_m)
{
    if (tree->nodes.count == 0)
        return true;
    tw_pyramid pyramid = tw_pyramid_of(apex, base, margin_m);
    tw_gathering found;
    return tw_best_ray_kernels()->gather(tree, &pyramid, &found) && found.leaf_count == 0;
}

bool tw_is_far_from_closed_bodies(const tw_geometry *geometry, tw_vec3 point)
{
    return meets_nothing(&geometry->closed, point, (tw_bounds){0}, TW_NEAR_EDGE_M);
}

bool tw_is_far_from_surfaces(const tw_geometry *geometry, tw_vec3 origin, const tw_vec3 *ends,
                             size_t count)
{
    if (count == 0 || count > TW_MAX_RAYS || !tw_in_coordinate_range(origin))
        return false;
    tw_bounds base = TW_NO_BOUNDS;
    for (size_t i = 0; i < count; i++) {
        if (!tw_in_coordinate_range(ends[i]))
            return false;
        tw_bounds_add(&base, tw_sub(ends[i], origin));
    }
    return meets_nothing(&geometry->tree, origin, base, TW_OVERSHOOT_M + TW_NEAR_EDGE_M);
}
