/* The products of spectra that a convolver sums. The kernels agree to the bit, which
 * tests/dsp/test_convolver.c proves. */
#ifndef TW_DSP_PRODUCTS_H
#define TW_DSP_PRODUCTS_H

#include "base/cpu.h"

#include <complex.h>
#include <stddef.h>

/* sum += a * b, bin by bin. */
typedef void tw_product_kernel(float complex *restrict sum, const float complex *a,
                               const float complex *b, size_t bin_count);

tw_product_kernel tw_add_products;
#if TW_HAS_AVX2
tw_product_kernel tw_add_products_avx2;
#endif

#endif
