#include "propagation/paths/transmission.h"

#include "diffraction/diffraction.h"
#include "propagation/interference.h"
#include "propagation/models/model.h"

static bool follows(const tw_wall_ray *ray, const tw_route *route)
{
    size_t found = 0;
    for (size_t i = 0; i < route->count; i++)
        for (size_t j = 0; j < ray->opening_count; j++)
            found += ray->openings[j] == route->doorways[i];
    return found == route->count;
}

/* Rays average as energy, so a gap wins as real gaps do: one clear ray and twelve at 46 dB give
 * 11.14 dB. A ray that goes through all of a path's doorways is that path's sound, and goes to its
 * share. The last share is of the rays that follow no path. */
static void average_rays(const tw_wall_ray *rays, int count, const tw_routes *routes,
                         tw_spectrum *shares)
{
    int seen = 0;
    for (size_t i = 0; i <= routes->count; i++)
        shares[i] = tw_spectrum_flat(rays->transmission.bands, 0);
    for (const tw_wall_ray *ray = rays; ray < rays + count; ray++) {
        size_t route = 0;
        while (ray->is_seen && route < routes->count && !follows(ray, &routes->items[route]))
            route++;
        if (ray->is_seen)
            tw_spectrum_add(&shares[route], &ray->transmission, 1);
        seen += ray->is_seen;
    }
    /* Divided last, so that rays which are all clear give exactly 1. */
    for (size_t i = 0; i <= routes->count; i++)
        for (int band = 0; band < shares[i].bands.count; band++)
            shares[i].tau[band] /= seen;
}

/* Towards the bend nearest the listener, unless the listener stands on it. */
static tw_vec3 direction_of(const tw_pose *pose, const tw_route *route)
{
    for (size_t i = route->count; i-- > 0;)
        if (tw_distance(route->bends[i], pose->listener_at) > TW_NEAR_PLANE_M * 10)
            return tw_unit(tw_sub(route->bends[i], pose->listener_at));
    return tw_unit(tw_sub(pose->source_at, pose->listener_at));
}

/* The scale and the cap are for the sum, so all of the arrivals move together. */
static void fit_all_into_mix(tw_answer *answer, const tw_settings *settings)
{
    tw_spectrum sum = tw_interfere(&answer->arrivals), factor = sum;
    tw_fit_into_mix(&factor, settings);
    for (int band = 0; band < sum.bands.count; band++)
        factor.tau[band] /= sum.tau[band];
    for (size_t i = 0; i < answer->arrivals.count; i++)
        tw_spectrum_multiply(&answer->arrivals.items[i].spectrum, &factor);
}

void tw_combine(const tw_pose *pose, const tw_wall_ray *rays, const tw_routes *routes,
                const tw_screening *screening, tw_answer *answer)
{
    const tw_settings *settings = &pose->source->settings;
    tw_arrival *direct = &answer->arrivals.items[0];
    tw_spectrum shares[TW_MAX_ROUTES + 1], *total = &direct->spectrum;
    average_rays(rays, settings->rays, routes, shares);
    for (size_t i = 0; screening->is_screened && i <= routes->count; i++)
        tw_spectrum_multiply(&shares[i], &screening->straight);
    *total = shares[routes->count];
    answer->condition = tw_condition_of(rays->is_blocked, routes->same_room);
    if (answer->arrivals.count > 1) {
        fit_all_into_mix(answer, settings);
        return;
    }

    /* `game` takes the greater of a path and its rays. Ours: `physical` takes the path, so that an
     * opening in an opaque wall gives exactly the diffraction model's value. */
    bool bends = routes->count > 0 || screening->is_screened;
    tw_vec3 heard = bends ? tw_scale(direct->direction, tw_middle_tau(total)) : (tw_vec3){0};
    if (screening->is_screened) {
        tw_spectrum_add(total, &screening->round, 1);
        heard = tw_add(heard, screening->towards);
    }
    for (size_t i = 0; i < routes->count; i++) {
        tw_spectrum path = routes->items[i].transmission;
        for (int band = 0; settings->model == TW_MODEL_GAME && band < path.bands.count; band++)
            path.tau[band] = fmax(path.tau[band], shares[i].tau[band]);
        tw_spectrum_add(total, &path, 1);
        heard = tw_along(heard, direction_of(pose, &routes->items[i]), tw_middle_tau(&path));
    }
    if (routes->count > 0 && tw_middle_tau(total) > 0)
        answer->path_share = 1 - tw_middle_tau(&shares[routes->count]) / tw_middle_tau(total);
    if (tw_length(heard) > 0)
        direct->direction = tw_unit(heard);
    for (int band = 0;
         !tw_diffractions[settings->diffraction]->is_wave_model && band < total->bands.count;
         band++)
        total->tau[band] = fmin(total->tau[band], 1);

    tw_fit_into_mix(total, settings);
}
