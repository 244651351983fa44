#include "support/scenes.h"

#include "base/units.h"
#include "propagation/room/diffuse.h"
#include "support/allocations.h"

#define OPENING                                                                                    \
    "doorways: [{name: d, between: [a, b], centre: [5.05, 2, 1.05], width_m: 0.9, height_m: 2.1"
#define OPENING_M2 1.89

/* Five sides round x from `west` to `east`; the end wall stands at `end`. */
static const char *shell(const char *name, double west, double east, double end)
{
    const double boxes[][6] = {{west, 0, -0.2, east, 4, 0},
                               {west, 0, 2.5, east, 4, 2.7},
                               {west, -0.2, 0, east, 0, 2.5},
                               {west, 4, 0, east, 4.2, 2.5},
                               {end, 0, 0, end + 0.2, 4, 2.5}};
    const char *text = "";
    for (size_t i = 0; i < TW_COUNT(boxes); i++)
        text = test_format(
            "%s- {name: %s%zu, material: %s, box: {min: [%g, %g, %g], max: [%g, %g, %g]}}\n", text,
            name, i, name, boxes[i][0], boxes[i][1], boxes[i][2], boxes[i][3], boxes[i][4],
            boxes[i][5]);
    return text;
}

/* Two rooms of 5 x 4 x 2.5 m. The partition has a leaf of 23 dB in each room's finish. */
static void write_rooms(double alpha_a, double alpha_b, const char *more_solids, const char *rest)
{
    write_scene(
        "[1, 1, 1.5]", "[8, 3, 1.2]",
        test_format(
            "materials:\n- {name: a, loss_db: 200, absorption: %g}\n"
            "- {name: b, loss_db: 200, absorption: %g}\n"
            "- {name: leaf_a, loss_db: 23, absorption: %g}\n"
            "- {name: leaf_b, loss_db: 23, absorption: %g}\n"
            "- {name: m20, loss_db: 20, absorption: 0.2, thickness_m: 0.05, slope_db: 6}\n"
            "- {name: leaky, loss_db: 30, absorption: 0.2, leak: 0.0062}\n"
            "rooms:\n- {name: a, box: {min: [0, 0, 0], max: [5.05, 4, 2.5]}}\n"
            "- {name: b, box: {min: [5.05, 0, 0], max: [10.1, 4, 2.5]}}\n"
            "solids:\n%s%s"
            "- {name: near, material: leaf_a, box: {min: [5, 0, 0], max: [5.05, 4, 2.5]}}\n"
            "- {name: far, material: leaf_b, box: {min: [5.05, 0, 0], max: [5.1, 4, 2.5]}}\n"
            "%s\n%s\n",
            alpha_a, alpha_b, alpha_a, alpha_b, shell("a", 0, 5.05, -0.2),
            shell("b", 5.05, 10.1, 10.1), more_solids, rest));
}

static double of_room(const char *options, const char *room, const char *column)
{
    csv rooms = trace_scene(test_format("--table rooms %s", options));
    return csv_number(rooms, csv_find(rooms, "room", room), column);
}

static double of_coupling(const char *options, const char *via, const char *column)
{
    csv couplings = trace_scene(test_format("--table couplings %s", options));
    return csv_number(couplings, csv_find(couplings, "via", via), column);
}

static double difference_db(const char *options)
{
    return of_room(options, "a", "level_db") - of_room(options, "b", "level_db");
}

TEST(a_room_is_measured_between_its_walls_and_not_by_its_box)
{
    write_rooms(0.2, 0.2, "", "");
    csv rooms = trace_scene("--table rooms");
    assert_column(rooms, "volume_m3", 50, 1e-3);
    assert_column(rooms, "surface_m2", 85, 1e-3);
    assert_column(rooms, "absorption_m2", 17, 1e-3);
    assert_column(rooms, "t60_s", 0.161 * 50 / (-85 * log(0.8)), 0.001);
    assert_near(csv_number(rooms, 0, "level_db"), 10 * log10(16 * TW_PI / 17), 0.01);
}

TEST(eighty_decibels_through_ten_square_metres_of_46_give_31_70)
{
    write_rooms(0.2, 0.2, "", "");
    assert_near(of_coupling("", "near", "area_m2"), 10, 1e-3);
    assert_near(of_coupling("", "near", "loss_db"), 46, 0.01);
    assert_near(80 - difference_db(""), 31.70, 0.01);
}

TEST(an_opening_takes_the_place_of_wall_and_gives_70)
{
    write_rooms(0.2, 0.2, "", OPENING "}]");
    assert_near(of_coupling("", "near", "area_m2"), 10 - OPENING_M2, 1e-3);
    assert_near(of_room("", "b", "absorption_m2"), 17 + 0.8 * OPENING_M2, 1e-3);
    assert_near(80 - difference_db(""), 70.0, 0.1);
}

