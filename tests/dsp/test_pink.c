#include "support/test.h"

#include "dsp/pink.h"

#include <math.h>

enum { BINS = 1001 };

TEST(edge_bins_count_by_the_part_that_the_band_covers)
{
    const double power[] = {100, 100, 3, 5, 7, 100, 100};
    double expected = 3 * log(25.0 / 22) + 5 * log(35.0 / 25) + 7 * log(36.0 / 35);
    assert_near(tw_pink_mean(power, TW_COUNT(power), 10, 22, 36), expected / log(36.0 / 22), 1e-12);
    assert_near(tw_pink_mean(power, TW_COUNT(power), 10, 31, 32), 5, 1e-12);
    assert_near(tw_pink_mean(power, TW_COUNT(power), 10, 25, 35), 5, 1e-12);
}

TEST(a_sampled_slope_has_the_mean_of_its_integral)
{
    double power[BINS];
    for (int bin = 0; bin < BINS; bin++)
        power[bin] = 4.0 * bin * bin;
    double expected = (1413.0 * 1413 - 707.9 * 707.9) / 2 / log(1413 / 707.9);
    assert_near(tw_pink_mean(power, BINS, 2, 707.9, 1413) / expected, 1, 1e-5);
}

TEST(a_band_ends_at_nyquist)
{
    const double power[] = {1, 1, 1, 2, 2};
    assert_near(tw_pink_mean(power, TW_COUNT(power), 10, 30, 60), 2, 1e-12);
    assert_near(tw_pink_mean(power, TW_COUNT(power), 10, 40, 60), 0, 0);
}

static double power_law(double hz, const void *exponent)
{
    return pow(hz, *(const double *)exponent);
}

TEST(a_function_has_the_mean_of_its_integral)
{
    const double exponents[] = {-12, -2, 1, 8};
    for (size_t i = 0; i < TW_COUNT(exponents); i++) {
        double n = exponents[i], expected = (pow(355, n) - pow(89, n)) / n / log(355.0 / 89);
        assert_near(tw_pink_mean_of(power_law, &n, 89, 355) / expected, 1, 1e-7);
    }
}
