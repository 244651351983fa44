/* Solids of materials that have no slope, and so count as tested whatever their thickness. */
#include "support/scenes.h"

static const struct {
    const char *material, *more;
    double thickness_m;
    const char *warning; /* or NULL */
} walls[] = {{"brick_95mm", "", 1.5, "1500 mm of brick_95mm, but counts as the tested 95 mm"},
             {"brick_203mm", "", 0.02, "20 mm of brick_203mm, but counts as the tested 203 mm"},
             {"brick_95mm", "thickness: 1,", 0.1, "1000 mm of brick_95mm"},
             {"brick_95mm", "thickness: reference,", 1.5, NULL},
             {"brick_95mm", "", 0.3, NULL},
             {"furniture_wood", "", 1.5, NULL},
             {"double_glazing_4_16_4", "", 0.6, NULL},
             {"door_hollow", "", 0.3, NULL}};

TEST_LOOP(a_wall_far_from_its_tested_thickness_warns_and_a_hollow_thing_does_not, i,
          TW_COUNT(walls))
{
    write_scene(
        "[7, 0, 0]", "[0, 0, 0]",
        test_format(
            "solids: [{name: w, material: %s, %s box: {min: [4, -9, -9], max: [%g, 9, 9]}}]",
            walls[i].material, walls[i].more, 4 + walls[i].thickness_m));
    cli_outcome outcome = thruwall("trace scene.yaml");
    assert_exit(outcome, 0, walls[i].warning ? walls[i].warning : "");
    if (!walls[i].warning)
        ck_assert_str_eq(outcome.err, "");
}
