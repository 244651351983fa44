#include "scene/building.h"

#include "base/units.h"

#include <limits.h>

/* The cut goes this far beyond the wall's faces, so that it leaves no skin. */
#define OVERCUT_M 1e-4

tw_vec3 tw_doorway_local(const tw_doorway *doorway, tw_vec3 point)
{
    tw_vec3 offset = tw_sub(point, doorway->centre);
    return (tw_vec3){tw_dot(offset, doorway->left), tw_dot(offset, doorway->normal), offset.z};
}

tw_vec3 tw_doorway_world(const tw_doorway *doorway, tw_vec3 local)
{
    tw_vec3 point =
        tw_along(tw_along(doorway->centre, doorway->left, local.x), doorway->normal, local.y);
    point.z += local.z;
    return point;
}

tw_vec3 tw_leaf_hinge(const tw_doorway *doorway)
{
    return (tw_vec3){doorway->hinge * doorway->width_m / 2, 0, 0};
}

tw_vec3 tw_leaf_direction(const tw_doorway *doorway, double angle_deg)
{
    return (tw_vec3){-doorway->hinge * cos(tw_radians(angle_deg)), sin(tw_radians(angle_deg)), 0};
}

static tw_span clip_to_slab(tw_span span, double origin, double direction, double low, double high)
{
    if (direction == 0)
        return origin >= low && origin <= high ? span : (tw_span){1, 0};
    double a = (low - origin) / direction, b = (high - origin) / direction;
    return (tw_span){fmax(span.from, fmin(a, b)), fmin(span.to, fmax(a, b))};
}

tw_span tw_clip_to_box(tw_span span, tw_vec3 origin, tw_vec3 direction, tw_bounds box)
{
    span = clip_to_slab(span, origin.x, direction.x, box.min.x, box.max.x);
    span = clip_to_slab(span, origin.y, direction.y, box.min.y, box.max.y);
    return clip_to_slab(span, origin.z, direction.z, box.min.z, box.max.z);
}

tw_bounds tw_doorway_opening(const tw_doorway *doorway)
{
    return (tw_bounds){
        {-doorway->width_m / 2, doorway->faces_m[TW_BEHIND] - OVERCUT_M, -doorway->height_m / 2},
        {doorway->width_m / 2, doorway->faces_m[TW_AHEAD] + OVERCUT_M, doorway->height_m / 2}};
}

/* The first link that is not before this pair of rooms. */
static const tw_link *first_from(tw_links links, int from, int to)
{
    while (links.count > 0) {
        const tw_link *middle = links.items + links.count / 2;
        bool is_before = middle->from < from || (middle->from == from && middle->to < to);
        links = is_before ? (tw_links){middle + 1, (links.count - 1) / 2}
                          : (tw_links){links.items, links.count / 2};
    }
    return links.items;
}

tw_links tw_links_from(const tw_building_index *index, int room)
{
    const tw_link *first = first_from(index->links, room, 0);
    return (tw_links){first, (size_t)(first_from(index->links, room, INT_MAX) - first)};
}

tw_links tw_links_between(const tw_building_index *index, int from, int to)
{
    const tw_link *first = first_from(index->links, from, to);
    return (tw_links){first, (size_t)(first_from(index->links, from, to + 1) - first)};
}
