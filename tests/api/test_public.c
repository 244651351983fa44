#include "scene/settings.h"
#include "support/command.h"

#include <math.h>
#include <thruwall/thruwall.h>

static const double glass_6mm_db[] = {18, 23, 30, 35, 27, 32}; /* EN 12758 */

TEST(a_scene_is_changed_and_traced_from_any_point)
{
    const char *override = "solids.west.material=glass_6mm";
    tw_scene_options changes = tw_scene_defaults();
    changes.overrides = &override;
    changes.override_count = 1;
    tw_scene *scene = NULL;
    tw_workspace *workspace = NULL;
    assert_ok(tw_scene_open("plywood", &changes, &scene, &test_error));
    assert_ok(tw_workspace_create(&workspace, &test_error));
    ck_assert_str_eq(tw_scene_listener_name(scene, 0), "one_sheet");
    ck_assert_ptr_null(tw_scene_source_name(scene, 1));

    double loss_db[6];
    tw_trace_details details = tw_trace_details_defaults();
    assert_ok(tw_trace(scene, workspace, NULL, loss_db, 6, NULL, &test_error));
    for (int i = 0; i < 6; i++)
        assert_near(loss_db[i], glass_6mm_db[i], 1e-6);

    tw_trace_options options = tw_trace_defaults();
    options.listener_at = (const double[]){0, -3, 1.2};
    assert_ok(tw_trace(scene, workspace, &options, loss_db, 6, &details, &test_error));
    assert_near(loss_db[0], 0, 0);
    assert_near(details.azimuth_deg, 90, 1e-9);
    ck_assert_int_eq(details.condition, TW_CLEAR);

    assert_bad_input(tw_trace(scene, workspace, NULL, loss_db, 3, NULL, &test_error), "6 bands");
    options.listener_at = (const double[]){NAN, 0, 0};
    assert_bad_input(tw_trace(scene, workspace, &options, loss_db, 6, NULL, &test_error),
                     "coordinate");
    options.source = 1;
    assert_bad_input(tw_trace(scene, workspace, &options, loss_db, 6, NULL, &test_error),
                     "1 sources");
    options.size = 0;
    assert_bad_input(tw_trace(scene, workspace, &options, loss_db, 6, NULL, &test_error),
                     "defaults");
    tw_workspace_destroy(workspace);
    tw_scene_close(scene);
}

TEST(a_material_is_looked_up_at_any_thickness)
{
    double loss_db[6];
    assert_ok(tw_material_loss("concrete_150mm", 0.3, TW_IN_OCTAVES, loss_db, 6, &test_error));
    assert_near(tw_band_hz(TW_IN_OCTAVES, 3), 1000, 0);
    assert_near(loss_db[3], 58 + 4, 1e-6);
    assert_bad_input(tw_material_loss("zinc", 0, TW_IN_OCTAVES, loss_db, 6, &test_error), "zinc");
}

TEST(a_material_that_is_found_leaves_the_error_alone)
{
    write_file("wall.csv", "name,125,250,500,1000,2000,4000\nwall,30,30,30,30,30,30\n");
    const char *const materials[] = {"30", "wall.csv", "wall.csv:wall"};
    for (size_t i = 0; i < TW_COUNT(materials); i++) {
        tw_error error = {"untouched"};
        double loss_db[6];
        ck_assert_int_eq(tw_material_loss(materials[i], 0, TW_IN_OCTAVES, loss_db, 6, &error),
                         TW_OK);
        assert_near(loss_db[3], 30, 1e-9);
        ck_assert_str_eq(error.message, "untouched");
    }
}

TEST(a_doorway_has_the_loss_of_the_reference_table)
{
    tw_diffraction_options door = tw_diffraction_defaults();
    double loss_db[3];
    door.bands = TW_IN_THREE_BANDS;
    assert_bad_input(tw_diffraction_loss(&door, loss_db, 3, &test_error), "plane of the edges");
    door.source[1] = -2;
    door.receiver[1] = 2;
    door.source[2] = door.receiver[2] = 1.5;
    assert_ok(tw_diffraction_loss(&door, loss_db, 3, &test_error));
    assert_near(loss_db[1], -1.6713, 0.001); /* D01 of door_bands.csv */
}

static tw_scene *open_with(const char *name, const char *const *overrides, size_t count)
{
    tw_scene_options options = tw_scene_defaults();
    options.overrides = overrides;
    options.override_count = count;
    tw_scene *scene;
    assert_ok(tw_scene_open(name, &options, &scene, &test_error));
    return scene;
}

