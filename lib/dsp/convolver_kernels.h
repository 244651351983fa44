/* The inner loops of the convolvers. Each has a scalar reference in convolver.c and an AVX2
 * version in convolver_avx2.c. Tested against each other in tests/dsp/test_convolver.c and
 * test_stereo_kernels.c. */
#ifndef TW_DSP_CONVOLVER_KERNELS_H
#define TW_DSP_CONVOLVER_KERNELS_H

#include "base/cpu.h"

#include <complex.h>
#include <stddef.h>

/* Complex multiply-accumulate: sum += a * b, bin by bin. Both versions give the same bits. */
typedef void tw_product_kernel(float complex *restrict sum, const float complex *a,
                               const float complex *b, size_t bin_count);

tw_product_kernel tw_add_products;
#if TW_HAS_AVX2
tw_product_kernel tw_add_products_avx2;
#endif

/* Spectra are padded to a multiple of this many bins. */
enum { TW_STEREO_BINS = 8 };

/* For the stereo convolver. Complex numbers are interleaved floats: real, then imaginary. */
typedef struct tw_stereo_kernels {
    /* packed = gain * (left + i right), flushed. A NULL `right` is silent. */
    void (*interleave)(const float *left, const float *right, float gain, float *packed,
                       size_t frames);
    /* Adds gains * packed to the two ears, and flushes them. NULL gains are 1. */
    void (*add_deinterleaved)(const float *packed, const float *gains, float *left, float *right,
                              size_t frames);
    /* sum = a[k] * b[k] over `count` spectra, last first. Those of `b` lie end to end. */
    void (*sum_products)(const float *const *a, const float *b, size_t count, float *sum,
                         size_t bins);
} tw_stereo_kernels;

extern const tw_stereo_kernels tw_stereo_scalar, tw_stereo_avx2;

/* The fastest set that this CPU can run. */
const tw_stereo_kernels *tw_best_stereo_kernels(void);

#endif
