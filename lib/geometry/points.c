/* Questions about a point, answered by casting from it. */
#include "geometry/bvh/hits.h"

/* Long enough to leave a surface, and short enough to meet little else. */
#define FEELER_M 1e-3

enum { MAX_WAYS = 32 };

typedef struct normals {
    size_t count;
    tw_vec3 items[MAX_WAYS];
} normals;

tw_status tw_geometry_sees(const tw_geometry *geometry, tw_caster *caster, tw_vec3 origin,
                           const tw_vec3 *points, size_t count, const tw_ignored *ignored,
                           bool *seen, tw_error *error)
{
    if (tw_is_far_from_surfaces(geometry, origin, points, count)) {
        for (size_t i = 0; i < count; i++)
            seen[i] = true;
        return TW_OK;
    }
    tw_ray *rays;
    TW_TRY(tw_geometry_cast(geometry, caster, origin, points, count, ignored, &rays, error));
    for (size_t i = 0; i < count; i++) {
        seen[i] = true;
        for (size_t k = 0; k < rays[i].count; k++) {
            const tw_crossing *crossing = &rays[i].crossings[k];
            seen[i] &= (crossing->flags & TW_CROSSING_STARTS_INSIDE) &&
                       crossing->exit_m == rays[i].length_m;
        }
    }
    return TW_OK;
}

static bool begins_in_matter(const tw_ray *ray)
{
    return ray->count > 0 && ray->crossings[0].entry_m == 0;
}

tw_status tw_geometry_solid_at(const tw_geometry *geometry, tw_caster *caster, tw_vec3 point,
                               const tw_ignored *ignored, bool *inside, tw_tag *tag,
                               tw_error *error)
{
    /* From a surface, one of two opposite feelers leads into the air. From a seam, neither does. */
    const tw_vec3 slant = {0.4243, 0.5477, 0.7211};
    tw_vec3 ends[2] = {tw_along(point, slant, FEELER_M), tw_along(point, slant, -FEELER_M)};
    tw_ray *rays;
    TW_TRY(tw_geometry_cast(geometry, caster, point, ends, 2, ignored, &rays, error));
    *inside = begins_in_matter(&rays[0]) && begins_in_matter(&rays[1]);
    if (*inside)
        *tag = rays[0].crossings[0].tag;
    return TW_OK;
}

/* The crossing by which a ray first comes out of matter, or NULL if it begins in the air. */
static const tw_crossing *last_before_air(const tw_ray *ray)
{
    if (!begins_in_matter(ray))
        return NULL;
    const tw_crossing *last = &ray->crossings[0];
    for (size_t i = 1; i < ray->count; i++) {
        const tw_crossing *next = &ray->crossings[i];
        if (next->entry_m <= last->exit_m + TW_ON_SURFACE_M && next->exit_m > last->exit_m)
            last = next;
    }
    return last;
}

static void offer(normals *found, tw_vec3 normal)
{
    for (size_t i = 0; i < found->count; i++)
        if (tw_distance(found->items[i], normal) < 1e-6)
            return;
    if (found->count < MAX_WAYS)
        found->items[found->count++] = normal;
}

/* Casts each way to beyond the bounds. */
static tw_status cast_out(const tw_geometry *geometry, tw_caster *caster, tw_vec3 point,
                          const normals *ways, const tw_ignored *ignored, tw_ray **rays,
                          tw_error *error)
{
    tw_bounds bounds = {point, point};
    tw_geometry_bounds(geometry, &bounds);
    tw_vec3 ends[MAX_WAYS];
    for (size_t i = 0; i < ways->count; i++)
        ends[i] = tw_along(point, ways->items[i], tw_distance(bounds.min, bounds.max) + 1);
    return tw_geometry_cast(geometry, caster, point, ends, ways->count, ignored, rays, error);
}

tw_status tw_geometry_nearest_exit(const tw_geometry *geometry, tw_caster *caster, tw_vec3 point,
                                   const tw_ignored *ignored, tw_nearest_exit *way, tw_error *error)
{
    /* Along the axes and the diagonals, to find the faces round the point. Up wins a tie. */
    static const normals scouts = {14,
                                   {{0, 0, 1},
                                    {1, 0, 0},
                                    {-1, 0, 0},
                                    {0, 1, 0},
                                    {0, -1, 0},
                                    {0, 0, -1},
                                    {1, 1, 1},
                                    {-1, 1, 1},
                                    {1, -1, 1},
                                    {-1, -1, 1},
                                    {1, 1, -1},
                                    {-1, 1, -1},
                                    {1, -1, -1},
                                    {-1, -1, -1}}};
    tw_ray *rays;
    TW_TRY(cast_out(geometry, caster, point, &scouts, ignored, &rays, error));
    normals through = {0}, under = {0};
    bool touches_air = false;
    for (size_t i = 0; i < scouts.count; i++) {
        const tw_crossing *last = last_before_air(&rays[i]);
        touches_air |= !last;
        if (last) {
            offer(&through, last->exit_normal);
            offer(&under, rays[i].crossings[0].entry_normal);
        }
    }

    const normals *ways = touches_air ? &under : &through;
    TW_TRY(cast_out(geometry, caster, point, ways, ignored, &rays, error));
    *way = (tw_nearest_exit){0};
    for (size_t i = 0; i < ways->count; i++) {
        const tw_crossing *last = last_before_air(&rays[i]);
        double distance_m = last ? last->exit_m : 0;
        if (!way->found || distance_m < way->distance_m - TW_ON_SURFACE_M)
            *way = (tw_nearest_exit){true, ways->items[i], distance_m};
    }
    return TW_OK;
}
