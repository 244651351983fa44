/* Short FIR filters, summed tap by tap: the inner loops of reading between samples.
 *
 * Kernels hold the oldest input's tap first. Results are flushed as by tw_flush().
 * Proved in tests/dsp/test_direct_form.c. */
#ifndef TW_DSP_DIRECT_FORM_H
#define TW_DSP_DIRECT_FORM_H

#include <stddef.h>

/* Adds kernel[k] * input[n + k], over all k, to each sum[n]. */
void tw_direct_form_add(const float *kernel, size_t taps, const float *input, float *sum,
                        size_t frames);

/* One frame of a filter that changes with every frame. */
typedef struct tw_blended_read {
    const float *input;
    const float *kernels; /* two, end to end */
    float share;          /* of the second */
} tw_blended_read;

/* Writes a frame for each read. The taps are a multiple of 8. */
void tw_direct_form_blend(const tw_blended_read *reads, size_t taps, float *output, size_t frames);

/* Their kernels. Those for AVX2 yield how many frames they took, and leave the rest. */
void tw_direct_form_add_plain(const float *kernel, size_t taps, const float *input, float *sum,
                              size_t frames);
size_t tw_direct_form_add_avx2(const float *kernel, size_t taps, const float *input, float *sum,
                               size_t frames);
void tw_direct_form_blend_plain(const tw_blended_read *reads, size_t taps, float *output,
                                size_t frames);
size_t tw_direct_form_blend_avx2(const tw_blended_read *reads, size_t taps, float *output,
                                 size_t frames);

#endif
