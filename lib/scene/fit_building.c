/* What follows from a scene's rooms and doorways: which room is on which side, the wall that each
 * doorway stands in, and the index. */
#include "scene/loader.h"

#include <stdlib.h>

/* A room touches a doorway if it starts this near: rooms may be drawn to a thick wall's faces. */
#define ROOM_REACH_M 0.5

/* A wall is looked for this far along the normal. Parts of it are no further apart than PART_GAP_M,
 * except that the mid-plane may lie in a cavity, or just before the wall. */
#define PROBE_M 3.0
#define PART_GAP_M 0.002
#define NEAREST_PART_M 0.2

#define BESIDE_OPENING_M 0.01
#define INDEX_MARGIN_M 0.01

static double sign_of(int side)
{
    return side == TW_AHEAD ? 1 : -1;
}

/* The part of the normal, on one side and within reach, that lies in a room. */
static tw_ray_interval span_in_room(const tw_doorway *doorway, int side, const tw_room *room)
{
    return tw_clip_to_box((tw_ray_interval){0, ROOM_REACH_M}, doorway->centre,
                          tw_scale(doorway->normal, sign_of(side)), room->box);
}

static double length_of(tw_ray_interval span)
{
    return fmax(span.to - span.from, 0);
}

/* Above 0 if the room is ahead, and 0 if it is on both sides, as one that holds the other is. */
static tw_status find_leaning(const tw_scene *scene, const tw_doorway *doorway, int room,
                              double *leaning, tw_error *error)
{
    *leaning = 0;
    if (room == (int)scene->rooms.count)
        return TW_OK;
    double ahead = length_of(span_in_room(doorway, TW_AHEAD, &scene->rooms.items[room]));
    double behind = length_of(span_in_room(doorway, TW_BEHIND, &scene->rooms.items[room]));
    if (ahead + behind == 0)
        return tw_fail(
            error,
            "doorway '%s' does not touch room '%s'; its centre must be within %g m of that "
            "room, along the normal that yaw_deg gives",
            doorway->name, scene->rooms.items[room].name, ROOM_REACH_M);
    *leaning = ahead - behind;
    return TW_OK;
}

static tw_status check_outside(const tw_scene *scene, const tw_doorway *doorway, int side,
                               tw_error *error)
{
    for (size_t i = 0; i < scene->rooms.count; i++)
        if ((int)i != doorway->rooms[!side] &&
            length_of(span_in_room(doorway, side, &scene->rooms.items[i])) > ROOM_REACH_M / 2)
            return tw_fail(error,
                           "doorway '%s' does not touch the outside; it leads into room '%s'",
                           doorway->name, scene->rooms.items[i].name);
    return TW_OK;
}

static tw_status find_sides(const tw_scene *scene, tw_doorway *doorway, tw_error *error)
{
    double first, second;
    TW_TRY(find_leaning(scene, doorway, doorway->rooms[0], &first, error));
    TW_TRY(find_leaning(scene, doorway, doorway->rooms[1], &second, error));
    if (first * second > 0 || first == second)
        return tw_fail(
            error,
            "doorway '%s' does not lead from one of its rooms to the other; put its centre in "
            "the wall between them, and turn yaw_deg to the way that one walks through",
            doorway->name);
    if (first > second) {
        int ahead = doorway->rooms[0];
        doorway->rooms[TW_BEHIND] = doorway->rooms[1];
        doorway->rooms[TW_AHEAD] = ahead;
    }
    for (int side = TW_BEHIND; side <= TW_AHEAD; side++) {
        if (doorway->rooms[side] == (int)scene->rooms.count)
            TW_TRY(check_outside(scene, doorway, side, error));
        else
            doorway->reach_m[side] =
                sign_of(side) *
                span_in_room(doorway, side, &scene->rooms.items[doorway->rooms[side]]).from;
    }
    return TW_OK;
}

/* Takes in each crossing that is within `gap_m` of the wall so far, until there are no more. */
static bool grow_wall(const tw_ray *probe, double gap_m, tw_ray_interval *wall)
{
    bool found = false;
    for (size_t pass = 0; pass < probe->count; pass++) {
        tw_ray_interval near = {wall->from - (pass == 0 ? gap_m : PART_GAP_M),
                                wall->to + (pass == 0 ? gap_m : PART_GAP_M)};
        for (const tw_crossing *part = probe->crossings; part < probe->crossings + probe->count;
             part++) {
            tw_ray_interval span = {part->entry_m - PROBE_M, part->exit_m - PROBE_M};
            if (span.to >= near.from && span.from <= near.to) {
                *wall = (tw_ray_interval){fmin(wall->from, span.from), fmax(wall->to, span.to)};
                found = true;
            }
        }
    }
    return found;
}

/* Through the opening's middle. If the model has its own hole there, the thinnest wall beside it.
 */
