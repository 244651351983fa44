/* Direct-form convolution with short FIR kernels: the inner loops of sinc interpolation.
 *
 * Kernels hold the oldest input's tap first. Results are flushed as by tw_flush().
 * Tested in tests/dsp/test_direct_form.c. */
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
    float weight;         /* of the second */
} tw_blended_read;

/* Writes a frame for each read. The taps are a multiple of 8. */
void tw_direct_form_blend(const tw_blended_read *reads, size_t taps, float *output, size_t frames);

/* Their scalar references and AVX2 versions. The latter return how many frames they did, and
 * leave the rest to the former. */
void tw_direct_form_add_scalar(const float *kernel, size_t taps, const float *input, float *sum,
                               size_t frames);
size_t tw_direct_form_add_avx2(const float *kernel, size_t taps, const float *input, float *sum,
                               size_t frames);
void tw_direct_form_blend_scalar(const tw_blended_read *reads, size_t taps, float *output,
                                 size_t frames);
size_t tw_direct_form_blend_avx2(const tw_blended_read *reads, size_t taps, float *output,
                                 size_t frames);

#endif
