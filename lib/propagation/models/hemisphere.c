/* `hemisphere`: the blocked share of rays between two facing hemispheres, one round the source and
 * one round the listener, after the manual of SweejTech's Propagation. Inner and outer rays are
 * counted apart and the clearer group wins, so that neither a post nor a door's jamb shuts a
 * sound off. docs/models.md says which parts are our own reading.
 *
 *                 . o ---------------------- o .
 *       listener (  o ---------------------- o  ) source      Points lie on a Fermat spiral, from
 *                 ' o ---------------------- o '              the axis outwards.
 *
 * Tested in tests/propagation/test_hemisphere.c. */
#include "base/units.h"
#include "propagation/models/model.h"
#include "propagation/models/occlusion.h"
#include "propagation/rays/bundle.h"

/* A hidden point stops this far before the surface that hides it. */
#define CLEARANCE_M 0.001

/* Enough to leave a floor, for an ear at a slope of 1 in 1000. */
#define LEAN_M 0.01

/* The value of a first tick that casts no ray: never further than this from the truth. */
#define UNKNOWN 0.5

/* Smoothing ends this near to its target. */
#define ARRIVED 1e-4

/* The pairs of points, from the axis outwards. */
typedef struct pairs {
    int count;
    tw_vec3 at_source[TW_MAX_RAYS], at_listener[TW_MAX_RAYS];
} pairs;

/* The sine of a point's angle from the axis. A cosine layout is even over the disc that the other
 * end sees, and a uniform one over the hemisphere's own surface. */
static double disc_radius(int index, int count, const tw_settings *settings)
{
    double radius = pow((index + 0.5) / count, settings->hemisphere_spread);
    return settings->hemisphere_layout == TW_LAYOUT_COSINE ? radius
                                                           : radius * sqrt(2 - radius * radius);
}

/* Hemispheres that would pass through each other are flattened until they only touch. */
static void lay_out(const tw_pose *pose, pairs *points)
{
    const tw_settings *settings = &pose->source->settings;
    double source_m = settings->hemisphere_source_radius_m;
    double listener_m = settings->hemisphere_listener_radius_m;
    tw_vec3 line = tw_sub(pose->listener_at, pose->source_at), axis = tw_unit(line);
    tw_vec3 side =
        axis.x == 0 && axis.y == 0 ? (tw_vec3){0, 1, 0} : tw_unit((tw_vec3){-axis.y, axis.x, 0});
    tw_vec3 up = tw_cross(axis, side);
    double depth = fmin(1, tw_length(line) / (source_m + listener_m));
    for (int i = 0; i < points->count; i++) {
        double radius = disc_radius(i, points->count, settings), angle = i * TW_GOLDEN_ANGLE_RAD;
        tw_vec3 across = tw_along(tw_scale(side, radius * cos(angle)), up, radius * sin(angle));
        double ahead = depth * sqrt(fmax(1 - radius * radius, 0));
        points->at_source[i] = tw_along(pose->source_at, tw_along(across, axis, ahead), source_m);
        points->at_listener[i] =
            tw_along(pose->listener_at, tw_along(across, axis, -ahead), listener_m);
    }
}

/* How far a ray gets before it hits anything. */
static double free_length_m(const tw_ray *ray)
{
    return ray->count > 0 ? ray->crossings->entry_m : ray->length_m;
}

/* Each point that its centre cannot see is pulled in to the surface that hides it. A centre that
 * lies in a surface with no thickness would see both its sides, so it looks from a little way
 * towards the other end.
 */
static tw_status clamp_to_surfaces(const tw_query *query, tw_vec3 centre, tw_vec3 other_end,
                                   tw_vec3 *points, int count, tw_error *error)
{
    tw_bundle bundle;
    TW_TRY(tw_bundle_cast(query, centre, &other_end, 1, &bundle, error));
    tw_ray ray = tw_bundle_crossed(&bundle, 0);
    tw_vec3 eye = tw_along(centre, ray.direction, fmin(LEAN_M, free_length_m(&ray) / 2));
    TW_TRY(tw_bundle_cast(query, eye, points, count, &bundle, error));
    for (int i = 0; i < count; i++) {
        ray = tw_bundle_crossed(&bundle, i);
        if (ray.count > 0)
            points[i] = tw_along(eye, ray.direction, fmax(free_length_m(&ray) - CLEARANCE_M, 0));
    }
    return TW_OK;
}