static tw_status find_wall(const tw_scene *scene, tw_caster *caster, tw_doorway *doorway,
                           tw_error *error)
{
    double beside_m = doorway->width_m / 2 + BESIDE_OPENING_M,
           above_m = doorway->height_m / 2 + BESIDE_OPENING_M;
    const tw_vec3 places[] = {{0, 0, 0}, {beside_m, 0, 0}, {-beside_m, 0, 0}, {0, 0, above_m}};
    double thinnest_m = INFINITY;
    for (size_t i = 0; i < TW_COUNT(places) && !(i == 1 && isfinite(thinnest_m)); i++) {
        tw_vec3 middle = tw_doorway_world(doorway, places[i]),
                end = tw_along(middle, doorway->normal, PROBE_M);
        tw_ray *probe;
        TW_TRY(tw_geometry_cast(scene->geometry, caster,
                                tw_along(middle, doorway->normal, -PROBE_M), &end, 1, NULL, &probe,
                                error));
        tw_ray_interval wall = {0, 0};
        if ((grow_wall(probe, PART_GAP_M, &wall) || grow_wall(probe, NEAREST_PART_M, &wall)) &&
            length_of(wall) < fmin(thinnest_m, PROBE_M)) {
            thinnest_m = length_of(wall);
            doorway->faces_m[TW_BEHIND] = wall.from;
            doorway->faces_m[TW_AHEAD] = wall.to;
        }
    }
    doorway->reach_m[TW_BEHIND] = fmin(doorway->reach_m[TW_BEHIND], doorway->faces_m[TW_BEHIND]);
    doorway->reach_m[TW_AHEAD] = fmax(doorway->reach_m[TW_AHEAD], doorway->faces_m[TW_AHEAD]);
    return TW_OK;
}

tw_status tw_fit_doorway(const tw_scene *scene, tw_caster *caster, tw_doorway *doorway,
                         tw_error *error)
{
    TW_TRY(find_sides(scene, doorway, error));
    return find_wall(scene, caster, doorway, error);
}

static tw_status add_boxes(const tw_scene *scene, bool of_rooms, tw_geometry_builder *builder,
                           tw_error *error)
{
    const tw_vec3 margin = {INDEX_MARGIN_M, INDEX_MARGIN_M, INDEX_MARGIN_M};
    for (size_t i = 0; of_rooms && i < scene->rooms.count; i++) {
        tw_bounds box = scene->rooms.items[i].box;
        TW_TRY(tw_geometry_add_box(builder,
                                   (tw_bounds){tw_sub(box.min, margin), tw_add(box.max, margin)}, 0,
                                   (tw_tag){(int)i, 0}, error));
    }
    for (size_t i = 0; !of_rooms && i < scene->doorways.count; i++) {
        const tw_doorway *doorway = &scene->doorways.items[i];
        double swing_m = doorway->has_door ? doorway->width_m : 0;
        double depth_m =
            fmax(swing_m, fmax(-doorway->reach_m[TW_BEHIND], doorway->reach_m[TW_AHEAD]));
        tw_vec3 half = tw_add(
            (tw_vec3){depth_m, doorway->width_m / 2 + swing_m, doorway->height_m / 2}, margin);
        TW_TRY(tw_geometry_add_box(
            builder, (tw_bounds){tw_sub(doorway->centre, half), tw_add(doorway->centre, half)},
            atan2(doorway->normal.y, doorway->normal.x), (tw_tag){(int)i, 0}, error));
    }
    return TW_OK;
}

static tw_status index_boxes(const tw_scene *scene, bool of_rooms, tw_geometry **geometry,
                             tw_error *error)
{
    if ((of_rooms ? scene->rooms.count : scene->doorways.count) == 0)
        return TW_OK;
    tw_geometry_builder *builder = tw_geometry_builder_create();
    tw_status status = builder ? add_boxes(scene, of_rooms, builder, error) : tw_fail_memory(error);
    if (status == TW_OK)
        status = tw_geometry_build(builder, geometry, error);
    tw_geometry_builder_destroy(builder);
    return status;
}

static int compare_links(const void *a, const void *b)
{
    const tw_link *left = a, *right = b;
    return left->from != right->from ? left->from - right->from
           : left->to != right->to   ? left->to - right->to
                                     : left->doorway - right->doorway;
}

tw_status tw_index_building(tw_scene *scene, tw_error *error)
{
    size_t count = 2 * scene->doorways.count;
    tw_link *links = tw_arena_alloc(&scene->arena, count, sizeof *links);
    if (!links)
        return tw_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        const int *rooms = scene->doorways.items[i / 2].rooms;
        links[i] = (tw_link){rooms[i % 2], rooms[1 - i % 2], (int)(i / 2)};
    }
    qsort(links, count, sizeof *links, compare_links);
    scene->index.links = (tw_links){links, count};
    TW_TRY(index_boxes(scene, true, &scene->index.rooms, error));
    return index_boxes(scene, false, &scene->index.doorways, error);
}
