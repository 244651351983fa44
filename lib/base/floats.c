#include "base/floats.h"

#include <math.h>

enum { LANES = 16, SEARCHED_AT_ONCE = 128 };

size_t tw_first_not_below(const float *values, size_t count, float limit)
{
    size_t i = 0;
    for (; i + SEARCHED_AT_ONCE <= count; i += SEARCHED_AT_ONCE) {
        int below = 0;
        for (size_t n = 0; n < SEARCHED_AT_ONCE; n++)
            below += fabsf(values[i + n]) < limit;
        if (below < SEARCHED_AT_ONCE)
            break;
    }
    while (i < count && fabsf(values[i]) < limit)
        i++;
    return i;
}

static float larger(float a, float b)
{
    return a > b ? a : b;
}

float tw_largest_magnitude(const float *values, size_t count)
{
    float lanes[LANES] = {0}, largest = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
#pragma GCC unroll LANES
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] = larger(lanes[lane], fabsf(values[i + lane]));
    for (; i < count; i++)
        largest = larger(largest, fabsf(values[i]));
    for (size_t lane = 0; lane < LANES; lane++)
        largest = larger(largest, lanes[lane]);
    return largest;
}

double tw_sum_of_squares(const float *values, size_t count)
{
    double lanes[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
#pragma GCC unroll LANES
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += (double)values[i + lane] * values[i + lane];
    for (; i < count; i++)
        sum += (double)values[i] * values[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}
