#include "support/test.h"

#include "dsp/direct_form.h"
#include "support/response.h"

/* Long enough for every width of loop, with some left over. */
enum { FRAMES = 2 * 64 + 8 + 3, TAPS = 48, NOISE = 1000 };

static double exact(const float *kernel, const float *input, size_t taps)
{
    double sum = 0;
    for (size_t k = 0; k < taps; k++)
        sum += (double)kernel[k] * input[k];
    return sum;
}

TEST_LOOP(each_kernel_adds_the_direct_sum, index, 8)
{
    size_t taps = (size_t[]){1, 8, 31, TAPS}[index / 2], frames = index % 2 ? FRAMES : 35;
    const float *noise = response_noise(NOISE), *kernel = noise + NOISE - TAPS;
    float *chosen = response_noise(FRAMES + 1), *scalar = response_noise(FRAMES + 1);
    tw_direct_form_add(kernel, taps, noise, chosen, frames);
    tw_direct_form_add_scalar(kernel, taps, noise, scalar, frames);
    for (size_t n = 0; n < frames; n++) {
        assert_near(scalar[n], noise[n] + exact(kernel, noise + n, taps), 1e-5);
        assert_near(chosen[n], scalar[n], 1e-5);
    }
    assert_near(chosen[frames], noise[frames], 0);
}

TEST(each_kernel_blends_two_direct_sums)
{
    const float *noise = response_noise(NOISE);
    tw_blended_read reads[FRAMES];
    float chosen[FRAMES], scalar[FRAMES];
    for (size_t n = 0; n < FRAMES; n++)
        reads[n] = (tw_blended_read){noise + 2 * n, noise + 400 + 3 * n, (float)n / FRAMES};
    tw_direct_form_blend(reads, TAPS, chosen, FRAMES);
    tw_direct_form_blend_scalar(reads, TAPS, scalar, FRAMES);
    for (int n = 0; n < FRAMES; n++) {
        tw_blended_read read = reads[n];
        assert_near(scalar[n],
                    (1 - read.weight) * exact(read.kernels, read.input, TAPS) +
                        read.weight * exact(read.kernels + TAPS, read.input, TAPS),
                    1e-5);
        assert_near(chosen[n], scalar[n], 1e-5);
    }
}
