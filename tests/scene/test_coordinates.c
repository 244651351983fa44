#include "support/scenes.h"

#include <string.h>

/* One flat with no symmetry, written out in each system: a door ajar, a turned pane, and a listener
 * who walks and turns. */
#define FLAT(coordinates, wall, pane, pane_yaw, hall, study, centre, door_yaw, source, walk, turn) \
    "thruwall: 1\nframe: " coordinates "\nsolids:\n"                                               \
    "- {name: wall, material: brick_95mm, box: " wall "}\n"                                        \
    "- {name: pane, material: glass_6mm, box: " pane ", yaw_deg: " pane_yaw "}\n"                  \
    "rooms: [{name: hall, box: " hall "}, {name: study, box: " study "}]\n"                        \
    "doorways:\n- {name: d, between: [hall, study], centre: " centre ", yaw_deg: " door_yaw        \
    ", width_m: 0.9, height_m: 2, door: {material: plywood_19mm, hinge: left, angle_deg: 40}}\n"   \
    "sources: [{name: s, position: " source "}]\n"                                                 \
    "listeners: [{name: l, position: " walk ", yaw_deg: " turn "}]\n"

static const char *const flats[] = {
    FLAT("z_up", "{min: [0, 3.9, 0], max: [5, 4.1, 3]}", "{min: [3, 5.99, 0], max: [5, 6.01, 3]}",
         "30", "{min: [0, 0, 0], max: [5, 4, 3]}", "{min: [0, 4, 0], max: [5, 8, 3]}", "[1, 4, 1]",
         "90", "[4.5, 7, 1.2]", "{0: [3, 1, 1.6], 2: [4, 2, 1.6]}", "{0: 10, 2: 50}"),
    FLAT("unreal", "{min: [0, -410, 0], max: [500, -390, 300]}",
         "{min: [300, -601, 0], max: [500, -599, 300]}", "-30",
         "{min: [0, -400, 0], max: [500, 0, 300]}", "{min: [0, -800, 0], max: [500, -400, 300]}",
         "[100, -400, 100]", "-90", "[450, -700, 120]",
         "{0: [300, -100, 160], 2: [400, -200, 160]}", "{0: -10, 2: -50}"),
    FLAT("unity", "{min: [-4.1, 0, 0], max: [-3.9, 3, 5]}",
         "{min: [-6.01, 0, 3], max: [-5.99, 3, 5]}", "-30", "{min: [-4, 0, 0], max: [0, 3, 5]}",
         "{min: [-8, 0, 0], max: [-4, 3, 5]}", "[-4, 1, 1]", "-90", "[-7, 1.2, 4.5]",
         "{0: [-1, 1.6, 3], 2: [-2, 1.6, 4]}", "{0: -10, 2: -50}")};

static const char *trace_of(const char *scene)
{
    write_file("scene.yaml", scene);
    return thruwall_ok("trace scene.yaml --time 1 --format json");
}

TEST_LOOP(an_engines_coordinates_give_the_same_trace, engine, 2)
{
    const char *ours = trace_of(flats[0]);
    assert_contains(ours, "azimuth_deg");
    ck_assert(strcmp(trace_of(flats[1 + engine]), ours) == 0);
}

static const char *const to_the_right[][2] = {{"unreal", "[0, 200, 0]"}, {"unity", "[2, 0, 0]"}};

TEST_LOOP(right_stays_right_and_a_positive_yaw_turns_to_it, i, TW_COUNT(to_the_right))
{
    write_scene(to_the_right[i][1], "[0, 0, 0]", test_format("frame: %s\n", to_the_right[i][0]));
    assert_column(trace_scene(""), "azimuth_deg", -90, 1e-9);
    assert_column(trace_scene("--set listeners.l.yaw_deg=30"), "azimuth_deg", -60, 1e-9);
}
