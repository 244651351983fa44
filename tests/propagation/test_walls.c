#include "support/scenes.h"

#include <math.h>
#include <stdbool.h>

#define FLAT_20 "materials: [{name: m, loss_db: 20}]\n"

/* A thickness that is off by 0.1% moves this material's loss by 0.009 dB. */
#define SLOPED_20 "materials: [{name: m, loss_db: 20, thickness_m: 0.1, slope_db: 6}]\n"

static const char *wall(const char *name, double x, double thickness, double y0, double y1)
{
    return test_format("\n- {name: %s, material: m, box: {min: [%.9f, %.9f, -9], "
                       "max: [%.9f, %.9f, 9]}}",
                       name, x, y0, x + thickness, y1);
}

TEST_LOOP(walls_add_in_db_as_boxes_or_faces_from_either_end, variant, 12)
{
    int count = variant % 3 + 1;
    bool as_faces = variant / 3 % 2, reversed = variant / 6;
    const char *boxes = "", *faces = "";
    for (int i = 1; i <= count; i++) {
        boxes = test_format("%s%s", boxes, wall(test_format("w%d", i), i, 0.1, -9, 9));
        faces = test_format("%sv %d -9 -9\nv %d 9 -9\nv %d 9 9\nv %d -9 9\nf -4 -3 -2 -1\n", faces,
                            i, i, i, i);
    }
    write_file("faces.obj", faces);
    const char *solids = as_faces ? "[{name: w, material: m, mesh: faces.obj}]" : boxes;
    /* The line from the source to the listener passes through each quad's diagonal. */
    write_scene(reversed ? "[5, 0, 0]" : "[0, 0, 0]", reversed ? "[0, 0, 0]" : "[5, 0, 0]",
                test_format(SLOPED_20 "solids: %s", solids));
    assert_column(trace_scene(""), "loss_db", 20 * count, 1e-4);
}

TEST_LOOP(an_oblique_ray_through_a_seam_counts_one_wall_of_true_thickness, far, 2)
{
    double x = far * 500e3, y = far * -500e3, reach = 2 * sqrt(3); /* 60 degrees to the normal */
    write_scene(test_format("[%f, %.9f, 0]", x - 2, y - reach),
                test_format("[%f, %.9f, 0]", x + 2, y + reach),
                test_format(SLOPED_20 "solids:%s%s", wall("a", x - 0.05, 0.1, y - 9, y),
                            wall("b", x - 0.05, 0.1, y, y + 9)));
    assert_column(trace_scene(""), "loss_db", 20, 1e-4);
    csv layers = trace_scene("--table layers");
    ck_assert_uint_eq(layers.rows, 13);
    assert_column(layers, "thickness_m", 0.1, 1e-6);
}

TEST(one_clear_ray_and_twelve_at_46_db_give_11_14_db)
{
    /* A wall with a 2 mm hole on the source's own line. */
    write_scene("[0, 0, 0]", "[4, 0, 0]",
                "materials: [{name: m, loss_db: 46}]\nsolids:\n"
                "- {name: a, material: m, box: {min: [1, -9, -9], max: [1.1, -0.001, 9]}}\n"
                "- {name: b, material: m, box: {min: [1, 0.001, -9], max: [1.1, 9, 9]}}\n"
                "- {name: c, material: m, box: {min: [1, -0.001, 0.001], max: [1.1, 0.001, 9]}}\n"
                "- {name: d, material: m, box: {min: [1, -0.001, -9], max: [1.1, 0.001, -0.001]}}");
    csv loss = trace_scene("");
    assert_column(loss, "loss_db", 11.14, 0.005);
    ck_assert_str_eq(csv_text(loss, 0, "condition"), "clear");
}

TEST(an_undercut_of_13_mm_brings_a_30_db_door_to_21_44_db)
{
    write_scene("[0, 0, 0]", "[4, 0, 0]",
                test_format("materials: [{name: m, loss_db: 30, leak: %.9f}]\nsolids:%s",
                            0.013 / 2.1, wall("door", 1, 0.045, -9, 9)));
    assert_column(trace_scene(""), "loss_db", 21.44, 0.005);
}

TEST(a_game_caps_each_ray_then_halves_then_caps_again)
{
    write_scene(
        "[0, 0, 0]", "[4, 0, 0]",
        test_format("materials: [{name: m, loss_db: 80}]\nsolids:%s", wall("w", 1, 1, -9, 9)));
    assert_column(trace_scene("--model game --set settings.loss_cap_db=none"), "loss_db", 30, 1e-4);
    assert_column(trace_scene("--model game --set settings.ray_cap_db=none"), "loss_db", 30, 1e-4);
    assert_column(trace_scene("--model game --set materials.m.loss_db=44"), "loss_db", 22, 1e-4);
    assert_column(trace_scene("--set sources.s.settings.loss_scale=0.25"), "loss_db", 20, 1e-4);
}

