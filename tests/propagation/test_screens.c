#include "support/scenes.h"

#include "base/units.h"
#include "diffraction/diffraction.h"
#include "propagation/models/model.h"
#include "support/response.h"
#include "support/sound.h"

#include <sndfile.h>

#define FLOOR "- {name: floor, material: opaque, box: {min: [-20, -20, -1], max: [20, 20, 0]}}\n"
#define CEILING "- {name: roof, material: opaque, box: {min: [-20, -20, 2], max: [20, 20, 3]}}\n"

/* 2 m square in the plane y = 0, as `compare screen` has it. `rest` may begin with more screens. */
static void write_screen(const char *material, const char *listener_at, const char *rest)
{
    write_scene("[0, -2, 1.2]", test_format("[%s]", listener_at),
                test_format("materials: [{name: opaque, loss_db: 200}, {name: m10, loss_db: 10}]\n"
                            "screens:\n- {name: baffle, material: %s, centre: [0, 0, 1], "
                            "width_m: 2, height_m: 2, yaw_deg: 90}\n%s",
                            material, rest));
}

static csv compare_screen(const char *listener_at, const char *bands)
{
    return csv_of(
        thruwall_ok("compare screen --receiver %s --bands %s --format csv", listener_at, bands));
}

static sound render_impulse(const char *options)
{
    thruwall_ok("render scene.yaml --signal impulse --duration 0.3 --no-distance -o wet.wav "
                "--open open.wav %s",
                options);
    sound wet = load_sound("wet.wav"), open = load_sound("open.wav");
    double height = cabs(response_at(open.samples, open.frames, 0));
    for (size_t i = 0; i < wet.frames; i++)
        wet.samples[i] /= (float)height;
    return wet;
}

static double path_loss_db(const char *via)
{
    csv paths = trace_scene("--table paths");
    return csv_number(paths, csv_find(paths, "via", via) + 3, "loss_db");
}

/* Deep in the shadow, off its middle, on its boundary, in the light, and close behind. */
static const char *const listeners[] = {"0,2,1.2", "0.7,2,1.2", "2,2,1.2", "2.6,2,1.2",
                                        "0.3,0.5,1.7"};

TEST_LOOP(with_btm_the_trace_and_the_render_are_those_of_compare_screen, i, TW_COUNT(listeners))
{
    write_screen("opaque", listeners[i], "");
    csv traced = trace_scene("--diffraction btm"),
        compared = compare_screen(listeners[i], "octave");
    sound wet = render_impulse("--diffraction btm");
    double rendered_db[TW_MAX_BANDS];
    response_losses(wet.samples, wet.frames, wet.rate_hz, tw_bands_usual(TW_BANDS_OCTAVE),
                    rendered_db);
    ck_assert_uint_eq(compared.rows, 6);
    for (size_t row = 0; row < compared.rows; row++) {
        assert_near(csv_number(traced, row, "loss_db"), csv_number(compared, row, "btm_db"), 0.05);
        assert_near(rendered_db[row], csv_number(compared, row, "btm_db"), 1);
    }
}

TEST(game_folds_the_paths_into_the_diffraction_models_own_value)
{
    write_screen("opaque", "0.7,2,1.2", "");
    csv traced = trace_scene("--model game"), compared = compare_screen("0.7,2,1.2", "three");
    for (size_t row = 0; row < 3; row++)
        assert_near(csv_number(traced, row, "loss_db"), csv_number(compared, row, "ka_db") / 2,
                    0.01);
}

/* From floor to ceiling there are two paths, which cancel where they differ by an odd number of
 * half wavelengths. */
TEST_LOOP(the_comb_lies_where_the_path_difference_puts_it, model, TW_DIFFRACTIONS)
{
    write_screen("opaque", "0.3,2,1.2", "solids:\n" FLOOR CEILING);
    sound wet = render_impulse(test_format("--diffraction %s", tw_diffraction_names[model]));
    double spacing_hz = TW_SPEED_OF_SOUND_M_S / (hypot(1.3, 2) - hypot(0.7, 2));
    for (int notch = 0; notch < 4; notch++) {
        double least = INFINITY, most = 0, least_at = 0;
        for (int step = 0; step < 100; step++) {
            double at = notch + (step + 0.5) / 100;
            double gain = cabs(response_at(wet.samples, wet.frames, at * spacing_hz / wet.rate_hz));
            least_at = gain < least ? at : least_at;
            least = fmin(least, gain);
            most = fmax(most, gain);
        }
        assert_near(least_at, notch + 0.5, 0.03);
        ck_assert_double_gt(most / least, 4);
    }
}

