#include "propagation/rays/bundle.h"
#include "support/scenes.h"

#include "base/random.h"
#include "diffraction/diffraction.h"
#include "propagation/models/model.h"
#include "propagation/paths/path.h"

#include <string.h>

/* A wall in the plane y = 0 with a doorway at x = 0, as `compare door` has it. */
static void write_rooms(const char *material, double thickness_m, const char *door,
                        const char *rest)
{
    write_scene(
        "[0, -2, 1.5]", "[0, 2, 1.5]",
        test_format(
            "materials: [{name: opaque, loss_db: 200}, {name: m20, loss_db: 20}]\n"
            "rooms:\n- {name: a, box: {min: [-9, -9, -9], max: [9, 0, 9]}}\n"
            "- {name: b, box: {min: [-9, 0, -9], max: [9, 9, 9]}}\n"
            "doorways:\n- {name: d, between: [b, a], centre: [0, 0, 1.05], width_m: 0.9, "
            "height_m: 2.1, yaw_deg: 90%s}\n"
            "solids:\n- {name: w, material: %s, box: {min: [-9, %g, -9], max: [9, %g, 9]}}\n%s",
            door, material, -thickness_m / 2, thickness_m / 2, rest));
}

typedef struct rig {
    tw_scene *scene;
    tw_query query;
    double door_deg[1];
} rig;

static rig *open_rig(const char *path, const char *override)
{
    rig *made = test_alloc(1, sizeof *made);
    made->scene = open_query(path, override, &made->query);
    return made;
}

static tw_heard hear(rig *at, tw_vec3 source, tw_vec3 listener)
{
    tw_answer answer;
    at->query.pose.source_at = source;
    at->query.pose.listener_at = listener;
    assert_ok(tw_propagate(&at->query, &answer, &test_error));
    return tw_answer_heard(&at->query.pose, &answer, tw_bands_usual(TW_BANDS_OCTAVE));
}

static double largest_step_db(const tw_heard *a, const tw_heard *b)
{
    double largest = 0;
    for (int i = 0; i < 6; i++)
        largest = fmax(largest, fabs(tw_spectrum_loss_db(&a->spectrum, i) -
                                     tw_spectrum_loss_db(&b->spectrum, i)));
    return largest;
}

TEST(a_ray_through_a_doorway_crosses_the_same_however_often_it_is_asked)
{
    write_rooms("m20", 0.2, "",
                "- {name: crate, material: m20, box: {min: [-1, 1, 1], max: [1, 1.5, 2]}}\n");
    rig *at = open_rig("scene.yaml", NULL);
    tw_bundle bundle;
    assert_ok(tw_bundle_cast(&at->query, (tw_vec3){0, -2, 1.5}, &(tw_vec3){0, 2, 1.5}, 1, &bundle,
                             &test_error));
    for (int asked = 0; asked < 2; asked++) {
        tw_ray ray = tw_bundle_crossed(&bundle, 0);
        ck_assert_uint_eq(ray.count, 1);
        assert_near(ray.crossings->entry_m, 3, 1e-9);
        assert_near(ray.crossings->exit_m, 3.5, 1e-9);
    }
    close_query(at->scene, &at->query);
}

static const char *const listeners[] = {"0,2,1.5", "0.9,2,1.5", "3,1,1.2", "-0.3,3,4"};

TEST_LOOP(an_opening_in_a_thin_opaque_wall_is_the_diffraction_models_own, i,
          TW_DIFFRACTIONS *TW_COUNT(listeners))
{
    const char *model = tw_diffraction_names[i % TW_DIFFRACTIONS],
               *at = listeners[i / TW_DIFFRACTIONS];
    const char *bands = tw_diffractions[i % TW_DIFFRACTIONS]->is_wave_model ? "octave" : "third";
    write_rooms("opaque", 0.002, "", "");
    csv traced = trace_scene(test_format(
        "--diffraction %s --bands %s --set listeners.l.position=[%s]", model, bands, at));
    csv compared =
        csv_of(thruwall_ok("compare door --receiver %s --bands %s --format csv", at, bands));
    for (size_t row = 0; row < compared.rows; row++)
        assert_near(csv_number(traced, row, "loss_db"),
                    csv_number(compared, row, test_format("%s_db", model)), 0.1);
}

