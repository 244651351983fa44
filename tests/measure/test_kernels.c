#include "base/random.h"
#include "dsp/fft.h"
#include "measure/filter_bank.h"
#include "measure/welch.h"
#include "support/test.h"

TEST(the_welch_kernel_matches_its_scalar_reference)
{
    enum { BINS = 23 };
    struct {
        double reference[BINS], wet[BINS];
        double complex cross[BINS];
    } plain = {0}, fast = {0};
    tw_random random = {TW_DEFAULT_SEED};
    for (int window = 0; window < 3; window++) {
        float complex bins[2 * BINS];
        for (size_t k = 0; k < TW_COUNT(bins); k++)
            bins[k] = (float complex)cexp(I * tw_random_normal(&random)) * (float)(k + 1);
        tw_channel_pair plain_pair = {plain.reference, plain.wet, plain.cross};
        tw_channel_pair fast_pair = {fast.reference, fast.wet, fast.cross};
        tw_welch_add(&plain_pair, bins, bins + BINS, 0, BINS);
        TW_KERNEL(tw_welch_add)(&fast_pair, bins, bins + BINS, 0, BINS);
    }
    ck_assert_mem_eq(&fast, &plain, sizeof plain);
}

static const double rates_hz[] = {8000, 48000, 384000};

TEST_LOOP(the_band_kernel_matches_its_scalar_reference, i, TW_COUNT(rates_hz))
{
    enum { FRAMES = 512, CHANNELS = 2, BLOCKS = 200 };
    const double low_hz[TW_BAND_GROUP] = {17.8, 89, 891, 2818};
    tw_band_filter filters[TW_BAND_GROUP];
    for (int band = 0; band < TW_BAND_GROUP; band++)
        filters[band] = tw_band_filter_design(low_hz[band], 1.259 * low_hz[band], rates_hz[i]);

    tw_band_state plain_state[TW_BAND_GROUP] = {0}, fast_state[TW_BAND_GROUP] = {0};
    double plain[TW_BAND_GROUP] = {0}, fast[TW_BAND_GROUP] = {0};
    tw_random random = {TW_DEFAULT_SEED};
    for (int block = 0; block < BLOCKS; block++) {
        float samples[CHANNELS * FRAMES];
        for (size_t n = 0; n < TW_COUNT(samples); n++)
            samples[n] = (float)tw_random_between(&random, -1, 1);
        tw_band_group_add(filters, plain_state, samples + 1, CHANNELS, FRAMES, plain);
        TW_KERNEL(tw_band_group_add)(filters, fast_state, samples + 1, CHANNELS, FRAMES, fast);
    }
    for (int band = 0; band < TW_BAND_GROUP; band++)
        assert_near(fast[band] / plain[band], 1, 1e-9);
}
