#include "propagation/rooms.h"

/* Point location: the BVH of an index is searched by a ray this short, which starts inside all the
 * boxes round its origin. */
#define LOOKUP_RAY_M 0.002

static bool contains(tw_bounds box, tw_vec3 point)
{
    tw_ray_interval inside = tw_clip_to_box((tw_ray_interval){0, 0}, point, (tw_vec3){0}, box);
    return inside.from <= inside.to;
}

static tw_status boxes_round(const tw_query *query, const tw_geometry *index, tw_vec3 point,
                             tw_ray *found, tw_error *error)
{
    tw_vec3 end = {point.x, point.y, point.z + LOOKUP_RAY_M};
    tw_ray *ray = NULL;
    if (index)
        TW_TRY(tw_geometry_cast(index, query->workspace->second_caster, point, &end, 1, NULL, &ray,
                                error));
    *found = ray ? *ray : (tw_ray){0};
    return TW_OK;
}

int tw_inner_room(const tw_scene *scene, int room, int other)
{
    if (other == (int)scene->rooms.count)
        return room;
    double own_m3 = tw_bounds_volume_m3(&scene->rooms.items[room].box);
    double other_m3 = tw_bounds_volume_m3(&scene->rooms.items[other].box);
    return own_m3 < other_m3 || (own_m3 == other_m3 && room < other) ? room : other;
}

tw_status tw_room_at(const tw_query *query, tw_vec3 point, int *room, tw_error *error)
{
    const tw_scene *scene = query->pose.scene;
    tw_ray near;
    TW_TRY(boxes_round(query, scene->index.doorways, point, &near, error));
    for (size_t i = 0; i < near.count; i++) {
        const tw_doorway *doorway = &scene->doorways.items[near.crossings[i].tag.solid];
        tw_bounds passage = tw_doorway_opening(doorway);
        tw_vec3 local = tw_doorway_local(doorway, point);
        passage.min.y = doorway->reach_m[TW_BEHIND];
        passage.max.y = doorway->reach_m[TW_AHEAD];
        if (contains(passage, local)) {
            *room = doorway->rooms[local.y > 0 ? TW_AHEAD : TW_BEHIND];
            return TW_OK;
        }
    }

    TW_TRY(boxes_round(query, scene->index.rooms, point, &near, error));
    *room = (int)scene->rooms.count;
    for (size_t i = 0; i < near.count; i++) {
        int index = near.crossings[i].tag.solid;
        if (contains(scene->rooms.items[index].box, point))
            *room = tw_inner_room(scene, index, *room);
    }
    return TW_OK;
}

tw_status tw_rooms_of_ends(const tw_query *query, int rooms[2], tw_error *error)
{
    TW_TRY(tw_room_at(query, query->pose.source_at, &rooms[0], error));
    return tw_room_at(query, query->pose.listener_at, &rooms[1], error);
}
