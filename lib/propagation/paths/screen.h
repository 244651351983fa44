/* The insertion loss of one screen (a thin barrier), with nothing else about. Tested in
 * tests/propagation/test_screens.c. */
#ifndef TW_PROPAGATION_PATHS_SCREEN_H
#define TW_PROPAGATION_PATHS_SCREEN_H

#include "diffraction/diffraction.h"
#include "propagation/rays/screen_view.h"

/* Each of these is in the bands of the source's model, and relative to free field. */

/* All that arrives, through the screen and round it, if it goes on beyond its closed edges. */
tw_spectrum tw_screen_total(const tw_pose *pose, const tw_screen_view *view,
                            const tw_diffraction *model);

/* The direct sound, and the path round one edge, before they are scaled to add up to that total. */
tw_spectrum tw_screen_direct(const tw_pose *pose, const tw_screen_view *view);
tw_spectrum tw_screen_edge(const tw_pose *pose, const tw_screen *screen, tw_side side, tw_vec3 from,
                           tw_vec3 to);

/* Where an edge's path bends, in world axes. */
tw_vec3 tw_screen_bend(const tw_screen_view *view, tw_side side);

/* Multiplies a transmission by a factor of this screen's, as far as the screen claims the line. */
void tw_screen_apply(const tw_screen_view *view, const tw_spectrum *factor,
                     tw_spectrum *transmission);

/* Multiplies a leg's transmission by every screen's total. A leg that starts on an edge passes
 * freely through the screens in whose plane it starts. There are many such legs, so they take
 * the cheapest diffraction model, Kurze-Anderson; any other takes the source's. */
void tw_screens_attenuate(const tw_pose *pose, tw_vec3 from, tw_vec3 to, bool starts_on_edge,
                          tw_spectrum *transmission);

/* Whether a point lies in a screen's plane, within the gap that closes an edge. */
bool tw_screen_plane_contains(const tw_screen *screen, tw_vec3 point);

#endif
