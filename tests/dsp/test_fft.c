#include "base/random.h"
#include "dsp/fft.h"
#include "dsp/fft_kernels.h"
#include "support/test.h"

/* The smallest, and those of Welch's method at 8, 48 and 96 kHz. */
static const size_t long_sizes[] = {96, 12288, 49152, 98304};

TEST_LOOP(a_long_fft_agrees_with_one_in_double_precision, i, TW_COUNT(long_sizes))
{
    size_t size = long_sizes[i];
    tw_long_fft *fft = tw_long_fft_create(size);
    tw_fft *exact = tw_fft_create(size);
    tw_random random = {TW_DEFAULT_SEED};
    for (size_t n = 0; n < size; n++)
        exact->samples[n] = fft->samples[n] = (float)tw_random_normal(&random);
    tw_long_fft_forward(fft);
    tw_fft_forward(exact);

    double worst = 0, error = 0, power = 0;
    for (size_t k = 0; k <= size / 2; k++) {
        worst = fmax(worst, cabs(fft->bins[k] - exact->bins[k]));
        error += tw_power(fft->bins[k] - exact->bins[k]);
        power += tw_power(exact->bins[k]);
    }
    /* A float's rounding grows as the root of the number of stages, and a bin is sqrt(size). */
    double expected = 0x1p-24 * sqrt(log2((double)size));
    assert_near(sqrt(error / power), 0, expected);
    assert_near(worst / sqrt((double)size), 0, 5 * expected);
    tw_long_fft_destroy(fft);
    tw_fft_destroy(exact);
}

TEST(the_long_ffts_kernels_match_their_scalar_references)
{
    enum { HALF = 40 };
    float complex scalar[HALF + 1], fast[HALF + 1], twiddles[HALF + 1];
    tw_random random = {TW_DEFAULT_SEED};
    for (size_t k = 0; k <= HALF; k++) {
        scalar[k] = fast[k] = (float complex)cexp(I * tw_random_normal(&random)) * (float)(k + 1);
        twiddles[k] = (float complex)cexp(I * tw_random_normal(&random));
    }
    tw_fft_twiddle(scalar, twiddles, HALF);
    TW_KERNEL(tw_fft_twiddle)(fast, twiddles, HALF);
    ck_assert_mem_eq(fast, scalar, sizeof scalar);
    tw_fft_unpack_real(scalar, twiddles, HALF);
    TW_KERNEL(tw_fft_unpack_real)(fast, twiddles, HALF);
    ck_assert_mem_eq(fast, scalar, sizeof scalar);
}
