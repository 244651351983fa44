/* A scene's rooms and doorways, as they are written. */
#include "scene/loader.h"

#include "base/units.h"
#include "scene/names.h"

#include <string.h>

#define OUTSIDE "outside"
#define NARROWEST_M 0.001
#define WIDEST_M 1000.0
#define OVERHANG_M 0.1

tw_status tw_load_room(tw_loader *loader, const tw_node *node)
{
    tw_room room = {0};
    TW_TRY(tw_expect_map(node, "a room", TW_NAMES("name", "box"), 2, loader->error));
    TW_TRY(tw_field_text(node, "name", &room.name, loader->error));
    if (strcmp(room.name, OUTSIDE) == 0)
        return tw_fail_at(node, loader->error,
                          "`" OUTSIDE "` is the space that no room holds; rename this room");
    TW_TRY(tw_load_box(loader, tw_node_get(node, "box"), &room.box));
    return TW_ARRAY_PUSH(&loader->scene->rooms, room) ? TW_OK : tw_fail_memory(loader->error);
}

static tw_status read_between(tw_loader *loader, const tw_node *node, int *rooms)
{
    const tw_scene *scene = loader->scene;
    tw_error *error = loader->error;
    if (node->kind != TW_NODE_LIST || node->count != 2)
        return tw_fail_at(node, error,
                          "between should name two rooms, as [hall, study] or [hall, " OUTSIDE "]");
    for (size_t i = 0; i < 2; i++) {
        const char *name;
        size_t index = scene->rooms.count;
        TW_TRY(tw_node_text(&node->items[i], "a room", &name, error));
        if (strcmp(name, OUTSIDE) != 0)
            TW_TRY_AT(&node->items[i], error,
                      tw_find_named(TW_NAMED(scene->rooms), "room", name, &index, error));
        rooms[i] = (int)index;
    }
    return rooms[0] != rooms[1] ? TW_OK
                                : tw_fail_at(node, error, "a doorway joins two different rooms");
}

/* A leaf is a solid by its doorway's name, which counts as tested and has no place in the geometry.
 */
static tw_status read_door(tw_loader *loader, const tw_node *node, tw_doorway *doorway)
{
    tw_scene *scene = loader->scene;
    tw_error *error = loader->error;
    int hinge = 0;
    TW_TRY(tw_expect_map(node, "a door", TW_NAMES("material", "hinge", "angle_deg"), 1, error));
    TW_TRY(tw_load_material_index(loader, tw_node_get(node, "material"), &doorway->leaf.material));
    TW_TRY(tw_field_choice(node, "hinge", TW_NAMES("left", "right"), &hinge, error));
    TW_TRY(tw_field_number_track(node, "angle_deg", 0, 180, &scene->arena, &doorway->angle_deg,
                                 error));
    doorway->has_door = true;
    doorway->hinge = hinge == 0 ? 1 : -1;
    doorway->leaf.solid = (int)scene->solids.count;
    bool allocated =
        TW_ARRAY_PUSH(&scene->solids, (tw_solid){doorway->name, .has_thickness = true}) &&
        (doorway->angle_deg.count < 2 ||
         TW_ARRAY_PUSH(&scene->moving_doors, scene->doorways.count));
    return allocated ? TW_OK : tw_fail_memory(error);
}

/* The usual causes are centimetres for metres, and a centre that was put on the floor. */
static void warn_if_too_large(const tw_loader *loader, const tw_doorway *doorway)
{
    for (int side = TW_BEHIND; side <= TW_AHEAD; side++) {
        if (doorway->rooms[side] == (int)loader->scene->rooms.count)
            continue;
        const tw_room *room = &loader->scene->rooms.items[doorway->rooms[side]];
        tw_vec3 size = tw_sub(room->box.max, room->box.min);
        if (doorway->centre.z - doorway->height_m / 2 < room->box.min.z - OVERHANG_M ||
            doorway->centre.z + doorway->height_m / 2 > room->box.max.z + OVERHANG_M ||
            doorway->width_m > hypot(size.x, size.y) + OVERHANG_M)
            tw_warn(loader->run,
                    "doorway '%s' reaches beyond room '%s'; its sizes are in metres, and its "
                    "centre is the middle of the opening",
                    doorway->name, room->name);
    }
}

tw_status tw_load_doorway(tw_loader *loader, const tw_node *node)
{
    tw_error *error = loader->error;
    TW_TRY(tw_expect_map(
        node, "a doorway",
        TW_NAMES("name", "between", "centre", "width_m", "height_m", "yaw_deg", "door"), 5, error));
    tw_doorway doorway = {0};
    double yaw_deg = 0;
    TW_TRY(tw_field_text(node, "name", &doorway.name, error));
    TW_TRY(read_between(loader, tw_node_get(node, "between"), doorway.rooms));
    TW_TRY(tw_node_point(tw_node_get(node, "centre"), "centre", TW_FARTHEST_M, &doorway.centre,
                         error));
    TW_TRY(tw_field_number(node, "width_m", NARROWEST_M, WIDEST_M, &doorway.width_m, error));
    TW_TRY(tw_field_number(node, "height_m", NARROWEST_M, WIDEST_M, &doorway.height_m, error));
    TW_TRY(tw_load_yaw(loader, node, &yaw_deg));
    doorway.centre = tw_point_from_coordinates(loader->frame, doorway.centre);
    doorway.normal = tw_turn((tw_vec3){1, 0, 0}, tw_radians(yaw_deg));
    /* Square to the axes is exactly so, or a line along a room's side would leave it. */
    if (remainder(yaw_deg, 90) == 0)
        doorway.normal = (tw_vec3){round(doorway.normal.x), round(doorway.normal.y), 0};
    doorway.left = (tw_vec3){-doorway.normal.y, doorway.normal.x, 0};
    if (tw_node_get(node, "door"))
        TW_TRY(read_door(loader, tw_node_get(node, "door"), &doorway));
    TW_TRY_AT(node, error, tw_fit_doorway(loader->scene, loader->caster, &doorway, error));
    warn_if_too_large(loader, &doorway);
    return TW_ARRAY_PUSH(&loader->scene->doorways, doorway) ? TW_OK : tw_fail_memory(error);
}
