#include "base/floats.h"

#include <math.h>

enum { LANES = 16, SEARCHED_AT_ONCE = 128 };

/* A loop that may stop early cannot be vectorised. So whole blocks are counted first, and only the
 * block that holds the value is searched sample by sample. */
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

/* A new peak is rare, so most of the work is the search for one. */
float tw_raise_peak(float peak, const float *values, size_t count)
{
    for (size_t i = tw_first_not_below(values, count, nextafterf(peak, INFINITY)); i < count; i++)
        peak = fabsf(values[i]) > peak ? fabsf(values[i]) : peak;
    return peak;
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
