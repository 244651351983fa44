/* Rooms that do not fill their boxes. */
#include "support/scenes.h"

#include "base/units.h"

#include <string.h>

#define FINISH "materials: [{name: m, loss_db: 60, absorption: 0.05}]\n"

/* 12 x 6 m, and 4 m to the ridge, so that each slope is 5 m long. */
#define LOFT_CORNERS "v 0 0 0\nv 12 0 0\nv 12 6 0\nv 0 6 0\nv 0 3 4\nv 12 3 4\n"
#define LOFT_BUT_A_SLOPE "f 1 2 3 4\nf 3 6 5 4\nf 1 4 5\nf 2 6 3\n"
#define LOFT_M3 144.0
#define LOFT_M2 216.0

static void write_loft(const char *slope, const char *more_rooms)
{
    write_file("loft.obj", test_format(LOFT_CORNERS LOFT_BUT_A_SLOPE "%s", slope));
    write_scene("[2, 3, 1]", "[8, 3, 1.5]",
                test_format(FINISH
                            "solids: [{name: roof, material: m, mesh: loft.obj}]\n"
                            "rooms:\n- {name: r, box: {min: [0, 0, 0], max: [12, 6, 4]}}\n%s",
                            more_rooms));
}

static void assert_room(csv rooms, const char *name, double volume_m3, double surface_m2,
                        const char *note)
{
    size_t row = csv_find(rooms, "room", name);
    assert_near(csv_number(rooms, row, "volume_m3"), volume_m3, 0.01 * volume_m3);
    assert_near(csv_number(rooms, row, "surface_m2"), surface_m2, 0.01 * surface_m2);
    ck_assert_str_eq(csv_text(rooms, row, "note"), note);
}

static const char *render_warnings(const char *options)
{
    cli_outcome outcome = thruwall(
        "render scene.yaml --reverb --signal pink --duration 0.1 --rate 12000 -o out.wav %s",
        options);
    ck_assert_int_eq(outcome.status, 0);
    return outcome.err;
}

TEST(the_air_above_a_pitched_roof_is_not_the_rooms)
{
    write_loft("f 1 5 6 2\n", "");
    csv rooms = trace_scene("--table rooms");
    assert_room(rooms, "r", LOFT_M3, LOFT_M2, "");
    double eyring_s = 0.161 * LOFT_M3 / (-LOFT_M2 * log(0.95));
    assert_column(rooms, "t60_s", eyring_s, 0.01 * eyring_s);
    ck_assert_ptr_null(strstr(render_warnings(""), "not enclosed"));
}

TEST(an_end_above_the_roof_is_outside)
{
    write_loft("f 1 5 6 2\n", "");
    csv rooms = trace_scene("--table rooms --set sources.s.position=[2,0.5,3]");
    ck_assert_str_eq(csv_text(rooms, 0, "level_db"), "");
    ck_assert_ptr_nonnull(
        strstr(render_warnings("--set listeners.l.position=[8,0.5,3]"), "hears no reverberation"));
}

TEST(a_skylight_does_not_let_the_outdoors_in_and_render_warns_of_it)
{
    /* A hole of 1 x 1 m in the middle of the slope. */
    write_loft("v 5.5 1.2 1.6\nv 5.5 1.8 2.4\nv 6.5 1.8 2.4\nv 6.5 1.2 1.6\n"
               "f 1 5 8 7\nf 5 6 9 8\nf 6 2 10 9\nf 2 1 7 10\n",
               "");
    assert_room(trace_scene("--table rooms"), "r", LOFT_M3, LOFT_M2, "not enclosed");
    ck_assert_ptr_nonnull(strstr(render_warnings(""), "room 'r' is not enclosed"));
}

TEST(the_air_round_a_hut_belongs_to_the_hall_that_holds_it)
{
    write_loft("f 1 5 6 2\n", "- {name: hall, box: {min: [-2, -2, 0], max: [14, 8, 6]}}\n");
    csv rooms = trace_scene("--table rooms");
    assert_room(rooms, "r", LOFT_M3, LOFT_M2, "");
    assert_room(rooms, "hall", 960 - LOFT_M3, 632 + LOFT_M2 - 2 * 72, "not enclosed");
}

