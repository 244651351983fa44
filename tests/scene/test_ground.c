/* Loading `paths` and `ground`, and the warnings of settings that play no part. */
#include "support/scenes.h"

#include <string.h>

#define SOLIDS                                                                                     \
    "materials: [{name: turf, loss_db: 40, absorption: 0.6}]\n"                                    \
    "solids:\n"                                                                                    \
    "  - {name: slab, material: concrete_200mm, yaw_deg: 45,\n"                                    \
    "     box: {min: [-5, -5, 0.05], max: [5, 5, 0.25]}}\n"                                        \
    "screens: [{name: gobo, material: glass_6mm, centre: [-2, 0, 2], width_m: 1, height_m: 1}]\n"

#define ON_SLAB "trace scene.yaml --paths auto --set settings.ground=slab"

static void write_yard(const char *listener_at)
{
    write_scene("[0, 0, 1]", listener_at, SOLIDS);
}

TEST(the_ground_is_the_top_of_the_named_solid)
{
    write_yard("[3, 0, 1]");
    tw_query query;
    tw_scene *scene = open_query("scene.yaml", "settings.ground=slab", &query);
    ck_assert(scene->has_ground);
    assert_near(scene->ground_z_m, 0.25, 1e-9);
    close_query(scene, &query);
    scene = open_query("scene.yaml", "settings.ground=none", &query);
    ck_assert(!scene->has_ground);
    close_query(scene, &query);
    ck_assert_str_eq(thruwall(ON_SLAB).err, "");
}

TEST(what_cannot_be_a_ground_is_refused)
{
    write_yard("[3, 0, 1]");
    assert_exit(thruwall("trace scene.yaml --set settings.ground=slap"), 2,
                "unknown solid 'slap' (did you mean 'slab'?)");
    assert_exit(thruwall("trace scene.yaml --set settings.ground=gobo"), 2, "'gobo' is a screen");
    assert_exit(thruwall("trace scene.yaml --set sources.s.settings.ground=slab"), 2,
                "all sources share `ground`");
    write_file("slope.obj", "v -5 -5 0\nv 5 -5 0\nv 5 5 0.5\nv -5 5 0.5\nf 1 2 3 4\n");
    write_scene("[0, 0, 1]", "[3, 0, 1]",
                "solids: [{name: slope, material: concrete_200mm, mesh: slope.obj, up: z}]\n");
    assert_exit(thruwall("trace scene.yaml --set settings.ground=slope"), 2,
                "the top of 'slope' is no level face");
}

TEST(an_open_surface_may_be_the_ground)
{
    write_file("lawn.obj", "v -5 -5 0\nv 5 -5 0\nv 5 5 0\nv -5 5 0\nf 1 2 3 4\n");
    write_scene("[0, 0, 1]", "[3, 0, 1]",
                "solids: [{name: slab, material: concrete_200mm, mesh: lawn.obj, up: z}]\n");
    ck_assert_str_eq(thruwall(ON_SLAB).err, "");
}

TEST(a_mirror_that_does_not_hold_is_warned_of)
{
    write_yard("[3, 0, 1]");
    assert_exit(thruwall(ON_SLAB " --set solids.slab.material=turf"), 0, "absorbs up to 0.60");
    assert_exit(thruwall("trace scene.yaml --set settings.ground=slab"), 0,
                "`ground` mirrors nothing without `paths: auto`");
    write_yard("[3, 0, -1]");
    assert_exit(thruwall(ON_SLAB), 0, "listener 'l' is below the top of the ground 'slab'");
    /* The slab is turned, so this is within its bounds but not over it. */
    write_yard("{0: [3, 0, 1], 1: [4.5, 4.5, 1]}");
    assert_exit(thruwall(ON_SLAB), 0, "listener 'l' is beyond the sides of the ground 'slab'");
}

TEST(a_scan_marks_the_cases_off_the_ground)
{
    write_yard("[3, 0, 1]");
    csv cases = csv_of(thruwall_ok("scan scene.yaml --paths auto --set settings.ground=slab "
                                   "--grid x=7:7.2:0.2 --format csv"));
    ck_assert_str_eq(csv_text(cases, 0, "status"), "ok");
    ck_assert_str_eq(csv_text(cases, 1, "status"), "off_ground");
}

TEST(settings_that_auto_leaves_idle_are_warned_of)
{
    write_yard("[3, 0, 1]");
    assert_exit(thruwall("trace scene.yaml --paths auto --model stock"), 0,
                "changes nothing under the model `stock`");
    assert_exit(thruwall("trace scene.yaml --paths auto --diffraction utd"), 0,
                "`diffraction` plays no part");
    assert_exit(thruwall("trace scene.yaml --paths auto --set sources.s.settings.max_doorways=2"),
                0, "`max_doorways` plays no part");
    assert_exit(thruwall("trace scene.yaml --paths auto --set sources.s.settings.paths=declared"),
                0, "keeps its own paths, declared");
    ck_assert_str_eq(thruwall("trace scene.yaml --diffraction utd").err, "");
}

TEST(results_list_the_two_settings_only_once_they_are_used)
{
    write_yard("[3, 0, 1]");
    const char *plain = thruwall_ok("trace scene.yaml --table loss --format json");
    ck_assert(!strstr(plain, "declared") && !strstr(plain, "\"ground\""));
    assert_contains(plain, "\"rays_per_frame\": 32");
    const char *used = thruwall_ok(ON_SLAB " --format json");
    assert_contains(used, "\"paths\": \"auto\"");
    assert_contains(used, "\"ground\": \"slab\"");
    assert_contains(used, "\"rays_per_frame\": 2048");
    assert_contains(thruwall_ok(ON_SLAB " --set settings.rays_per_frame=32 --format json"),
                    "\"rays_per_frame\": 32");
}
