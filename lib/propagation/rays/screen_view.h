/* How a straight line lies to a screen: through it, past a free edge, or past a closed one. This is
 * geometry alone, and paths/screen.h turns it into losses. Seen from above:
 *
 *     wall ======+--------------o  a free edge
 *       a closed edge    screen      claim = 1 and cover = 1 for a line through the screen
 *     claim -> 0 on this side        cover -> 0 on this side
 *
 * Tested in tests/propagation/test_screens.c. */
#ifndef TW_PROPAGATION_RAYS_SCREEN_VIEW_H
#define TW_PROPAGATION_RAYS_SCREEN_VIEW_H

#include "scene/scene.h"

/* A screen as the diffraction models see it, with all its edges free. */
tw_rectangle tw_screen_rectangle(const tw_screen *screen, tw_vec3 from, tw_vec3 to);

/* `presence`, `claim` and `cover` are our own crossfades. Every number is continuous in both ends
 * of the line, so that a walk has no steps. */
typedef struct tw_screen_view {
    const tw_screen *screen;
    tw_rectangle rectangle;
    double presence; /* how much the screen counts, from 0 to 1 */
    /* 1, falling to 0 as the line passes beyond a closed edge. The direct sound is then the
     * business of whatever closes it, but the other edges still send theirs. */
    double claim;
    double cover; /* how much of a claimed direct sound it takes, from 0 to 1 */
    /* The factor on each edge's path: 1 in the edge's shadow, -1 on its lit side, and 0 on the
     * boundary between them or for a closed edge. */
    double signs[TW_SIDES];
} tw_screen_view;

/* False if the screen plays no part, or the source ignores it. */
bool tw_view_screen(const tw_source *source, const tw_screen *screen, tw_vec3 from, tw_vec3 to,
                    tw_screen_view *view);

#endif
