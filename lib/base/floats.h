/* Searches and sums over arrays of samples. Their inner loops have a fixed length and independent
 * lanes, so that a compiler can vectorise them without reordering any floating-point sum. */
#ifndef TW_BASE_FLOATS_H
#define TW_BASE_FLOATS_H

#include <stddef.h>

/* The index of the first value that is NaN or not below `limit` in magnitude, or else `count`. */
size_t tw_first_not_below(const float *values, size_t count, float limit);

/* The largest of `peak` and the magnitudes of the values. */
float tw_raise_peak(float peak, const float *values, size_t count);

double tw_sum_of_squares(const float *values, size_t count);

#endif
