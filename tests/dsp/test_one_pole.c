#include "support/test.h"

#include "base/units.h"
#include "dsp/one_pole.h"
#include "support/response.h"

TEST(stock_occlusion_has_its_worked_losses)
{
    const double expected_db[] = {14.1, 15.8, 23.2};
    tw_spectrum stock = tw_one_pole_spectrum(0.2, 1000, tw_bands_usual(TW_BANDS_THREE_CENTRES));
    for (int i = 0; i < 3; i++)
        assert_near(tw_spectrum_loss_db(&stock, i), expected_db[i], 0.1);
}

/* The integral of df / (f (1 + (f / fc)^2)) is -ln(1 + (fc / f)^2) / 2. */
TEST(the_spectrum_is_the_integral_of_the_analogue_curve)
{
    tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
    tw_spectrum muffled = tw_one_pole_spectrum(0.5, 700, octaves);
    tw_spectrum open = tw_one_pole_spectrum(1, INFINITY, octaves);
    for (int i = 0; i < octaves.count; i++) {
        double low = tw_band_low_hz(octaves, i), high = tw_band_high_hz(octaves, i);
        double integral = (log1p(pow(700 / low, 2)) - log1p(pow(700 / high, 2))) / 2;
        assert_near(muffled.tau[i], 0.25 * integral / log(high / low), 1e-10);
        assert_near(open.tau[i], 1, 0);
    }
}

static const struct {
    double rate_hz, tolerance_db;
} rates[] = {{8000, 0.05}, {16000, 0.02}, {44100, 0.002}, {48000, 0.002}, {384000, 0.002}};

TEST_LOOP(the_filter_agrees_with_its_spectrum, index, TW_COUNT(rates))
{
    const double cutoffs_hz[] = {100, 1000, 30000};
    double rate_hz = rates[index].rate_hz, loss_db[3];
    size_t frames = (size_t)(rate_hz / 20);
    tw_bands centres = tw_bands_usual(TW_BANDS_THREE_CENTRES);
    for (size_t c = 0; c < TW_COUNT(cutoffs_hz); c++) {
        tw_one_pole pole = tw_one_pole_at(cutoffs_hz[c], rate_hz);
        float *samples = response_impulse(frames);
        tw_one_pole_process(&(tw_one_pole_state){0}, &pole, &pole, samples, frames);
        response_losses(samples, frames, rate_hz, centres, loss_db);
        tw_spectrum expected = tw_one_pole_spectrum(1, cutoffs_hz[c], centres);
        for (int i = 0; i < centres.count; i++)
            assert_near(loss_db[i], tw_loss_db(expected.tau[i]), rates[index].tolerance_db);
    }
}
