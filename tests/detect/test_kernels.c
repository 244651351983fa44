#include "base/random.h"
#include "detect/kernels.h"
#include "support/test.h"

enum { COUNT = 3 * TW_BIN_GROUP };

/* From silence, through the noise floor, to full scale. */
static const float levels[] = {0, 1e-4F, 1};

TEST_LOOP(the_detectors_kernels_match_their_plain_twins, i, TW_COUNT(levels))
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
}
