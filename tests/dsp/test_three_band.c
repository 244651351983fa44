#include "support/test.h"

#include "base/units.h"
#include "dsp/three_band.h"
#include "support/response.h"

static const double rates_hz[] = {8000, 44100, 48000, 96000, 384000};

static size_t frames_at(double rate_hz)
{
    return (size_t)(rate_hz / 40);
}

static const float *impulse_through(const tw_three_gains *gains, double rate_hz)
{
    tw_three_band filter = tw_three_band_at(rate_hz);
    float *samples = response_impulse(frames_at(rate_hz));
    tw_three_band_process(&filter, gains, gains, samples, frames_at(rate_hz));
    return samples;
}

static double magnitude(const float *impulse, double rate_hz, double hz)
{
    return cabs(response_at(impulse, frames_at(rate_hz), hz / rate_hz));
}

TEST_LOOP(unit_gains_sum_flat, index, TW_COUNT(rates_hz))
{
    double rate_hz = rates_hz[index];
    const float *impulse = impulse_through(&(tw_three_gains){{1, 1, 1}}, rate_hz);
    for (int i = 0; i <= 20; i++)
        assert_near(magnitude(impulse, rate_hz, rate_hz / 2 * pow(0.7, i)), 1, 1e-6);
}

TEST_LOOP(each_crossover_is_6_db_down, index, TW_COUNT(rates_hz))
{
    double rate_hz = rates_hz[index];
    const float *low = impulse_through(&(tw_three_gains){{1, 0, 0}}, rate_hz);
    const float *mid = impulse_through(&(tw_three_gains){{0, 1, 0}}, rate_hz);
    const float *high = impulse_through(&(tw_three_gains){{0, 0, 1}}, rate_hz);
    assert_near(magnitude(low, rate_hz, 355), 0.5, 1e-6);
    assert_near(magnitude(high, rate_hz, 1400), magnitude(mid, rate_hz, 1400), 1e-6);
}

TEST_LOOP(the_formulas_are_those_of_the_filter, index, TW_COUNT(rates_hz))
{
    double rate_hz = rates_hz[index], loss_db[TW_THREE_BANDS];
    const tw_three_gains gains = {{0.5, 0.03, 0.2}};
    const float *impulse = impulse_through(&gains, rate_hz);
    for (int i = 1; i <= 20; i++) {
        double hz = rate_hz / 2 * pow(0.7, i);
        assert_near(tw_three_band_magnitude(&gains, rate_hz, hz), magnitude(impulse, rate_hz, hz),
                    1e-6);
    }
    tw_three_band_overlap overlap = tw_three_band_overlap_at(rate_hz);
    response_losses(impulse, frames_at(rate_hz), rate_hz, tw_bands_usual(TW_BANDS_THREE_CENTRES),
                    loss_db);
    for (int i = 0; i < TW_THREE_BANDS; i++)
        assert_near(tw_loss_db(tw_three_band_tau(&overlap, &gains, i)), loss_db[i], 0.001);
}

TEST(gains_ramp_across_the_block)
{
    enum { FRAMES = 1000 };
    const tw_three_gains loud = {{1, 1, 1}}, silent = {{0, 0, 0}};
    tw_three_band steady = tw_three_band_at(48000), ramped = steady;
    float *whole = response_noise(FRAMES), *faded = response_noise(FRAMES);
    tw_three_band_process(&steady, &loud, &loud, whole, FRAMES);
    tw_three_band_process(&ramped, &silent, &loud, faded, FRAMES);
    for (int n = 0; n < FRAMES; n++)
        assert_near(faded[n], whole[n] * (n + 1.0) / FRAMES, 1e-6);
}

/* (n0 + n1 s + n2 s^2) / (1 + sqrt(2) s + s^2) by the bilinear transform, in place. */
static void biquad(double *x, size_t frames, double cycles, double n0, double n1, double n2)
{
    double k = tan(TW_PI * cycles), a0 = k * k + sqrt(2) * k + 1, first = 0, second = 0;
    for (size_t n = 0; n < frames; n++) {
        double y = (n0 * k * k + n1 * k + n2) / a0 * x[n] + first;
        first = 2 * ((n0 * k * k - n2) * x[n] - (k * k - 1) * y) / a0 + second;
        second = ((n0 * k * k - n1 * k + n2) * x[n] - (k * k - sqrt(2) * k + 1) * y) / a0;
        x[n] = y;
    }
}

TEST_LOOP(each_kernel_matches_a_tree_of_biquads, index, TW_COUNT(rates_hz))
{
    enum { BLOCK = 1003, FRAMES = 4 * BLOCK };
    static double low[FRAMES], mid[FRAMES], high[FRAMES];
    double rate_hz = rates_hz[index];
    float *chosen = response_noise(FRAMES), *scalar = response_noise(FRAMES);
    for (int n = 0; n < FRAMES; n++)
        low[n] = mid[n] = high[n] = chosen[n] = scalar[n] = (scalar[n] + sinf((float)n / 300)) / 2;
    for (int twice = 0; twice < 2; twice++) {
        biquad(low, FRAMES, 355 / rate_hz, 1, 0, 0);
        biquad(mid, FRAMES, 355 / rate_hz, 0, 0, 1);
        biquad(mid, FRAMES, 1400 / rate_hz, 1, 0, 0);
        biquad(high, FRAMES, 355 / rate_hz, 0, 0, 1);
        biquad(high, FRAMES, 1400 / rate_hz, 0, 0, 1);
    }
    biquad(low, FRAMES, 1400 / rate_hz, 1, -sqrt(2), 1);

    const tw_three_gains gains[] = {
        {{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}, {{0.5, 0.1, 0.01}}, {{0.5, 0.1, 0.01}}};
    tw_three_band first = tw_three_band_at(rate_hz), second = first;
    for (size_t n = 0; n < FRAMES; n++) {
        const tw_three_gains *from = &gains[n / BLOCK], *to = from + 1;
        if (n % BLOCK == 0) {
            tw_three_band_process(&first, from, to, chosen + n, BLOCK);
            tw_three_band_scalar(&second, from, to, scalar + n, BLOCK);
        }
        double gone = (double)(n % BLOCK + 1) / BLOCK, bands[] = {low[n], mid[n], high[n]}, sum = 0;
        for (int b = 0; b < TW_THREE_BANDS; b++)
            sum += bands[b] * ((1 - gone) * from->band[b] + gone * to->band[b]);
        assert_near(scalar[n], sum, 1e-7);
        assert_near(chosen[n], sum, 5e-7);
    }
}