/* A recorder hears of the pairs from ray 1 on, after the straight line. */
static tw_status cast_pair(const tw_query *query, const pairs *points, int index, bool *is_blocked,
                           tw_error *error)
{
    tw_vec3 from = points->at_listener[index], to = points->at_source[index];
    tw_bundle bundle;
    tw_wall_ray ray;
    TW_TRY(tw_bundle_cast(query, from, &to, 1, &bundle, error));
    size_t layers = tw_bundle_evaluate(&bundle, 0, tw_free_leg(TW_SCREENS_ALL), &ray);
    if (query->recorder && query->recorder->ray)
        query->recorder->ray(query->recorder->user,
                             &(tw_ray_record){(size_t)index + 1, from, to, query->workspace->layers,
                                              layers, &ray.transmission});
    *is_blocked = ray.is_blocked;
    return TW_OK;
}

/* The blocked share of the first `inner` pairs or of the others, whichever is less. */
static tw_status find_blocked_share(const tw_query *query, int count, int inner, double *share,
                                    tw_error *error)
{
    const tw_pose *pose = &query->pose;
    pairs points = {.count = count};
    lay_out(pose, &points);
    TW_TRY(clamp_to_surfaces(query, pose->source_at, pose->listener_at, points.at_source, count,
                             error));
    TW_TRY(clamp_to_surfaces(query, pose->listener_at, pose->source_at, points.at_listener, count,
                             error));
    double inner_blocked = 0, outer_blocked = 0;
    for (int i = 0; i < count; i++) {
        bool is_blocked;
        TW_TRY(cast_pair(query, &points, i, &is_blocked, error));
        *(i < inner ? &inner_blocked : &outer_blocked) += is_blocked;
    }
    *share = fmin(inner > 0 ? inner_blocked / inner : 1,
                  inner < count ? outer_blocked / (count - inner) : 1);
    return TW_OK;
}

/* The value before smoothing. A first tick has its own few rays, in one group. */
static tw_status find_target(const tw_query *query, tw_answer *answer, double *target,
                             tw_error *error)
{
    const tw_pose *pose = &query->pose;
    const tw_settings *settings = &pose->source->settings;
    bool is_first = query->state && !query->state->has_begun;
    bool is_beyond =
        tw_distance(pose->source_at, pose->listener_at) > settings->hemisphere_falloff_m;
    int count = is_first ? settings->hemisphere_first_rays : settings->hemisphere_points;
    if (is_beyond || count == 0) {
        *target = is_beyond ? 0 : UNKNOWN;
        return TW_OK;
    }
    int inner = is_first ? count : (int)lround(count * settings->hemisphere_inner_share);
    double share, from = settings->hemisphere_range_from, to = settings->hemisphere_range_to;
    TW_TRY(find_blocked_share(query, count, inner, &share, error));
    *target = tw_clamp((share - from) / (to - from), 0, 1);
    answer->rays += count;
    return TW_OK;
}

/* One-pole smoothing. The time since the last update was spent on the way to the last target, and
 * not to this one. So the curve does not depend on how often it is asked for, even after a long
 * rest. */
static double smooth(tw_pair_state *state, double target, double time_s, double smoothing_s)
{
    double value = target;
    if (state->has_begun && smoothing_s > 0) {
        double kept = exp(-fmax(time_s - state->time_s, 0) / smoothing_s);
        double left = (state->occlusion - state->target) * kept;
        value = state->target + (fabs(left) < ARRIVED ? 0 : left);
    }
    *state = (tw_pair_state){.has_begun = true,
                             .is_pending = !state->has_begun || value != target,
                             .time_s = time_s,
                             .occlusion = value,
                             .target = target};
    return value;
}

tw_status tw_query_hemisphere(const tw_query *query, tw_answer *answer, tw_error *error)
{
    const tw_settings *settings = &query->pose.source->settings;
    TW_TRY(tw_cast_straight_ray(query, answer, NULL, error));

    double value;
    TW_TRY(find_target(query, answer, &value, error));
    if (query->state)
        value = smooth(query->state, value, query->pose.time_s, settings->hemisphere_smoothing_s);
    tw_occlude(answer, value, TW_FIRST_ORDER, settings);
    return TW_OK;
}
