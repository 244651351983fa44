#include "propagation/models/umbra.h"

#include "base/units.h"
#include "propagation/rays/bundle.h"

#define STEP_RAD tw_radians(1)
#define WIDEST_RAD tw_radians(TW_WIDEST_HALF_ANGLE_DEG)
#define PAST_CORNER_RAD 2e-4

/* Faces this near to one plane are one surface, as a wall and its shut door are. */
#define FLUSH_M 0.25
#define FLUSH_COSINE 0.9

/* A turned ray is this many times as long as the line, to reach the ends of a wall. */
#define OVERSHOOT 20

enum { HALVINGS = 20, STEPS_ALONG = 16 };

/* The faces by which a ray enters and leaves, with points counted from the source. */
typedef struct occluder {
    tw_vec3 points[2], normals[2];
} occluder;

typedef struct search {
    const tw_query *query;
    tw_vec3 line;               /* from the source to the listener */
    tw_vec3 outward;            /* its level unit vector */
    occluder nearest, followed; /* on the line, and on the last dark ray of a course */
    int rays;
    tw_error *error;
} search;

/* From the listener through the plane: round the source in radians, or away from it in metres. */
typedef struct course {
    bool turns;
    double sign;
} course;

/* How far along a course the shadow is known to go on, and where it is known to be over. */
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
        occluder met = occluder_of(ray, &ray->crossings[i]);
        if (ray->crossings[i].entry_m <= tw_length(s->line) || are_flush(&s->nearest, &met) ||
            are_flush(&s->followed, &met)) {
            s->followed = met;
            return true;
        }
    }
    return false;
}

static tw_status narrow(search *s, course way, double at, bracket *edge)
{
    tw_ray ray;
    TW_TRY(cast(s,
                way.turns ? tw_turn(tw_scale(s->line, OVERSHOOT), way.sign * at)
                          : tw_along(s->line, s->outward, way.sign * at),
                &ray));
    *(is_dark(s, &ray) ? &edge->dark : &edge->lit) = at;
    return TW_OK;
}

static double level_angle_rad(tw_vec3 from, tw_vec3 to)
{
    return atan2(from.x * to.y - from.y * to.x, from.x * to.x + from.y * to.y);
}

/* Light may fall between two steps through a door that is ajar, or a doorway seen aslant. It then
 * passes close by a corner of the frame, or the leaf's free edge. */
static tw_status try_doorway(search *s, course way, size_t index, double reach, bracket *edge)
{
    const tw_pose *pose = &s->query->pose;
    const tw_doorway *doorway = &pose->scene->doorways.items[index];
    tw_bounds frame = tw_doorway_opening(doorway);
    tw_vec3 corners[] = {{frame.min.x, frame.min.y, 0},
                         {frame.min.x, frame.max.y, 0},
                         {frame.max.x, frame.min.y, 0},
                         {frame.max.x, frame.max.y, 0},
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
            double at = way.sign * level_angle_rad(s->line, to_corner) + side * PAST_CORNER_RAD;
            bracket tried = {0, INFINITY};
            if (at > 0 && at < fmin(reach, edge->lit))
                TW_TRY(narrow(s, way, at, &tried));
            if (isfinite(tried.lit))
                *edge = (bracket){fmax(0, at - STEP_RAD), at};
        }
    }
    return TW_OK;
}

/* How far the shadow goes on along a course, up to `reach`. Turns stop at whole steps of the
 * compass, so that which slits they find does not change as the listener walks round. */
static tw_status find_edge(search *s, course way, double reach, double *distance)
{
    double step = way.turns ? STEP_RAD : reach / STEPS_ALONG;
    double bearing = way.sign * atan2(s->line.y, s->line.x);
    double first = way.turns ? step * ceil(bearing / step) - bearing : step;
    bracket edge = {0, INFINITY};
    s->followed = s->nearest;
    for (int i = 0; edge.dark < reach && isinf(edge.lit); i++)
        TW_TRY(narrow(s, way, fmin(first + i * step, reach), &edge));
    for (size_t i = 0; way.turns && i < s->query->pose.scene->doorways.count; i++)
        TW_TRY(try_doorway(s, way, i, reach, &edge));
    for (int i = 0; i < HALVINGS && isfinite(edge.lit); i++)
        TW_TRY(narrow(s, way, (edge.dark + edge.lit) / 2, &edge));
    *distance = edge.dark;
    return TW_OK;
}

/* The centre line halves the angle between the two edges. Distances are at right angles to it. */
static tw_status find_offset(search *s, double *offset)
{
    double left_rad, right_rad;
    TW_TRY(find_edge(s, (course){true, 1}, 2 * WIDEST_RAD, &left_rad));
    TW_TRY(
        find_edge(s, (course){true, -1}, fmax(2 * WIDEST_RAD - left_rad, WIDEST_RAD), &right_rad));
    double half_rad = fmin((left_rad + right_rad) / 2, WIDEST_RAD);
    double off_rad = fmax(half_rad - fmin(left_rad, right_rad), 0);
    *offset = half_rad > 0 ? tan(off_rad) / tan(half_rad) : 1;
    return TW_OK;
}

/* Only between ends at different heights can a top or bottom edge fall on the plane. */
static tw_status find_ends(search *s, tw_umbra *umbra)
{
    double ahead_m, back_m;
    TW_TRY(find_edge(s, (course){false, 1}, umbra->length_m - umbra->depth_m, &ahead_m));
    umbra->length_m = umbra->depth_m + ahead_m;
    double level_depth_m = umbra->depth_m * tw_dot(tw_unit(s->line), s->outward);
    TW_TRY(find_edge(s, (course){false, -1}, level_depth_m / 2, &back_m));
    umbra->onset = level_depth_m > 0 ? back_m / (level_depth_m - back_m) : 1;
    return TW_OK;
}

tw_status tw_find_umbra(const tw_query *query, double longest_m, tw_umbra *umbra, tw_error *error)
{
    tw_vec3 line = tw_sub(query->pose.listener_at, query->pose.source_at);
    search s = {query, line, tw_turn((tw_vec3){1, 0, 0}, atan2(line.y, line.x)), .error = error};
    tw_ray ray;
    TW_TRY(cast(&s, line, &ray));
    *umbra = (tw_umbra){0};
    if (ray.count > 0) {
        const tw_crossing *last = ray.crossings;
        for (const tw_crossing *at = last; at < ray.crossings + ray.count; at++)
            last = at->exit_m > last->exit_m ? at : last;
        s.nearest = occluder_of(&ray, last);
        umbra->depth_m = fmax(ray.length_m - last->exit_m, 0);
        umbra->length_m = longest_m;
        umbra->onset = 1;
    }
    if (umbra->depth_m < umbra->length_m) {
        TW_TRY(find_offset(&s, &umbra->offset));
        if (line.z != 0)
            TW_TRY(find_ends(&s, umbra));
    }
    umbra->rays = s.rays;
    return TW_OK;
}
