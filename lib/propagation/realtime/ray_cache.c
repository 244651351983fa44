#include "propagation/realtime/ray_cache.h"

#include "propagation/rooms.h"

#include <string.h>

/* A wall ray, with its layers and its spectrum, takes about as long as this much of a search. */
enum { EFFORT_PER_RAY = 4 };

static const tw_settings *settings_of(const tw_snapshot *snapshot)
{
    return &snapshot->query.pose.source->settings;
}

static bool ends_are_within(const tw_snapshot *a, const tw_snapshot *b, double source_m,
                            double listener_m)
{
    const tw_pose *one = &a->query.pose, *other = &b->query.pose;
    return one->scene == other->scene &&
           tw_distance(one->source_at, other->source_at) <= source_m &&
           tw_distance(one->listener_at, other->listener_at) <= listener_m;
}

bool tw_ray_cache_is_stale(const tw_ray_cache *cache, const tw_snapshot *now)
{
    double jump_m = settings_of(now)->jump_m;
    return cache->is_copied || cache->awaits_edges ||
           !ends_are_within(&cache->updated, now, jump_m, jump_m);
}

static tw_status cast_to(tw_ray_cache *cache, const tw_snapshot *now, const size_t *points,
                         size_t count, tw_error *error)
{
    tw_query lifted = now->query;
    TW_TRY(tw_lift_source(&lifted, error));
    TW_TRY(tw_cast_wall_rays(&lifted, points, count, cache->rays, error));
    for (size_t i = 0; i < count; i++)
        cache->cast += cache->rays[points[i]].is_seen;
    return TW_OK;
}

static tw_status cast_own_ray(tw_ray_cache *cache, const tw_snapshot *now, bool *has_changed,
                              tw_error *error)
{
    tw_spectrum before = cache->rays->transmission;
    TW_TRY(cast_to(cache, now, &(size_t){0}, 1, error));
    *has_changed = false;
    for (int band = 0; band < before.bands.count; band++)
        *has_changed |= fabs(tw_spectrum_loss_db(&cache->rays->transmission, band) -
                             tw_spectrum_loss_db(&before, band)) > settings_of(now)->recast_db;
    return TW_OK;
}

static void set_pending(tw_ray_cache *cache, const tw_snapshot *now, bool all)
{
    const tw_settings *settings = settings_of(now);
    bool is_few = !all && settings->rays_per_update < settings->rays;
    cache->pending = (is_few ? settings->rays_per_update : settings->rays) - 1;
    cache->updated = *now;
    cache->is_copied = false;
}

tw_status tw_ray_cache_begin_update(tw_ray_cache *cache, const tw_snapshot *now, tw_error *error)
{
    bool has_changed = false;
    TW_TRY(cast_own_ray(cache, now, &has_changed, error));
    set_pending(cache, now, has_changed || tw_ray_cache_is_stale(cache, now));
    return TW_OK;
}

tw_status tw_ray_cache_cast_pending(tw_ray_cache *cache, const tw_snapshot *now, int count,
                                    tw_error *error)
{
    if (count == 0)
        return TW_OK;
    assert(count <= cache->pending && cache->pending < TW_MAX_RAYS);
    int others = settings_of(now)->rays - 1;
    size_t points[TW_MAX_RAYS];
    for (int i = 0; i < count; i++)
        points[i] = 1 + (cache->next_point + i) % others;
    TW_TRY(cast_to(cache, now, points, count, error));
    cache->next_point = (cache->next_point + count) % others;
    cache->pending -= count;
    return TW_OK;
}

bool tw_ray_cache_can_donate(const tw_ray_cache *cache, const tw_snapshot *now)
{
    const tw_settings *settings = settings_of(now);
    return ends_are_within(&cache->updated, now, settings->borrow_m, settings->jump_m) &&
           cache->pending == 0 && cache->updated.door_moves == now->door_moves &&
           settings_of(&cache->updated)->rays == settings->rays;
}

/* Until its own search a voice has a donor's paths or, with NULL, none. */
static tw_status stand_in_for_edges(tw_ray_cache *cache, const tw_paths *borrowed,
                                    const tw_snapshot *now, tw_error *error)
{
    cache->awaits_edges = true;
    if (borrowed) {
        memmove(cache->paths, borrowed, sizeof *borrowed);
        return TW_OK;
    }
    cache->paths->bends = cache->paths->is_summed = false;
    cache->paths->count = 0;
    return tw_rooms_of_ends(&now->query, cache->paths->rooms, error);
}

tw_status tw_ray_cache_fill(tw_ray_cache *cache, const tw_ray_cache *donor, const tw_snapshot *now,
                            tw_error *error)
{
    bool donor_has_edges = donor && tw_settings_find_edges(settings_of(&donor->updated));
    tw_ray_cache fresh = {.rays = cache->rays, .cast = cache->cast, .paths = cache->paths};
    if (donor) {
        memmove(fresh.rays, donor->rays, settings_of(now)->rays * sizeof *fresh.rays);
        fresh.updated = donor->updated;
        fresh.is_copied = true;
    }
    *cache = fresh;

    bool has_changed = false;
    TW_TRY(cast_own_ray(cache, now, &has_changed, error));
    bool borrows = donor && !has_changed;
    if (tw_settings_find_edges(settings_of(now)))
        TW_TRY(stand_in_for_edges(cache, borrows && donor_has_edges ? donor->paths : NULL, now,
                                  error));
    if (borrows)
        return TW_OK;
    set_pending(cache, now, true);
    return tw_ray_cache_cast_pending(cache, now, cache->pending, error);
}

static bool has_paths_for(const tw_ray_cache *cache, const tw_snapshot *now)
{
    return cache->searched.door_moves == now->door_moves &&
           ends_are_within(&cache->searched, now, 0, 0);
}

static tw_status find_paths(tw_ray_cache *cache, const tw_snapshot *now, const tw_query *lifted,
                            tw_error *error)
{
    cache->searched = (tw_snapshot){0};
    TW_TRY(tw_find_paths(lifted, NULL, cache->paths, error));
    cache->searched = *now;
    return TW_OK;
}

tw_status tw_ray_cache_find_edges(tw_ray_cache *cache, const tw_snapshot *now, int *cost_rays,
                                  tw_error *error)
{
    *cost_rays = 0;
    if (!tw_settings_find_edges(settings_of(now)) || has_paths_for(cache, now))
        return TW_OK;
    tw_query lifted = now->query;
    TW_TRY(tw_lift_source(&lifted, error));
    TW_TRY(find_paths(cache, now, &lifted, error));
    cache->awaits_edges = false;
    *cost_rays = 1 + (int)(cache->paths->terms.effort / EFFORT_PER_RAY);
    return TW_OK;
}

tw_status tw_ray_cache_evaluate(tw_ray_cache *cache, const tw_snapshot *now, tw_arrival *arrival,
                                tw_error *error)
{
    tw_query lifted = now->query;
    tw_answer answer;
    TW_TRY(tw_query_begin(&lifted, &answer, error));
    if (!tw_settings_find_edges(settings_of(now)) && !has_paths_for(cache, now))
        TW_TRY(find_paths(cache, now, &lifted, error));
    tw_paths_combine(&lifted.pose, cache->rays, cache->paths, &answer);
    assert(answer.arrivals.count == 1);
    *arrival = answer.arrivals.items[0];
    return TW_OK;
}
