/* Medians, least-squares lines, and 95% confidence intervals. */
#ifndef TW_BASE_STATISTICS_H
#define TW_BASE_STATISTICS_H

#include <stddef.h>

/* Sorts the values. NaN if there are none. */
double tw_median(double *values, size_t count);

/* The running sums for a least-squares line through some points. Starts as {0}. */
typedef struct tw_line_fit {
    double count, x, y, xx, xy;
} tw_line_fit;

void tw_line_fit_add(tw_line_fit *fit, double x, double y);

/* NaN with fewer than two points. */
double tw_line_fit_slope(const tw_line_fit *fit);

typedef struct tw_interval {
    double low, high;
} tw_interval;

/* Wilson's (1927) score interval for a binomial proportion. NaN if there are no trials. */
tw_interval tw_wilson_interval(size_t successes, size_t trials);

/* The upper confidence limit for the mean of a Poisson count, by Byar's approximation. */
double tw_poisson_upper_limit(size_t count);

/* For qsort, in rising order. */
int tw_compare_doubles(const void *a, const void *b);

#endif
