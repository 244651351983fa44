#include "material/library.h"
#include "material/plausible.h"
#include "material/predict.h"
#include "support/test.h"

#include <math.h>

enum { THIRD_63 = 5, THIRD_200 = 10, THIRD_400 = 13, THIRD_1000 = 17, THIRD_2000 = 20 };

static tw_material predicted(const char *name)
{
    tw_material_spec spec;
    tw_material material;
    assert_ok(tw_predict(name, &spec, &test_error));
    assert_ok(tw_material_init(&material, &spec, &test_error));
    return material;
}

static double loss_db(const char *name, int third)
{
    return predicted(name).spec.loss_db.value[third];
}

TEST(worked_frequencies)
{
    tw_construction glass;
    assert_ok(tw_construction_parse("glass:6mm", &glass, &test_error));
    assert_near(glass.leaves[0].coincidence_hz, 2080, 5);
    assert_near(tw_resonance_hz(8.2, 8.2, 0.09), 99, 0.5);
}

TEST(a_leaf_follows_the_mass_law_and_dips_at_coincidence)
{
    assert_near(loss_db("glass:6mm", THIRD_1000), 20 * log10(15 * 1000) - 47, 1e-9);
    double dip_db = loss_db("glass:6mm", THIRD_2000);
    ck_assert(dip_db < loss_db("glass:6mm", THIRD_2000 - 1));
    ck_assert(dip_db < loss_db("glass:6mm", THIRD_2000 + 1));
    /* At 10 kHz: 61.10 dB of mass, and 10 log10(2 * 0.00481 * 10000 / (pi * 2079)) = -18.32. */
    assert_near(loss_db("glass:6mm", THIRD_1000 + 10), 42.78, 0.01);
}

TEST(two_leaves_move_as_one_and_then_gain_18_db_an_octave)
{
    const char *wall = "gypsum:10mm+90mm+gypsum:10mm";
    assert_near(loss_db(wall, THIRD_63), loss_db("gypsum:20mm", THIRD_63), 1e-9);
    assert_near(loss_db(wall, THIRD_400) - loss_db(wall, THIRD_200), 18, 1e-9);
    assert_near(loss_db(wall, THIRD_1000), 2 * loss_db("gypsum:10mm", THIRD_1000) + 6, 1e-9);
}

/* Sharp makes the air 1.8 times as stiff. */
TEST(the_rise_starts_at_sharps_resonance)
{
    double hz = sqrt(1.8) * tw_resonance_hz(8, 20, 0.05);
    double first_db = tw_mass_law_db(8, 2 * hz), second_db = tw_mass_law_db(20, 2 * hz);
    /* Sharp's constants are whole decibels. */
    assert_near(tw_double_leaf_db(first_db, second_db, 0.05, 2 * hz), tw_mass_law_db(28, hz) + 18,
                1);
}

TEST(studs_hold_a_wall_above_the_mass_law_by_a_constant)
{
    /* 10 log10(0.4 * 4353) - 6.02 - 18 */
    assert_near(loss_db("gypsum:10mm+90mm@400mm+gypsum:10mm", THIRD_1000),
                20 * log10(17.2 * 1000) - 47 + 8.39, 0.01);
    assert_near(loss_db("gypsum:10mm+90mm@400mm+osb:18mm", THIRD_1000),
                loss_db("osb:18mm+90mm@400mm+gypsum:10mm", THIRD_1000), 1e-9);
}

TEST(the_extremes_are_materials)
{
    assert_near(loss_db("osb:0.1mm+1mm+osb:0.1mm", THIRD_63), 0, 0);
    assert_near(loss_db("steel:500mm+1000mm+steel:500mm", THIRD_1000 + 10), 200, 0);
}

