/* A scene's screens, and which of their edges are free. */
#include "scene/loader.h"

#include "base/units.h"
#include "scene/fingerprint.h"

#include <string.h>

#define NARROWEST_M 0.01
#define WIDEST_M 10000.0

/* Of the box that stands for a screen among the solids. Its loss is that of its material as
 * tested. */
#define THICKNESS_M 0.001

/* An edge is probed at this many points for a solid that closes it. */
enum { POINTS_ON_EDGE = 5 };

static tw_status add_solid(tw_loader *loader, const tw_node *node, const tw_screen *screen,
                           tw_vec3 centre, double yaw_deg)
{
    tw_scene *scene = loader->scene;
    for (size_t i = 0; i < scene->solids.count; i++)
        if (strcmp(scene->solids.items[i].name, screen->name) == 0)
            return tw_fail_at(node, loader->error,
                              "a solid is already called '%s'; rename this screen", screen->name);
    tw_vec3 half = {THICKNESS_M / 2, screen->width_m / 2, screen->height_m / 2};
    tw_bounds box = {tw_sub(centre, half), tw_add(centre, half)};
    TW_TRY_AT(
        node, loader->error,
        tw_geometry_add_box(loader->builder, box, tw_radians(yaw_deg), screen->tag, loader->error));
    tw_solid solid = {screen->name, .has_thickness = true,
                      .fingerprint = tw_fingerprint_box(scene, box, yaw_deg, screen->tag),
                      .is_screen = true};
    return TW_ARRAY_PUSH(&scene->solids, solid) ? TW_OK : tw_fail_memory(loader->error);
}

tw_status tw_load_screen(tw_loader *loader, const tw_node *node)
{
    tw_error *error = loader->error;
    TW_TRY(tw_expect_map(node, "a screen",
                         TW_NAMES("name", "material", "centre", "width_m", "height_m", "yaw_deg"),
                         5, error));
    tw_screen screen = {.tag.solid = (int)loader->scene->solids.count};
    tw_vec3 centre;
    double yaw_deg = 0;
    TW_TRY(tw_field_text(node, "name", &screen.name, error));
    TW_TRY(tw_load_material_index(loader, tw_node_get(node, "material"), &screen.tag.material));
    TW_TRY(tw_node_point(tw_node_get(node, "centre"), "centre", TW_FARTHEST_M, &centre, error));
    TW_TRY(tw_field_number(node, "width_m", NARROWEST_M, WIDEST_M, &screen.width_m, error));
    TW_TRY(tw_field_number(node, "height_m", NARROWEST_M, WIDEST_M, &screen.height_m, error));
    TW_TRY(tw_load_yaw(loader, node, &yaw_deg));
    centre = tw_point_from_coordinates(loader->coordinates, centre);
    screen.foot = (tw_vec3){centre.x, centre.y, centre.z - screen.height_m / 2};
    screen.normal = tw_turn((tw_vec3){1, 0, 0}, tw_radians(yaw_deg));
    screen.right = (tw_vec3){screen.normal.y, -screen.normal.x, 0};
    TW_TRY(add_solid(loader, node, &screen, centre, yaw_deg));
    return TW_ARRAY_PUSH(&loader->scene->screens, screen) ? TW_OK : tw_fail_memory(error);
}

/* The point at a fraction `share` of the length of an edge, and `beyond_m` outside it. */
static tw_vec3 beside_edge(const tw_screen *screen, tw_side side, double share, double beyond_m)
{
    tw_vec3 local = {(share - 0.5) * screen->width_m, 0, share * screen->height_m};
    if (side == TW_LEFT || side == TW_RIGHT)
        local.x = (side == TW_LEFT ? -1 : 1) * (screen->width_m / 2 + beyond_m);
    else
        local.z = side == TW_BOTTOM ? -beyond_m : screen->height_m + beyond_m;
    return tw_screen_world(screen, local);
}

static tw_status close_if_covered(tw_loader *loader, tw_screen *screen, tw_side side)
{
    for (int i = 0; i < POINTS_ON_EDGE; i++) {
        double share = (i + 0.5) / POINTS_ON_EDGE;
        /* The rays to each side of the plane find what only meets the edge at a corner. */
        tw_vec3 beyond = beside_edge(screen, side, share, TW_CLOSING_GAP_M);
        tw_vec3 ends[] = {beyond, tw_along(beyond, screen->normal, TW_CLOSING_GAP_M / 2),
                          tw_along(beyond, screen->normal, -TW_CLOSING_GAP_M / 2)};
        tw_ray *rays;
        TW_TRY(tw_geometry_cast(loader->scene->geometry, loader->caster,
                                beside_edge(screen, side, share, -TW_CLOSING_GAP_M), ends,
                                TW_COUNT(ends), &(tw_ignored){&screen->tag.solid, 1}, &rays,
                                loader->error));
        if (rays[0].count + rays[1].count + rays[2].count == 0)
            return TW_OK;
    }
    screen->is_closed[side] = true;
    return TW_OK;
}

tw_status tw_close_screen_edges(tw_loader *loader)
{
    for (size_t i = 0; i < loader->scene->screens.count; i++)
        for (tw_side side = 0; side < TW_SIDES; side++)
            TW_TRY(close_if_covered(loader, &loader->scene->screens.items[i], side));
    return TW_OK;
}
