/* `shadow`: the projected soundshadow of Share and McAllister (SIGMAP 2006). The value is largest
 * right behind an occluder, and falls to 0 at the edge of its shadow:
 *
 *     O = (1 - depth / length) (1 - offset / half-width)
 *
 *                          . - '  ---
 *                  |# - '          | half-width           seen from above, in the level
 *     source  o    |#- - - - - - - + -   centre line      plane of the listener's ears
 *                  |# - .     L    | offset
 *                   |<-depth->|` .
 *
 * An occluder's vertex V falls on that plane where the ray from the source S through it does:
 * P = V + (d - N.V) / (N.V - N.S) (V - S) (Blinn, 1988). Ours: the outline is found by turning that
 * ray in steps until it comes clear, and then by bisection. So the shadows of all that a ray can
 * hit join into one, less the openings.
 *
 * The two fractions are our reading, and docs/models.md says what else is. Tested in
 * tests/propagation/test_shadow.c. */
#include "base/units.h"
#include "propagation/models/model.h"
#include "propagation/models/occlusion.h"
#include "propagation/rays/bundle.h"

/* Ours: a shadow counts as no wider than this to each side, where its half-width is the distance
 * from the source. Round a room it would have no centre line. */
#define WIDEST_HALF_ANGLE_DEG 45.0

/* In the light, all but `rays` is zero. */
typedef struct umbra {
    double depth_m;  /* to the nearest occluder, along the line to the source */
    double length_m; /* from that occluder to the shadow's far end */
    double offset;   /* from the centre line, as a share of the half-width */
    /* 1, unless the shadow begins at some gap from its occluder. Then it rises from 0 there to 1 at
     * twice that gap. */
    double onset;
    int rays; /* that were cast */
} umbra;

#define STEP_RAD tw_radians(1)
#define WIDEST_RAD tw_radians(WIDEST_HALF_ANGLE_DEG)
#define PAST_CORNER_RAD 2e-4

/* Faces this near to one plane are one surface, as a wall and its shut door are. */
#define FLUSH_M 0.25
#define FLUSH_COSINE 0.9

/* A turned ray is this many times as long as the line, to reach the ends of a wall. */
#define OVERSHOOT 20

enum { BISECTIONS = 20, STEPS_ALONG = 16 };

/* The faces by which a ray enters and leaves, with points counted from the source. */
typedef struct occluder {
    tw_vec3 points[2], normals[2];
} occluder;

typedef struct search {
    const tw_query *query;
    tw_vec3 line;               /* from the source to the listener */
    tw_vec3 outward;            /* its level unit vector */
    occluder nearest, followed; /* on the line, and on the last dark ray of a sweep */
    int rays;
    tw_error *error;
} search;

/* From the listener through the plane: round the source in radians, or away from it in metres. */
typedef struct sweep {
    bool turns;
    double sign;
} sweep;

/* How far along a sweep the shadow is known to go on, and where it is known to be over. */
typedef struct bracket {
    double dark, lit;
} bracket;

static tw_status cast(search *s, tw_vec3 line, tw_ray *ray)
{
    tw_vec3 source = s->query->pose.source_at, end = tw_add(source, line);
    tw_bundle bundle;
    TW_TRY(tw_bundle_cast(s->query, source, &end, 1, &bundle, s->error));
    *ray = tw_bundle_crossed(&bundle, 0);
    s->rays++;
    return TW_OK;
}

static occluder occluder_of(const tw_ray *ray, const tw_crossing *at)
{
    return (occluder){{tw_scale(ray->direction, at->entry_m), tw_scale(ray->direction, at->exit_m)},
                      {at->entry_normal, at->exit_normal}};
}

static bool are_flush(const occluder *a, const occluder *b)
{
    for (int face = 0; face < 2; face++)
        if (fabs(tw_dot(a->normals[face], b->normals[face])) > FLUSH_COSINE &&
            fabs(tw_dot(a->normals[face], tw_sub(b->points[face], a->points[face]))) < FLUSH_M)
            return true;
    return false;
}