/* The RMS errors over the octaves from 125 to 4000 Hz that reports/prediction.md gives. */
static const struct {
    const char *lab, *name;
    double rms_db;
} specimens[] = {
    {"glass_6mm_agc", "glass:6mm", 1.4},
    {"glass_6mm_quirt", "glass:6mm", 2.9},
    {"gypsum_sheet", "gypsum:12.7mm", 3.6},
    {"plywood_19mm", "plywood:19mm", 3.0},
    {"brick_95mm", "brick:95mm", 3.5},
    {"brick_203mm", "brick:203mm", 7.4},
    {"concrete_152mm_pca", "concrete:152mm", 5.3},
    {"stud_wood_insulated", "gypsum:13mm+90mm@406mm+gypsum:13mm", 6.5},
    {"stud_wood_resilient", "gypsum:13mm+103mm+gypsum:13mm", 8.7},
    {"double_glazing_4_16_4", "glass:4mm+16mm+glass:4mm", 15.9},
};

TEST_LOOP(the_error_against_labs_is_as_documented, index, TW_COUNT(specimens))
{
    tw_library *library;
    const tw_material *lab, *ours;
    assert_ok(tw_library_create(&library, &test_error));
    assert_ok(tw_library_find(library, specimens[index].lab, &lab, &test_error));
    assert_ok(tw_library_find(library, specimens[index].name, &ours, &test_error));
    tw_bands bands = tw_bands_usual(TW_BANDS_OCTAVE);
    tw_spectrum measured = tw_material_spectrum(lab, bands);
    tw_spectrum computed = tw_material_spectrum(ours, bands);
    double squares = 0;
    for (int band = 0; band < bands.count; band++)
        squares += pow(10 * log10(measured.tau[band] / computed.tau[band]), 2);
    assert_near(sqrt(squares / bands.count), specimens[index].rms_db, 0.05);
    tw_library_destroy(library);
}

static const char *const faults[][2] = {
    {"glas:6mm", "did you mean 'glass'"},
    {"glass:6", "'6' is not a length in mm"},
    {"glass:6,5mm", "'6,5mm' is not a length in mm"},
    {"glass:0mm", "a leaf is 0 mm, but must be from 0.1 to 500"},
    {"glass:6mm+12mm", "only one leaf, or two with a cavity"},
    {"glass:4mm+12mm+glass:4mm+12mm+glass:4mm", "only one leaf, or two with a cavity"},
    {"glass:6mm+0mm+glass:6mm", "a cavity is 0 mm"},
    {"glass:6mm+12mm+6mm", "'6mm' is not a leaf"},
    {"osb:9mm+90mm@4mm+osb:9mm", "the spacing of studs is 4 mm"},
};

TEST_LOOP(a_bad_name_is_refused_with_its_cause, index, TW_COUNT(faults))
{
    tw_material_spec spec;
    assert_bad_input(tw_predict(faults[index][0], &spec, &test_error), faults[index][1]);
}

static void keep_warning(void *user, const char *message)
{
    *(const char **)user = test_format("%s", message);
}

/* For the placard of one built-in material, said to have this mass. */
static const char *warning_for(const char *name, double mass_kg_m2)
{
    const char *warning = "";
    tw_library *library;
    const tw_material *found;
    assert_ok(tw_library_create(&library, &test_error));
    assert_ok(tw_library_find(library, name, &found, &test_error));
    tw_material material = *found;
    material.spec.surface_mass_kg_m2 = mass_kg_m2;
    tw_run *run = tw_run_create(keep_warning, (void *)&warning);
    tw_warn_if_implausible(&material, run);
    tw_run_destroy(run);
    tw_library_destroy(library);
    return warning;
}

TEST(a_wrong_mass_is_implausible_but_a_good_double_wall_is_not)
{
    assert_contains(warning_for("concrete_200mm", 4.6), "implausibly high");
    assert_contains(warning_for("glass_6mm", 2500), "implausibly low");
    ck_assert_str_eq(warning_for("stud_wood_resilient", 17), "");
    ck_assert_str_eq(warning_for("stud_steel_insulated", 22), "");
}
