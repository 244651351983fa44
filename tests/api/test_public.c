#include "support/test.h"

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

    double loss_db[6], azimuth_deg;
    assert_ok(tw_trace(scene, workspace, NULL, loss_db, 6, NULL, &test_error));
    for (int i = 0; i < 6; i++)
        assert_near(loss_db[i], glass_6mm_db[i], 1e-6);

    tw_trace_options options = tw_trace_defaults();
    options.listener_at = (const double[]){0, -3, 1.2};
    assert_ok(tw_trace(scene, workspace, &options, loss_db, 6, &azimuth_deg, &test_error));
    assert_near(loss_db[0], 0, 0);
    assert_near(azimuth_deg, 90, 1e-9);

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
    tw_scene_free(scene);
}

TEST(a_material_is_looked_up_at_any_thickness)
{
    double loss_db[6];
    assert_ok(tw_material_loss("concrete_150mm", 0.3, TW_IN_OCTAVES, loss_db, 6, &test_error));
    assert_near(tw_band_set_hz(TW_IN_OCTAVES, 3), 1000, 0);
    assert_near(loss_db[3], 58 + 4, 1e-6);
    assert_bad_input(tw_material_loss("zinc", 0, TW_IN_OCTAVES, loss_db, 6, &test_error), "zinc");
}

TEST(a_doorway_is_priced_as_in_the_reference_table)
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
