#include "support/test.h"

#include "dsp/convolver_kernels.h"
#include "support/response.h"

enum { FRAMES = 27, BINS = 3 * TW_STEREO_BINS, NOISE = 1000 };

static const tw_stereo_kernels *kernels_of(int index)
{
    return index ? tw_best_stereo_kernels() : &tw_stereo_scalar;
}

TEST_LOOP(deinterleaving_undoes_interleaving, index, 2)
{
    const float *left = response_noise(NOISE), *right = left + 100, *gains = left + 200;
    float joined[2 * FRAMES], ears[2][FRAMES] = {0};
    kernels_of(index)->interleave(left, right, 0.5F, joined, FRAMES);
    kernels_of(index)->add_deinterleaved(joined, gains, ears[0], ears[1], FRAMES);
    kernels_of(index)->interleave(right, NULL, 2, joined, FRAMES);
    kernels_of(index)->add_deinterleaved(joined, NULL, ears[0], ears[1], FRAMES);
    for (int n = 0; n < FRAMES; n++) {
        assert_near(ears[0][n], 0.5 * gains[n] * left[n] + 2 * right[n], 1e-6);
        assert_near(ears[1][n], 0.5 * gains[n] * right[n], 1e-6);
    }
}

TEST_LOOP(products_are_those_of_complex_numbers, index, 2)
{
    const float *b = response_noise(NOISE), *const a[] = {b + 700, b + 300, b + 500};
    float sum[2 * BINS];
    kernels_of(index)->sum_products(a, b, TW_COUNT(a), sum, BINS);
    for (size_t i = 0; i < TW_COUNT(sum); i += 2) {
        double complex expected = 0;
        for (size_t k = 0; k < TW_COUNT(a); k++) {
            const float *y = b + k * TW_COUNT(sum) + i;
            expected += (a[k][i] + I * a[k][i + 1]) * (y[0] + I * y[1]);
        }
        assert_near(cabs(sum[i] + I * sum[i + 1] - expected), 0, 1e-6);
    }
}
