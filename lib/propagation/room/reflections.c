#include "propagation/room/reflections.h"

#include "propagation/rays/surfaces.h"
#include "propagation/room/absorption.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* From each end: a sphere of rays about 6 degrees apart, and a level ring for far, low walls. */
enum { SPHERE_RAYS = 1024, RING_RAYS = 256, RAYS = SPHERE_RAYS + RING_RAYS };

/* An end looks for planes again when it has moved this far. */
#define STALE_M 0.25

/* A point this near to a plane is in it, and normals this near are one. */
#define IN_PLANE_M 1e-3
#define SAME_NORMAL 1e-4

/* Triangles that are this much alike are one surface, badly modelled, and reflect once. */
#define DUPLICATE_M 0.05
#define DUPLICATE_NORMAL 0.02

/* A reflection inherits the id of one that was this much alike, as a door turns or over a curve. */
#define MATCH_M 0.5
#define MATCH_NORMAL 0.2

/* Later than this is no echo of anything, and would cost a long delay line. */
#define LATEST_LAG_S 10.0

enum { LISTENER, SOURCE, ENDS };

typedef struct plane {
    tw_vec3 point, normal;
} plane;

/* What one ray of a search for planes hit. */
typedef struct ray_hit {
    plane mirror;
    double distance_m; /* infinite if it escaped */
    bool is_mirror;
} ray_hit;

typedef struct plane_search {
    bool is_made;
    tw_vec3 from;
    double time_s;
    const tw_source *source; /* whose ignored solids were not there */
    ray_hit hits[RAYS];
    TW_ARRAY(plane) planes;
} plane_search;

struct tw_image_cache {
    plane_search searches[ENDS];
    TW_ARRAY(tw_reflection) last;
    uint32_t newest_id;
    const tw_image_cache *donor; /* or NULL */
};

tw_status tw_image_cache_create(tw_image_cache **cache, tw_error *error)
{
    *cache = calloc(1, sizeof **cache);
    return *cache ? TW_OK : tw_fail_memory(error);
}

void tw_image_cache_destroy(tw_image_cache *cache)
{
    if (!cache)
        return;
    for (int end = 0; end < ENDS; end++)
        free(cache->searches[end].planes.items);
    free(cache->last.items);
    free(cache);
}

void tw_image_cache_share(tw_image_cache *cache, const tw_image_cache *donor)
{
    cache->donor = donor;
}

static double height_m(plane mirror, tw_vec3 point)
{
    return tw_dot(tw_sub(point, mirror.point), mirror.normal);
}

static plane plane_of(const tw_reflection *reflection)
{
    return (plane){reflection->point, reflection->normal};
}

static bool is_same_plane(plane a, plane b)
{
    return fabs(height_m(a, b.point)) < IN_PLANE_M && tw_distance(a.normal, b.normal) < SAME_NORMAL;
}

static bool has_plane(const plane_search *search, plane wanted)
{
    for (size_t i = search->planes.count; i-- > 0;)
        if (is_same_plane(search->planes.items[i], wanted))
            return true;
    return false;
}

static tw_vec3 directions[RAYS];

static void spread_directions(void)
{
    for (size_t i = 0; i < RAYS; i++)
        directions[i] = i < SPHERE_RAYS ? tw_sphere_direction(i, SPHERE_RAYS, 0.5)
                                        : tw_horizontal_direction(i - SPHERE_RAYS, RING_RAYS, 0.5);
}

/* Whether a ray, up to what it hit, passed within the swing of a door that has turned since. */
static bool is_disturbed(const plane_search *search, size_t ray, const tw_pose *pose)
{
    const tw_scene *scene = pose->scene;
    for (size_t i = 0; i < scene->moving_doors.count; i++) {
        const tw_doorway *doorway = &scene->doorways.items[scene->moving_doors.items[i]];
        if (tw_track_number(&doorway->angle_deg, search->time_s) ==
            tw_track_number(&doorway->angle_deg, pose->time_s))
            continue;
        double radius_m = doorway->width_m + IN_PLANE_M;
        tw_vec3 hinge = tw_leaf_hinge(doorway), along = directions[ray];
        tw_vec3 half = {radius_m, radius_m, doorway->height_m / 2 + IN_PLANE_M};
        tw_ray_interval within = tw_clip_to_box(
            (tw_ray_interval){0, search->hits[ray].distance_m},
            tw_doorway_local(doorway, search->from), tw_doorway_local_direction(doorway, along),
            (tw_bounds){tw_sub(hinge, half), tw_add(hinge, half)});
        if (within.from <= within.to)
            return true;
    }
    return false;
}

