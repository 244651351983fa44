/* Casting a bundle: hits for all its rays at once, and then crossings ray by ray. */
#include "geometry/crossings.h"

#include <stdlib.h>

/* Megabytes of address space, of which only the part that is used is ever touched. */
struct tw_caster {
    tw_ray rays[TW_MAX_RAYS];
    tw_enclosing enclosing, opposite_enclosing;
    tw_hits hits, lone_hits; /* of the bundle, and of one ray on its own */
    tw_sorted_hits sorted;
    tw_crossing_pool pool;
};

tw_caster *tw_caster_create(void)
{
    return malloc(sizeof(tw_caster));
}

void tw_caster_destroy(tw_caster *caster)
{
    free(caster);
}

static tw_status fail_overflow(tw_error *error)
{
    return tw_fail(error,
                   "the rays from one point cross more than %d solids and surfaces in all: "
                   "simplify the geometry, or cast fewer rays",
                   TW_MAX_CROSSINGS);
}

static tw_status find_lone_hits(tw_fan fan, const tw_ray *ray, tw_caster *caster, tw_error *error)
{
    fan.rays = ray;
    fan.count = 1;
    tw_find_hits(&fan, &caster->lone_hits);
    if (caster->lone_hits.overflowed)
        return fail_overflow(error);
    tw_sort_hits(&caster->lone_hits, 0, &caster->sorted);
    return TW_OK;
}

/* The origin is inside each closed mesh that a ray to the sky leaves more often than it enters. */
static tw_status find_enclosing(const tw_fan *fan, tw_caster *caster, tw_enclosing *enclosing,
                                tw_error *error)
{
    const tw_geometry *geometry = fan->geometry;
    enclosing->count = 0;
    if (tw_is_far_from_closed_bodies(geometry, fan->origin))
        return TW_OK;
    double height_m = geometry->tree.bounds.max.z - fan->origin.z;
    tw_ray up = {.direction = {0, 0, 1}, .length_m = tw_max(height_m, 0) + 1};
    TW_TRY(find_lone_hits(*fan, &up, caster, error));

    const tw_sorted_hits *hits = &caster->sorted;
    for (size_t at = 0; at < hits->count;) {
        uint32_t body = hits->items[at]->body;
        int depth = 0;
        for (; at < hits->count && hits->items[at]->body == body; at++)
            depth -= hits->items[at]->nudged_m > 0 ? hits->items[at]->step : 0;
        if (depth <= 0 || geometry->shapes.bodies.items[body].kind != TW_BODY_CLOSED)
            continue;
        if (enclosing->count == TW_MAX_ENCLOSING)
            return tw_fail(error,
                           "a point is inside more than %d solids at once: remove the copies",
                           TW_MAX_ENCLOSING);
        enclosing->bodies[enclosing->count++] = body;
    }
    return TW_OK;
}

static tw_status cast_again(const tw_fan *opposite, tw_caster *caster, tw_ray *ray, tw_error *error)
{
    tw_ray copy = *ray;
    TW_TRY(find_lone_hits(*opposite, &copy, caster, error));
    tw_pair_hits(&opposite->geometry->shapes, &caster->sorted, &caster->opposite_enclosing,
                 &caster->pool, &copy);
    tw_reconcile(ray, &copy, &caster->pool);
    return TW_OK;
}

static tw_status cast_fan(const tw_fan *fan, tw_caster *caster, tw_error *error)
{
    caster->pool.count = 0;
    caster->pool.overflowed = false;
    TW_TRY(find_enclosing(fan, caster, &caster->enclosing, error));
    tw_find_hits(fan, &caster->hits);
    if (caster->hits.overflowed)
        return fail_overflow(error);

    tw_fan opposite = *fan;
    opposite.nudge = -fan->nudge;
    size_t doubts = 0;
    for (size_t i = 0; i < fan->count; i++) {
        tw_sort_hits(&caster->hits, i, &caster->sorted);
        if (!tw_pair_hits(&fan->geometry->shapes, &caster->sorted, &caster->enclosing,
                          &caster->pool, &caster->rays[i]))
            continue;
        if (doubts++ == 0)
            TW_TRY(find_enclosing(&opposite, caster, &caster->opposite_enclosing, error));
        TW_TRY(cast_again(&opposite, caster, &caster->rays[i], error));
    }
    return caster->pool.overflowed ? fail_overflow(error) : TW_OK;
}

tw_status tw_geometry_cast(const tw_geometry *geometry, tw_caster *caster, tw_vec3 origin,
                           const tw_vec3 *ends, size_t count, const tw_ignored *ignored,
                           tw_ray **rays, tw_error *error)
{
    if (count > TW_MAX_RAYS)
        return tw_fail(error, "%zu rays are too many for one bundle: the limit is %d", count,
                       TW_MAX_RAYS);
    bool reachable = tw_in_coordinate_range(origin);
    for (size_t i = 0; i < count; i++) {
        reachable &= tw_in_coordinate_range(ends[i]);
        tw_vec3 along = tw_sub(ends[i], origin);
        double length_m = tw_length(along);
        caster->rays[i] = length_m > TW_ON_SURFACE_M
                              ? (tw_ray){tw_scale(along, 1 / length_m), length_m, 0, NULL}
                              : (tw_ray){0};
    }
    if (!reachable)
        return tw_fail(error, "a ray must begin and end within %g km of the origin",
                       TW_FARTHEST_M / 1000);
    *rays = caster->rays;
    tw_fan fan = {tw_best_ray_kernels(), geometry, ignored, origin, 1, caster->rays, count};
    return cast_fan(&fan, caster, error);
}