TEST(coupled_rooms_have_their_own_decays_and_give_sound_back)
{
    write_rooms(0.2, 0.05, "", OPENING "}]");
    assert_near(of_room("", "a", "t60_s"), 0.386, 0.002);
    assert_near(of_room("", "b", "t60_s"), 1.29, 0.01);
    double a_m2 = 17 + 0.8 * OPENING_M2, b_m2 = 4.25 + 0.95 * OPENING_M2;
    assert_near(of_room("", "a", "level_db"),
                10 * log10(16 * TW_PI / (a_m2 - OPENING_M2 * OPENING_M2 / b_m2)), 0.005);
}

TEST(a_door_passes_its_leaf_its_leak_and_its_gap)
{
    write_rooms(0.2, 0.2, "", OPENING ", door: {material: leaky, angle_deg: {0: 0, 9: 90}}}]");
    double shut = 0.9938e-3 + 0.0062, gap = 2 * sin(tw_radians(5));
    assert_near(of_coupling("", "d", "loss_db"), 21.44, 0.01);
    assert_near(of_coupling("--time 1", "d", "loss_db"), tw_loss_db(gap + (1 - gap) * shut), 0.01);
    assert_near(of_coupling("--time 6", "d", "loss_db"), 0, 1e-6);
    assert_near(of_coupling("", "d", "share_percent"),
                100 / (1 + (10 - OPENING_M2) * tw_tau(46) / (OPENING_M2 * shut)), 0.01);
}

TEST(a_wall_is_evaluated_by_its_traced_thickness)
{
    write_rooms(0.2, 0.2, "", "");
    const char *one = "--set solids.near.material=m20 --set solids.far=null";
    assert_near(of_coupling(one, "near", "loss_db"), 20, 0.01);
    const char *both = "--set solids.near.material=m20 --set solids.far.material=m20";
    assert_near(of_coupling(both, "near", "loss_db"), 26, 0.01);
}

TEST(a_slit_of_two_millimetres_counts_by_its_area)
{
    write_rooms(0.2, 0.2, "", "");
    const char *slit = "--set solids.far=null --set solids.near.box.min=[5,0,0.002]";
    assert_near(of_coupling(slit, "(no wall)", "area_m2"), 0.008, 1e-5);
    assert_near(of_coupling(slit, "(no wall)", "loss_db"), 0, 1e-6);
}

TEST(the_cavity_of_a_double_wall_belongs_to_the_wall)
{
    write_rooms(0.2, 0.2, "", "");
    const char *thin = "--set solids.near.box.max=[5.01,4,2.5] --set solids.far.box.min=[5.09,0,0]";
    assert_near(of_room(thin, "a", "volume_m3"), 50, 1e-3);
    assert_near(of_room(thin, "a", "surface_m2"), 85, 1e-3);
    assert_near(80 - difference_db(thin), 31.70, 0.01);
}

TEST_LOOP(furniture_takes_volume_and_adds_surface_at_any_angle, i, 3)
{
    write_rooms(0.2, 0.2,
                test_format("- {name: chest, material: a, yaw_deg: %d, "
                            "box: {min: [2, 1.5, 0], max: [3, 2.5, 1]}}\n",
                            i * 20),
                "");
    assert_near(of_room("", "a", "volume_m3"), 49, 0.05);
    assert_near(of_room("", "a", "surface_m2"), 89, 0.2);
}

TEST(a_slanted_partition_and_its_doorway_have_their_true_areas)
{
    write_rooms(0.2, 0.2,
                "- {name: slant, material: leaf_a, yaw_deg: 3, "
                "box: {min: [5.04, -0.1, 0], max: [5.06, 4.1, 2.5]}}\n",
                OPENING ", yaw_deg: 3}]");
    const char *alone = "--set solids.near=null --set solids.far=null";
    assert_near(of_coupling(alone, "slant", "area_m2"), 10 / cos(tw_radians(3)) - OPENING_M2, 0.1);
    assert_near(of_coupling(alone, "slant", "loss_db"), 23, 0.01);
}

TEST(a_mesh_of_single_faces_encloses_a_room)
{
    write_file("room.obj", "v 0 0 0\nv 0 0 2.5\nv 0 4 0\nv 0 4 2.5\n"
                           "v 5 0 0\nv 5 0 2.5\nv 5 4 0\nv 5 4 2.5\n"
                           "f 3 4 2 1\nf 6 8 7 5\nf 2 6 5 1\nf 7 8 4 3\nf 5 7 3 1\nf 4 8 6 2\n");
    write_scene("[1, 1, 1]", "[2, 1, 1]",
                "rooms: [{name: a, box: {min: [0, 0, 0], max: [5, 4, 2.5]}}]\n"
                "solids: [{name: shell, material: brick_95mm, mesh: room.obj}]");
    assert_near(of_room("", "a", "volume_m3"), 50, 1e-3);
    assert_near(of_coupling("", "shell", "area_m2"), 85, 1e-3);
    assert_near(of_coupling("", "shell", "loss_db"), 31.6, 0.01);
}