/* Whether a search's rays began at this point, and passed through the same solids as the pose's. */
static bool is_made_from(const plane_search *search, const tw_pose *pose, tw_vec3 from)
{
    if (!search->is_made || tw_distance(search->from, from) > 0)
        return false;
    const tw_source *a = search->source, *b = pose->source;
    bool is_same = a->ignored.count == b->ignored.count;
    for (size_t i = 0; is_same && i < a->ignored.count; i++)
        is_same = a->ignored.solids[i] == b->ignored.solids[i];
    return is_same;
}

/* Casts the rays for which an earlier search, which may be this one or NULL, does not answer. */
static tw_status cast_rays(plane_search *search, const plane_search *earlier, const tw_query *query,
                           tw_vec3 from, tw_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, spread_directions);
    for (size_t i = 0; i < RAYS; i++) {
        if (earlier && !is_disturbed(earlier, i, &query->pose)) {
            search->hits[i] = earlier->hits[i];
            continue;
        }
        tw_surface hit;
        TW_TRY(tw_first_surfaces(query, from, &directions[i], 1, &hit, error));
        search->hits[i] = (ray_hit){{hit.point, hit.normal},
                                    hit.found ? hit.distance_m : INFINITY,
                                    hit.found && !hit.holds_origin};
    }
    return TW_OK;
}

static tw_status refresh(plane_search *search, const plane_search *shared, const tw_query *query,
                         tw_vec3 from, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    if (search->is_made && tw_distance(search->from, from) < STALE_M &&
        !tw_scene_doors_differ(pose->scene, search->time_s, pose->time_s))
        return TW_OK;
    const plane_search *earlier = shared && is_made_from(shared, pose, from) ? shared
                                  : is_made_from(search, pose, from)         ? search
                                                                             : NULL;
    TW_TRY(cast_rays(search, earlier, query, from, error));
    search->is_made = true;
    search->from = from;
    search->time_s = pose->time_s;
    search->source = pose->source;
    search->planes.count = 0;
    for (const ray_hit *hit = search->hits; hit < search->hits + RAYS; hit++)
        if (hit->is_mirror && !has_plane(search, hit->mirror) &&
            !TW_ARRAY_PUSH(&search->planes, hit->mirror))
            return tw_fail_memory(error);
    return TW_OK;
}

/* The first surface on the way to a point, which counts as found only if it is there. */
static tw_status check_visibility(const tw_query *query, tw_vec3 from, tw_vec3 point,
                                  tw_surface *surface, tw_error *error)
{
    tw_vec3 direction = tw_unit(tw_sub(point, from));
    TW_TRY(tw_first_surfaces(query, from, &direction, 1, surface, error));
    surface->found = surface->found && tw_distance(surface->point, point) < IN_PLANE_M;
    return TW_OK;
}

static bool are_alike(const tw_reflection *a, const tw_reflection *b, double apart_m, double normal)
{
    return tw_distance(a->point, b->point) < apart_m && tw_distance(a->normal, b->normal) < normal;
}

/* Keeps the list in order, and lets the latest fall off its end. */
static void insert(tw_reflections *list, size_t capacity, const tw_reflection *reflection)
{
    assert(capacity <= TW_MAX_REFLECTIONS);
    size_t place = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (are_alike(&list->items[i], reflection, DUPLICATE_M, DUPLICATE_NORMAL))
            return;
        place += list->items[i].length_m <= reflection->length_m + TW_ON_SURFACE_M;
    }
    if (place == capacity)
        return;
    list->count += list->count < capacity;
    memmove(&list->items[place + 1], &list->items[place],
            (list->count - 1 - place) * sizeof *list->items);
    list->items[place] = *reflection;
}

/* The direct sound loses nothing to the air, so a reflection loses only what its detour costs. */
static tw_arrival arrival_of(const tw_pose *pose, const tw_reflection *reflection, tw_vec3 image)
{
    const tw_settings *settings = &pose->source->settings;
    tw_arrival arrival = {.kind = TW_ARRIVAL_REFLECTED,
                          .spectrum = tw_spectrum_flat(tw_bands_all(TW_BANDS_THIRD), 1),
                          .lowpass = TW_NO_LOWPASS,
                          .delay_s = reflection->length_m / settings->speed_of_sound_m_s,
                          .distance_gain =
                              tw_source_distance_gain(pose->source, reflection->length_m),
                          .polarity = 1,
                          .direction = tw_unit(tw_sub(image, pose->listener_at))};
    const tw_material *material = pose->scene->materials.items[reflection->tag.material];
    double detour_m = reflection->lag_s * settings->speed_of_sound_m_s;
    for (int third = 0; third < TW_THIRDS; third++)
        arrival.spectrum.tau[third] = (1 - tw_absorption(material, settings, third)) *
                                      exp(-tw_air_per_m(settings, third) * detour_m);
    return arrival;
}

