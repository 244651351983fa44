#include "geometry/bvh/bounds.h"

static tw_ray_interval clip_to_slab(tw_ray_interval span, double origin, double direction,
                                    double low, double high)
{
    if (direction == 0)
        return origin >= low && origin <= high ? span : (tw_ray_interval){1, 0};
    double a = (low - origin) / direction, b = (high - origin) / direction;
    return (tw_ray_interval){fmax(span.from, fmin(a, b)), fmin(span.to, fmax(a, b))};
}

tw_ray_interval tw_clip_to_box(tw_ray_interval span, tw_vec3 origin, tw_vec3 direction,
                               tw_bounds box)
{
    span = clip_to_slab(span, origin.x, direction.x, box.min.x, box.max.x);
    span = clip_to_slab(span, origin.y, direction.y, box.min.y, box.max.y);
    return clip_to_slab(span, origin.z, direction.z, box.min.z, box.max.z);
}
