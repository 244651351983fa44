/* `inspect`, on meshes of boxes whose sizes are known. */
#include "support/scenes.h"

#include <string.h>
#include <sys/stat.h>

/* How a model in metres with z up is written to a file. */
typedef struct export_options {
    double units_in_metre;
    bool y_up;
} export_options;

static const export_options as_is = {1, false};

/* An object of OBJ, facing outward. */
static const char *box(const char *name, tw_vec3 min, tw_vec3 max, export_options options)
{
    const char *text = test_format("o %s\n", name);
    for (int k = 0; k < 8; k++) {
        tw_vec3 p = {k & 1 ? max.x : min.x, k & 2 ? max.y : min.y, k & 4 ? max.z : min.z};
        p = tw_scale(options.y_up ? (tw_vec3){p.x, p.z, -p.y} : p, options.units_in_metre);
        text = test_format("%sv %.9g %.9g %.9g\n", text, p.x, p.y, p.z);
    }
    return test_format("%sf -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\n"
                       "f -8 -4 -2 -6\nf -7 -5 -1 -3\n",
                       text);
}

/* Storeys of 3 m on a plan of 8 m by 6 m, with walls and slabs of 0.2 m. */
static void write_building(int storeys, export_options options)
{
    double top = 3 * storeys;
    const char *text =
        test_format("%s%s%s%s", box("west", (tw_vec3){0, 0, 0}, (tw_vec3){0.2, 6, top}, options),
                    box("east", (tw_vec3){7.8, 0, 0}, (tw_vec3){8, 6, top}, options),
                    box("south", (tw_vec3){0, 0, 0}, (tw_vec3){8, 0.2, top}, options),
                    box("north", (tw_vec3){0, 5.8, 0}, (tw_vec3){8, 6, top}, options));
    for (int i = 0; i <= storeys; i++)
        text =
            test_format("%s%s", text,
                        box("slab", (tw_vec3){0, 0, 3 * i - 0.2}, (tw_vec3){8, 6, 3 * i}, options));
    write_file("model.obj", text);
}

static void write_scene_of_model(const char *keys)
{
    write_scene("[2, 3, 1.5]", "[6, 3, 1.5]",
                test_format("solids: [{name: m, mesh: model.obj, material: brick_203mm%s}]", keys));
}

/* Returns what is printed. */
static const char *assert_no_doubt(const char *arguments)
{
    cli_outcome outcome = thruwall("inspect %s", arguments);
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(outcome.err, "");
    return outcome.out;
}

TEST(objects_have_their_reading_thickness_and_material)
{
    write_file(
        "model.obj",
        test_format("usemtl Wall\n%susemtl Pane\no pane\nv 5 0 0\nv 5 2 0\nv 5 2 2\nv 5 0 2\n"
                    "f -4 -3 -2 -1\n",
                    box("wall", (tw_vec3){4, -7, 0}, (tw_vec3){4.1, 13, 10}, as_is)));
    write_scene_of_model(", materials: {Pane: glass_4mm}");
    csv objects = csv_of(assert_exit(thruwall("inspect scene.yaml --format csv"), 0,
                                     "4.0 m2 of open surfaces, most in 'pane'"));
    ck_assert_uint_eq(objects.rows, 2);
    size_t wall = csv_find(objects, "object", "wall"), pane = csv_find(objects, "object", "pane");
    ck_assert_str_eq(csv_text(objects, wall, "read_as"), "solid");
    ck_assert_str_eq(csv_text(objects, wall, "note"), "not mapped");
    assert_near(csv_number(objects, wall, "triangles"), 12, 0);
    assert_near(csv_number(objects, wall, "thickness_m"), 0.1, 0.002);
    ck_assert_str_eq(csv_text(objects, pane, "material"), "glass_4mm");
    ck_assert_str_eq(csv_text(objects, pane, "read_as"), "sheet");
    ck_assert_str_eq(csv_text(objects, pane, "thickness_m"), "");

    csv unmapped = csv_of(thruwall_ok("inspect scene.yaml --format csv --table unmapped"));
    ck_assert_uint_eq(unmapped.rows, 1);
    ck_assert_str_eq(csv_text(unmapped, 0, "mesh_material"), "Wall");
}

static const export_options exports[] = {
    {1, true}, {100, true}, {1000, false}, {1 / 0.0254, false}};

TEST_LOOP(a_bare_mesh_gets_a_scene_of_its_true_size_with_both_ends_indoors, i, TW_COUNT(exports))
{
    write_building(1, exports[i]);
    mkdir("elsewhere", 0777);
    write_file("elsewhere/scene.yaml", thruwall_ok("inspect model.obj"));
    csv size = csv_of(assert_no_doubt("elsewhere/scene.yaml --format csv --table size"));
    assert_near(csv_number(size, 0, "size_m"), 8, 1e-4);
    assert_near(csv_number(size, 1, "size_m"), 6, 1e-4);
    assert_near(csv_number(size, 2, "max_m"), 3, 1e-4);
    assert_column(csv_of(thruwall_ok("trace elsewhere/scene.yaml --format csv")), "loss_db", 0, 0);
    if (i == 0)
        assert_column(csv_of(thruwall_ok("probe elsewhere/scene.yaml --format csv")), "area_m2",
                      7.6 * 5.6, 0.1);
}