TEST(air_adds_four_m_v)
{
    /* ISO 9613-1 gives 29.7 dB/km at 4 kHz, 20 C and 50%; the third's exact centre is 3981 Hz. */
    write_rooms(0.2, 0.2, "", "settings: {air_absorption: true, air_humidity_percent: 50}");
    csv rooms = trace_scene("--table rooms --bands third");
    assert_near(csv_number(rooms, csv_find(rooms, "band_hz", "4000"), "absorption_m2"),
                17 + 4 * 0.0297 / 4.343 * 50, 0.02);
}

TEST(the_model_game_scales_the_loss)
{
    write_rooms(0.2, 0.2, "", "");
    assert_near(of_coupling("--model game --set settings.ray_cap_db=none", "near", "loss_db"), 23,
                0.01);
}

TEST(an_open_sky_absorbs_all_that_reaches_it)
{
    write_rooms(0.2, 0.2, "", "");
    assert_near(of_room("--set solids.a1=null", "a", "absorption_m2"), 0.2 * 65 + 20, 0.2);
    csv couplings = trace_scene("--table couplings --set solids.a1=null");
    ck_assert_str_eq(csv_text(couplings, csv_find(couplings, "via", "(no wall)"), "to"), "outside");
}

TEST(a_source_that_is_outside_excites_no_room)
{
    write_rooms(0.2, 0.2, "", "");
    csv rooms = trace_scene("--table rooms --set sources.s.position=[-5,0,1]");
    ck_assert_str_eq(csv_text(rooms, 0, "level_db"), "");
}

TEST_LOOP(no_absorption_and_full_absorption_stay_finite, i, 4)
{
    int alpha_a = i % 2, alpha_b = i / 2;
    write_rooms(alpha_a, alpha_b, "", OPENING "}]");
    csv rooms = trace_scene("--table rooms --bands third");
    for (size_t row = 0; row < rooms.rows; row++) {
        assert_near(csv_number(rooms, row, "t60_s"), 30, 30);
        assert_near(csv_number(rooms, row, "level_db"), 0, 30);
    }
    /* The second room's balance holds however long the sound goes to and fro. */
    assert_near(difference_db(""), 10 * log10(of_room("", "b", "absorption_m2") / OPENING_M2),
                0.01);
}

TEST(a_room_with_no_walls_and_one_full_of_matter_stay_finite)
{
    write_scene(
        "[1, 1, 1]", "[2, 1, 1]",
        "rooms:\n- {name: open, box: {min: [0, 0, 0], max: [5, 4, 2.5]}}\n"
        "- {name: full, box: {min: [10, 0, 0], max: [11, 1, 1]}}\n"
        "solids: [{name: s, material: brick_95mm, box: {min: [9, -1, -1], max: [12, 2, 2]}}]");
    assert_near(of_room("", "open", "absorption_m2"), 85, 1e-3);
    assert_near(of_room("", "open", "t60_s"), 0, 0.02);
    assert_near(of_room("", "full", "volume_m3"), 0, 0);
    assert_near(of_room("", "full", "t60_s"), 0, 0);
    csv rooms = trace_scene("--table rooms --set sources.s.position=[10.5,0.5,0.5]");
    ck_assert_str_eq(csv_text(rooms, csv_find(rooms, "room", "open"), "note"), "not enclosed");
    ck_assert_str_eq(csv_text(rooms, csv_find(rooms, "room", "full"), "note"), "holds no air");
    ck_assert_str_eq(csv_text(rooms, csv_find(rooms, "room", "full"), "level_db"), "");
}

TEST(a_door_that_moves_allocates_nothing)
{
    write_rooms(0.2, 0.2, "", OPENING ", door: {material: m20}}]");
    tw_query query;
    tw_scene *scene = open_query("scene.yaml", NULL, &query);
    tw_diffuse *diffuse;
    assert_ok(tw_diffuse_create(&query, &diffuse, &test_error));

    double energy[2][TW_THIRDS];
    query.pose.door_deg = (const double[]){90};
    size_t before = allocations_so_far();
    tw_diffuse_update(diffuse, &query.pose);
    tw_diffuse_steady(diffuse, 1, energy);
    size_t after = allocations_so_far();
    ck_assert_uint_eq(after, before);
    assert_near(80 + 10 * log10(energy[0][15] / energy[1][15]), 70.0, 0.1);

    tw_diffuse_destroy(diffuse);
    close_query(scene, &query);
}
