/* What sound bends round: a wedge, or the four edges of a rectangle. */
#ifndef TW_DIFFRACTION_SHAPES_H
#define TW_DIFFRACTION_SHAPES_H

#include "base/error.h"
#include "base/vec3.h"

#include <stdbool.h>
#include <stddef.h>

/* Nearer than this to an edge or a wall, a point is on it. */
#define TW_ON_EDGE_M 1e-9

/* A narrower wedge has too many images to count. */
#define TW_NARROWEST_WEDGE_DEG 1.0

/* In cylindrical coordinates round an edge. */
typedef struct tw_polar {
    double r, theta, z;
} tw_polar;

/* The edge runs along z, and air fills theta from 0 to the open angle. Angles are in radians. */
typedef struct tw_wedge {
    tw_polar source, receiver;
    double z1, z2; /* either may be infinite */
    double open_angle;
} tw_wedge;

tw_status tw_wedge_check(const tw_wedge *wedge, tw_error *error);

/* The straight distance if the two points stood `angle` apart round the edge. */
double tw_wedge_chord_m(const tw_wedge *wedge, double angle);
double tw_wedge_direct_m(const tw_wedge *wedge);

/* The shortest way by the edge's infinite line, and the z at which it touches. */
double tw_wedge_shortest_m(const tw_wedge *wedge);
double tw_wedge_apex_z(const tw_wedge *wedge);

/* The extra length of that way: positive in the shadow, and negative in sight of the source. */
double tw_wedge_detour_m(const tw_wedge *wedge);

typedef enum tw_side { TW_LEFT, TW_RIGHT, TW_BOTTOM, TW_TOP, TW_SIDES } tw_side;

/* In the plane y = 0, where |x| <= width / 2 and 0 <= z <= height. The source is on one side of
 * that plane and the receiver on the other. */
typedef struct tw_rectangle {
    tw_vec3 source, receiver;
    double width_m, height_m;
    bool on_floor; /* a screen that stands on a rigid floor at z = 0 */
    /* A screen goes on for ever beyond such a side. Not together with `on_floor`. */
    bool is_closed[TW_SIDES];
} tw_rectangle;

tw_status tw_rectangle_check(const tw_rectangle *rectangle, tw_error *error);

/* One side as the edge of a half-plane, which is solid inside a screen and outside an opening. */
tw_wedge tw_rectangle_edge(const tw_rectangle *rectangle, tw_side side, bool is_screen);

/* The point of one side, or of the whole rectangle, that makes the way through it shortest. */
tw_vec3 tw_rectangle_apex(const tw_rectangle *rectangle, tw_side side);
tw_vec3 tw_rectangle_bend(const tw_rectangle *rectangle);

/* Whether the straight line passes through it. */
bool tw_rectangle_is_crossed(const tw_rectangle *rectangle);

/* A floor is a mirror: the screen is doubled, and the source's image shines too. Yields how many
 * free-standing screens stand for this one, which without a floor is just itself. */
size_t tw_screen_images(const tw_rectangle *screen, tw_rectangle images[2]);

#endif