TEST(options_overrule_the_guesses_and_a_saved_scene_moves_with_its_mesh)
{
    write_building(1, (export_options){1 / 0.3048, true});
    mkdir("scenes", 0777);
    thruwall_ok("inspect model.obj --scale 0.3048 --up z -o scenes/a.yaml");
    assert_contains(read_file("scenes/a.yaml", NULL), "mesh: \"../model.obj\"");
    csv size = csv_of(
        assert_exit(thruwall("inspect scenes/a.yaml --format csv --table size"), 0, "up axis"));
    assert_near(csv_number(size, 2, "size_m"), 6, 1e-4);
}

TEST(a_wrong_scale_or_up_axis_is_doubted)
{
    write_scene_of_model("");
    write_building(1, (export_options){100, false});
    assert_exit(thruwall("inspect scene.yaml"), 0, "centimetres, multiply its `scale` by 0.01");
    write_building(1, (export_options){0.01, false});
    assert_exit(thruwall("inspect scene.yaml"), 0, "only 0.08 m long");
    write_building(1, (export_options){1, true});
    assert_exit(thruwall("inspect scene.yaml"), 0, "up axis");
    write_building(1, as_is);
    write_scene_of_model(", up: y");
    assert_exit(thruwall("inspect scene.yaml"), 0, "up axis");
}

TEST(a_tower_and_a_lone_wall_raise_no_doubt)
{
    write_building(40, as_is);
    assert_no_doubt("model.obj");
    write_file("model.obj", box("wall", (tw_vec3){0, 0, 0}, (tw_vec3){4, 0.203, 2.5}, as_is));
    assert_no_doubt("model.obj -o scene.yaml");
    csv layers = trace_scene("--table layers");
    assert_column(layers, "thickness_m", 0.203, 1e-4);
}

TEST(an_outward_room_is_doubted_and_starts_as_a_room)
{
    write_file("model.obj", box("hall", (tw_vec3){0, 0, 0}, (tw_vec3){8, 6, 3}, as_is));
    write_scene_of_model("");
    assert_exit(thruwall("inspect scene.yaml"), 0, "`as: room`");
    write_file("scene.yaml", assert_exit(thruwall("inspect model.obj"), 0, "`as: room`"));
    assert_no_doubt("scene.yaml");
    assert_column(trace_scene(""), "loss_db", 0, 0);
}

TEST(ends_in_a_solid_or_far_away_are_doubted)
{
    const char *solids = "solids: [{name: m, mesh: model.obj, material: brick_203mm}]";
    write_building(1, as_is);
    write_scene("[0.1, 3, 1.5]", "{0: [6, 3, 1.5], 2: [7.9, 3, 1.5]}", solids);
    cli_outcome outcome = thruwall("inspect scene.yaml");
    assert_contains(outcome.err, "source 's' is inside 'm' at [0.1, 3, 1.5]");
    assert_contains(outcome.err, "listener 'l' is inside 'm' at [7.9, 3, 1.5]");
    write_scene("[204, 3, 1.4]", "[600, 3, 1.4]", solids);
    assert_exit(thruwall("inspect scene.yaml"), 0, "lies 200 m from");
}

TEST(any_name_stays_text_in_the_scene)
{
    const char *material = "a\"b\\c:#{x}\x7f\xc2\x85\xe2\x80\xa8\xe2\x80\xac\xc3\xa4",
               *path = "a \"b\": #c.obj";
    write_file(path, test_format("usemtl %s\n%susemtl bad\xff\n%s", material,
                                 box("x\xe2\x80\xa8rooms:[", (tw_vec3){0, 0, 0},
                                     (tw_vec3){0.2, 4, 3}, as_is),
                                 box("\xfe", (tw_vec3){1, 0, 0}, (tw_vec3){1.2, 4, 3}, as_is)));
    const char *scene = thruwall_ok("inspect '%s'", path);
    assert_contains(scene, "is not UTF-8");
    const char *commented = strstr(scene, "# \"a");
    ck_assert_ptr_nonnull(commented);
    write_file("scene.yaml", test_format("%.*s%s", (int)(commented - scene), scene, commented + 2));
    csv unmapped = csv_of(thruwall_ok("inspect scene.yaml --format csv --table unmapped"));
    ck_assert_uint_eq(unmapped.rows, 1);
    assert_contains(csv_text(unmapped, 0, "mesh_material"), "bad");
}

TEST(the_plot_has_a_plan_and_a_section_or_the_cuts_asked_for)
{
    write_scene(
        "[0, 0, 1]", "[4, 1, 1.5]",
        "solids: [{name: w, material: brick_95mm, box: {min: [2, -1, 0], max: [2.1, 2, 3]}}]");
    thruwall_ok("inspect scene.yaml --plot p.svg");
    assert_contains(read_file("p.svg", NULL), "Plan at z = 1.5 m");
    assert_contains(read_file("p.svg", NULL), "Section at y = 1 m");
    thruwall_ok("inspect scene.yaml --plot p.svg --cut x=2.05");
    assert_contains(read_file("p.svg", NULL), "solids");
    thruwall_ok("inspect scene.yaml --plot p.svg --cut x=2.15");
    ck_assert_ptr_null(strstr(read_file("p.svg", NULL), "solids"));
}

TEST(options_that_do_not_fit_are_refused)
{
    write_building(1, as_is);
    assert_exit(thruwall("inspect booth --scale 2"), 2, "--scale is for a bare mesh");
    assert_exit(thruwall("inspect model.obj --set a=b"), 2, "--set is for a scene");
    assert_exit(thruwall("inspect booth --plot p.svg --cut w=1"), 2, "not 'w=1'");
    assert_exit(thruwall("inspect model.obj -o model.obj"), 2, "model.obj");
    assert_exit(thruwall("inspect missing.obj"), 2, "missing.obj");
}
