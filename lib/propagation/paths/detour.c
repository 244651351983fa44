#include "propagation/paths/detour.h"

#include "base/units.h"
#include "propagation/paths/finders.h"
#include "propagation/rays/bundle.h"

enum { DISC_POINTS = 128 };

/* A fine disc for a pillar or a hatch, and a coarse one for a corner or a doorway further off. */
static const double disc_radii_m[] = {1.5, 6};

/* The middle of the octaves at 500 and 1000 Hz, which tw_middle_tau averages. */
#define MIDDLE_HZ 707.0

/* The chart is for one thin edge. A thick one or a narrow opening loses more, so a detour counts
 * only if it has this much in hand. */
#define MARGIN_DB 12.0

/* Rays go this far past a point, since one that lies in a sheet or a leaf is seen from both sides.
 */
#define OVERSHOOT_M 0.01

typedef struct search {
    tw_query query; /* with its source lifted */
    double heard_db;
    bool avoids_openings; /* a declared path already carries what passes them */
    tw_bounds indoors;    /* where a bend may be */
    bool is_found;
} search;

bool tw_may_miss_paths(const tw_source *source)
{
    return tw_model_of(&source->settings)->has_paths && !tw_settings_find_edges(&source->settings);
}

/* Maekawa's 10 lg(3 + 20 N) and the extra spreading, scaled as the model's own losses are. */
static bool would_be_louder(const search *job, tw_vec3 bend)
{
    const tw_pose *pose = &job->query.pose;
    const tw_settings *settings = &pose->source->settings;
    double straight_m = tw_distance(pose->source_at, pose->listener_at);
    double length_m = tw_distance(pose->source_at, bend) + tw_distance(bend, pose->listener_at);
    double fresnel = 2 * (length_m - straight_m) * MIDDLE_HZ / settings->speed_of_sound_m_s;
    double loss_db = 10 * log10((3 + 20 * fresnel) * pow(length_m / straight_m, 2));
    return settings->loss_scale * (loss_db + MARGIN_DB) < job->heard_db;
}

/* Keeps the points that an end sees, past doors and screens too. */
static tw_status keep_seen(const search *job, tw_vec3 end, tw_vec3 *points, size_t *count,
                           tw_error *error)
{
    if (*count == 0)
        return TW_OK;
    tw_vec3 beyond[DISC_POINTS];
    for (size_t i = 0; i < *count; i++)
        beyond[i] = tw_along(points[i], tw_unit(tw_sub(points[i], end)), OVERSHOOT_M);
    tw_bundle bundle;
    TW_TRY(tw_bundle_cast(&job->query, end, beyond, *count, &bundle, error));
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!(job->avoids_openings && tw_bundle_hits_doorway(&bundle, i)) &&
            tw_bundle_crossed(&bundle, i).count == 0)
            points[kept++] = points[i];
    *count = kept;
    return TW_OK;
}

/* Points in Vogel's spiral, which covers a disc evenly. */
static tw_status try_disc(search *job, tw_vec3 centre, tw_vec3 normal, double radius_m,
                          tw_error *error)
{
    tw_vec3 axis = fabs(normal.z) < 0.9 ? (tw_vec3){0, 0, 1} : (tw_vec3){1, 0, 0};
    tw_vec3 across = tw_unit(tw_cross(normal, axis)), up = tw_cross(across, normal);
    tw_vec3 points[DISC_POINTS];
    size_t count = 0;
    for (int i = 0; i < DISC_POINTS; i++) {
        double r = radius_m * sqrt((i + 0.5) / DISC_POINTS), angle = i * TW_GOLDEN_ANGLE_RAD;
        points[count] = tw_along(tw_along(centre, across, r * cos(angle)), up, r * sin(angle));
        count +=
            tw_bounds_contain(&job->indoors, points[count]) && would_be_louder(job, points[count]);
    }
    TW_TRY(keep_seen(job, job->query.pose.source_at, points, &count, error));
    TW_TRY(keep_seen(job, job->query.pose.listener_at, points, &count, error));
    job->is_found = count > 0;
    return TW_OK;
}

static tw_status try_discs(search *job, tw_error *error)
{
    const tw_pose *pose = &job->query.pose;
    tw_bundle bundle;
    TW_TRY(tw_bundle_cast(&job->query, pose->source_at, &pose->listener_at, 1, &bundle, error));
    tw_ray line = tw_bundle_crossed(&bundle, 0);
    if (line.count == 0)
        return TW_OK;
    tw_crossing first = line.crossings[0], last = line.crossings[line.count - 1];
    const struct {
        double at_m;
        tw_vec3 normal;
    } planes[] = {{(first.entry_m + first.exit_m) / 2, first.entry_normal},
                  {(first.entry_m + last.exit_m) / 2, line.direction},
                  {(last.entry_m + last.exit_m) / 2, last.exit_normal}};
    for (size_t i = 0; i < TW_COUNT(planes) - (line.count == 1); i++)
        for (size_t k = 0; k < TW_COUNT(disc_radii_m) && !job->is_found; k++)
            TW_TRY(try_disc(job, tw_along(pose->source_at, line.direction, planes[i].at_m),
                            planes[i].normal, disc_radii_m[k], error));
    return TW_OK;
}

/* A scene often draws only the wall between two declared rooms, and means the rest to be shut. */
static tw_bounds space_of_ends(const tw_scene *scene, const int rooms[2])
{
    tw_bounds space = TW_NO_BOUNDS;
    for (int end = 0; end < 2; end++) {
        if ((size_t)rooms[end] == scene->rooms.count)
            return (tw_bounds){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
        tw_bounds_add(&space, scene->rooms.items[rooms[end]].box.min);
        tw_bounds_add(&space, scene->rooms.items[rooms[end]].box.max);
    }
    return space;
}

/* Legs that lose no more than this are as good as clear. */
#define CLEAR_LEGS_DB 6.0

static void note_clear_legs(void *avoids_openings, const tw_path *path)
{
    *(bool *)avoids_openings |= tw_loss_db(tw_middle_tau(&path->legs)) <= CLEAR_LEGS_DB;
}

tw_status tw_find_detour(const tw_query *query, const tw_answer *answer, bool *is_found,
                         tw_error *error)
{
    assert(tw_may_miss_paths(query->pose.source));
    tw_arrival heard = tw_arrivals_as_one(&answer->arrivals);
    search job = {*query, .heard_db = tw_loss_db(tw_middle_tau(&heard.spectrum))};
    *is_found = false;
    TW_TRY(tw_lift_source(&job.query, error));
    if (!would_be_louder(&job, job.query.pose.source_at))
        return TW_OK;

    tw_paths declared;
    tw_recorder recorder = {&job.avoids_openings, .path = note_clear_legs};
    job.query.recorder = &recorder;
    TW_TRY(tw_find_paths(&job.query, &tw_doorway_finder, &declared, error));
    job.indoors = space_of_ends(query->pose.scene, declared.rooms);
    TW_TRY(try_discs(&job, error));
    *is_found = job.is_found;
    return TW_OK;
}
