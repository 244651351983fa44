#include "propagation/rays/surfaces.h"

#include "base/units.h"
#include "propagation/rays/bundle.h"

/* A bundle's rays traverse the BVH together, which pays only while they are few. */
enum { BUNDLE_RAYS = 64 };

tw_vec3 tw_sphere_direction(size_t index, size_t count, double phase)
{
    double z = 1 - 2 * ((double)index + phase) / (double)count, radius = sqrt(1 - z * z);
    double azimuth = TW_GOLDEN_ANGLE_RAD * (double)index + 2 * TW_PI * phase;
    return (tw_vec3){radius * cos(azimuth), radius * sin(azimuth), z};
}

tw_vec3 tw_horizontal_direction(size_t index, size_t count, double phase)
{
    double azimuth = 2 * TW_PI * ((double)index + phase) / (double)count;
    return (tw_vec3){cos(azimuth), sin(azimuth), 0};
}

/* A length that takes any ray from `origin` beyond all of a geometry, which may be NULL. */
static double reach_m(const tw_geometry *geometry, tw_vec3 origin)
{
    tw_bounds box;
    if (!geometry || !tw_geometry_bounds(geometry, &box))
        return 1;
    return 1 + tw_distance(origin, tw_lerp(box.min, box.max, 0.5)) +
           tw_distance(box.min, box.max) / 2;
}

/* Where a doorway was cut out of a solid, the surface is the opening's side, top or bottom. */
static void face_into_opening(const tw_doorway *doorway, tw_surface *surface)
{
    tw_bounds opening = tw_doorway_opening(doorway);
    tw_vec3 at = tw_doorway_local(doorway, surface->point);
    double side_m = opening.max.x - fabs(at.x), end_m = opening.max.z - fabs(at.z);
    if (at.y < opening.min.y || at.y > opening.max.y || fabs(fmin(side_m, end_m)) > TW_ON_SURFACE_M)
        return;
    surface->normal = side_m < end_m ? tw_scale(doorway->left, -copysign(1, at.x))
                                     : (tw_vec3){0, 0, -copysign(1, at.z)};
}

static tw_surface first_surface(const tw_bundle *bundle, size_t index)
{
    tw_ray ray = tw_bundle_crossed(bundle, index);
    if (ray.count == 0)
        return (tw_surface){0};
    const tw_crossing *first = ray.crossings;
    tw_surface surface = {.found = true,
                          .holds_origin = first->flags & TW_CROSSING_STARTS_INSIDE,
                          .distance_m = first->entry_m,
                          .point = tw_along(bundle->origin, ray.direction, first->entry_m),
                          .normal = first->entry_normal,
                          .tag = first->tag};
    const tw_doorway *doorways = bundle->query->pose.scene->doorways.items;
    for (size_t i = 0; bundle->doorways && i < bundle->doorways[index].count; i++)
        face_into_opening(&doorways[bundle->doorways[index].crossings[i].tag.solid], &surface);
    if (tw_dot(surface.normal, ray.direction) > 0)
        surface.normal = tw_scale(surface.normal, -1);
    return surface;
}

tw_status tw_first_surfaces(const tw_query *query, tw_vec3 origin, const tw_vec3 *directions,
                            size_t count, tw_surface *surfaces, tw_error *error)
{
    const tw_scene *scene = query->pose.scene;
    double length_m =
        fmax(reach_m(scene->geometry, origin), reach_m(scene->index.doorways, origin));
    for (size_t done = 0; done < count; done += BUNDLE_RAYS) {
        size_t rays = tw_min_size(count - done, BUNDLE_RAYS);
        tw_vec3 ends[BUNDLE_RAYS];
        for (size_t i = 0; i < rays; i++)
            ends[i] = tw_along(origin, directions[done + i], length_m);
        tw_bundle bundle;
        TW_TRY(tw_bundle_cast(query, origin, ends, rays, &bundle, error));
        for (size_t i = 0; i < rays; i++)
            surfaces[done + i] = first_surface(&bundle, i);
    }
    return TW_OK;
}
