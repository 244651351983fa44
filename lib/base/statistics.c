#include "base/statistics.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* The 97.5th percentile of the standard normal distribution. */
#define Z_95 1.959964

int tw_compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double tw_median(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, tw_compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void tw_line_fit_add(tw_line_fit *fit, double x, double y)
{
    fit->count++;
    fit->x += x;
    fit->y += y;
    fit->xx += x * x;
    fit->xy += x * y;
}

double tw_line_fit_slope(const tw_line_fit *fit)
{
    return (fit->count * fit->xy - fit->x * fit->y) / (fit->count * fit->xx - fit->x * fit->x);
}

tw_interval tw_wilson_interval(size_t successes, size_t trials)
{
    assert(successes <= trials);
    double k = (double)successes, n = (double)trials, z2 = Z_95 * Z_95;
    double middle = (k + z2 / 2) / (n + z2),
           half = Z_95 * sqrt(k * (n - k) / n + z2 / 4) / (n + z2);
    return (tw_interval){middle - half, middle + half};
}

double tw_poisson_upper_limit(size_t count)
{
    double n = (double)count + 1;
    return n * pow(1 - 1 / (9 * n) + Z_95 / (3 * sqrt(n)), 3);
}
