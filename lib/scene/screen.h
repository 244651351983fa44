/* A thin upright rectangle that sound bends round. It is one of the scene's solids as well, so
 * rays hit it. */
#ifndef TW_SCENE_SCREEN_H
#define TW_SCENE_SCREEN_H

#include "diffraction/shapes.h"
#include "geometry/geometry.h"

enum { TW_MAX_SCREENS = 256 };

/* Ours: an edge with a solid this near to it, all along it, is closed. */
#define TW_CLOSING_GAP_M 0.02

typedef struct tw_screen {
    const char *name;
    tw_tag tag;
    tw_vec3 foot;          /* the middle of its bottom edge */
    tw_vec3 right, normal; /* level unit vectors; right is as seen along the normal */
    double width_m, height_m;
    bool is_closed[TW_SIDES]; /* the edge lies against a solid, and carries no path */
} tw_screen;

/* In the axes of a tw_rectangle: x to the right, y along the normal and z up, from its foot. */
static inline tw_vec3 tw_screen_local(const tw_screen *screen, tw_vec3 point)
{
    tw_vec3 offset = tw_sub(point, screen->foot);
    return (tw_vec3){tw_dot(offset, screen->right), tw_dot(offset, screen->normal), offset.z};
}

static inline tw_vec3 tw_screen_world(const tw_screen *screen, tw_vec3 local)
{
    tw_vec3 point =
        tw_along(tw_along(screen->foot, screen->right, local.x), screen->normal, local.y);
    point.z += local.z;
    return point;
}

#endif