TEST_LOOP(the_ears_hear_the_nearer_edge, is_left, 2)
{
    /* The listener faces along -y, so +x is to the left. The source is to the other side. */
    write_screen("opaque", is_left ? "0.5,0.6,1.2" : "-0.5,0.6,1.2", "solids:\n" FLOOR CEILING);
    thruwall_ok("render scene.yaml --binaural --signal pink --duration 0.6 -o ears.wav "
                "--set listeners.l.yaw_deg=-90");
    csv sides = csv_of(thruwall_ok("detect ears.wav --steady --format csv"));
    ck_assert_uint_ge(sides.rows, 4);
    for (size_t row = 0; row < sides.rows; row++)
        ck_assert_str_eq(csv_text(sides, row, "side"), is_left ? "left" : "right");
}

TEST(a_path_has_its_length_and_is_inverted_on_its_lit_side)
{
    write_screen("opaque", "3,2,1.2", "");
    csv paths = trace_scene("--table paths");
    size_t right = csv_find(paths, "via", "baffle:right"),
           left = csv_find(paths, "via", "baffle:left");
    assert_near(csv_number(paths, right, "length_m"), hypot(1, 2) + hypot(2, 2), 0.001);
    assert_near(csv_number(paths, left, "length_m"), hypot(1, 2) + hypot(4, 2), 0.001);
    assert_near(csv_number(paths, right, "azimuth_deg"), -135, 0.01);
    ck_assert_str_eq(csv_text(paths, right, "note"), "inverted");
    ck_assert_str_eq(csv_text(paths, left, "note"), "");
}

TEST(an_edge_on_a_floor_or_against_a_wall_carries_no_path)
{
    write_screen("opaque", "0,2,1.2",
                 "solids:\n" FLOOR
                 "- {name: wall, material: opaque, box: {min: [1, -9, 0], max: [2, 9, 9]}}\n");
    csv paths = trace_scene("--table paths");
    ck_assert_uint_eq(paths.rows, 12);
    ck_assert_str_eq(csv_text(paths, 0, "via"), "baffle:left");
    ck_assert_str_eq(csv_text(paths, 6, "via"), "baffle:top");
}

TEST_LOOP(a_screen_that_is_closed_all_round_is_a_wall_without_a_leak_at_the_joint, i, 8)
{
    write_screen("opaque", test_format("%g,2,1.2", 1.8 + 0.06 * i),
                 "solids:\n" FLOOR CEILING
                 "- {name: a, material: opaque, box: {min: [1, -0.1, 0], max: [9, 0.1, 2]}}\n"
                 "- {name: b, material: opaque, box: {min: [-9, -0.1, 0], max: [-1, 0.1, 2]}}\n");
    csv traced = trace_scene("");
    for (size_t row = 0; row < traced.rows; row++)
        ck_assert_double_gt(csv_number(traced, row, "loss_db"), 190);
}

TEST(what_passes_through_is_added_to_what_goes_round)
{
    write_screen("m10", "0.7,2,1.2", "");
    csv traced = trace_scene("--diffraction btm"), opaque = compare_screen("0.7,2,1.2", "octave");
    for (size_t row = 0; row < traced.rows; row++)
        assert_near(csv_number(traced, row, "loss_db"),
                    tw_loss_db(0.1 + 0.9 * tw_tau(csv_number(opaque, row, "btm_db"))), 0.05);
}

TEST(a_wall_in_the_way_of_one_path_weakens_that_path_alone)
{
    write_screen("opaque", "0,2,1.2", "");
    double left_db = path_loss_db("baffle:left"), right_db = path_loss_db("baffle:right");
    write_screen("opaque", "0,2,1.2",
                 "solids:\n- {name: w, material: m10, thickness: reference, "
                 "box: {min: [0.3, 1, 0], max: [3, 1.1, 3]}}\n");
    assert_near(path_loss_db("baffle:left"), left_db, 0.001);
    assert_near(path_loss_db("baffle:right"), right_db + 10, 0.001);
}

