#include "support/test.h"

#include "base/units.h"
#include "dsp/sinc.h"
#include "support/response.h"

enum { TAPS = 300, SUM_TAPS = TAPS + 50 };

static const float *shifted(const float *taps, double shift_frames)
{
    float *prepared = test_alloc(tw_sinc_prepared_size(TAPS), sizeof *prepared);
    float *sum = test_alloc(SUM_TAPS, sizeof *sum);
    tw_sinc_prepare(taps, TAPS, prepared);
    tw_sinc_add_shifted(prepared, TAPS, shift_frames, 1, sum, SUM_TAPS);
    return sum;
}

TEST(whole_shifts_are_exact)
{
    const float *taps = response_noise(TAPS);
    ck_assert_mem_eq(shifted(taps, 7) + 7, taps, TAPS * sizeof *taps);
    ck_assert_mem_eq(shifted(taps, -90), taps + 90, (TAPS - 90) * sizeof *taps);
}

TEST_LOOP(the_short_sinc_gives_what_the_long_one_would, index, 12)
{
    double shift_frames = -80.5 + 14.085 * index, error = 0, energy = 0;
    const float *taps = response_noise(TAPS), *sum = shifted(taps, shift_frames);
    for (int n = 0; n < SUM_TAPS; n++) {
        double expected = 0;
        for (int k = 0; k < TAPS; k++) {
            double angle = TW_PI * (n - shift_frames - k), edge = angle / TW_SINC_HALF_WIDTH;
            if (fabs(edge) < TW_PI)
                expected +=
                    taps[k] * sin(angle) / angle * (0.42 + 0.5 * cos(edge) + 0.08 * cos(2 * edge));
        }
        error += pow(sum[n] - expected, 2);
        energy += expected * expected;
    }
    ck_assert_double_lt(10 * log10(error / energy), -100);
}
