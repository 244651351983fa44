#include "dsp/stereo_kernels.h"

#include "base/cpu.h"
#include "dsp/samples.h"

static void join(const float *left, const float *right, float gain, float *joined, size_t frames)
{
    for (size_t n = 0; n < frames; n++) {
        joined[2 * n] = gain * tw_flushf(left[n]);
        joined[2 * n + 1] = right ? gain * tw_flushf(right[n]) : 0;
    }
}

static void add_apart(const float *joined, const float *gains, float *left, float *right,
                      size_t frames)
{
    for (size_t n = 0; n < frames; n++) {
        float gain = gains ? gains[n] : 1;
        left[n] = tw_flushf(left[n] + gain * joined[2 * n]);
        right[n] = tw_flushf(right[n] + gain * joined[2 * n + 1]);
    }
}

static void sum_products(const float *const *a, const float *b, size_t count, float *sum,
                         size_t bins)
{
    for (size_t i = 0; i < 2 * bins; i += 2) {
        float real = 0, imaginary = 0;
        for (size_t k = count; k-- > 0;) {
            const float *x = a[k] + i, *y = b + 2 * bins * k + i;
            real += x[0] * y[0] - x[1] * y[1];
            imaginary += x[0] * y[1] + x[1] * y[0];
        }
        sum[i] = real;
        sum[i + 1] = imaginary;
    }
}

const tw_stereo_kernels tw_stereo_plain = {join, add_apart, sum_products};

const tw_stereo_kernels *tw_best_stereo_kernels(void)
{
#if TW_HAS_AVX2
    if (tw_cpu_runs_avx2())
        return &tw_stereo_avx2;
#endif
    return &tw_stereo_plain;
}