TEST(a_second_screen_adds_loss_but_is_not_a_wall)
{
    write_screen("opaque", "0.4,3,1.2", "");
    csv one = trace_scene("--model game --set settings.loss_scale=1");
    write_screen("opaque", "0.4,3,1.2",
                 "- {name: next, material: opaque, centre: [0, 1, 1], width_m: 2, height_m: 2, "
                 "yaw_deg: 90}\n");
    csv two =
        trace_scene("--model game --set settings.loss_scale=1 --set settings.loss_cap_db=none");
    for (size_t row = 0; row < 3; row++) {
        double one_db = csv_number(one, row, "loss_db");
        ck_assert_double_gt(csv_number(two, row, "loss_db"), one_db + 2);
        ck_assert_double_lt(csv_number(two, row, "loss_db"), 2 * one_db + 3);
    }
}

TEST(more_paths_than_a_source_has_room_for_leave_the_loudest)
{
    const char *more = "";
    for (int i = 0; i < 6; i++)
        more = test_format("%s- {name: s%d, material: opaque, centre: [-2.5, %g, 1], width_m: 1, "
                           "height_m: 1, yaw_deg: 90}\n",
                           more, i, -1.5 + 0.1 * i);
    write_screen("opaque", "2,2,1.2", more);
    ck_assert_uint_gt(trace_scene("--table paths").rows / 6, TW_MAX_ARRIVALS);
    /* On a shadow boundary, half the pressure. */
    assert_near(csv_number(trace_scene("--diffraction btm"), 5, "loss_db"), 6, 1);
}

TEST(a_screen_is_a_thin_solid_for_other_models_and_can_be_ignored)
{
    write_screen("m10", "0,2,1.2", "");
    ck_assert_str_eq(csv_text(trace_scene("--model stock"), 0, "condition"), "obstructed");
    ck_assert_str_eq(csv_text(trace_scene("--table layers"), 0, "solid"), "baffle");
    assert_column(trace_scene("--set sources.s.ignore=[baffle]"), "loss_db", 0, 0);
}

TEST(a_screen_reflects)
{
    write_screen("concrete_150mm", "0.5,-2,1.2", "");
    assert_contains(thruwall_ok("trace scene.yaml --table reflections"), "baffle");
}

TEST(shadow_has_phantoms_only_when_asked)
{
    write_screen("opaque", "0.7,2,1.2", "");
    ck_assert_uint_eq(trace_scene("--model shadow --table paths").rows, 0);
    ck_assert_uint_eq(trace_scene("--model shadow --set settings.phantoms=true --table paths").rows,
                      24);
}

/* In steps of a centimetre. */
TEST_LOOP(a_walk_through_the_shadow_boundary_never_steps, is_game, 2)
{
    write_screen("opaque", "0,2,1.2", "solids:\n" FLOOR);
    const char *model = is_game ? "settings.model=game" : "settings.model=physical";
    tw_query query;
    tw_scene *scene = open_query("scene.yaml", model, &query);
    double first_db = 0, before_db[6] = {0};
    for (int step = 0; step <= 150; step++) {
        tw_answer answer;
        query.pose.listener_at.x = 1.5 + 0.01 * step;
        assert_ok(tw_propagate(&query, &answer, &test_error));
        tw_heard heard = tw_answer_heard(&query.pose, &answer, tw_bands_usual(TW_BANDS_OCTAVE));
        for (int band = 0; band < 6; band++) {
            double loss_db = tw_spectrum_loss_db(&heard.spectrum, band);
            assert_near(step > 0 ? loss_db - before_db[band] : 0, 0, 0.3);
            before_db[band] = loss_db;
        }
        first_db = step == 0 ? before_db[5] : first_db;
    }
    ck_assert_double_gt(first_db - before_db[5], 4);
    close_query(scene, &query);
}

