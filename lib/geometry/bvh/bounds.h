/* Boxes along the axes. */
#ifndef TW_GEOMETRY_BVH_BOUNDS_H
#define TW_GEOMETRY_BVH_BOUNDS_H

#include "base/units.h"
#include "geometry/geometry.h"

#define TW_NO_BOUNDS                                                                               \
    ((tw_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void tw_bounds_add(tw_bounds *bounds, tw_vec3 point)
{
    tw_vec3 min = bounds->min, max = bounds->max;
    bounds->min = (tw_vec3){tw_min(min.x, point.x), tw_min(min.y, point.y), tw_min(min.z, point.z)};
    bounds->max = (tw_vec3){tw_max(max.x, point.x), tw_max(max.y, point.y), tw_max(max.z, point.z)};
}

static inline void tw_bounds_join(tw_bounds *bounds, const tw_bounds *other)
{
    tw_bounds_add(bounds, other->min);
    tw_bounds_add(bounds, other->max);
}

/* False on the boundary. */
static inline bool tw_bounds_contain(const tw_bounds *bounds, tw_vec3 point)
{
    return point.x > bounds->min.x && point.x < bounds->max.x && point.y > bounds->min.y &&
           point.y < bounds->max.y && point.z > bounds->min.z && point.z < bounds->max.z;
}

/* True if they only touch. */
static inline bool tw_bounds_overlap(const tw_bounds *a, const tw_bounds *b)
{
    return a->min.x <= b->max.x && a->max.x >= b->min.x && a->min.y <= b->max.y &&
           a->max.y >= b->min.y && a->min.z <= b->max.z && a->max.z >= b->min.z;
}

/* False for NaN too. */
static inline bool tw_in_coordinate_range(tw_vec3 point)
{
    return fabs(point.x) <= TW_FARTHEST_M && fabs(point.y) <= TW_FARTHEST_M &&
           fabs(point.z) <= TW_FARTHEST_M;
}

static inline double tw_bounds_volume_m3(const tw_bounds *bounds)
{
    tw_vec3 size = tw_sub(bounds->max, bounds->min);
    return size.x * size.y * size.z;
}

typedef struct tw_ray_interval {
    double from, to; /* empty unless from <= to */
} tw_ray_interval;

/* The part of `span` for which origin + t * direction lies in a box. */
tw_ray_interval tw_clip_to_box(tw_ray_interval span, tw_vec3 origin, tw_vec3 direction,
                               tw_bounds box);

#endif