TEST_LOOP(walking_out_of_sight_of_the_source_never_steps, is_precut, 2)
{
    write_rooms("stud_wood_insulated", 0.116, "",
                is_precut ? "- {name: right, material: stud_wood_insulated, box: {min: [0.45, "
                            "-0.058, -9], max: [9, 0.058, 9]}}"
                          : "");
    rig *walk = open_rig("scene.yaml", is_precut ? "solids.w.box.max=[-0.45, 0.058, 9]" : NULL);
    tw_heard before = hear(walk, (tw_vec3){0, -2, 1.5}, (tw_vec3){0, 2, 1.5}), first = before;
    for (int step = 1; step <= 250; step++) {
        tw_heard now = hear(walk, (tw_vec3){0, -2, 1.5}, (tw_vec3){0.02 * step, 2, 1.5});
        assert_near(largest_step_db(&before, &now), 0, 1);
        before = now;
    }
    ck_assert_double_gt(largest_step_db(&first, &before), 20);
}

TEST(walking_through_a_doorway_is_never_a_wall)
{
    write_rooms("concrete_150mm", 0.15, "", "");
    rig *walk = open_rig("scene.yaml", "rooms.b.box.min=[-9, 0.075, -9]");
    for (int step = -20; step <= 20; step++) {
        tw_vec3 far = {0.2, -3, 1.2}, near = {0, 0.01 * step, 1.2};
        tw_heard there = hear(walk, far, near), back = hear(walk, near, far);
        assert_near(tw_spectrum_loss_db(&there.spectrum, 5), 0, 0.01);
        assert_near(tw_spectrum_loss_db(&back.spectrum, 5), 0, 2);
    }
}

TEST_LOOP(a_closing_door_never_steps_and_the_sound_stays_at_it, hinge, 2)
{
    write_rooms(
        "stud_wood_insulated", 0.116,
        test_format(", door: {material: door_solid_sealed, hinge: %s}", hinge ? "left" : "right"),
        "");
    rig *room = open_rig("scene.yaml", NULL);
    tw_vec3 source = {1.5, -2, 1.5}, listener = {1.5, 2, 1.5};
    room->query.pose.door_deg = room->door_deg;
    tw_heard shut = hear(room, source, listener), before = shut;
    for (int deg = 1; deg <= 90; deg++) {
        room->door_deg[0] = deg;
        tw_heard now = hear(room, source, listener);
        assert_near(largest_step_db(&before, &now), 0, deg > 6 ? 1.5 : 6);
        /* The source is at -90 degrees, and the nearer jamb at -117.7. Shut, the door's 29 dB and
         * some 12 of diffraction still carry three times the energy of the wall's 47. */
        assert_near(now.azimuth_deg, -117.7, 27.7 / 4);
        before = now;
    }
    ck_assert_double_gt(largest_step_db(&shut, &before), 20);
    room->door_deg[0] = 0;
    tw_heard again = hear(room, source, listener);
    assert_near(largest_step_db(&shut, &again), 0, 0);
}

TEST(a_door_is_its_leaf_when_shut_and_a_strip_on_the_latch_side_when_ajar)
{
    write_rooms("opaque", 0.002, ", door: {material: m20, hinge: left}", "");
    const char *options =
        "--bands third --set settings.doorway_cap_db=none --set listeners.l.position=[1,2,1.5]";
    csv whole = csv_of(thruwall_ok("compare door --receiver 1,2,1.5 --bands third --format csv"));
    /* Facing +y, a hinge on the left is at x = -0.45. At 2 asin(1/6) the strip is 0.3 m, round x =
     * 0.3. */
    csv strip = csv_of(thruwall_ok("compare door --width 0.3 --source -0.3,-2,1.5 --receiver "
                                   "0.7,2,1.5 --bands third --format csv"));
    csv shut = trace_scene(options);
    csv ajar = trace_scene(test_format("%s --set doorways.d.door.angle_deg=%.9f", options,
                                       tw_degrees(2 * asin(1.0 / 6))));
    for (size_t row = 0; row < shut.rows; row++) {
        double leaf_db = csv_number(whole, row, "ka_db") + 20;
        assert_near(csv_number(shut, row, "loss_db"), leaf_db, 1e-3);
        assert_near(csv_number(ajar, row, "loss_db"),
                    tw_loss_db(tw_tau(csv_number(strip, row, "ka_db")) + tw_tau(leaf_db) * 2 / 3),
                    1e-3);
    }
    csv layers = trace_scene("--table layers --model stock");
    ck_assert_str_eq(csv_text(layers, 0, "solid"), "d");
}

