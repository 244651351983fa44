#include "base/units.h"
#include "support/scenes.h"

/* Each stands in the plane x = 2, or begins there. All but the wall are 2 m wide and high. */
#define SHEET "solids: [{name: o, material: plywood_19mm, mesh: sheet.obj, up: z}]\n"
#define SCREEN                                                                                     \
    "materials: [{name: opaque, loss_db: 200}]\n"                                                  \
    "screens: [{name: o, material: opaque, centre: [2, 0, 1], width_m: 2, height_m: 2}]\n"
#define BOX "solids: [{name: o, material: plywood_19mm, box: {min: [2, -1, 0], max: [3, 1, 2]}}]\n"
#define WALL(door)                                                                                 \
    "solids: [{name: o, material: brick_95mm, box: {min: [1.95, -50, 0], max: [2.05, 50, 9]}}]\n"  \
    "rooms: [{name: a, box: {min: [-9, -50, 0], max: [2, 50, 9]}}]\n"                              \
    "doorways: [{name: d, between: [a, outside], centre: [2, 0, 1], width_m: 1, height_m: 2" door  \
    "}]\n"
#define DOOR(angle) WALL(", door: {material: plywood_19mm, hinge: left, angle_deg: " angle "}")
#define SLAB                                                                                       \
    "solids: [{name: o, material: brick_95mm, box: {min: [-50, -50, 2], max: [50, 50, 3]}}]\n"

static void write_shadow(const char *source_at, const char *listener_at, const char *occluder)
{
    write_file("sheet.obj", "v 2 -1 0\nv 2 1 0\nv 2 1 2\nv 2 -1 2\nf 1 2 3 4\n");
    write_scene(source_at, listener_at, test_format("settings: {model: shadow}\n%s", occluder));
}

static const struct {
    const char *source_at, *listener_at, *occluder;
    double value;
} worked[] = {
    /* At x = 4 the half-width is 2. On the centre line: 1 - 2 / 10. */
    {"[0, 0, 1]", "[4, 0, 1]", SHEET, 0.8},
    /* (1 - sqrt(4.25) / 10) (1 - 1 / 2), on either side */
    {"[0, 0, 1]", "[4, 1, 1]", SHEET, 0.39692},
    {"[0, 0, 1]", "[4, -1, 1]", SHEET, 0.39692},
    /* Close behind it: (1 - 0.10280 / 10) (1 - 0.5 / 1.05) */
    {"[0, 0, 1]", "[2.1, 0.5, 1]", SHEET, 0.51843},
    /* 1 cm inside the edge, (1 - 2.2338 / 10) (0.01 / 2); on it; outside; and in front */
    {"[0, 0, 1]", "[4, 1.99, 1]", SHEET, 0.00388},
    {"[0, 0, 1]", "[4, 2, 1]", SHEET, 0},
    {"[0, 0, 1]", "[4, 2.01, 1]", SHEET, 0},
    {"[0, 0, 1]", "[1.9, 0, 1]", SHEET, 0},
    /* Near the far end, at it and beyond it */
    {"[0, 0, 1]", "[11.9, 0, 1]", SHEET, 0.01},
    {"[0, 0, 1]", "[12, 0, 1]", SHEET, 0},
    {"[0, 0, 1]", "[20, 0, 1]", SHEET, 0},
    /* The edges lie at 0 and 45 degrees: (1 - sqrt(4.25) / 10) (1 - tan 8.4638 / tan 22.5) */
    {"[0, -1, 1]", "[4, 0, 1]", SHEET, 0.50867},
    /* The top falls on P = (2, 0, 2) + (1 - 2) / (2 - 3) (2, 0, -1) = (4, 0, 1). So 1 m before P,
     * at a depth of sqrt(13) / 3, the value is 1 - 1.20185 / 2.20185. */
    {"[0, 0, 3]", "[3, 0, 1]", SHEET, 0.45416},
    {"[0, 0, 3]", "[4, 0, 1]", SHEET, 0},
    /* From below, the shadow begins at P = (4, 0, 3): (1 / 2) (1 - 0.6 sqrt(29) / 10) */
    {"[0, 0, 1]", "[5, 0, 3]", SHEET, 0.33845},
    {"[0, 0, 1]", "[4, 0, 3]", SHEET, 0},
    /* A screen is such a sheet, but 1 mm thick: its top falls on x = 4.001. */
    {"[0, 0, 1]", "[4, 1, 1]", SCREEN, 0.39692},
    {"[0, 0, 1]", "[2.1, 0.5, 1]", SCREEN, 0.51843},
    {"[0, 0, 1]", "[4, 2, 1]", SCREEN, 0},
    {"[0, 0, 3]", "[3, 0, 1]", SCREEN, 0.45454},
    /* The near corners cast the edges, and depth counts from the far face. */
    {"[0, 0, 1]", "[5, 1.25, 1]", BOX, 0.39692},
    {"[0, 0, 1]", "[5, 2.5, 1]", BOX, 0},
    {"[0, 0, 1]", "[2.5, 0, 1]", BOX, 1},
    /* The shadow runs from the jamb at 13.707 degrees to the wall's end at 87.767:
     * (1 - 2.18017 / 10) (1 - tan 24.172 / tan 37.030) */
    {"[0, 0, 1]", "[4, 2, 1]", WALL(""), 0.31673},
    {"[0, 0, 1]", "[4.1, 1, 1]", WALL(""), 0},
    {"[0, 0, 1]", "[4, 0, 1]", WALL(""), 0},
    {"[0, 0, 1]", "[4, 0, 1]", DOOR("0"), 0.8},
    {"[0, 0, 1]", "[4, 0, 1]", DOOR("90"), 0},
    /* Beside a slit from 13.373 to 13.707 degrees, in a shadow that counts as 90 wide:
     * (1 - 1.95626 / 10) (1 - tan 31.627) */
    {"[0, 0, 1]", "[4, 0, 1]", DOOR("5"), 0.30900},
    /* Straight through a floor: 1 - 1 / 10 */
    {"[0, 0, 1]", "[0, 0, 4]", SLAB, 0.9},
    {"[0, 0, 1]", "[0, 0, 1]", SHEET, 0},
};

