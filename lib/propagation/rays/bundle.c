#include "propagation/rays/bundle.h"

#include <string.h>

/* A ray in a doorway's own axes. */
typedef struct local_ray {
    const tw_doorway *doorway;
    int index;
    tw_vec3 origin, direction;
    double length_m;
} local_ray;

tw_status tw_bundle_cast(const tw_query *query, tw_vec3 origin, const tw_vec3 *ends, size_t count,
                         tw_bundle *bundle, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    *bundle = (tw_bundle){query, origin, NULL, NULL};
    if (pose->scene->index.doorways)
        TW_TRY(tw_geometry_cast(pose->scene->index.doorways, query->workspace->second_caster,
                                origin, ends, count, NULL, &bundle->doorways, error));
    return tw_geometry_cast(pose->scene->geometry, query->workspace->caster, origin, ends, count,
                            &pose->source->ignored, &bundle->solids, error);
}

static local_ray seen_from(const tw_bundle *bundle, size_t index, int doorway_index)
{
    const tw_doorway *doorway = &bundle->query->pose.scene->doorways.items[doorway_index];
    tw_vec3 along = bundle->solids[index].direction;
    return (local_ray){doorway, doorway_index, tw_doorway_local(doorway, bundle->origin),
                       tw_doorway_local_direction(doorway, along), bundle->solids[index].length_m};
}

/* The distance at which a ray meets an upright rectangle as high and wide as the doorway, which
 * begins at `start` and runs along `side`. NaN if it does not. */
static double meeting_m(const local_ray *ray, tw_vec3 start, tw_vec3 side)
{
    tw_vec3 normal = {-side.y, side.x, 0};
    double distance_m = tw_dot(tw_sub(start, ray->origin), normal) / tw_dot(ray->direction, normal);
    tw_vec3 point = tw_sub(tw_along(ray->origin, ray->direction, distance_m), start);
    double along_m = tw_dot(point, side);
    bool meets = distance_m >= 0 && distance_m <= ray->length_m && along_m >= 0 &&
                 along_m <= ray->doorway->width_m && fabs(point.z) <= ray->doorway->height_m / 2;
    return meets ? distance_m : NAN;
}

static bool passes_opening(const local_ray *ray)
{
    return !isnan(meeting_m(ray, (tw_vec3){-ray->doorway->width_m / 2, 0, 0}, (tw_vec3){1, 0, 0}));
}

static bool meets_leaf(const tw_pose *pose, const local_ray *ray, tw_crossing *crossing)
{
    const tw_doorway *doorway = ray->doorway;
    if (!doorway->has_door || tw_is_ignored(&pose->source->ignored, doorway->leaf.solid))
        return false;
    tw_vec3 side = tw_leaf_direction(doorway, tw_pose_door_deg(pose, ray->index));
    double distance_m = meeting_m(ray, tw_leaf_hinge(doorway), side);
    tw_vec3 normal = tw_add(tw_scale(doorway->left, -side.y), tw_scale(doorway->normal, side.x));
    *crossing =
        (tw_crossing){doorway->leaf, TW_CROSSING_OPEN, distance_m, distance_m, normal, normal};
    return !isnan(distance_m);
}

bool tw_bundle_meets_doorway(const tw_bundle *bundle, size_t index)
{
    for (size_t i = 0; bundle->doorways && i < bundle->doorways[index].count; i++) {
        local_ray ray = seen_from(bundle, index, bundle->doorways[index].crossings[i].tag.solid);
        tw_crossing leaf;
        if (passes_opening(&ray) || meets_leaf(&bundle->query->pose, &ray, &leaf))
            return true;
    }
    return false;
}

/* A crossing that goes on at both sides of the span, from jamb to jamb, stays one wall. */
static void cut_out(tw_ray *ray, tw_ray_interval span)
{
    size_t kept = 0;
    for (size_t i = 0; i < ray->count; i++) {
        tw_crossing crossing = ray->crossings[i];
        bool entry_is_cut = crossing.entry_m >= span.from && crossing.entry_m <= span.to;
        bool exit_is_cut = crossing.exit_m >= span.from && crossing.exit_m <= span.to;
        if (entry_is_cut) {
            crossing.entry_m = span.to;
            crossing.flags &= ~(unsigned)TW_CROSSING_STARTS_INSIDE;
        }
        if (exit_is_cut) {
            crossing.exit_m = span.from;
            crossing.flags &= ~(unsigned)TW_CROSSING_ENDS_INSIDE;
        }
        if (!entry_is_cut || !exit_is_cut)
            ray->crossings[kept++] = crossing;
    }
    ray->count = kept;
}

/* A leg's own wall is open in every direction, and not only inside the frame. */
static void cut_opening(const local_ray *local, bool is_own, tw_ray *ray)
{
    tw_bounds box = tw_doorway_opening(local->doorway);
    if (is_own)
        box = (tw_bounds){{-INFINITY, box.min.y, -INFINITY}, {INFINITY, box.max.y, INFINITY}};
    cut_out(ray, tw_clip_to_box((tw_ray_interval){-1, local->length_m + 1}, local->origin,
                                local->direction, box));
}

static void sort_by_entry(tw_ray *ray)
{
    for (size_t i = 1; i < ray->count; i++) {
        tw_crossing crossing = ray->crossings[i];
        size_t at = i;
        for (; at > 0 && ray->crossings[at - 1].entry_m > crossing.entry_m; at--)
            ray->crossings[at] = ray->crossings[at - 1];
        ray->crossings[at] = crossing;
    }
}

static tw_ray with_doorways(const tw_bundle *bundle, size_t index, tw_leg_ends leg,
                            tw_wall_ray *result)
{
    tw_ray ray = bundle->solids[index];
    /* On a copy, since the ray may be asked for again, and the leaves need more room. */
    ray.crossings = memcpy(bundle->query->workspace->crossings, ray.crossings,
                           ray.count * sizeof *ray.crossings);
    const tw_ray *near = &bundle->doorways[index];
    for (size_t i = 0; i < near->count; i++) {
        local_ray local = seen_from(bundle, index, near->crossings[i].tag.solid);
        cut_opening(&local, local.index == leg.start || local.index == leg.end, &ray);
        if (result->opening_count < TW_MAX_OPENINGS && passes_opening(&local))
            result->openings[result->opening_count++] = local.index;
    }
    for (size_t i = 0; i < near->count && ray.count < TW_MAX_CROSSINGS; i++) {
        local_ray local = seen_from(bundle, index, near->crossings[i].tag.solid);
        if (local.index != leg.start && local.index != leg.end)
            ray.count += meets_leaf(&bundle->query->pose, &local, &ray.crossings[ray.count]);
    }
    sort_by_entry(&ray);
    return ray;
}

tw_ray tw_bundle_crossed_on_leg(const tw_bundle *bundle, size_t index, tw_leg_ends leg,
                                tw_wall_ray *ray)
{
    ray->opening_count = 0;
    return bundle->doorways ? with_doorways(bundle, index, leg, ray) : bundle->solids[index];
}

tw_ray tw_bundle_crossed(const tw_bundle *bundle, size_t index)
{
    tw_wall_ray unpriced;
    return tw_bundle_crossed_on_leg(bundle, index, tw_free_leg(TW_PRICE_ALL_SCREENS), &unpriced);
}
