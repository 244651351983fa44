#include "dsp/products.h"

/* Over real and imaginary parts in turn, since C's complex product checks each result for NaN. */
void tw_add_products(float complex *restrict sum, const float complex *a, const float complex *b,
                     size_t bin_count)
{
    float *parts = (float *)sum;
    const float *x = (const float *)a, *y = (const float *)b;
    for (size_t i = 0; i < 2 * bin_count; i += 2) {
        parts[i] += x[i] * y[i] - x[i + 1] * y[i + 1];
        parts[i + 1] += x[i] * y[i + 1] + x[i + 1] * y[i];
    }
}