TEST(a_clear_line_through_a_wide_opening_is_free_field)
{
    write_rooms("stud_wood_insulated", 0.116, "", "");
    const char *wide = "--set doorways.d.width_m=4 --set doorways.d.height_m=2.5 --set "
                       "doorways.d.centre=[0,0,1.5]";
    assert_column(trace_scene(wide), "loss_db", 0, 0);
    assert_column(trace_scene(test_format("%s --model game", wide)), "loss_db", 0, 0);
}

TEST(the_four_conditions)
{
    write_rooms("opaque", 0.1, "",
                "- {name: sofa, material: m20, box: {min: [2, -3, 0], max: [3, -1, 3]}}");
    static const char *const places[][2] = {{"1,-2,1.5", "clear"},
                                            {"4,-2,1.5", "obstructed"},
                                            {"0,2,1.5", "excluded"},
                                            {"4,2,1.5", "occluded"}};
    for (size_t i = 0; i < TW_COUNT(places); i++)
        ck_assert_str_eq(
            csv_text(trace_scene(test_format("--set listeners.l.position=[%s]", places[i][0])), 0,
                     "condition"),
            places[i][1]);
}

TEST(a_sofa_on_a_leg_counts_and_so_does_another_wall_of_the_same_solid)
{
    write_rooms("opaque", 0.1, "",
                "- {name: sofa, material: m20, box: {min: [1.5, 0.5, 0], max: [1.6, 3, 3]}}");
    const char *options = "--table paths --set listeners.l.position=[3,2,1.5]";
    csv with = trace_scene(options),
        without = trace_scene(test_format("%s --set solids.sofa=null", options));
    assert_near(csv_number(with, 0, "length_m"), hypot(0.45, 2) + hypot(2.55, 2), 1e-4);
    assert_near(csv_number(with, 2, "loss_db") - csv_number(without, 2, "loss_db"), 20, 1e-3);

    write_file("both.obj", "v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 2 3 4\n"
                           "v 1.5 0 0\nv 1.5 3 0\nv 1.5 3 3\nv 1.5 0 3\nf 5 6 7 8\n");
    csv one = trace_scene(
        test_format("%s --set 'solids=[{name: all, mesh: both.obj, material: m20}]'", options));
    assert_near(csv_number(one, 2, "loss_db"), csv_number(with, 2, "loss_db"), 1e-3);
}

TEST(two_doorways_cost_their_insertion_losses_and_the_spreading_between_them)
{
    /* Two openings so small that the bends are their centres, and a cap that makes each loss 1 dB.
     */
    write_scene("[-3, 4, 1]", "[7, 4, 1]",
                "settings: {doorway_cap_db: 1}\nrooms:\n- {name: a, box: {min: [-9, -9, 0], max: "
                "[0, 9, 3]}}\n"
                "- {name: b, box: {min: [0, -9, 0], max: [4, 9, 3]}}\n- {name: c, box: {min: [4, "
                "-9, 0], max: [9, 9, 3]}}\n"
                "doorways:\n- {name: p, between: [a, b], centre: [0, 0, 1], width_m: 0.001, "
                "height_m: 0.001}\n"
                "- {name: q, between: [b, c], centre: [4, 0, 1], width_m: 0.001, height_m: 0.001}");
    csv path = trace_scene("--table paths");
    ck_assert_str_eq(csv_text(path, 0, "via"), "p>q");
    assert_column(path, "loss_db", 2 + 20 * log10(14.0 / 10) - 40 * log10(9 / hypot(7, 4)), 0.005);
    ck_assert_uint_eq(trace_scene("--table paths --set settings.max_doorways=1").rows, 0);
}

