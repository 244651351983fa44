/* One screen between two points, with nothing else about. Proved in
 * tests/propagation/test_screens.c. */
#ifndef TW_PROPAGATION_PATHS_SCREENS_H
#define TW_PROPAGATION_PATHS_SCREENS_H

#include "diffraction/diffraction.h"
#include "scene/scene.h"

/* How the line between two points lies to a screen. Every number is continuous in both points. */
typedef struct tw_screen_view {
    const tw_screen *screen;
    tw_rectangle rectangle;
    double presence; /* how much the screen counts, from 0 to 1 */
    /* 1, falling to 0 as the line passes beyond a closed edge. The straight sound is then the
     * business of whatever closes it, but the other edges still send theirs. */
    double claim;
    double cover; /* how much of a claimed straight sound it takes, from 0 to 1 */
    /* The factor on each edge's path: 1 in the edge's shadow, -1 on its lit side, and 0 on the
     * boundary between them or for a closed edge. */
    double signs[TW_SIDES];
} tw_screen_view;

/* False if the screen plays no part, or the source ignores it. */
bool tw_view_screen(const tw_source *source, const tw_screen *screen, tw_vec3 from, tw_vec3 to,
                    tw_screen_view *view);

/* Each of these is in the bands of the source's model, and relative to free field. */

/* All that arrives, through the screen and round it, if it goes on beyond its closed edges. */
tw_spectrum tw_screen_total(const tw_pose *pose, const tw_screen_view *view,
                            const tw_diffraction *model);

/* The straight sound and an edge's path, before they are scaled to add up to that total. */
tw_spectrum tw_screen_straight(const tw_pose *pose, const tw_screen_view *view);
tw_spectrum tw_screen_edge(const tw_pose *pose, const tw_screen_view *view, tw_side side);

/* Where an edge's path bends, in world axes. */
tw_vec3 tw_screen_bend(const tw_screen_view *view, tw_side side);

/* Multiplies a transmission by a factor of this screen's, as far as the screen claims the line. */
void tw_screen_apply(const tw_screen_view *view, const tw_spectrum *factor,
                     tw_spectrum *transmission);

/* Multiplies a leg's transmission by every screen's total. A leg that starts on an edge passes
 * freely through the screens in whose plane it starts. */
void tw_screen_leg(const tw_pose *pose, tw_vec3 from, tw_vec3 to, bool starts_on_edge,
                   const tw_diffraction *model, tw_spectrum *transmission);

/* Whether a point lies in a screen's plane, within the gap that closes an edge. */
bool tw_screen_plane_holds(const tw_screen *screen, tw_vec3 point);

#endif
