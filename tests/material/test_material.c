#include "material/material.h"
#include "support/test.h"

#include <math.h>

static const double glass_db[] = {18, 23, 30, 35, 27, 32};

/* From 125 Hz up. NAN leaves a band out. */
static tw_band_values octaves(const double values[6])
{
    static const char *const labels[] = {"125", "250", "500", "1k", "2k", "4k"};
    tw_band_values given = {0};
    for (size_t i = 0; i < TW_COUNT(labels); i++)
        if (!isnan(values[i]))
            assert_ok(tw_band_values_set(&given, labels[i], values[i], &test_error));
    return given;
}

static const tw_material *make(tw_material_spec spec)
{
    tw_material *material = test_alloc(1, sizeof *material);
    spec.name = "specimen";
    assert_ok(tw_material_init(material, &spec, &test_error));
    return material;
}

static int third_at(double hz)
{
    return tw_band_labelled(tw_bands_all(TW_BANDS_THIRD), hz);
}

static double third_db(const tw_material *material, double hz)
{
    return tw_spectrum_loss_db(&material->thirds, third_at(hz));
}

static double octave_db(const tw_material *material, double thickness_m, int octave)
{
    tw_spectrum scratch;
    return tw_spectrum_loss_db(
        tw_material_layer(material, tw_bands_usual(TW_BANDS_OCTAVE), thickness_m, &scratch),
        octave);
}

TEST(glass_folds_to_the_worked_three_bands)
{
    const tw_material *glass = make((tw_material_spec){.loss_db = octaves(glass_db)});
    static const double worked_db[] = {19.8, 31.8, 28.8};
    for (int i = 0; i < 3; i++) {
        assert_near(tw_spectrum_loss_db(&glass->three, i), worked_db[i], 0.05);
        ck_assert_int_eq(glass->three.flags[i], 0);
    }
}

TEST(thirds_from_octaves_are_flagged_but_the_octaves_are_exact_and_are_not)
{
    const tw_material *glass = make((tw_material_spec){.loss_db = octaves(glass_db)});
    tw_spectrum folded = tw_material_spectrum(glass, tw_bands_usual(TW_BANDS_OCTAVE));
    for (int i = 0; i < 6; i++) {
        assert_near(tw_spectrum_loss_db(&folded, i), glass_db[i], 1e-9);
        ck_assert_int_eq(folded.flags[i], 0);
    }
    for (int third = 0; third < TW_THIRDS; third++) {
        bool within = third >= third_at(100) && third <= third_at(5000);
        ck_assert_int_eq(glass->thirds.flags[third],
                         within ? TW_BAND_INTERPOLATED : TW_BAND_EXTRAPOLATED);
    }
}

TEST(a_missing_octave_is_interpolated_and_flagged)
{
    const double gapped_db[] = {10, 20, NAN, 40, 45, 50};
    const tw_material *gapped = make((tw_material_spec){.loss_db = octaves(gapped_db)});
    tw_spectrum folded = tw_material_spectrum(gapped, tw_bands_usual(TW_BANDS_OCTAVE));
    assert_near(tw_spectrum_loss_db(&folded, 2), 30, 1e-9);
    for (int i = 0; i < 6; i++)
        ck_assert_int_eq(folded.flags[i], i == 2 ? TW_BAND_INTERPOLATED : 0);
}

TEST(beyond_the_data_the_loss_goes_on_for_one_octave_and_then_holds)
{
    tw_material_spec spec = {0};
    assert_ok(tw_band_values_set(&spec.loss_db, "400", 10, &test_error));
    assert_ok(tw_band_values_set(&spec.loss_db, "630", 40, &test_error));
    const tw_material *material = make(spec);
    static const double expected[][2] = {{20, 5},    {200, 5},   {250, 6},   {315, 8},
                                         {400, 10},  {500, 25},  {630, 40},  {800, 42},
                                         {1250, 46}, {1600, 46}, {20000, 46}};
    for (size_t i = 0; i < TW_COUNT(expected); i++)
        assert_near(third_db(material, expected[i][0]), expected[i][1], 1e-9);
    ck_assert_int_eq(material->thirds.flags[third_at(315)], TW_BAND_EXTRAPOLATED);
    ck_assert_int_eq(material->thirds.flags[third_at(400)], 0);
    ck_assert_int_eq(material->thirds.flags[third_at(500)], TW_BAND_INTERPOLATED);
}