static tw_status try_plane(const tw_query *query, plane mirror, tw_reflections *list,
                           tw_error *error)
{
    const tw_pose *pose = &query->pose;
    const tw_settings *settings = &pose->source->settings;
    double source_m = height_m(mirror, pose->source_at);
    double listener_m = height_m(mirror, pose->listener_at);
    if (fmin(source_m, listener_m) < -IN_PLANE_M || fmax(source_m, listener_m) < 2 * IN_PLANE_M)
        return TW_OK;

    tw_vec3 image = tw_along(pose->source_at, mirror.normal, -2 * source_m);
    tw_reflection reflection = {
        .point = tw_lerp(pose->listener_at, image, listener_m / (listener_m + source_m)),
        .normal = mirror.normal,
        .length_m = tw_distance(pose->listener_at, image)};
    reflection.lag_s = (reflection.length_m - tw_distance(pose->source_at, pose->listener_at)) /
                       settings->speed_of_sound_m_s;
    if (reflection.lag_s > LATEST_LAG_S)
        return TW_OK;

    /* An end that lies in the plane has no leg, and meets its own image there. */
    tw_surface surface = {.found = true};
    if (listener_m >= IN_PLANE_M)
        TW_TRY(check_visibility(query, pose->listener_at, reflection.point, &surface, error));
    if (source_m >= IN_PLANE_M && surface.found)
        TW_TRY(check_visibility(query, pose->source_at, reflection.point, &surface, error));
    if (!surface.found)
        return TW_OK;
    reflection.tag = surface.tag;
    reflection.arrival = arrival_of(pose, &reflection, image);
    insert(list, (size_t)settings->max_reflections, &reflection);
    return TW_OK;
}

/* A plane that reflected last time is tried whether or not a ray has hit it again, so that a small
 * surface does not flicker. */
static tw_status try_planes(const tw_image_cache *cache, const tw_query *query,
                            tw_reflections *list, tw_error *error)
{
    for (const plane_search *search = cache->searches; search < cache->searches + ENDS; search++)
        for (size_t i = 0; i < search->planes.count; i++)
            TW_TRY(try_plane(query, search->planes.items[i], list, error));
    for (size_t i = 0; i < cache->last.count; i++)
        TW_TRY(try_plane(query, plane_of(&cache->last.items[i]), list, error));
    return TW_OK;
}

static bool shares_plane(const tw_reflection *now, const tw_reflection *before)
{
    return is_same_plane(plane_of(now), plane_of(before));
}

static bool has_turned(const tw_reflection *now, const tw_reflection *before)
{
    return now->tag.solid == before->tag.solid && are_alike(now, before, MATCH_M, MATCH_NORMAL);
}

/* Moves ids from the last reflections to those that match them. 0 is no id. */
static void inherit_ids(tw_image_cache *cache, tw_reflections *list,
                        bool (*matches)(const tw_reflection *now, const tw_reflection *before))
{
    for (tw_reflection *now = list->items; now < list->items + list->count; now++)
        for (size_t i = 0; now->arrival.id == 0 && i < cache->last.count; i++) {
            tw_reflection *before = &cache->last.items[i];
            if (!matches(now, before))
                continue;
            now->arrival.id = before->arrival.id;
            before->arrival.id = 0;
        }
}

static tw_status identify(tw_image_cache *cache, tw_reflections *list, tw_error *error)
{
    inherit_ids(cache, list, shares_plane);
    inherit_ids(cache, list, has_turned);
    cache->last.count = 0;
    for (tw_reflection *now = list->items; now < list->items + list->count; now++) {
        if (now->arrival.id == 0)
            now->arrival.id = ++cache->newest_id;
        if (!TW_ARRAY_PUSH(&cache->last, *now))
            return tw_fail_memory(error);
    }
    return TW_OK;
}

tw_status tw_image_cache_find(tw_image_cache *cache, const tw_query *query,
                              tw_reflections *reflections, tw_error *error)
{
    reflections->count = 0;
    if (query->pose.source->settings.max_reflections == 0)
        return TW_OK;
    tw_query lifted = *query;
    TW_TRY(tw_lift_source(&lifted, error));
    const plane_search *shared = cache->donor ? &cache->donor->searches[LISTENER] : NULL;
    TW_TRY(refresh(&cache->searches[LISTENER], shared, &lifted, lifted.pose.listener_at, error));
    TW_TRY(refresh(&cache->searches[SOURCE], NULL, &lifted, lifted.pose.source_at, error));
    TW_TRY(try_planes(cache, &lifted, reflections, error));
    return identify(cache, reflections, error);
}

tw_status tw_find_reflections(const tw_query *query, tw_reflections *reflections, tw_error *error)
{
    tw_image_cache *cache;
    TW_TRY(tw_image_cache_create(&cache, error));
    tw_status status = tw_image_cache_find(cache, query, reflections, error);
    tw_image_cache_destroy(cache);
    return status;
}
