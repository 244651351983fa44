/* The command `wave`, on small cases at 125 Hz. tests/wave holds the solver to exact answers. */
#include "support/scenes.h"

#include "base/file.h"

#include <string.h>

#define WAVE "wave scene.yaml --range 125:125 --jobs 1 "
#define COARSE WAVE "--step 0.15 " /* quicker than a small room's usual step */

/* A closed room of 3 x 2.4 x 2 m, which a partition of 20 dB cuts in two at x = 2. */
static void write_rooms(const char *source_at, const char *listener_at)
{
    write_scene(source_at, listener_at,
                "materials: [{name: m, loss_db: 20, absorption: 0.3}]\n"
                "solids:\n"
                "- {name: floor, material: m, box: {min: [-1, -1, -1], max: [4, 3.4, 0]}}\n"
                "- {name: roof, material: m, box: {min: [-1, -1, 2], max: [4, 3.4, 3]}}\n"
                "- {name: west, material: m, box: {min: [-1, -1, 0], max: [0, 3.4, 2]}}\n"
                "- {name: east, material: m, box: {min: [3, -1, 0], max: [4, 3.4, 2]}}\n"
                "- {name: south, material: m, box: {min: [0, -1, 0], max: [3, 0, 2]}}\n"
                "- {name: north, material: m, box: {min: [0, 2.4, 0], max: [3, 3.4, 2]}}\n"
                "- {name: partition, material: m, box: {min: [2, 0, 0], max: [2.2, 2.4, 2]}}");
}

TEST(free_field_has_no_loss_and_the_text_shows_the_plan)
{
    write_scene("[0, 0, 0]", "[1.5, 0.4, 0.2]", "");
    csv cases = csv_of(thruwall_ok("wave scene.yaml --range 125:125 --format csv"));
    assert_column(cases, "loss_125_db", 0, 0.1);
    ck_assert_str_eq(csv_text(cases, 0, "status"), "ok");
    assert_contains(thruwall_ok(WAVE), "points_per_wavelength");
}

TEST_LOOP(a_sealed_wall_passes_its_placard_whatever_the_model, index, 3)
{
    static const char *const models[] = {"physical", "game", "stock"};
    write_rooms("[0.7, 1.1, 1]", "[2.6, 1.3, 1]");
    csv cases =
        csv_of(assert_exit(thruwall(COARSE "--set settings.model=%s --format csv", models[index]),
                           0, "more through walls"));
    assert_column(cases, "loss_125_db", 20, 1e-3);
    ck_assert_str_eq(csv_text(cases, 0, "status"), "transmitted");
}

TEST(a_panel_that_passes_everything_gives_free_field_and_a_warning)
{
    write_scene(
        "[-0.6, 0, 1]", "[0.6, 0, 1]",
        "materials: [{name: gauze, loss_db: 0}]\n"
        "solids: [{name: w, material: gauze, box: {min: [-0.1, -1, 0], max: [0.1, 1, 2]}}]");
    cli_outcome outcome = thruwall(WAVE "--format csv");
    assert_column(csv_of(assert_exit(outcome, 0, "opaque in the solver")), "loss_125_db", 0, 1e-3);
    assert_contains(outcome.err, "unknown absorption of gauze");
}

TEST(a_declared_room_without_walls_is_warned_of)
{
    assert_exit(thruwall("wave two_rooms --range 125:125 --dry-run"), 0, "no walls of its own");
}

TEST(an_end_inside_a_solid_has_a_status_and_no_loss)
{
    write_rooms("[0.7, 1.1, 1]", "[1.5, 1.3, 1]");
    write_file("pairs.csv", "sx,sy,sz,rx,ry,rz\n0.7,1.1,1,2.1,1,1\n2.1,1,1,1,1,1\n");
    csv cases = csv_of(thruwall_ok(WAVE "--pairs pairs.csv --format csv"));
    ck_assert_str_eq(csv_text(cases, 0, "status"), "listener_inside");
    ck_assert_str_eq(csv_text(cases, 1, "status"), "source_inside");
    ck_assert_str_eq(csv_text(cases, 0, "loss_125_db"), "");
    ck_assert_str_eq(csv_text(cases, 1, "loss_125_db"), "");
}

/* Where solids meet, some of their faces point into each other. */
TEST_LOOP(an_end_in_a_corner_hears_what_the_air_beside_it_does, is_source, 2)
{
    write_rooms("[0.7, 1.1, 1]", "[1.5, 1.3, 1]");
    write_file("pairs.csv", is_source ? "sx,sy,sz,rx,ry,rz\n0,0,0,1,1,1\n0.001,0.001,0.001,1,1,1\n"
                                        "2,1,0,1,1,1\n1.999,1,0.001,1,1,1\n2.1,1,0,1,1,1\n"
                                      : "rx,ry,rz,sx,sy,sz\n0,0,0,1,1,1\n0.001,0.001,0.001,1,1,1\n"
                                        "2,1,0,1,1,1\n1.999,1,0.001,1,1,1\n2.1,1,0,1,1,1\n");
    csv cases = csv_of(thruwall_ok(COARSE "--pairs pairs.csv --format csv"));
    for (size_t row = 0; row < 4; row += 2) {
        ck_assert_str_eq(csv_text(cases, row, "status"), "ok");
        assert_near(csv_number(cases, row, "loss_125_db"),
                    csv_number(cases, row + 1, "loss_125_db"), 0.1);
    }
    assert_contains(csv_text(cases, 4, "status"), "_inside");
}

