/* One screen between two points, with nothing else about. Proved in
 * tests/propagation/test_screens.c. */
#ifndef TW_PROPAGATION_SCREENS_H
#define TW_PROPAGATION_SCREENS_H

#include "diffraction/diffraction.h"
#include "scene/scene.h"

/* How the line between two points lies to a screen. Every number is continuous in both points. */
typedef struct tw_screen_view {
    const tw_screen *screen;
    tw_rectangle rectangle;
    double presence; /* how much the screen counts, from 0 to 1 */
    double cover;    /* how much of the straight sound it takes, from 0 to 1 */
    /* The factor on each edge's path: 1 in the edge's shadow, -1 on its lit side, and 0 on the
     * boundary between them or for a closed edge. */
    double signs[TW_SIDES];
} tw_screen_view;

/* False if the screen plays no part, or the source ignores it. */
bool tw_view_screen(const tw_source *source, const tw_screen *screen, tw_vec3 from, tw_vec3 to,
                    tw_screen_view *view);

/* Each of these is in the bands of the source's model, and relative to free field. */

/* All that arrives, through the screen and round it. */
tw_spectrum tw_screen_total(const tw_pose *pose, const tw_screen_view *view,
                            const tw_diffraction *model);

/* The straight sound and an edge's path, before they are scaled to add up to that total. */
tw_spectrum tw_screen_straight(const tw_pose *pose, const tw_screen_view *view);
tw_spectrum tw_screen_edge(const tw_pose *pose, const tw_screen_view *view, tw_side side);

/* Where an edge's path bends, in world axes. */
tw_vec3 tw_screen_bend(const tw_screen_view *view, tw_side side);

/* Multiplies a leg's transmission by the total of every screen but `own`, which may be NULL. */
void tw_screen_leg(const tw_pose *pose, tw_vec3 from, tw_vec3 to, const tw_screen *own,
                   const tw_diffraction *model, tw_spectrum *transmission);

#endif
