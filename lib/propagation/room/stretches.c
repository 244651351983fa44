#include "propagation/room/stretches.h"

#include "propagation/rays/bundle.h"
#include "propagation/rooms.h"

/* Less air than this between two rooms' boxes is the way through a thick wall, and not outside. */
#define PASSAGE_M 1.0

/* The smallest room at a distance along the line, and how far on that stays so. */
static int room_from(const tw_scene *scene, const tw_line *line, double at_m, double *until_m)
{
    int room = (int)scene->rooms.count;
    for (size_t i = 0; i < line->rooms.count; i++) {
        int index = line->rooms.items[i];
        tw_bounds box = scene->rooms.items[index].box;
        tw_ray_interval span = tw_clip_to_box((tw_ray_interval){0, line->length_m}, line->origin,
                                              line->direction, box);
        if (span.to <= span.from || span.to <= at_m)
            continue;
        *until_m = fmin(*until_m, span.from > at_m ? span.from : span.to);
        if (span.from <= at_m)
            room = tw_inner_room(scene, index, room);
    }
    return room;
}

static bool is_roomy(const tw_scene *scene, const tw_line *line, const tw_stretch *stretch)
{
    double least_m = stretch->room == (int)scene->rooms.count ? PASSAGE_M : TW_CAVITY_M;
    return stretch->to_m - stretch->from_m >= least_m || stretch->from_m == 0 ||
           stretch->to_m == line->length_m;
}

/* Shares out the air between two layers among the rooms. False when memory runs out. */
static bool add_gap(const tw_scene *scene, tw_line *line, tw_ray_interval gap, size_t next_layer)
{
    tw_stretch stretch = {-1, gap.from, gap.from, next_layer};
    while (stretch.from_m < gap.to) {
        double until_m = gap.to;
        int room = stretch.to_m < gap.to ? room_from(scene, line, stretch.to_m, &until_m) : -1;
        if (room != stretch.room && stretch.room >= 0) {
            if (is_roomy(scene, line, &stretch) && !TW_ARRAY_PUSH(&line->stretches, stretch))
                return false;
            stretch.from_m = stretch.to_m;
        }
        stretch.room = room;
        stretch.to_m = until_m;
    }
    return true;
}

tw_status tw_follow_line(const tw_query *query, tw_line *line, tw_error *error)
{
    const tw_scene *scene = query->pose.scene;
    tw_vec3 end = tw_along(line->origin, line->direction, line->length_m);
    tw_bundle bundle = {query, line->origin, NULL, NULL};
    TW_TRY(tw_geometry_cast(scene->geometry, query->workspace->caster, line->origin, &end, 1, NULL,
                            &bundle.solids, error));
    tw_wall_ray priced;
    size_t count = tw_bundle_price(&bundle, 0, tw_free_leg(TW_PRICE_ALL_SCREENS), &priced);
    line->layers = query->workspace->layers;
    line->stretches.count = 0;

    /* A line that starts or ends in matter gets a stretch of no length there, which is outside. */
    int outside = (int)scene->rooms.count;
    bool fits = true;
    if (count > 0 && line->layers[0].entry_m <= 0)
        fits = TW_ARRAY_PUSH(&line->stretches, (tw_stretch){outside, 0, 0, 0});
    double air_from_m = 0;
    for (size_t i = 0; i < count && fits; i++) {
        fits = add_gap(scene, line, (tw_ray_interval){air_from_m, line->layers[i].entry_m}, i);
        air_from_m = fmax(air_from_m, line->layers[i].exit_m);
    }
    if (fits && air_from_m < line->length_m)
        fits = add_gap(scene, line, (tw_ray_interval){air_from_m, line->length_m}, count);
    else if (fits)
        fits =
            TW_ARRAY_PUSH(&line->stretches, (tw_stretch){outside, air_from_m, air_from_m, count});
    return fits ? TW_OK : tw_fail_memory(error);
}

static double clearance_m(const tw_ray *ray)
{
    return ray->count > 0 ? ray->crossings[0].entry_m : INFINITY;
}

tw_status tw_runs_in_cavity(const tw_query *query, const tw_line *line, const tw_stretch *stretch,
                            bool *is_in_cavity, tw_error *error)
{
    /* The line lies along an axis, so these are the other two. */
    tw_vec3 d = line->direction, u = {d.y, d.z, d.x}, v = {d.z, d.x, d.y};
    static const double shares[] = {0.5, 0.1, 0.9};
    *is_in_cavity = true;
    for (size_t i = 0; i < TW_COUNT(shares) && *is_in_cavity; i++) {
        tw_vec3 at = tw_along(line->origin, d,
                              stretch->from_m + shares[i] * (stretch->to_m - stretch->from_m));
        const tw_vec3 ends[] = {tw_along(at, u, TW_CAVITY_M), tw_along(at, u, -TW_CAVITY_M),
                                tw_along(at, v, TW_CAVITY_M), tw_along(at, v, -TW_CAVITY_M)};
        tw_ray *rays;
        TW_TRY(tw_geometry_cast(query->pose.scene->geometry, query->workspace->second_caster, at,
                                ends, TW_COUNT(ends), NULL, &rays, error));
        *is_in_cavity = clearance_m(&rays[0]) + clearance_m(&rays[1]) < TW_CAVITY_M ||
                        clearance_m(&rays[2]) + clearance_m(&rays[3]) < TW_CAVITY_M;
    }
    return TW_OK;
}
