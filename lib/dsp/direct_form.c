#include "dsp/direct_form.h"

#include "base/cpu.h"
#include "dsp/samples.h"

#include <assert.h>

enum { LANES = 4 };

/* Several accumulators side by side, so that no addition waits for the one before. */
static float dot_product(const float *kernel, const float *input, size_t taps)
{
    float sums[LANES] = {0};
    size_t k = 0;
    for (; k + LANES <= taps; k += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += kernel[k + lane] * input[k + lane];
    float sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; k < taps; k++)
        sum += kernel[k] * input[k];
    return sum;
}

void tw_direct_form_add_scalar(const float *kernel, size_t taps, const float *input, float *sum,
                               size_t frames)
{
    for (size_t n = 0; n < frames; n++)
        sum[n] = (float)tw_flush(sum[n] + dot_product(kernel, input + n, taps));
}

void tw_direct_form_blend_scalar(const tw_blended_read *reads, size_t taps, float *output,
                                 size_t frames)
{
    for (size_t n = 0; n < frames; n++) {
        const tw_blended_read *read = &reads[n];
        float first = dot_product(read->kernels, read->input, taps);
        float second = dot_product(read->kernels + taps, read->input, taps);
        output[n] = (float)tw_flush(first + read->weight * (second - first));
    }
}

void tw_direct_form_add(const float *kernel, size_t taps, const float *input, float *sum,
                        size_t frames)
{
    size_t done = 0;
#if TW_HAS_AVX2
    if (tw_cpu_runs_avx2())
        done = tw_direct_form_add_avx2(kernel, taps, input, sum, frames);
#endif
    tw_direct_form_add_scalar(kernel, taps, input + done, sum + done, frames - done);
}

void tw_direct_form_blend(const tw_blended_read *reads, size_t taps, float *output, size_t frames)
{
    assert(taps % 8 == 0);
    size_t done = 0;
#if TW_HAS_AVX2
    if (tw_cpu_runs_avx2())
        done = tw_direct_form_blend_avx2(reads, taps, output, frames);
#endif
    tw_direct_form_blend_scalar(reads + done, taps, output + done, frames - done);
}
