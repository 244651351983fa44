/* The inner loops of dsp/stereo_convolver.c. Complex numbers lie as real and imaginary parts in
 * turn. Proved against each other in tests/dsp/test_stereo_kernels.c. */
#ifndef TW_DSP_STEREO_KERNELS_H
#define TW_DSP_STEREO_KERNELS_H

#include <stddef.h>

/* Spectra are padded to a multiple of this many bins. */
enum { TW_STEREO_BINS = 8 };

typedef struct tw_stereo_kernels {
    /* joined = gain * (left + i right), flushed. A NULL `right` is silent. */
    void (*join)(const float *left, const float *right, float gain, float *joined, size_t frames);
    /* Adds gains * joined to the two ears, and flushes them. NULL gains are 1. */
    void (*add_apart)(const float *joined, const float *gains, float *left, float *right,
                      size_t frames);
    /* sum = a[k] * b[k] over `count` spectra, last first. Those of `b` lie end to end. */
    void (*sum_products)(const float *const *a, const float *b, size_t count, float *sum,
                         size_t bins);
} tw_stereo_kernels;

extern const tw_stereo_kernels tw_stereo_plain, tw_stereo_avx2;

/* The fastest that this CPU runs. */
const tw_stereo_kernels *tw_best_stereo_kernels(void);

#endif
