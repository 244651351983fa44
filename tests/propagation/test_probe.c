#include "support/scenes.h"

#include "propagation/rays/surfaces.h"

#include <math.h>

#define ROOF "{name: roof, material: m, box: {min: [-1, -1, 2.5], max: [6, 5, 3]}}"

/* The worked room, 5 x 4 x 2.5 m, with more solids and then more keys. */
static void write_room(const char *listener_at, const char *solids, const char *rest)
{
    write_scene(
        "[1, 1, 1.5]", listener_at,
        test_format("materials: [{name: m, loss_db: 40, absorption: 0.2},"
                    " {name: bare, loss_db: 40}]\nsolids: [\n"
                    " {name: floor, material: m, box: {min: [-1, -1, -1], max: [6, 5, 0]}},\n"
                    " {name: west, material: m, box: {min: [-0.2, -1, 0], max: [0, 5, 2.5]}},\n"
                    " {name: east, material: m, box: {min: [5, -1, 0], max: [5.2, 5, 2.5]}},\n"
                    " {name: south, material: m, box: {min: [0, -1, 0], max: [5, 0, 2.5]}},\n"
                    " {name: north, material: m, box: {min: [0, 4, 0], max: [5, 5, 2.5]}},\n"
                    " %s]\n%s",
                    solids, rest));
}

static csv probe(const char *options)
{
    return csv_of(thruwall_ok("probe scene.yaml --format csv %s", options));
}

static const char *const places[] = {"[2.5, 2, 1.25]",  "[0.3, 0.3, 0.3]", "[4.9, 0.1, 2.4]",
                                     "[0.5, 3.5, 1.6]", "[2, 2, 0]",       "[0, 0, 0]"};

TEST_LOOP(the_worked_room_is_measured_within_one_percent_from_anywhere, place, TW_COUNT(places))
{
    write_room(places[place], ROOF, "");
    csv space = probe("");
    assert_column(space, "area_m2", 20, 0.2);
    assert_column(space, "volume_m3", 50, 0.5);
    assert_column(space, "surface_m2", 85, 0.85);
    assert_column(space, "t60_s", 0.425, 0.0085);
    assert_column(space, "sabine_s", 0.474, 0.0095);
    ck_assert_str_eq(csv_text(space, 0, "status"), "closed");
}

TEST_LOOP(an_l_shaped_room_reports_what_can_be_seen, in_an_arm, 2)
{
    /* The L has 14 m2. From (4, 1) the line through its inner corner, (2, 2), meets the west wall
     * at y = 3, so of the other arm only a triangle of 1 m2 is in sight. */
    write_room(in_an_arm ? "[4, 1, 1.2]" : "[1, 1, 1.2]",
               ROOF ", {name: block, material: m, box: {min: [2, 2, 0], max: [5, 4, 2.5]}}", "");
    double area_m2 = in_an_arm ? 11 : 14;
    csv space = probe("");
    assert_column(space, "area_m2", area_m2, area_m2 / 100);
    assert_column(space, "volume_m3", 2.5 * area_m2, 2.5 * area_m2 / 100);
}

TEST(materials_weigh_by_area_and_a_stand_in_is_named)
{
    write_room("[1, 3, 0.5]", ROOF, "settings: {default_absorption: 0.6}");
    const char *options = "--set solids.floor.material=bare";
    assert_column(probe(options), "absorption", (20 * 0.6 + 65 * 0.2) / 85, 0.002);
    csv materials =
        csv_of(assert_exit(thruwall("probe scene.yaml --format csv --table materials %s", options),
                           0, "'bare' has no absorption"));
    size_t row = csv_find(materials, "material", "bare");
    assert_near(csv_number(materials, row, "surface_m2"), 20, 0.2);
    ck_assert_str_eq(csv_text(materials, row, "note"), "default_absorption");
}

TEST_LOOP(an_absorption_of_0_or_1_is_finite_and_explained, absorption, 2)
{
    write_room(places[0], ROOF, "");
    const char *options = test_format("--set materials.m.absorption=%d", absorption);
    assert_column(probe(options), "t60_s", absorption ? 0 : 60, 1e-9);
    assert_contains(thruwall_ok("probe scene.yaml %s", options),
                    absorption ? "absorbs everything" : "almost nothing absorbs");
}

TEST(without_a_roof_the_sky_takes_its_solid_angle)
{
    write_room(places[0], "", "");
    double sky_sr = 4 * atan(2.5 * 2 / (1.25 * sqrt(2.5 * 2.5 + 2 * 2 + 1.25 * 1.25)));
    double share = sky_sr / (16 * atan(1));
    csv space = probe("");
    assert_column(space, "open_share", share, 0.001);
    assert_column(space, "absorption", share + 0.2 * (1 - share), 0.001);
    ck_assert_str_eq(csv_text(space, 0, "status"), "open");
}

