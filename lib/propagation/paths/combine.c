#include "propagation/paths/combine.h"

#include "diffraction/diffraction.h"

/* A straight ray through all of a path's apertures is the same sound as that path. */
static bool follows(const tw_wall_ray *ray, const tw_path *path)
{
    size_t passed = 0;
    for (const tw_path_node *bend = path->nodes + 1; bend <= path->nodes + path->order; bend++)
        for (size_t i = 0; bend->kind == TW_PATH_APERTURE && i < ray->opening_count; i++)
            passed += ray->openings[i] == bend->feature;
    return passed == path->order;
}

/* Rays average as energy, so a gap dominates as real gaps do: one clear ray and twelve at 46 dB
 * give 11.14 dB. So that nothing counts twice, a ray that follows path i goes to `shares[i]`. The
 * last share is of the rays that follow no path. */
static void average_rays(const tw_wall_ray *rays, int count, const tw_paths *paths,
                         tw_spectrum *shares)
{
    int seen = 0;
    for (size_t i = 0; i <= paths->count; i++)
        shares[i] = tw_spectrum_flat(rays->transmission.bands, 0);
    for (const tw_wall_ray *ray = rays; ray < rays + count; ray++) {
        size_t path = 0;
        while (ray->is_seen && path < paths->count && !follows(ray, &paths->items[path]))
            path++;
        if (ray->is_seen)
            tw_spectrum_add(&shares[path], &ray->transmission, 1);
        seen += ray->is_seen;
    }
    assert(seen > 0);
    for (size_t i = 0; i <= paths->count; i++) {
        /* Divided last, so that rays which are all clear give exactly 1. */
        for (int band = 0; band < shares[i].bands.count; band++)
            shares[i].tau[band] /= seen;
        if (paths->bends)
            tw_spectrum_multiply(&shares[i], &paths->direct);
    }
}

void tw_paths_append_arrivals(const tw_pose *pose, const tw_paths *paths, tw_arrivals *arrivals)
{
    assert(arrivals->count + paths->count <= TW_MAX_ARRIVALS);
    for (size_t i = 0; i < paths->count; i++)
        arrivals->items[arrivals->count++] =
            tw_path_arrival(pose, &paths->items[i], arrivals->items);
}

/* The scale and the cap are for the sum, so all of the arrivals move together. */
static void scale_and_cap_together(tw_arrivals *arrivals, const tw_settings *settings)
{
    tw_spectrum sum = tw_arrivals_sum(arrivals), factor = sum;
    tw_scale_and_cap(&factor, settings);
    for (int band = 0; band < sum.bands.count; band++)
        factor.tau[band] /= sum.tau[band];
    for (size_t i = 0; i < arrivals->count; i++)
        tw_spectrum_multiply(&arrivals->items[i].spectrum, &factor);
}

/* Adds the paths to the direct arrival as energy, and turns it towards the mean of their
 * directions. Ours: a path replaces the rays that follow it, so that an opening in an opaque wall
 * gives exactly the diffraction model's value. `game` takes the louder of the two. */
static void merge_paths(const tw_model *model, const tw_paths *paths, const tw_spectrum *shares,
                        tw_answer *answer)
{
    tw_arrival *direct = &answer->arrivals.items[0];
    tw_spectrum *total = &direct->spectrum;
    double through_walls = tw_middle_tau(total);
    tw_vec3 heard = tw_along(paths->overflow_direction, direct->direction, through_walls);
    tw_spectrum_add(total, &paths->overflow, 1);
    for (size_t i = 0; i < paths->count; i++) {
        tw_spectrum energy = tw_path_energy(&paths->items[i]);
        for (int band = 0; model->takes_louder_of_path_and_rays && band < total->bands.count;
             band++)
            energy.tau[band] = fmax(energy.tau[band], shares[i].tau[band]);
        tw_spectrum_add(total, &energy, 1);
        heard = tw_along(heard, tw_path_direction(&paths->items[i]), tw_middle_tau(&energy));
    }
    bool has_doorways = paths->count > 0 && paths->items->nodes[1].kind == TW_PATH_APERTURE;
    if (has_doorways && tw_middle_tau(total) > 0)
        answer->path_share = 1 - through_walls / tw_middle_tau(total);
    if (tw_length(heard) > 0)
        direct->direction = tw_unit(heard);
}

tw_spectrum tw_mean_of_stopped(const tw_wall_ray *rays, int count)
{
    tw_spectrum mean = tw_spectrum_flat(rays->transmission.bands, 0);
    int seen = 0;
    for (const tw_wall_ray *ray = rays; ray < rays + count; ray++)
        seen += ray->is_seen;
    for (const tw_wall_ray *ray = rays; ray < rays + count; ray++)
        if (ray->is_seen && ray->is_stopped)
            tw_spectrum_add(&mean, &ray->transmission, 1.0 / seen);
    return mean;
}

/* Ours: a solid can pass only the sound that does not come round it, so the rays that it stops add
 * their mean times 1 - E. The other rays are the same sound as the paths. */
static void add_to_airborne(const tw_settings *settings, const tw_wall_ray *rays,
                            const tw_paths *paths, tw_answer *answer)
{
    tw_arrival *all = &answer->arrivals.items[0];
    tw_spectrum walls = tw_mean_of_stopped(rays, settings->rays);
    all->spectrum = paths->airborne;
    for (int band = 0; band < walls.bands.count; band++) {
        walls.tau[band] *= fmax(1 - paths->airborne.tau[band], 0);
        if (walls.tau[band] > paths->airborne.tau[band])
            all->spectrum.flags[band] |= walls.flags[band];
        all->spectrum.tau[band] += walls.tau[band];
    }
    double airborne = tw_middle_tau(&paths->airborne), transmitted = tw_middle_tau(&walls);
    tw_vec3 heard =
        tw_along(tw_scale(all->direction, transmitted), paths->airborne_direction, airborne);
    if (tw_length(heard) > 0)
        all->direction = tw_unit(heard);
    if (rays->is_stopped && airborne > 0)
        answer->path_share = airborne / (airborne + transmitted);
    tw_scale_and_cap(&all->spectrum, settings);
}

void tw_paths_combine(const tw_pose *pose, const tw_wall_ray *rays, const tw_paths *paths,
                      tw_answer *answer)
{
    const tw_settings *settings = &pose->source->settings;
    tw_spectrum shares[TW_MAX_PATHS + 1], *total = &answer->arrivals.items[0].spectrum;
    assert(paths->count <= TW_MAX_PATHS && answer->arrivals.count == 1);
    answer->condition = tw_condition_of(rays->is_blocked, paths->rooms);
    if (paths->is_summed) {
        add_to_airborne(settings, rays, paths, answer);
        return;
    }
    average_rays(rays, settings->rays, paths, shares);
    *total = shares[paths->count];
    if (paths->count > 0 && paths->are_arrivals) {
        tw_paths_append_arrivals(pose, paths, &answer->arrivals);
        scale_and_cap_together(&answer->arrivals, settings);
        return;
    }

    if (paths->bends)
        merge_paths(tw_model_of(settings), paths, shares, answer);
    /* Only a model that adds pressures can truly be louder than free field. */
    if (!tw_diffractions[settings->diffraction]->is_wave_model)
        for (int band = 0; band < total->bands.count; band++)
            total->tau[band] = fmin(total->tau[band], 1);
    tw_scale_and_cap(total, settings);
}
