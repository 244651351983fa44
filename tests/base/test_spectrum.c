#include "support/test.h"

#include "base/spectrum.h"
#include "base/units.h"

TEST(bands_have_the_edges_of_iec_61260)
{
    tw_bands octaves = tw_bands_usual(TW_BANDS_OCTAVE), thirds = tw_bands_usual(TW_BANDS_THIRD);
    assert_near(tw_band_nominal_hz(octaves, 0), 125, 0);
    assert_near(tw_band_centre_hz(octaves, 0), 125.89, 0.005);
    assert_near(tw_band_low_hz(octaves, 3), 707.95, 0.005);
    assert_near(tw_band_high_hz(octaves, 3), 1412.54, 0.005);
    assert_near(tw_band_nominal_hz(thirds, thirds.count - 1), 5000, 0);
    assert_near(tw_band_high_hz(thirds, 10), 1122.02, 0.005);
}

TEST(a_range_picks_the_bands_whose_centres_it_holds)
{
    tw_bands bands;
    assert_ok(tw_bands_parse("octave", "50:10000", &bands, &test_error));
    ck_assert_int_eq(bands.count, 8);
    assert_near(tw_band_nominal_hz(bands, 0), 63, 0);
    assert_ok(tw_bands_parse("third", "50:10000", &bands, &test_error));
    ck_assert_int_eq(bands.count, 24);

    assert_bad_input(tw_bands_parse("third", "1:10", &bands, &test_error), "holds no band");
    assert_bad_input(tw_bands_parse("third", "50-100", &bands, &test_error), "LOW:HIGH");
    assert_bad_input(tw_bands_parse("three", "50:100", &bands, &test_error), "fixed");
    assert_bad_input(tw_bands_parse("fifth", NULL, &bands, &test_error), "unknown bands");
}

TEST(folding_takes_the_energy_mean)
{
    const double glass_db[] = {18, 23, 30, 35, 27, 32}, folded_db[] = {19.8, 31.8, 28.8};
    tw_spectrum glass = {.bands = tw_bands_usual(TW_BANDS_OCTAVE)};
    for (int i = 0; i < 6; i++)
        glass.tau[i] = tw_tau(glass_db[i]);
    glass.flags[5] = TW_BAND_EXTRAPOLATED;

    tw_spectrum three = tw_spectrum_fold(&glass, tw_bands_usual(TW_BANDS_THREE));
    for (int i = 0; i < 3; i++)
        assert_near(tw_spectrum_loss_db(&three, i), folded_db[i], 0.05);
    ck_assert_int_eq(three.flags[1], 0);
    ck_assert_int_eq(three.flags[2], TW_BAND_EXTRAPOLATED);
}

TEST(silence_is_a_finite_loss)
{
    assert_near(tw_loss_db(0), TW_MAX_LOSS_DB, 0);
}