TEST(a_slit_that_the_grid_shuts_is_warned_of)
{
    write_rooms("[0.7, 1.101, 1]", "[2.6, 1.101, 1]");
    const char *scene = read_file("scene.yaml", NULL);
    int shell = (int)(strstr(scene, "- {name: partition") - scene);
    write_file(
        "scene.yaml",
        test_format("%.*s"
                    "- {name: left, material: m, box: {min: [2, 0, 0], max: [2.2, 1.1, 2]}}\n"
                    "- {name: right, material: m, box: {min: [2, 1.102, 0], max: [2.2, 2.4, 2]}}\n",
                    shell, scene));
    assert_exit(thruwall(COARSE), 0, "by rays alone");
}

TEST(a_long_job_announces_its_time)
{
    assert_exit(thruwall("wave flat --range 4000:4000 --memory 1000 --dry-run"), 0,
                "will take about");
}

TEST_LOOP(each_limit_is_warned_of, index, 8)
{
    static const char *const limits[][2] = {
        {"--model game", "uses no model"},
        {"--window 0.002 --step 0.16", "cuts the solver's own pulse"},
        {"--reach 0.1", "beyond the reach of 0.1 m"},
        {"--step 0.3", "the step is coarse"},
        {"--set materials.m.absorption=0.01 --duration 0.1", "status ringing"},
        {"--set materials.m.absorption=1", "no face of the solver absorbs more"},
        {"--set settings.air_absorption=true", "air absorbs nothing"},
        {"--grid x=0.6,y=0.6,z=0.6", "status too_near"}};
    write_rooms("[0.5, 0.6, 0.6]", "[1.5, 1.8, 1.3]");
    assert_exit(thruwall(WAVE "%s", limits[index][0]), 0, limits[index][1]);
    if (index == 0)
        ck_assert_str_eq(thruwall(WAVE).err, "");
}

TEST(scattered_pairs_share_a_solve_and_their_shards_merge_to_the_same_bytes)
{
    write_rooms("[0.7, 1.1, 1]", "[1.5, 1.3, 1]");
    write_file("pairs.csv", "sx,sy,sz,rx,ry,rz\n0.5,0.5,1,1.5,1.5,1\n0.5,0.5,1,1.5,1.6,1\n"
                            "0.5,0.5,1,1.5,1.7,1\n0.4,0.7,1,1.5,1.8,1\n0.5,0.5,1,1.5,1.9,1\n");
    csv plan = csv_of(thruwall_ok(COARSE "--pairs pairs.csv -o all.csv --table plan --format csv"));
    ck_assert_uint_eq(plan.rows, 2);
    csv cases = csv_of(read_file("all.csv", NULL));
    ck_assert_uint_eq(cases.rows, 5);
    for (size_t row = 0; row < cases.rows; row++)
        assert_near(csv_number(cases, row, "y"), 1.5 + 0.1 * (double)row, 1e-9);

    thruwall_ok(COARSE "--pairs pairs.csv --shard 1/2 -o 1.csv");
    thruwall_ok(COARSE "--pairs pairs.csv --shard 2/2 -o 2.csv");
    ck_assert_uint_eq(csv_of(read_file("1.csv", NULL)).rows, 3);
    thruwall_ok("merge 2.csv 1.csv -o merged.csv");
    ck_assert_str_eq(read_file("merged.csv", NULL), read_file("all.csv", NULL));

    thruwall_ok("scan scene.yaml --range 125:125 --pairs pairs.csv --shard 2/2 -o scan.csv");
    assert_exit(thruwall("merge 1.csv scan.csv -o mixed.csv"), 2, "other arguments");
}

TEST(a_job_that_cannot_be_done_is_refused_and_leaves_nothing)
{
    write_rooms("[0.7, 1.1, 1]", "[1.5, 1.3, 1]");
    assert_exit(thruwall(WAVE "--grid x=0.1:1.9:0.05,y=0.1:2.3:0.05 --impulse a.wav -o a.csv"), 2,
                "holds 1024");
    ck_assert_int_ne(thruwall("wave scene.yaml --range 125:2000 --memory 0.01 -o a.csv").status, 0);
    assert_contains(thruwall_ok(WAVE "--dry-run --impulse a.wav -o a.csv"), "expected_s");
    ck_assert(!tw_file_exists("a.wav") && !tw_file_exists("a.csv"));
}

TEST(decay_reads_a_channel_for_each_listener)
{
    write_rooms("[0.5, 0.6, 0.6]", "[1.5, 1.8, 1.3]");
    thruwall_ok(COARSE "--set materials.m.absorption=0.1 --grid x=1.4:1.7:0.3 --impulse a.wav");
    assert_contains(thruwall_ok("decay a.wav --range 125:125 --channel 2"), "125");
    assert_exit(thruwall("decay a.wav --range 125:125 --channel 3"), 2, "channel");
}
