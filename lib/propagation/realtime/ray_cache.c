#include "propagation/realtime/ray_cache.h"

#include <string.h>

static const tw_settings *settings_of(const tw_snapshot *moment)
{
    return &moment->query.pose.source->settings;
}

static bool ends_are_within(const tw_snapshot *a, const tw_snapshot *b, double source_m,
                            double listener_m)
{
    const tw_pose *one = &a->query.pose, *other = &b->query.pose;
    return one->scene == other->scene &&
           tw_distance(one->source_at, other->source_at) <= source_m &&
           tw_distance(one->listener_at, other->listener_at) <= listener_m;
}

bool tw_ray_cache_is_far_behind(const tw_ray_cache *memory, const tw_snapshot *now)
{
    double jump_m = settings_of(now)->jump_m;
    return memory->is_borrowed || !ends_are_within(&memory->updated, now, jump_m, jump_m);
}

static tw_status cast_to(tw_ray_cache *memory, const tw_snapshot *now, const size_t *points,
                         size_t count, tw_error *error)
{
    tw_query lifted = now->query;
    TW_TRY(tw_lift_source(&lifted, error));
    TW_TRY(tw_cast_wall_rays(&lifted, points, count, memory->rays, error));
    for (size_t i = 0; i < count; i++)
        memory->cast += memory->rays[points[i]].is_seen;
    return TW_OK;
}

static tw_status cast_own_ray(tw_ray_cache *memory, const tw_snapshot *now, bool *has_changed,
                              tw_error *error)
{
    tw_spectrum before = memory->rays->transmission;
    TW_TRY(cast_to(memory, now, &(size_t){0}, 1, error));
    *has_changed = false;
    for (int band = 0; band < before.bands.count; band++)
        *has_changed |= fabs(tw_spectrum_loss_db(&memory->rays->transmission, band) -
                             tw_spectrum_loss_db(&before, band)) > settings_of(now)->recast_db;
    return TW_OK;
}

static void owe(tw_ray_cache *memory, const tw_snapshot *now, bool all)
{
    const tw_settings *settings = settings_of(now);
    bool is_few = !all && settings->rays_per_update < settings->rays;
    memory->owed = (is_few ? settings->rays_per_update : settings->rays) - 1;
    memory->updated = *now;
    memory->is_borrowed = false;
}

tw_status tw_ray_cache_begin_update(tw_ray_cache *memory, const tw_snapshot *now, tw_error *error)
{
    bool has_changed = false;
    TW_TRY(cast_own_ray(memory, now, &has_changed, error));
    owe(memory, now, has_changed || tw_ray_cache_is_far_behind(memory, now));
    return TW_OK;
}

tw_status tw_ray_cache_cast_owed(tw_ray_cache *memory, const tw_snapshot *now, int count,
                                 tw_error *error)
{
    if (count == 0)
        return TW_OK;
    int others = settings_of(now)->rays - 1;
    size_t points[TW_MAX_RAYS];
    for (int i = 0; i < count; i++)
        points[i] = 1 + (memory->next_point + i) % others;
    TW_TRY(cast_to(memory, now, points, count, error));
    memory->next_point = (memory->next_point + count) % others;
    memory->owed -= count;
    return TW_OK;
}

bool tw_ray_cache_can_lend(const tw_ray_cache *memory, const tw_snapshot *now)
{
    const tw_settings *settings = settings_of(now);
    return ends_are_within(&memory->updated, now, settings->borrow_m, settings->jump_m) &&
           memory->owed == 0 && memory->updated.door_moves == now->door_moves &&
           settings_of(&memory->updated)->rays == settings->rays;
}

tw_status tw_ray_cache_fill(tw_ray_cache *memory, const tw_ray_cache *lender,
                            const tw_snapshot *now, tw_error *error)
{
    tw_ray_cache fresh = {.rays = memory->rays, .cast = memory->cast};
    if (lender) {
        memmove(fresh.rays, lender->rays, settings_of(now)->rays * sizeof *fresh.rays);
        fresh.updated = lender->updated;
        fresh.is_borrowed = true;
    }
    *memory = fresh;

    bool has_changed = false;
    TW_TRY(cast_own_ray(memory, now, &has_changed, error));
    if (lender && !has_changed)
        return TW_OK;
    owe(memory, now, true);
    return tw_ray_cache_cast_owed(memory, now, memory->owed, error);
}

tw_status tw_ray_cache_price(tw_ray_cache *memory, const tw_snapshot *now, tw_arrival *arrival,
                             tw_error *error)
{
    tw_query lifted = now->query;
    tw_answer answer;
    TW_TRY(tw_query_begin(&lifted, &answer, error));
    if (memory->routed.door_moves != now->door_moves ||
        !ends_are_within(&memory->routed, now, 0, 0)) {
        memory->routed = (tw_snapshot){0};
        TW_TRY(tw_find_routes(&lifted, &memory->routes, error));
        TW_TRY(
            tw_find_screening(&lifted, memory->routes.count > 0, &memory->screening, NULL, error));
        memory->routed = *now;
    }
    tw_combine(&lifted.pose, memory->rays, &memory->routes, &memory->screening, &answer);
    *arrival = answer.arrivals.items[0];
    return TW_OK;
}
