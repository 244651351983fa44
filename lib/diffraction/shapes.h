/* The obstacles that the models know, each with a source S and a receiver R: a wedge, and a
 * rectangle that is either an aperture in a wall or a screen. */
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

/* A section across the edge E, which runs along z. Air fills theta from 0 to the open angle,
 * which is 2 pi for a half-plane. Angles are in radians.
 *
 *        S o                   o R
 *            `. r_s     r_r .'
 *               `.       .'
 *                  ` E '
 *                   /#\
 *     theta = 0    /###\    theta = open_angle
 *                 /#####\
 */
typedef struct tw_wedge {
    tw_polar source, receiver;
    double z1, z2; /* either may be infinite */
    double open_angle;
} tw_wedge;

tw_status tw_wedge_check(const tw_wedge *wedge, tw_error *error);

/* The straight distance if the two points stood `angle` apart round the edge. */
double tw_wedge_chord_m(const tw_wedge *wedge, double angle);
double tw_wedge_direct_m(const tw_wedge *wedge);

/* The length of the shortest path by the edge's infinite line, and the z of the apex, at which
 * it touches that line. */
double tw_wedge_shortest_m(const tw_wedge *wedge);
double tw_wedge_apex_z(const tw_wedge *wedge);

/* The path difference: that length less the direct distance. It is positive in the shadow zone,
 * and negative in sight of the source. */
double tw_wedge_detour_m(const tw_wedge *wedge);

typedef enum tw_side { TW_LEFT, TW_RIGHT, TW_BOTTOM, TW_TOP, TW_SIDES } tw_side;

/* It lies in the plane y = 0. The source is on one side of that plane and the receiver on the
 * other. As seen along y:
 *
 *                 z
 *                 ^  TW_TOP
 *           +-----|-----+  height
 *   TW_LEFT |     |     | TW_RIGHT
 *           +-----o-----+--> x
 *     -width / 2     width / 2
 *             TW_BOTTOM
 */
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

/* The point of one side, or of the whole rectangle, that makes the path through it shortest. */
tw_vec3 tw_rectangle_apex(const tw_rectangle *rectangle, tw_side side);
tw_vec3 tw_rectangle_bend(const tw_rectangle *rectangle);

/* Whether the straight line passes through it. */
bool tw_rectangle_is_crossed(const tw_rectangle *rectangle);

/* The image method for a rigid floor: the screen is doubled in height, and is lit by both the
 * source and its image. Returns how many free-standing screens stand for this one, which without
 * a floor is just itself. */
size_t tw_screen_images(const tw_rectangle *screen, tw_rectangle images[2]);

#endif