static tw_status trace_octaves(const tw_scene *scene, const tw_trace_options *options,
                               double loss_db[6], tw_trace_details *details)
{
    tw_workspace *workspace;
    assert_ok(tw_workspace_create(&workspace, &test_error));
    tw_status status = tw_trace(scene, workspace, options, loss_db, 6, details, &test_error);
    tw_workspace_destroy(workspace);
    return status;
}

TEST_LOOP(every_model_is_traced_as_the_command_traces_it, model, TW_MODEL_SOUNDMAP + 1)
{
    write_file("wall.yaml",
               "thruwall: 1\n"
               "sources: [{name: radio, position: [0, 0, 1], soundmap: radio.soundmap}]\n"
               "listeners: [{name: ear, position: [3, 0, 1]}]\n"
               "solids: [{name: wall, material: glass_6mm,\n"
               "          box: {min: [1, -4, -3], max: [1.006, 4, 5]}}]\n");
    if (model == TW_MODEL_SOUNDMAP)
        thruwall_ok("scan wall.yaml --grid x=2:4:1,y=-1:1:1 --bake radio.soundmap");
    const char *override = test_format("settings.model=%s", tw_model_names[model]);
    tw_scene *scene = open_with("wall.yaml", &override, 1);
    double loss_db[6];
    tw_trace_details details = tw_trace_details_defaults();
    assert_ok(trace_octaves(scene, NULL, loss_db, &details));
    tw_scene_close(scene);

    const char *table =
        thruwall_ok("trace wall.yaml --set %s --bands octave --format csv", override);
    ck_assert_double_gt(loss_db[5], 3);
    assert_contains(table, test_format(",%.4f,", loss_db[5]));
    ck_assert_int_eq(details.condition, TW_OBSTRUCTED);
    assert_near(details.distance_m, 3, 1e-12);
    ck_assert(!details.is_off_map);
    if (model == TW_MODEL_HEMISPHERE || model == TW_MODEL_SHADOW)
        ck_assert(details.occlusion > 0 && details.occlusion <= 1);
}

TEST(an_older_program_gets_the_defaults_of_the_fields_that_it_lacks)
{
    tw_scene *scene = open_with("plywood", NULL, 0);
    tw_trace_options options = tw_trace_defaults();
    options.size = offsetof(tw_trace_options, time_s);
    options.listener = 1;
    options.time_s = NAN; /* which would be refused if it were read */
    tw_trace_details details = tw_trace_details_defaults();
    details.size = offsetof(tw_trace_details, distance_m);
    details.distance_m = -1;
    double loss_db[6];
    assert_ok(trace_octaves(scene, &options, loss_db, &details));
    assert_near(loss_db[0], 12, 1e-6); /* the placard of two sheets */
    ck_assert(isfinite(details.azimuth_deg) && details.azimuth_deg != 0);
    assert_near(details.distance_m, -1, 0);
    ck_assert_uint_eq(details.size, offsetof(tw_trace_details, distance_m));

    options.size += 4; /* half of a field */
    assert_bad_input(trace_octaves(scene, &options, loss_db, NULL), "defaults");
    details.size = 0;
    assert_bad_input(trace_octaves(scene, NULL, loss_db, &details), "defaults");
    tw_scene_close(scene);
}

TEST(a_newer_program_is_refused_only_if_it_sets_an_option_that_we_lack)
{
    struct {
        tw_trace_options known;
        double added;
    } options = {tw_trace_defaults(), 0};
    struct {
        tw_trace_details known;
        double added;
    } details = {tw_trace_details_defaults(), -1};
    options.known.size = sizeof options;
    details.known.size = sizeof details;
    tw_scene *scene = open_with("plywood", NULL, 0);
    double loss_db[6];
    assert_ok(trace_octaves(scene, &options.known, loss_db, &details.known));
    assert_near(details.known.distance_m, 2.5, 1e-12);
    assert_near(details.added, -1, 0);
    options.added = 1;
    assert_bad_input(trace_octaves(scene, &options.known, loss_db, NULL), "newer library");
    tw_scene_close(scene);
}

TEST(a_failure_leaves_a_null_handle_even_with_no_error_to_fill)
{
    tw_scene *scene = test_alloc(1, 1);
    ck_assert_int_eq(tw_scene_open("no_such_scene", NULL, &scene, NULL), TW_BAD_INPUT);
    ck_assert_ptr_null(scene);

    scene = open_with("plywood", NULL, 0);
    tw_voices_options options = tw_voices_defaults();
    options.rate_hz = 0;
    tw_voices *voices = test_alloc(1, 1);
    ck_assert_int_eq(tw_voices_create(scene, &options, &voices, NULL), TW_BAD_INPUT);
    ck_assert_ptr_null(voices);
    tw_scene_close(scene);
}