TEST_LOOP(an_empty_world_and_the_inside_of_a_solid_have_no_size, inside, 2)
{
    if (inside)
        write_room("[2, 2, -0.5]", ROOF, "");
    else
        write_scene("[1, 0, 0]", "[0, 0, 0]", "");
    csv space = csv_of(
        assert_exit(thruwall("probe scene.yaml --format csv"), 0, inside ? "inside a solid" : ""));
    assert_column(space, "volume_m3", 0, 0);
    assert_column(space, "t60_s", 0, 0);
    ck_assert_str_eq(csv_text(space, 0, "status"), inside ? "in a solid" : "open");
}

#define EAST_DOOR                                                                                  \
    "rooms: [{name: room, box: {min: [0, 0, 0], max: [5.1, 4, 2.5]}}]\n"                           \
    "doorways: [{name: d, between: [room, outside], centre: [5.1, 2, 1], width_m: 1, height_m: "   \
    "2,\n"                                                                                         \
    "  door: {material: bare, angle_deg: {0: 0, 1: 90}}}]"

TEST(a_door_closes_the_space_until_it_opens)
{
    write_room(places[0], ROOF, EAST_DOOR);
    csv walk = probe("--walk --step 1 --range 500:500");
    ck_assert_uint_eq(walk.rows, 2);
    assert_near(csv_number(walk, 0, "volume_m3"), 50 + 0.1 * 2, 0.05);
    ck_assert_str_eq(csv_text(walk, 0, "status"), "closed");
    ck_assert_str_eq(csv_text(walk, 1, "status"), "partly open");
}

TEST(a_jamb_faces_across_its_doorway_and_a_leaf_faces_the_origin)
{
    write_room(places[0], ROOF, EAST_DOOR);
    tw_query query;
    tw_scene *scene = open_query("scene.yaml", NULL, &query);
    tw_surface hits[2];
    tw_vec3 directions[] = {tw_unit((tw_vec3){1.05, 0.5, 0}), {1, 0, 0}};
    assert_ok(tw_first_surfaces(&query, (tw_vec3){4, 2, 1}, directions, 2, hits, &test_error));
    assert_near(hits[0].point.x, 5.05, 1e-6);
    assert_near(hits[0].normal.y, -1, 1e-9);
    assert_near(hits[1].distance_m, 1.1, 1e-6);
    assert_near(hits[1].normal.x, -1, 1e-9);
    close_query(scene, &query);
}

TEST(a_follower_holds_still_in_one_room_and_takes_four_rotations_to_learn_the_next)
{
    /* The partition leaves rooms of 30 and 18 m3, and the listener is inside it at 5 s. */
    write_room("{0: [1, 1, 1.2], 4: [2, 3, 1.2], 5: [3.1, 2, 1.2], 6: [4, 2, 1.2], 9: [4, 2, 1.2]}",
               ROOF ", {name: wall, material: m, box: {min: [3, 0, 0], max: [3.2, 4, 2.5]}}", "");
    csv walk = probe("--walk --step 1 --follow --range 500:500");
    ck_assert_uint_eq(walk.rows, 10);
    assert_near(csv_number(walk, 0, "volume_m3"), 30, 0.3);
    for (size_t row = 1; row <= 5; row++)
        assert_near(csv_number(walk, row, "volume_m3"), csv_number(walk, 0, "volume_m3"), 0);
    for (size_t row = 6; row <= 9; row++)
        assert_near(csv_number(walk, row, "volume_m3"), 30 - 3 * ((double)row - 5), 0.3);
}

TEST(a_walk_refuses_what_it_cannot_do)
{
    write_room("{0: [1, 1, 1], 100: [2, 2, 1]}", ROOF, "");
    assert_exit(thruwall("probe scene.yaml --walk --step 0.001"), 2, "a longer --step");
    assert_exit(thruwall("probe scene.yaml --step 1"), 2, "--walk");
    assert_exit(thruwall("probe scene.yaml --walk --follow --table materials"), 2, "--follow");
}

TEST(a_plot_draws_the_fan_and_for_a_walk_its_course_in_time)
{
    write_room("{0: [1, 1, 1], 1: [2, 2, 1]}", ROOF, "");
    thruwall_ok("probe scene.yaml --plot still.svg");
    assert_contains(read_file("still.svg", NULL), "Eyring");
    thruwall_ok("probe scene.yaml --walk --follow --plot walk.svg");
    assert_contains(read_file("walk.svg", NULL), "Volume in sight");
}