TEST_LOOP(the_value_is_as_worked_by_hand, i, TW_COUNT(worked))
{
    write_shadow(worked[i].source_at, worked[i].listener_at, worked[i].occluder);
    assert_column(trace_scene(""), "occlusion", worked[i].value, 2e-4);
}

TEST(a_wall_behind_the_listener_does_not_lengthen_the_shadow)
{
    write_shadow("[0, 0, 3]", "[3, 0, 1]",
                 "solids:\n- {name: o, material: plywood_19mm, mesh: sheet.obj, up: z}\n"
                 "- {name: w, material: brick_95mm, box: {min: [3.8, -9, 0], max: [3.9, 9, 9]}}");
    assert_column(trace_scene(""), "occlusion", 0.45416, 2e-4);
}

TEST(the_length_is_a_setting)
{
    write_shadow("[0, 0, 1]", "[4, 0, 1]", SHEET);
    assert_column(trace_scene("--set settings.shadow_length_m=8"), "occlusion", 0.75, 1e-4);
    assert_exit(thruwall("trace scene.yaml --set settings.shadow_length_m=0"), 2,
                "shadow_length_m");
}

TEST(the_loss_is_a_gain_and_a_low_pass_of_the_second_order)
{
    write_shadow("[0, 0, 1]", "[2.5, 0, 1]", BOX);
    csv loss = trace_scene("--bands third --set settings.occlusion_gain=0.1 "
                           "--set settings.occlusion_cutoff_hz=500");
    double at_4000_db = csv_number(loss, csv_find(loss, "band_hz", "4000"), "loss_db");
    assert_near(csv_number(loss, csv_find(loss, "band_hz", "100"), "loss_db"), 20, 0.02);
    assert_near(csv_number(loss, csv_find(loss, "band_hz", "500"), "loss_db"), 23.01, 0.05);
    assert_near(at_4000_db - csv_number(loss, csv_find(loss, "band_hz", "2000"), "loss_db"), 12,
                0.05);
}

/* The source passes behind the sheet at 2 m/s, and is on its axis at 1.5 s. */
#define PASSES "{0: [0, -3, 1], 3: [0, 3, 1]}"

