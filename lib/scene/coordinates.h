/* The axes and units that a scene is written in. All are turned into ours as they are read:
 * metres, x forward, y left, z up, and yaw counter-clockwise as seen from above.
 * Proved by tests/scene/test_coordinates.c. */
#ifndef TW_SCENE_COORDINATES_H
#define TW_SCENE_COORDINATES_H

#include "base/vec3.h"

typedef enum tw_coordinates {
    TW_COORDINATES_Z_UP,
    TW_COORDINATES_UNREAL, /* centimetres; x forward, y right, z up; yaw clockwise */
    TW_COORDINATES_UNITY   /* metres; x right, y up, z forward; yaw clockwise */
} tw_coordinates;

tw_vec3 tw_point_from_coordinates(tw_coordinates frame, tw_vec3 point);
double tw_yaw_from_coordinates(tw_coordinates frame, double yaw_deg);

#endif