/* Walls of 0.2 m and 3 m height round a floor plan, between slabs that cover its whole box. */
static const char *walls_round(const double (*plan)[2], size_t count, double yaw_deg)
{
    const char *text =
        FINISH "solids:\n- {name: floor, material: m, box: {min: [-9, -9, -1], max: [9, 9, 0]}}\n"
               "- {name: ceiling, material: m, box: {min: [-9, -9, 3], max: [9, 9, 4]}}\n";
    for (size_t i = 0; i < count; i++) {
        const double *next = plan[(i + 1) % count];
        tw_vec3 a = tw_turn((tw_vec3){plan[i][0], plan[i][1], 0}, tw_radians(yaw_deg)),
                b = tw_turn((tw_vec3){next[0], next[1], 0}, tw_radians(yaw_deg));
        tw_vec3 middle = tw_lerp(a, b, 0.5);
        double half_m = tw_distance(a, b) / 2 + 0.1;
        text = test_format("%s- {name: w%zu, material: m, yaw_deg: %.9f, box: "
                           "{min: [%.9f, %.9f, 0], max: [%.9f, %.9f, 3]}}\n",
                           text, i, tw_degrees(atan2(b.y - a.y, b.x - a.x)), middle.x - half_m,
                           middle.y - 0.1, middle.x + half_m, middle.y + 0.1);
    }
    return text;
}

TEST_LOOP(an_l_shaped_room_is_the_same_at_any_angle, i, 3)
{
    static const double plan[][2] = {{-3.1, -3.1}, {3.1, -3.1}, {3.1, 0.1},
                                     {0.1, 0.1},   {0.1, 3.1},  {-3.1, 3.1}};
    static const double yaws_deg[] = {0, 30, 45}, halves_m[] = {3, 4.2, 4.3};
    double half_m = halves_m[i];
    write_scene("[-1, -1, 1]", "[-1.5, -1, 1]",
                test_format("%srooms: [{name: r, box: {min: [%g, %g, 0], max: [%g, %g, 3]}}]\n",
                            walls_round(plan, TW_COUNT(plan), yaws_deg[i]), -half_m, -half_m,
                            half_m, half_m));
    assert_room(trace_scene("--table rooms"), "r", 81, 2 * 27 + 24 * 3, "");
}

TEST(a_shed_does_not_become_the_yard_that_it_stands_in)
{
    static const double plan[][2] = {{-1.1, -1.1}, {1.1, -1.1}, {1.1, 1.1}, {-1.1, 1.1}};
    write_scene("[-4, -1, 1]", "[-5, -1, 1]",
                test_format("%srooms: [{name: r, box: {min: [-8, -8, 0], max: [8, 8, 3]}}]\n",
                            walls_round(plan, TW_COUNT(plan), 0)));
    csv rooms = trace_scene("--table rooms");
    assert_column(rooms, "volume_m3", 3 * (256 - 2.4 * 2.4 + 4), 1e-3);
    ck_assert_str_eq(csv_text(rooms, 0, "note"), "not enclosed");
}

TEST(a_doorway_in_a_turned_wall_is_no_leak)
{
    /* The first wall stops 1 m short of its corner, and the doorway fills that gap. */
    static const double plan[][2] = {{-2.1, -2.1}, {2.1, -2.1}, {2.1, 2.1}, {-2.1, 2.1}};
    tw_vec3 wall = tw_turn((tw_vec3){0.6, -2.1, 0}, tw_radians(30)),
            gap = tw_turn((tw_vec3){-1.5, -2.1, 0}, tw_radians(30));
    write_scene(
        "[-1, 0, 1]", "[1, 0, 1]",
        test_format("%srooms: [{name: r, box: {min: [-2.8, -2.8, 0], max: [2.8, 2.8, 3]}}]\n"
                    "doorways: [{name: d, between: [r, outside], centre: [%g, %g, 1.5], "
                    "width_m: 1, height_m: 3, yaw_deg: 120}]\n",
                    walls_round(plan, TW_COUNT(plan), 30), gap.x, gap.y));
    csv rooms = trace_scene(test_format("--table rooms --set solids.w0.box.min=[%g,%g,0] "
                                        "--set solids.w0.box.max=[%g,%g,3]",
                                        wall.x - 1.6, wall.y - 0.1, wall.x + 1.6, wall.y + 0.1));
    /* The air reaches to the doorway's mid-plane, and no room's surface counts its reveals. */
    assert_room(rooms, "r", 48 + 0.3, 80, "");
}
