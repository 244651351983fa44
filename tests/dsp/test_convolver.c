#include "support/test.h"

#include "dsp/convolver.h"
#include "dsp/convolver_kernels.h"
#include "support/response.h"

enum { BLOCK = 32, FRAMES = 20 * BLOCK };

static double direct_sum(const float *taps, size_t tap_count, const float *input, size_t time)
{
    double sum = 0;
    for (size_t n = 0; n < tap_count && n <= time; n++)
        sum += (double)taps[n] * input[time - n];
    return sum;
}

static const size_t tap_counts[] = {1, BLOCK - 1, BLOCK, BLOCK + 1, 200};

TEST_LOOP(each_slot_gives_the_direct_sum_even_if_loaded_late, index, TW_COUNT(tap_counts))
{
    size_t tap_count = tap_counts[index];
    const float *input = response_noise(FRAMES), *taps[] = {input + 100, input + 350};
    tw_convolver *convolver = tw_convolver_create(BLOCK, tap_count, 2);
    tw_convolver_load(convolver, 0, taps[0]);
    for (size_t start = 0; start < FRAMES; start += BLOCK) {
        if (start == FRAMES / 2)
            tw_convolver_load(convolver, 1, taps[1]);
        tw_convolver_push(convolver, input + start);
        for (size_t slot = 0; slot < (start < FRAMES / 2 ? 1 : 2); slot++) {
            float output[BLOCK];
            tw_convolver_read(convolver, slot, output);
            for (size_t n = 0; n < BLOCK; n++)
                assert_near(output[n], direct_sum(taps[slot], tap_count, input, start + n), 1e-5);
        }
    }
    tw_convolver_destroy(convolver);
}

TEST(the_best_kernel_adds_the_same_products_as_the_scalar_reference)
{
    const float complex *noise = (const float complex *)response_noise(FRAMES);
    float complex scalar[BLOCK + 1] = {0}, best[BLOCK + 1] = {0};
    for (size_t bins = 1; bins <= TW_COUNT(scalar); bins++) {
        tw_add_products(scalar, noise + bins, noise + 3 * bins, bins);
        TW_KERNEL(tw_add_products)(best, noise + bins, noise + 3 * bins, bins);
        ck_assert_mem_eq(best, scalar, sizeof scalar);
    }
}
