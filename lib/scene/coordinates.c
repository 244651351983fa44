#include "scene/coordinates.h"

#define CENTIMETRES_IN_METRE 100.0

/* Subtracted from 0, so that no -0 comes to turn an azimuth of 180 into -180. */
static double opposite(double value)
{
    return 0 - value;
}

tw_vec3 tw_point_from_coordinates(tw_coordinates frame, tw_vec3 point)
{
    if (frame == TW_COORDINATES_UNREAL)
        return (tw_vec3){point.x / CENTIMETRES_IN_METRE, opposite(point.y) / CENTIMETRES_IN_METRE,
                         point.z / CENTIMETRES_IN_METRE};
    return frame == TW_COORDINATES_UNITY ? (tw_vec3){point.z, opposite(point.x), point.y} : point;
}

double tw_yaw_from_coordinates(tw_coordinates frame, double yaw_deg)
{
    return frame == TW_COORDINATES_Z_UP ? yaw_deg : opposite(yaw_deg);
}