TEST(an_undercut_door_gives_the_worked_loss_in_every_band)
{
    const tw_material *door =
        make((tw_material_spec){.loss_db = tw_band_values_flat(30), .leak = 0.013 / 2.1});
    for (int third = 0; third < TW_THIRDS; third++) {
        assert_near(tw_spectrum_loss_db(&door->thirds, third), 21.44, 0.005);
        ck_assert_int_eq(door->thirds.flags[third], 0);
    }
}

TEST(thickness_adds_the_slope_for_each_doubling_and_stops_at_no_loss)
{
    const double slopes_db[] = {6, 5, 4, 3, 2, 0};
    const tw_material *glass = make((tw_material_spec){
        .loss_db = octaves(glass_db), .slope_db = octaves(slopes_db), .thickness_m = 0.006});
    for (int i = 0; i < 6; i++) {
        assert_near(octave_db(glass, 0.024, i), glass_db[i] + 2 * slopes_db[i], 1e-9);
        assert_near(octave_db(glass, 0.003, i), glass_db[i] - slopes_db[i], 1e-9);
        assert_near(octave_db(glass, 0, i), glass_db[i], 1e-9);
    }
    assert_near(octave_db(glass, 1e-6, 0), 0, 0);
    assert_near(tw_material_doublings(glass, 0.00075), -3, 1e-12);
}

TEST(a_thicker_panel_does_not_close_its_leak)
{
    const tw_material *door = make((tw_material_spec){.loss_db = tw_band_values_flat(30),
                                                      .slope_db = tw_band_values_flat(10),
                                                      .thickness_m = 0.04,
                                                      .leak = 0.01});
    assert_near(octave_db(door, 0.08, 0), -10 * log10(0.99 * 1e-4 + 0.01), 1e-9);
}

TEST(without_a_slope_a_layer_is_the_materials_own_spectrum)
{
    const tw_material *glass =
        make((tw_material_spec){.loss_db = octaves(glass_db), .thickness_m = 0.006});
    tw_spectrum scratch;
    ck_assert_ptr_eq(tw_material_layer(glass, tw_bands_all(TW_BANDS_THIRD), 1, &scratch),
                     &glass->thirds);
    ck_assert_ptr_eq(tw_material_layer(glass, tw_bands_all(TW_BANDS_THREE), 1, &scratch),
                     &glass->three);
    assert_near(tw_material_doublings(glass, 1), 0, 0);
}

TEST(absorption_fills_every_third_and_is_at_most_one)
{
    const double given[] = {0.1, 0.2, NAN, 0.6, 0.9, 1.1};
    const tw_material *material =
        make((tw_material_spec){.loss_db = octaves(glass_db), .absorption = octaves(given)});
    assert_near(material->absorption[third_at(20)], 0.1, 1e-12);
    assert_near(material->absorption[third_at(630)], 0.4, 1e-12);
    assert_near(material->absorption[third_at(20000)], 1, 0);
}

TEST(a_bad_spec_is_refused_with_its_cause)
{
    const tw_band_values wall = tw_band_values_flat(30);
    const struct {
        tw_material_spec spec;
        const char *words;
    } cases[] = {
        {{.loss_db = wall}, "needs a name"},
        {{.name = "w"}, "material 'w': it has no loss_db"},
        {{.name = "w", .loss_db = tw_band_values_flat(-30)}, "drop the minus signs"},
        {{.name = "w", .loss_db = octaves((double[]){1, -2, 3, 4, 5, 6})}, "-2 at 250 Hz"},
        {{.name = "w", .loss_db = tw_band_values_flat(NAN)}, "must be from 0 to 200"},
        {{.name = "w", .loss_db = wall, .thickness_m = 45}, "thickness_m is 45"},
        {{.name = "w", .loss_db = wall, .leak = 1.5}, "leak is 1.5"},
        {{.name = "w", .loss_db = wall, .absorption = wall}, "absorption is 30, but"},
        {{.name = "w", .loss_db = wall, .slope_db = tw_band_values_flat(4)}, "needs thickness_m"}};
    tw_material material;
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_bad_input(tw_material_init(&material, &cases[i].spec, &test_error), cases[i].words);
}
