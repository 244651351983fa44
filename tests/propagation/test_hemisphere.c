#include "support/scenes.h"

#include <math.h>

#define MODEL "--model hemisphere "
#define SET " --set settings.hemisphere_"
#define BOX(min, max) "{name: it, material: concrete_150mm, box: {min: " min ", max: " max "}}"

#define WALL BOX("[4.9, -9, -9]", "[5.05, 9, 9]")
#define HALF_WALL BOX("[4.9, 0, -9]", "[5.05, 9, 9]")
#define POST BOX("[4.95, -0.05, -9]", "[5.05, 0.05, 9]")
#define FLOOR BOX("[-20, -20, -0.15]", "[20, 20, 0]")

/* Covers the inner points, which lie within 0.71 m of the axis, and some of the outer. */
#define SHIELD BOX("[4.9, -0.72, -0.72]", "[5.05, 0.72, 0.72]")

/* Covers what is more than half a radius to one side of the axis. */
#define FRINGE BOX("[4.9, 0.5, -9]", "[5.05, 9, 9]")

static void put_between(const char *solids)
{
    write_scene("[0, 0, 0]", "[10, 0, 0]", test_format("solids: [%s]", solids));
}

static double occlusion(const char *options)
{
    return csv_number(trace_scene(test_format(MODEL "%s", options)), 0, "occlusion");
}

/* The share of a unit disc beyond a chord at this distance from its centre. */
static double segment_share(double distance)
{
    return (acos(distance) - distance * sqrt(1 - distance * distance)) / acos(-1);
}

TEST(the_open_is_clear_and_a_wall_is_full)
{
    put_between("");
    assert_column(trace_scene(MODEL), "occlusion", 0, 0);
    assert_column(trace_scene(MODEL), "loss_db", 0, 0);
    put_between(WALL);
    csv full = trace_scene(MODEL), stock = trace_scene("--model stock --bands octave");
    assert_column(full, "occlusion", 1, 0);
    for (size_t row = 0; row < full.rows; row++)
        assert_near(csv_number(full, row, "loss_db"), csv_number(stock, row, "loss_db"), 1e-4);
}

TEST(half_covered_from_any_side_is_a_half)
{
    const char *const halves[] = {HALF_WALL, BOX("[4.9, -9, -9]", "[5.05, 0, 9]"),
                                  BOX("[4.9, -9, 0]", "[5.05, 9, 9]"),
                                  BOX("[4.9, -9, -9]", "[5.05, 9, 0]")};
    for (int i = 0; i < 4; i++) {
        put_between(halves[i]);
        assert_near(occlusion(""), 0.5, 0.07);
    }
    write_scene("[0, 0, 0]", "[0, 0, 10]", "solids: [" BOX("[0, -9, 5]", "[9, 9, 5.15]") "]");
    assert_near(occlusion(""), 0.5, 0.07);
}

TEST(a_post_hardly_counts_where_stock_is_fully_on)
{
    put_between(POST);
    ck_assert_double_lt(occlusion(""), 0.1);
    ck_assert_double_gt(csv_number(trace_scene("--model stock"), 0, "loss_db"), -20 * log10(0.2));
    assert_near(occlusion(SET "source_radius_m=0" SET "listener_radius_m=0"), 1, 0);
}

TEST(a_footstep_on_a_floor_is_clear)
{
    const char *const feet[] = {"[0, 0, 0]", "[0, 0, 0.02]"};
    const char *const ears[] = {"[10, 0, 1.6]", "[10, 0, 0.1]", "[0.5, 0, 1.6]"};
    for (int i = 0; i < 6; i++) {
        write_scene(feet[i % 2], ears[i / 2], "solids: [" FLOOR "]");
        assert_near(occlusion(SET "inner_share=1"), 0, 0);
    }
    write_scene("[0, 0, 0]", "[0, 0, -1.6]", "solids: [" FLOOR "]");
    assert_near(occlusion(""), 1, 0);
}

TEST(and_so_is_one_on_a_floor_with_no_thickness)
{
    write_file("floor.obj", "v -99 -99 0\nv 99 -99 0\nv 99 99 0\nv -99 99 0\nf 1 2 3 4\n");
    write_scene("[1, 0, 0]", "[90, 0, 1.6]",
                "solids: [{name: it, material: concrete_150mm, mesh: floor.obj}]");
    assert_near(occlusion(SET "inner_share=1"), 0, 0);
}

TEST(a_wall_nearer_than_the_radius_still_covers)
{
    write_scene("[4.8, 0, 0]", "[5.2, 0, 0]", "solids: [" WALL "]");
    assert_near(occlusion(""), 1, 0);
}

TEST(the_clearer_group_wins)
{
    put_between(FRINGE);
    assert_near(occlusion(SET "points=256"), segment_share(0.5 / sqrt(0.5)), 0.02);
    put_between(SHIELD);
    assert_near(occlusion(SET "points=256"), 2 * (1 - 4 * segment_share(0.72)) - 1, 0.04);
}

