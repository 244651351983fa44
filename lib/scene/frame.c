#include "scene/frame.h"

#define CENTIMETRES_IN_METRE 100.0

/* Subtracted from 0, so that no -0 comes to turn an azimuth of 180 into -180. */
static double opposite(double value)
{
    return 0 - value;
}

tw_vec3 tw_point_from_frame(tw_scene_frame frame, tw_vec3 point)
{
    if (frame == TW_FRAME_UNREAL)
        return (tw_vec3){point.x / CENTIMETRES_IN_METRE, opposite(point.y) / CENTIMETRES_IN_METRE,
                         point.z / CENTIMETRES_IN_METRE};
    return frame == TW_FRAME_UNITY ? (tw_vec3){point.z, opposite(point.x), point.y} : point;
}

double tw_yaw_from_frame(tw_scene_frame frame, double yaw_deg)
{
    return frame == TW_FRAME_Z_UP ? yaw_deg : opposite(yaw_deg);
}
