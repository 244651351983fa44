/* Four floats at a time, by the compiler's vector extension: the operators work on each lane. Every
 * operation is rounded as IEEE 754 says, so the bits are the same with or without SIMD. */
#ifndef TW_BASE_LANES_H
#define TW_BASE_LANES_H

#include "base/vec3.h"

#include <stdint.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { TW_LANES = 4 };

typedef float tw_lanes __attribute__((vector_size(TW_LANES * sizeof(float))));

/* What a comparison gives: all bits set in each lane for which it holds. */
typedef int32_t tw_lane_mask __attribute__((vector_size(TW_LANES * sizeof(int32_t))));

static inline tw_lanes tw_lanes_of(double value)
{
    return (tw_lanes){(float)value, (float)value, (float)value, (float)value};
}

static inline tw_lanes tw_lanes_select(tw_lane_mask mask, tw_lanes if_set, tw_lanes if_not)
{
    return (tw_lanes)((mask & (tw_lane_mask)if_set) | (~mask & (tw_lane_mask)if_not));
}

static inline tw_lanes tw_lanes_min(tw_lanes a, tw_lanes b)
{
    return tw_lanes_select(a < b, a, b);
}

static inline tw_lanes tw_lanes_max(tw_lanes a, tw_lanes b)
{
    return tw_lanes_select(a > b, a, b);
}

static inline tw_lanes tw_lanes_abs(tw_lanes a)
{
    return (tw_lanes)((tw_lane_mask)a & INT32_MAX);
}

static inline tw_lanes tw_lanes_sqrt(tw_lanes a)
{
#ifdef __SSE__
    return _mm_sqrt_ps(a);
#else
    return (tw_lanes){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
#endif
}

/* Four points or directions. */
typedef struct tw_lanes3 {
    tw_lanes x, y, z;
} tw_lanes3;

static inline tw_lanes3 tw_lanes3_of(tw_vec3 v)
{
    return (tw_lanes3){tw_lanes_of(v.x), tw_lanes_of(v.y), tw_lanes_of(v.z)};
}

static inline tw_lanes3 tw_lanes3_from(tw_vec3 a, tw_vec3 b, tw_vec3 c, tw_vec3 d)
{
    return (tw_lanes3){{(float)a.x, (float)b.x, (float)c.x, (float)d.x},
                       {(float)a.y, (float)b.y, (float)c.y, (float)d.y},
                       {(float)a.z, (float)b.z, (float)c.z, (float)d.z}};
}

static inline tw_lanes3 tw_lanes3_sub(tw_lanes3 a, tw_lanes3 b)
{
    return (tw_lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline tw_lanes3 tw_lanes3_along(tw_lanes3 origin, tw_lanes3 direction, tw_lanes distance)
{
    return (tw_lanes3){origin.x + direction.x * distance, origin.y + direction.y * distance,
                       origin.z + direction.z * distance};
}

static inline tw_lanes tw_lanes3_dot(tw_lanes3 a, tw_lanes3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tw_lanes tw_lanes3_distance(tw_lanes3 a, tw_lanes3 b)
{
    tw_lanes3 difference = tw_lanes3_sub(a, b);
    return tw_lanes_sqrt(tw_lanes3_dot(difference, difference));
}

#endif