TEST(a_source_in_the_floor_is_muffled_until_it_is_lifted_or_ignores_it)
{
    write_scene("[0, 0, -0.01]", "[3, 0, 1.6]",
                FLAT_20
                "solids: [{name: floor, material: m, box: {min: [-9, -9, -1], max: [9, 9, 0]}}]");
    const char *out =
        assert_exit(thruwall("trace scene.yaml --format csv"), 0, "source 's' is inside 'floor'");
    assert_column(csv_of(out), "loss_db", 20, 1e-4);
    /* Exactly 0 also shows that the sample points under the floor are dropped. */
    assert_column(trace_scene("--set sources.s.lift_m=0.05"), "loss_db", 0, 0);
    assert_column(trace_scene("--set sources.s.ignore=floor"), "loss_db", 0, 0);
}

/* Whatever share of the rays passes each half, it passes the other when the two change places. */
TEST(rays_through_two_thicknesses_of_one_material_each_have_their_own_loss)
{
    double sum = 0;
    for (int swapped = 0; swapped < 2; swapped++) {
        write_scene("[0, 0, 0]", "[4, 0, 0]",
                    test_format(SLOPED_20 "solids:%s%s",
                                wall("a", 1, swapped ? 0.2 : 0.1, -9, 0.02),
                                wall("b", 1, swapped ? 0.1 : 0.2, 0.0201, 9)));
        double loss_db = csv_number(trace_scene(""), 0, "loss_db");
        ck_assert(loss_db > 20.5 && loss_db < 25.5);
        sum += pow(10, -loss_db / 10);
    }
    assert_near(sum, pow(10, -2.0) + pow(10, -2.6), 1e-6);
}

TEST(many_walls_add_in_db_but_for_those_that_are_ignored_in_any_order)
{
    const char *walls = "";
    for (int i = 1; i <= 16; i++)
        walls = test_format("%s%s", walls, wall(test_format("w%d", i), i, 0.1, -9, 9));
    write_scene("[0, 0, 0]", "[17, 0, 0]",
                test_format("materials: [{name: m, loss_db: 2}]\nsolids:%s", walls));
    assert_column(trace_scene(""), "loss_db", 16 * 2, 1e-4);
    assert_column(trace_scene("--set sources.s.ignore=[w16,w9,w2,w12,w1]"), "loss_db", 11 * 2,
                  1e-4);
}

TEST(a_solid_far_from_its_tested_thickness_warns_unless_it_counts_as_tested)
{
    write_scene("[0, 0, 0]", "[4, 0, 0]",
                test_format(SLOPED_20 "solids:%s", wall("w", 1, 0.8, -9, 9)));
    const char *out = assert_exit(thruwall("trace scene.yaml --format csv"), 0, "tested at 100 mm");
    assert_column(csv_of(out), "loss_db", 20 + 3 * 6, 1e-4);
    cli_outcome as_tested =
        thruwall("trace scene.yaml --format csv --set solids.w.thickness=reference");
    ck_assert_str_eq(as_tested.err, "");
    assert_column(csv_of(as_tested.out), "loss_db", 20, 1e-4);
    assert_column(trace_scene("--set solids.w.thickness=0.2"), "loss_db", 26, 1e-4);
}

TEST(a_meshs_materials_are_mapped_by_name_and_its_axes_turned)
{
    write_file("a.mtl", "newmtl Glass\nnewmtl Wall\n");
    write_file("a.obj",
               "mtllib a.mtl\nusemtl Glass\nv -900 -900 -100\nv 900 -900 -100\nv 0 900 -100\n"
               "f 1 2 3\nusemtl Wall\nv -900 -900 -200\nv 900 -900 -200\nv 0 900 -200\nf 4 5 6\n");
    write_scene("[0, 0, 0]", "[0, 3, 0]",
                "materials: [{name: m, loss_db: 20}, {name: g, loss_db: 7}]\nsolids: [{name: w, "
                "mesh: a.obj, material: m, materials: {Glass: g}, up: y, scale: 0.01}]");
    assert_column(trace_scene(""), "loss_db", 27, 1e-4);
    assert_exit(thruwall("trace scene.yaml --set solids.w.materials.Glas=g"), 2, "mean 'Glass'");
    assert_exit(thruwall("trace scene.yaml --set solids.w.material=null"), 2, "faces of 'Wall'");
}

TEST(azimuth_is_relative_to_the_head_with_left_positive)
{
    write_scene("[0, 2, 0]", "{0: [0, 0, 0], 2: [-4, 0, 0]}", "");
    assert_column(trace_scene(""), "azimuth_deg", 90, 1e-4);
    assert_column(trace_scene("--set listeners.l.yaw_deg=120"), "azimuth_deg", -30, 1e-4);
    assert_column(trace_scene("--time 1"), "azimuth_deg", 45, 1e-4);
    ck_assert_str_eq(csv_text(trace_scene("--set sources.s.position=[0,0,0]"), 0, "azimuth_deg"),
                     "");
}

TEST_LOOP(a_layer_with_a_stated_part_is_the_same_from_either_side, reversed, 2)
{
    write_scene(
        reversed ? "[4, 0, 0]" : "[0, 0, 0]", reversed ? "[0, 0, 0]" : "[4, 0, 0]",
        test_format(SLOPED_20 "solids:%s%s", wall("a", 1, 0.1, -9, 9), wall("b", 1.1, 0.1, -9, 9)));
    assert_column(trace_scene("--set solids.a.thickness=0.02"), "loss_db", 26, 1e-4);
}