static double passing_value(double time_s)
{
    double y = 2 * time_s - 3, left = atan2(1 - y, 2), right = atan2(-1 - y, 2);
    double offset = tan(fabs(atan2(-y, 4) - (left + right) / 2)) / tan((left - right) / 2);
    return (1 - hypot(2, y / 2) / 10) * fmax(1 - offset, 0);
}

TEST(the_shadow_follows_a_moving_source)
{
    write_shadow(PASSES, "[4, 0, 1]", SHEET);
    csv cases = csv_of(thruwall_ok("scan scene.yaml --vary time_s=0:3:0.1 --format csv"));
    ck_assert_uint_eq(cases.rows, 31);
    for (size_t row = 0; row < cases.rows; row++)
        assert_near(csv_number(cases, row, "occlusion"), passing_value(0.1 * (double)row), 2e-4);
}

static const double periods_s[] = {0.05, 0.2, 0};

/* With no low-pass, no glide and a gain of 0.1, the loss is 20 dB times the value. The source stops
 * between two updates, and the second must still find it. */
TEST_LOOP(a_render_holds_the_value_between_updates, i, TW_COUNT(periods_s))
{
    write_shadow("{0: [0, -3, 1], 1.33: [0, -0.34, 1]}", "[4, 0, 1]", SHEET);
    double period_s = periods_s[i], block_s = 512 / 44100.0, value = 0;
    csv log = csv_of(thruwall_ok(
        "render scene.yaml -o out.wav --rate 44100 --duration 1.6 --range 1000:1000 --format csv "
        "--set settings.occlusion_gain=0.1 --set settings.occlusion_cutoff_hz=none "
        "--set settings.louder_s=0 --set settings.quieter_s=0 --set settings.shadow_update_s=%g",
        period_s));
    ck_assert_uint_gt(log.rows, 130);
    for (size_t row = 0; row < log.rows; row++) {
        double time_s = block_s * (double)row;
        assert_near(csv_number(log, row, "loss_db"), 20 * value, 0.01); /* as the block begins */
        if (period_s == 0 || fmod(time_s, period_s) < block_s)
            value = passing_value(fmin(time_s, 1.33));
    }
}

static const char *const listeners[] = {"[4, 1.8, 1]", "[4, 1, 1]", "[2.1, 0, 1]"};

TEST_LOOP(a_render_measures_as_trace_predicts, i, TW_COUNT(listeners))
{
    write_shadow("[0, 0, 1]", listeners[i], SHEET);
    thruwall_ok("render scene.yaml -o heard.wav --open open.wav --duration 2");
    csv measured = csv_of(thruwall_ok("measure open.wav heard.wav --format csv"));
    csv traced = trace_scene("");
    ck_assert_uint_eq(traced.rows, 6);
    for (size_t row = 0; row < traced.rows; row++)
        assert_near(csv_number(measured, row, "measured_db"), csv_number(traced, row, "loss_db"),
                    0.1);
}

/* With a gain of 0 only the edges are left, as they are deep in the shadow of an opaque screen.
 */
TEST(phantoms_add_the_paths_round_a_screen)
{
    write_shadow("[0, 0, 1]", "[4, 0, 1]", SCREEN);
    assert_column(trace_scene("--set settings.occlusion_gain=0"), "loss_db", TW_MAX_LOSS_DB, 0);
    csv edges = trace_scene("--set settings.occlusion_gain=0 --set settings.phantoms=true");
    csv physical = trace_scene("--model physical");
    ck_assert_uint_eq(edges.rows, 6);
    for (size_t row = 0; row < edges.rows; row++)
        assert_near(csv_number(edges, row, "loss_db"), csv_number(physical, row, "loss_db"), 0.1);
}

TEST(in_plain_view_phantoms_give_the_diffraction_models_own_loss)
{
    const char *view = "trace screen --listener south --diffraction btm --format csv";
    csv edges = csv_of(thruwall_ok("%s --model shadow --set settings.phantoms=true", view));
    csv physical = csv_of(thruwall_ok("%s --model physical", view));
    ck_assert_uint_eq(edges.rows, 6);
    ck_assert(csv_number(physical, 0, "loss_db") > 1);
    for (size_t row = 0; row < edges.rows; row++)
        assert_near(csv_number(edges, row, "loss_db"), csv_number(physical, row, "loss_db"), 0.01);
}
