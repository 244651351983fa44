#include "base/random.h"
#include "detect/kernels.h"
#include "support/test.h"

#include <string.h>

enum { COUNT = 3 * TW_BIN_GROUP };

/* From silence, through the noise floor, to full scale. */
static const float levels[] = {0, 1e-4F, 1};

TEST_LOOP(the_detectors_kernels_match_their_scalar_references, i, TW_COUNT(levels))
{
    tw_random random = {TW_DEFAULT_SEED};
    float stereo[2 * COUNT], window[COUNT];
    float complex ears[4][COUNT];
    for (size_t k = 0; k < COUNT; k++) {
        window[k] = (float)tw_random_between(&random, 0, 1);
        for (size_t ear = 0; ear < 2; ear++)
            stereo[2 * k + ear] = levels[i] * (float)tw_random_normal(&random);
        for (size_t ear = 0; ear < 4; ear++) {
            float size = levels[i] * (float)tw_random_normal(&random);
            ears[ear][k] = size * (float complex)cexp(I * tw_random_normal(&random));
        }
    }

    for (int ear = 0; ear < 2; ear++) {
        float plain[COUNT], fast[COUNT];
        tw_window_ear(stereo, ear, window, COUNT, plain);
        TW_KERNEL(tw_window_ear)(stereo, ear, window, COUNT, fast);
        ck_assert_mem_eq(fast, plain, sizeof plain);
    }

    tw_covariance noise[COUNT], sound[COUNT], fast_sound[COUNT];
    tw_covary_bins(ears[0], ears[1], 0.3, COUNT, noise);
    tw_covary_bins(ears[2], ears[3], 0.7, COUNT, sound);
    TW_KERNEL(tw_covary_bins)(ears[2], ears[3], 0.7, COUNT, fast_sound);
    for (size_t k = 0; k < COUNT; k++)
        ck_assert(fast_sound[k].left == sound[k].left && fast_sound[k].right == sound[k].right &&
                  fast_sound[k].cross == sound[k].cross);

    tw_whitened_bin plain[COUNT], fast[COUNT];
    tw_whiten_bins(noise, sound, COUNT, plain);
    TW_KERNEL(tw_whiten_bins)(noise, sound, COUNT, fast);
    ck_assert_mem_eq(fast, plain, sizeof plain);

    tw_covariance fast_noise[COUNT];
    memcpy(fast_noise, noise, sizeof noise);
    tw_update_noise(noise, 0.9, sound, 0.1, COUNT);
    TW_KERNEL(tw_update_noise)(fast_noise, 0.9, sound, 0.1, COUNT);
    ck_assert_mem_eq(fast_noise, noise, sizeof noise);
}

TEST(a_z_is_wilson_and_hilfertys)
{
    const double expected = 40, variance = 2 / (9 * expected), ratios[] = {0.8, 1, 1.2, 1.5, 30};
    for (size_t i = 0; i < TW_COUNT(ratios); i++) {
        double squared = tw_z_squared(ratios[i] * expected, expected);
        assert_near(copysign(sqrt(fabs(squared)), squared),
                    (cbrt(ratios[i]) - 1 + variance) / sqrt(variance), 0.005);
    }
}

/* The loud sum is far past Pade's ratio, or under it and firing all the same. */
TEST_LOOP(the_search_for_an_onset_matches_its_scalar_reference, is_faint, 2)
{
    enum { SUMS = 23, LOUD = 9 };
    double observed[SUMS + 1] = {0}, expected[SUMS + 1] = {0}, plain_variances[SUMS],
                           fast_variances[SUMS];
    tw_random random = {TW_DEFAULT_SEED};
    for (size_t i = 0; i < SUMS; i++) {
        double ratio = i == LOUD ? (is_faint ? 1.4 : 9) : tw_random_between(&random, 0.9, 1.1);
        expected[i + 1] = expected[i] + 1000;
        observed[i + 1] = observed[i] + 1000 * ratio;
        plain_variances[i] = fast_variances[i] = tw_random_between(&random, 0.1, 1.5);
    }
    tw_onset_search plain = {observed, expected, 1, plain_variances, 0.01, TW_ONSET_Z, NULL};
    tw_onset_search fast = {observed, expected, 1, fast_variances, 0.01, TW_ONSET_Z, NULL};
    tw_search_sums(&plain, 0, SUMS);
    TW_KERNEL(tw_search_sums)(&fast, 0, SUMS);
    ck_assert_mem_eq(fast_variances, plain_variances, sizeof plain_variances);
    ck_assert(plain.found == plain_variances + LOUD && fast.found == fast_variances + LOUD);
    ck_assert(fast.highest == plain.highest);
}