static void add_loss(void *sum, const tw_path *path)
{
    *(double *)sum += tw_loss_db(tw_path_loudness(path)) + path->length_m;
}

TEST_LOOP(source_and_listener_may_change_places_in_the_house, model, TW_DIFFRACTIONS)
{
    rig *house =
        open_rig("house", test_format("settings.diffraction=%s", tw_diffraction_names[model]));
    tw_random random = {(uint64_t)model};
    int with_paths = 0;
    for (int round = 0; round < 40; round++) {
        tw_vec3 ends[2];
        double sums[2] = {0};
        for (int i = 0; i < 2; i++)
            ends[i] =
                (tw_vec3){tw_random_between(&random, -1, 13), tw_random_between(&random, 0, 9),
                          tw_random_between(&random, 0.3, 2.2)};
        for (int i = 0; i < 2; i++) {
            house->query.recorder = &(tw_recorder){&sums[i], .path = add_loss};
            hear(house, ends[i], ends[!i]);
        }
        assert_near(sums[0], sums[1], 0.1);
        with_paths += sums[0] != 0;
    }
    ck_assert_int_gt(with_paths, 20);
}

TEST(a_sound_is_heard_from_its_doorway_and_not_from_its_source)
{
    /* The listener faces the wall, with the doorway on the left and the source on the right. */
    write_rooms("stud_wood_insulated", 0.116, "", "");
    const char *render = "render scene.yaml --binaural --duration 1 -o heard.wav --open open.wav "
                         "--set listeners.l.yaw_deg=90 "
                         "--set listeners.l.position=[2,-2,1.5] --set sources.s.position=[5,2,1.5]";
    for (int model = 0; model < 2; model++) {
        thruwall_ok("%s --model %s", render, model ? "game" : "physical");
        csv heard = csv_of(thruwall_ok("detect heard.wav --steady --format csv"));
        csv open = csv_of(thruwall_ok("detect open.wav --steady --format csv"));
        for (size_t row = 0; row < 10; row++) {
            ck_assert_str_eq(csv_text(heard, row, "side"), "left");
            ck_assert_str_eq(csv_text(open, row, "side"), "right");
        }
    }
}

static const char *const mistakes[][2] = {
    {"doorways.d.between=[a,bb]", "unknown room 'bb' (did you mean 'b'?)"},
    {"doorways.d.between=[a,a]", "two different rooms"},
    {"doorways.d.between=[a]", "should name two rooms"},
    {"doorways.d.between=[a,outside]", "it leads into room 'b'"},
    {"doorways.d.centre=[0,-3,1]", "does not touch room 'b'"},
    {"doorways.d.yaw_deg=0", "turn yaw_deg"},
    {"doorways.d.door={material: m20, angle_deg: -5}", "from 0 to 180"},
    {"rooms.a.name=outside", "rename this room"},
    {"rooms=[]", "unknown room"},
};

TEST_LOOP(a_doorway_that_does_not_fit_its_rooms_is_refused, i, TW_COUNT(mistakes))
{
    write_rooms("opaque", 0.1, "", "");
    assert_exit(thruwall("trace scene.yaml --set '%s'", mistakes[i][0]), 2, mistakes[i][1]);
}

TEST(two_rooms_with_a_partition_and_a_door_take_under_25_lines)
{
    size_t lines = 0;
    for (const char *at = read_file(source_path("scenes/two_rooms.yaml"), NULL);
         (at = strchr(at, '\n')); at++)
        lines++;
    ck_assert_uint_lt(lines, 25);
}

TEST(a_doorway_that_reaches_beyond_its_rooms_is_warned_of)
{
    ck_assert_str_eq(thruwall("trace house").err, "");
    assert_exit(thruwall("trace two_rooms --set doorways.front.width_m=90"), 0,
                "reaches beyond room");
    assert_exit(thruwall("trace two_rooms --set doorways.front.centre=[4,1,0]"), 0,
                "reaches beyond room");
}