TEST(the_layouts_cover_what_their_geometry_says)
{
    const char *all = SET "points=256" SET "inner_share=0";
    put_between(FRINGE);
    assert_near(occlusion(all), segment_share(0.5), 0.015);
    /* Archimedes: slices of a sphere have areas in proportion to their thickness. */
    assert_near(occlusion(test_format("%s" SET "layout=uniform", all)), 0.25, 0.015);
    assert_near(occlusion(test_format("%s" SET "spread=0", all)), 1.0 / 3, 0.015);
    assert_near(
        occlusion(test_format("%s" SET "source_radius_m=0.5" SET "listener_radius_m=0.5", all)), 0,
        0);
    assert_near(occlusion(test_format("%s" SET "source_radius_m=2" SET "listener_radius_m=2", all)),
                segment_share(0.25), 0.015);
}

TEST(the_range_and_the_falloff_map_the_value)
{
    put_between(HALF_WALL);
    double share = occlusion("");
    assert_near(occlusion(SET "range_from=0.4" SET "range_to=0.8"), (share - 0.4) / 0.4, 1e-4);
    assert_near(occlusion(SET "range_from=0.7"), 0, 0);
    assert_near(occlusion(SET "range_to=0.3"), 1, 0);
    assert_near(occlusion(SET "falloff_m=10.1"), share, 0);
    assert_near(occlusion(SET "falloff_m=9.9"), 0, 0);
    assert_exit(thruwall("trace scene.yaml" SET "range_to=0"), 2, "should be less than");
}

TEST(the_value_sets_gain_and_cutoff_in_proportion)
{
    put_between(HALF_WALL);
    double value = occlusion("");
    assert_column(
        trace_scene(MODEL
                    "--set settings.occlusion_gain=0.1 --set settings.occlusion_cutoff_hz=none"),
        "loss_db", 20 * value, 1e-3);
    csv table = trace_scene(MODEL "--bands third --set settings.occlusion_gain=1");
    double squared_ratio = (pow(401, value) - 1) / 25; /* of 4 kHz to the cut-off */
    assert_near(csv_number(table, csv_find(table, "band_hz", "4000"), "loss_db"),
                10 * log10(1 + squared_ratio), 0.05);
}

TEST(a_render_measures_as_it_is_traced)
{
    const char *const solids[] = {HALF_WALL, WALL};
    for (int i = 0; i < 2; i++) {
        put_between(solids[i]);
        csv traced = trace_scene(MODEL);
        thruwall_ok("render scene.yaml " MODEL "--duration 2 -o wet.wav --open dry.wav");
        csv measured = csv_of(thruwall_ok("measure dry.wav wet.wav --bands octave --format csv"));
        ck_assert_uint_eq(measured.rows, traced.rows);
        for (size_t row = 0; row < traced.rows; row++)
            assert_near(csv_number(measured, row, "measured_db"),
                        csv_number(traced, row, "loss_db"), 0.1);
    }
}

/* The loss is 20 dB times the value, with no glide but the model's own. */
static csv log_of(const char *options)
{
    return csv_of(
        thruwall_ok("render scene.yaml " MODEL "--duration 1.5 -o out.wav --format csv "
                    "--range 1000:1000 --set settings.louder_s=0 --set settings.quieter_s=0 "
                    "--set settings.occlusion_gain=0.1 --set settings.occlusion_cutoff_hz=none %s",
                    options));
}

TEST(a_jump_after_a_rest_is_smoothed_to_its_end)
{
    write_scene("{0: [7, 0, 0], 0.5: [7, 0, 0], 0.501: [0, 0, 0]}", "[10, 0, 0]",
                "solids: [" WALL "]");
    csv log = log_of(SET "smoothing_s=0.08");
    for (size_t row = 0; row < log.rows; row++) {
        /* It may be two blocks late: one to be noticed, and one to be heard. */
        double since_s = csv_number(log, row, "time_s") - 0.5,
               loss_db = csv_number(log, row, "loss_db");
        ck_assert_double_le(loss_db, 20 * (1 - exp(-fmax(since_s, 0) / 0.08)) + 0.01);
        ck_assert_double_ge(loss_db, 20 * (1 - exp(-fmax(since_s - 0.022, 0) / 0.08)) - 0.01);
    }
    assert_near(csv_number(log, log.rows - 1, "loss_db"), 20, 1e-6);
    assert_near(csv_number(log, log.rows - 1, "rays"), 0, 0);
}

TEST(the_first_frame_has_few_rays_or_starts_halfway)
{
    write_scene("{0: [0, 0, 0], 9: [0, 0, 0], 10: [1, 0, 0]}", "[10, 0, 0]", "solids: [" WALL "]");
    csv log = log_of("");
    assert_column(log, "loss_db", 20, 1e-6);
    assert_near(csv_number(log, 0, "rays"), 1 + 3, 0);
    assert_near(csv_number(log, 1, "rays"), 1 + 64, 0);
    log = log_of(SET "first_rays=0");
    assert_near(csv_number(log, 0, "loss_db"), 10, 1e-6);
    assert_near(csv_number(log, log.rows - 1, "loss_db"), 20, 0.01);

    put_between(WALL);
    assert_column(log_of(SET "first_rays=0 --log still.csv"), "loss_db", 20, 1e-6);
}

TEST(a_scan_has_the_value_where_a_model_gives_one)
{
    put_between(WALL);
    csv table = csv_of(thruwall_ok("scan scene.yaml --vary model=stock,hemisphere --format csv"));
    ck_assert_str_eq(csv_text(table, 0, "occlusion"), "");
    assert_near(csv_number(table, 1, "occlusion"), 1, 0);
}
