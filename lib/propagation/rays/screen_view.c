#include "propagation/rays/screen_view.h"

#include "base/units.h"

#include <string.h>

/* The fades are ours. Within this detour of a shadow boundary an edge's path hands over to the
 * direct sound, so that it is silent where its polarity changes. */
#define HANDOVER_M 0.01

/* A screen that the line misses fades out between this detour and twice it. */
#define FAR_DETOUR_M 3.0

/* It also fades out as an end beside it comes within this slope of its plane. */
#define GRAZING_SLOPE 0.25

static tw_vec3 off_the_plane(tw_vec3 point)
{
    point.y = copysign(fmax(fabs(point.y), TW_NEAR_PLANE_M), point.y);
    return point;
}

tw_rectangle tw_screen_rectangle(const tw_screen *screen, tw_vec3 from, tw_vec3 to)
{
    return (tw_rectangle){off_the_plane(tw_screen_local(screen, from)),
                          off_the_plane(tw_screen_local(screen, to)), screen->width_m,
                          .height_m = screen->height_m};
}

static double grazing_fade(const tw_screen *screen, tw_vec3 end)
{
    double beside_m = hypot(fmax(fabs(end.x) - screen->width_m / 2, 0),
                            fmax(fabs(end.z - screen->height_m / 2) - screen->height_m / 2, 0));
    return beside_m > 0 ? fmin(fabs(end.y) / (GRAZING_SLOPE * beside_m), 1) : 1;
}

static double distance_fade(const tw_rectangle *rectangle)
{
    tw_vec3 bend = tw_rectangle_bend(rectangle);
    double detour_m = tw_distance(rectangle->source, bend) +
                      tw_distance(bend, rectangle->receiver) -
                      tw_distance(rectangle->source, rectangle->receiver);
    return tw_clamp(2 - detour_m / FAR_DETOUR_M, 0, 1);
}

/* From -1 on the lit side to 1 in the shadow. A detour grows as the square of a listener's step. */
static double shadow_depth(const tw_rectangle *rectangle, tw_side side)
{
    tw_wedge edge = tw_rectangle_edge(rectangle, side, true);
    double detour_m = tw_wedge_detour_m(&edge);
    return copysign(sqrt(fmin(fabs(detour_m) / HANDOVER_M, 1)), detour_m);
}

bool tw_view_screen(const tw_source *source, const tw_screen *screen, tw_vec3 from, tw_vec3 to,
                    tw_screen_view *view)
{
    tw_vec3 near = tw_screen_local(screen, from), far = tw_screen_local(screen, to);
    if (signbit(near.y) == signbit(far.y) || tw_is_ignored(&source->ignored, screen->tag.solid))
        return false;
    *view = (tw_screen_view){screen, tw_screen_rectangle(screen, from, to), .claim = 1, .cover = 1};
    view->presence =
        grazing_fade(screen, near) * grazing_fade(screen, far) * distance_fade(&view->rectangle);
    memcpy(view->rectangle.is_closed, screen->is_closed, sizeof screen->is_closed);
    for (tw_side side = 0; side < TW_SIDES; side++) {
        double depth = shadow_depth(&view->rectangle, side);
        if (screen->is_closed[side]) {
            view->claim *= fmin(1 + depth, 1);
        } else {
            view->cover *= (1 + depth) / 2;
            view->signs[side] = depth;
        }
    }
    view->cover *= view->presence;
    for (tw_side side = 0; side < TW_SIDES; side++)
        view->signs[side] *= view->presence;
    return view->presence > 0;
}