/* What is further from the source than the listener counts only as more of the same surface. So a
 * screen has its whole width from close behind it, and the room's back wall adds nothing. */
static bool is_dark(search *s, const tw_ray *ray)
{
    for (size_t i = ray->count; i-- > 0;) {
        occluder hit = occluder_of(ray, &ray->crossings[i]);
        if (ray->crossings[i].entry_m <= tw_length(s->line) || are_flush(&s->nearest, &hit) ||
            are_flush(&s->followed, &hit)) {
            s->followed = hit;
            return true;
        }
    }
    return false;
}

static tw_status narrow(search *s, sweep along, double at, bracket *edge)
{
    tw_ray ray;
    TW_TRY(cast(s,
                along.turns ? tw_turn(tw_scale(s->line, OVERSHOOT), along.sign * at)
                            : tw_along(s->line, s->outward, along.sign * at),
                &ray));
    *(is_dark(s, &ray) ? &edge->dark : &edge->lit) = at;
    return TW_OK;
}

static double level_angle_rad(tw_vec3 from, tw_vec3 to)
{
    return atan2(from.x * to.y - from.y * to.x, from.x * to.x + from.y * to.y);
}

/* Light may fall between two steps through a door that is ajar, or a doorway seen aslant. It then
 * passes close by a corner of the opening, or the leaf's free edge. */
static tw_status try_doorway(search *s, sweep along, size_t index, double reach, bracket *edge)
{
    const tw_pose *pose = &s->query->pose;
    const tw_doorway *doorway = &pose->scene->doorways.items[index];
    tw_bounds opening = tw_doorway_opening(doorway);
    tw_vec3 corners[] = {{opening.min.x, opening.min.y, 0},
                         {opening.min.x, opening.max.y, 0},
                         {opening.max.x, opening.min.y, 0},
                         {opening.max.x, opening.max.y, 0},
                         {0, 0, 0}};
    if (doorway->has_door)
        corners[4] =
            tw_along(tw_leaf_hinge(doorway),
                     tw_leaf_direction(doorway, tw_pose_door_deg(pose, index)), doorway->width_m);
    for (size_t i = 0; i < TW_COUNT(corners); i++) {
        tw_vec3 to_corner = tw_sub(tw_doorway_world(doorway, corners[i]), pose->source_at);
        if (hypot(to_corner.x, to_corner.y) > 2 * tw_length(s->line))
            continue;
        for (int side = -1; side <= 1; side += 2) {
            double at = along.sign * level_angle_rad(s->line, to_corner) + side * PAST_CORNER_RAD;
            bracket tried = {0, INFINITY};
            if (at > 0 && at < fmin(reach, edge->lit))
                TW_TRY(narrow(s, along, at, &tried));
            if (isfinite(tried.lit))
                *edge = (bracket){fmax(0, at - STEP_RAD), at};
        }
    }
    return TW_OK;
}

/* How far the shadow goes on along a sweep, up to `reach`. Turns stop at whole steps of the
 * compass, so that which slits they find does not change as the listener walks round. */
static tw_status find_edge(search *s, sweep along, double reach, double *distance)
{
    double step = along.turns ? STEP_RAD : reach / STEPS_ALONG;
    double bearing = along.sign * atan2(s->line.y, s->line.x);
    double first = along.turns ? step * ceil(bearing / step) - bearing : step;
    bracket edge = {0, INFINITY};
    s->followed = s->nearest;
    for (int i = 0; edge.dark < reach && isinf(edge.lit); i++)
        TW_TRY(narrow(s, along, fmin(first + i * step, reach), &edge));
    for (size_t i = 0; along.turns && i < s->query->pose.scene->doorways.count; i++)
        TW_TRY(try_doorway(s, along, i, reach, &edge));
    for (int i = 0; i < BISECTIONS && isfinite(edge.lit); i++)
        TW_TRY(narrow(s, along, (edge.dark + edge.lit) / 2, &edge));
    *distance = edge.dark;
    return TW_OK;
}

