/* The axes and units that a scene is written in. All are turned into ours as they are read:
 * metres, x forward, y left, z up, and yaw counter-clockwise as seen from above.
 * Proved by tests/scene/test_frame.c. */
#ifndef TW_SCENE_FRAME_H
#define TW_SCENE_FRAME_H

#include "base/vec3.h"

typedef enum tw_scene_frame {
    TW_FRAME_Z_UP,
    TW_FRAME_UNREAL, /* centimetres; x forward, y right, z up; yaw clockwise */
    TW_FRAME_UNITY   /* metres; x right, y up, z forward; yaw clockwise */
} tw_scene_frame;

tw_vec3 tw_point_from_frame(tw_scene_frame frame, tw_vec3 point);
double tw_yaw_from_frame(tw_scene_frame frame, double yaw_deg);

#endif