/* A tone obeys x[n+1] + x[n-1] = 2 cos(w) x[n], and a click does not. */
TEST_LOOP(a_tone_neither_clicks_nor_dips_on_that_walk, is_game, 2)
{
    enum { RATE_HZ = 16000, WINDOW = RATE_HZ / 50 };
    const double turn = 2 * TW_PI * 500 / RATE_HZ;
    sound tone = silent_sound((size_t)2 * RATE_HZ, 1, RATE_HZ);
    for (size_t i = 0; i < tone.frames; i++)
        tone.samples[i] = (float)(0.5 * sin(turn * (double)i));
    save_sound("tone.wav", tone, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    write_screen("opaque", "0,2,1.2", "");
    thruwall_ok("render scene.yaml --signal tone.wav --no-distance -o walk.wav --model %s "
                "--set 'listeners.l.position={0: [1.2, 2, 1.2], 2: [2.8, 2, 1.2]}'",
                is_game ? "game" : "physical");
    sound walk = load_sound("walk.wav");
    double before_db = NAN;
    for (size_t start = RATE_HZ / 5; start + WINDOW < walk.frames; start += WINDOW) {
        const float *x = walk.samples + start;
        for (int i = 0; i < WINDOW; i++)
            assert_near(x[i + 1] + x[i - 1], 2 * cos(turn) * x[i], 5e-4);
        double level_db = sound_level_db((sound){walk.samples + start, WINDOW, 1, RATE_HZ});
        assert_near(isnan(before_db) ? 0 : level_db - before_db, 0, 0.5);
        before_db = level_db;
    }
}

TEST(the_log_of_a_render_holds_the_paths_round_a_screen)
{
    write_screen("opaque", "0.7,2,1.2", "");
    csv traced = trace_scene("");
    csv log = csv_of(thruwall_ok("render scene.yaml --signal pink --duration 0.1 -o wet.wav "
                                 "--table log --format csv"));
    for (size_t row = 0; row < traced.rows; row++)
        assert_near(csv_number(log, row, "loss_db"), csv_number(traced, row, "loss_db"), 0.01);
}

TEST(a_scheduled_voice_is_heard_from_the_nearer_edge)
{
    write_screen("opaque", "0.5,0.6,1.2", "solids:\n" FLOOR CEILING);
    csv traced = trace_scene("--model game --set listeners.l.yaw_deg=-90");
    csv log =
        csv_of(thruwall_ok("render scene.yaml --model game --set listeners.l.yaw_deg=-90 "
                           "--signal pink --duration 0.1 -o wet.wav --table log --format csv"));
    assert_near(csv_number(log, 1, "loss_db"), csv_number(traced, 1, "loss_db"), 0.01);
    ck_assert_double_gt(csv_number(log, 1, "azimuth_deg"), 0);
}

TEST(a_bad_screen_is_refused_with_its_place)
{
    write_screen(
        "opaque", "0,2,1.2",
        "solids:\n- {name: baffle, material: m10, box: {min: [5, 5, 5], max: [6, 6, 6]}}\n");
    assert_exit(thruwall("trace scene.yaml"), 2, "a solid is already called 'baffle'");
    write_screen("opaque", "0,2,1.2", "");
    assert_exit(thruwall("trace scene.yaml --set screens.baffle.width_m=0"), 2, "width_m");
}

TEST(the_bundled_screen_is_heard_from_its_nearer_edge_and_not_from_the_talker)
{
    thruwall_ok("render screen --listener near_edge --binaural --signal pink --duration 0.5 "
                "-o ears.wav");
    csv sides = csv_of(thruwall_ok("detect ears.wav --steady --format csv"));
    ck_assert_uint_ge(sides.rows, 4);
    for (size_t row = 0; row < sides.rows; row++)
        ck_assert_str_eq(csv_text(sides, row, "side"), "right");
}

/* Five screens have 20 edges, and only 15 paths are kept apart. The screens are opaque and the
 * paths add as energy, so the total is the sum of all those that `trace` lists. */
TEST(game_merges_the_paths_that_are_too_quiet_to_keep)
{
    const char *more = "";
    for (int i = 1; i < 5; i++)
        more = test_format("%s- {name: s%d, material: opaque, centre: [0, %g, 1], width_m: 2, "
                           "height_m: 2, yaw_deg: 90}\n",
                           more, i, 0.3 * i);
    write_screen("opaque", "0,3,1.2", more);
    const char *game = "--model game --set settings.loss_scale=1 --set settings.loss_cap_db=none "
                       "--set settings.ray_cap_db=none";
    csv paths = trace_scene(test_format("%s --table paths", game));
    ck_assert_uint_eq(paths.rows, 60);
    double energy = 0;
    for (size_t row = 0; row < paths.rows; row += 3)
        energy += tw_tau(csv_number(paths, row, "loss_db"));
    assert_near(csv_number(trace_scene(game), 0, "loss_db"), tw_loss_db(energy), 0.001);
}