/* The centre line halves the angle between the two edges. Distances are at right angles to it. */
static tw_status find_offset(search *s, double *offset)
{
    double left_rad, right_rad;
    TW_TRY(find_edge(s, (sweep){true, 1}, 2 * WIDEST_RAD, &left_rad));
    TW_TRY(
        find_edge(s, (sweep){true, -1}, fmax(2 * WIDEST_RAD - left_rad, WIDEST_RAD), &right_rad));
    double half_rad = fmin((left_rad + right_rad) / 2, WIDEST_RAD);
    double off_rad = fmax(half_rad - fmin(left_rad, right_rad), 0);
    *offset = half_rad > 0 ? tan(off_rad) / tan(half_rad) : 1;
    return TW_OK;
}

/* Only between ends at different heights can a top or bottom edge fall on the plane. */
static tw_status find_ends(search *s, umbra *shadow)
{
    double ahead_m, back_m;
    TW_TRY(find_edge(s, (sweep){false, 1}, shadow->length_m - shadow->depth_m, &ahead_m));
    shadow->length_m = shadow->depth_m + ahead_m;
    double level_depth_m = shadow->depth_m * tw_dot(tw_unit(s->line), s->outward);
    TW_TRY(find_edge(s, (sweep){false, -1}, level_depth_m / 2, &back_m));
    shadow->onset = level_depth_m > 0 ? back_m / (level_depth_m - back_m) : 1;
    return TW_OK;
}

/* No shadow is longer than `longest_m`. Beyond that, only the depth and length are found. */
static tw_status find_umbra(const tw_query *query, double longest_m, umbra *shadow, tw_error *error)
{
    tw_vec3 line = tw_sub(query->pose.listener_at, query->pose.source_at);
    search s = {query, line, tw_turn((tw_vec3){1, 0, 0}, atan2(line.y, line.x)), .error = error};
    tw_ray ray;
    TW_TRY(cast(&s, line, &ray));
    *shadow = (umbra){0};
    if (ray.count > 0) {
        const tw_crossing *last = ray.crossings;
        for (const tw_crossing *at = last; at < ray.crossings + ray.count; at++)
            last = at->exit_m > last->exit_m ? at : last;
        s.nearest = occluder_of(&ray, last);
        shadow->depth_m = fmax(ray.length_m - last->exit_m, 0);
        shadow->length_m = longest_m;
        shadow->onset = 1;
    }
    if (shadow->depth_m < shadow->length_m) {
        TW_TRY(find_offset(&s, &shadow->offset));
        if (line.z != 0)
            TW_TRY(find_ends(&s, shadow));
    }
    shadow->rays = s.rays;
    return TW_OK;
}

static double value_in(const umbra *shadow)
{
    return shadow->depth_m < shadow->length_m
               ? shadow->onset * (1 - shadow->depth_m / shadow->length_m) * (1 - shadow->offset)
               : 0;
}

/* Periods are counted from time 0, so that they do not stretch to whole blocks of audio. */
static bool is_due(const tw_pair_state *state, double time_s, double period_s)
{
    return !state->has_begun || period_s == 0 ||
           floor(time_s / period_s) != floor(state->time_s / period_s);
}

static tw_status update(const tw_query *query, tw_pair_state *state, tw_answer *answer,
                        tw_error *error)
{
    umbra shadow;
    TW_TRY(find_umbra(query, query->pose.source->settings.shadow_length_m, &shadow, error));
    *state = (tw_pair_state){
        .has_begun = true, .time_s = query->pose.time_s, .occlusion = value_in(&shadow)};
    answer->rays += shadow.rays;
    return TW_OK;
}

tw_status tw_query_shadow(const tw_query *query, tw_answer *answer, tw_error *error)
{
    const tw_settings *settings = &query->pose.source->settings;
    TW_TRY(tw_cast_straight_ray(query, answer, NULL, error));

    tw_pair_state fresh = {0}, *state = query->state ? query->state : &fresh;
    if (is_due(state, query->pose.time_s, settings->shadow_update_s))
        TW_TRY(update(query, state, answer, error));
    else
        state->is_pending = true;
    tw_occlude(answer, state->occlusion, TW_SECOND_ORDER, settings);
    return tw_add_edge_arrivals(query, answer, error);
}
