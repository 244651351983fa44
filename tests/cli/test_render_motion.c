/* Doppler shifts and teleports, heard in renders of a 1 kHz tone. */
#include "base/units.h"
#include "support/scenes.h"
#include "support/sound.h"

enum { RATE_HZ = 16000 };

#define TONE_HZ 1000.0
#define SOUND_M_S 343.0
#define RENDER "render scene.yaml --signal tone --rate 16000 -o out.wav "

/* The textbook's shift, for speeds towards each other. */
#define HEARD_HZ(source_m_s, listener_m_s)                                                         \
    (TONE_HZ * (SOUND_M_S + (listener_m_s)) / (SOUND_M_S - (source_m_s)))

#define WALL_BEHIND                                                                                \
    "materials: [{name: m, loss_db: 200, absorption: 0.1}]\n"                                      \
    "solids: [{name: w, material: m, box: {min: [-21, -900, -900], max: [-20, 900, 900]}}]\n"

static sound render(const char *options)
{
    cli_outcome outcome = thruwall(RENDER "%s", options);
    assert_exit(outcome, 0, "");
    ck_assert_msg(!strstr(outcome.err, "Doppler"), "%s", outcome.err);
    return load_sound("out.wav");
}

static sound render_echo(const char *options)
{
    sound echo = render(test_format("--reflections --open open.wav %s", options));
    sound open = load_sound("open.wav");
    for (size_t n = 0; n < echo.frames; n++)
        echo.samples[n] -= open.samples[n];
    return echo;
}

static sound part_of(sound audio, double from_s, double to_s)
{
    ck_assert_double_le(to_s * RATE_HZ, (double)audio.frames);
    return (sound){audio.samples + lround(from_s * RATE_HZ), (size_t)((to_s - from_s) * RATE_HZ), 1,
                   RATE_HZ};
}

/* From the first and the last of the rising zero crossings. */
static double pitch_hz(sound audio, double from_s, double to_s)
{
    sound part = part_of(audio, from_s, to_s);
    double first = 0, last = 0;
    int cycles = -1;
    for (size_t n = 1; n < part.frames; n++) {
        double before = part.samples[n - 1], after = part.samples[n];
        if (before >= 0 || after < 0)
            continue;
        last = (double)n - after / (after - before);
        if (++cycles == 0)
            first = last;
    }
    ck_assert_int_gt(cycles, 0);
    return cycles * RATE_HZ / (last - first);
}

static const struct {
    const char *source_at, *listener_at;
    double hz;
} courses[] = {
    {"{0: [0, 0, 0], 2: [200, 0, 0]}", "[210, 0, 0]", HEARD_HZ(100, 0)},
    {"{0: [10, 0, 0], 2: [210, 0, 0]}", "[0, 0, 0]", HEARD_HZ(-100, 0)},
    {"{0: [10, 0, 0], 2: [610, 0, 0]}", "[0, 0, 0]", HEARD_HZ(-300, 0)},
    {"[210, 0, 0]", "{0: [0, 0, 0], 2: [200, 0, 0]}", HEARD_HZ(0, 100)},
    {"[0, 0, 0]", "{0: [10, 0, 0], 2: [410, 0, 0]}", HEARD_HZ(0, -200)},
    {"{0: [0, 0, 0], 2: [120, 0, 0]}", "{0: [210, 0, 0], 2: [130, 0, 0]}", HEARD_HZ(60, 40)},
    {"{0: [0, 0, 0], 2: [200, 0, 0]}", "{0: [50, 0, 0], 2: [250, 0, 0]}", TONE_HZ},
};

TEST_LOOP(moving_ends_have_the_textbook_doppler_shift, i, 2 * TW_COUNT(courses))
{
    write_scene(courses[i / 2].source_at, courses[i / 2].listener_at, "");
    sound heard = render(i % 2 ? "--duration 2 --model game" : "--duration 2");
    assert_near(pitch_hz(heard, 1.4, 1.9), courses[i / 2].hz, 0.1);
}

/* The first sound arrives at 210 / 343 s. */
TEST(a_fast_source_begins_without_a_chirp)
{
    write_scene(courses[0].source_at, courses[0].listener_at, "");
    assert_near(pitch_hz(render("--duration 0.8"), 0.66, 0.7), courses[0].hz, 1);
}

TEST(close_keys_at_a_steady_speed_are_motion)
{
    const char *keys = "";
    for (int n = 0; n <= 100; n++)
        keys = test_format("%s%g: [%d, 0, 0], ", keys, n / 50.0, 2 * n);
    write_scene(test_format("{%s}", keys), "[210, 0, 0]", "");
    assert_near(pitch_hz(render("--duration 2"), 1.4, 1.9), HEARD_HZ(100, 0), 0.1);
}

/* It passes 343 m away at 1 s, and so is heard abeam and unshifted at 2 s. Direction glides for 60
 * ms. */
TEST(a_source_is_heard_from_where_it_was)
{
    write_scene("{0: [343, -100, 0], 3: [343, 200, 0]}", "[0, 0, 0]", "");
    csv log = csv_of(thruwall_ok(RENDER "--duration 2.2 --bands three --format csv"));
    size_t row = 3 * (size_t)lround(2.06 * RATE_HZ / 256);
    assert_near(csv_number(log, row, "azimuth_deg"), 0, 0.3);
    assert_near(pitch_hz(load_sound("out.wav"), 1.96, 2.06), TONE_HZ, 1.5);
}

TEST(sound_in_flight_keeps_its_shift_after_the_signal_ends)
{
    thruwall_ok("signal tone --duration 1 --rate 16000 -o tone.wav");
    write_scene("{0: [0, 0, 0], 2: [200, 0, 0]}", "[343, 0, 0]", "");
    thruwall_ok(
        "render scene.yaml --signal tone.wav --set sources.s.loop=false --duration 2 -o out.wav");
    assert_near(pitch_hz(load_sound("out.wav"), 1.5, 1.65), HEARD_HZ(100, 0), 0.5);
}

TEST(a_reflection_has_the_shift_of_its_image)
{
    write_scene("{0: [0, 0, 0], 2: [100, 0, 0]}", "[110, 0, 0]", WALL_BEHIND);
    assert_near(pitch_hz(render_echo("--duration 2"), 1, 2), HEARD_HZ(-50, 0), 0.1);
    assert_near(pitch_hz(render_echo("--duration 2 --model game"), 1, 2), HEARD_HZ(-50, 0), 0.1);
}

TEST(a_reflection_keeps_its_shift_as_its_delay_grows_manyfold)
{
    write_scene("{0: [-18, 0, 0], 3: [282, 0, 0]}", "[-19, 0, 0]", WALL_BEHIND);
    assert_near(pitch_hz(render_echo("--duration 2.5"), 0.5, 2.5), HEARD_HZ(-100, 0), 0.1);
}

/* The source makes straight for the top edge. Sound round the others comes after the end. */
TEST(a_path_round_a_screen_has_the_shift_towards_its_edge)
{
    write_scene("{0: [0, -60, -80], 1.8: [0, -6, -8]}", "[0, 15, -80]",
                "materials: [{name: m, loss_db: 200}]\n"
                "screens: [{name: b, material: m, centre: [0, 0, -500], width_m: 1000, "
                "height_m: 1000, yaw_deg: 90}]\n");
    assert_near(pitch_hz(render("--duration 1.5"), 1, 1.5), HEARD_HZ(50, 0), 0.5);
}

static const char *const teleports[] = {
    "{1: [2, 0, 0], 1.01: [200, 0, 0]}", "{1: [200, 0, 0], 1.001: [2, 0, 0]}",
    "{1: [20, 0, 0], 1.1: [200, 0, 0]}", "{1: [2, 0, 0], 1.02: [5.1, 0, 0]}",
    "{1: [2, 0, 0], 1.001: [90, 0, 0], 1.03: [90, 0, 0], 1.031: [0, 0, 0]}"};

/* Each crossfade may turn the phase by half a cycle. A tone of w radians a frame has
 * x[n] - 2 cos(w) x[n-1] + x[n-2] = 0, and a click leaves its own size there. */
TEST_LOOP(a_teleport_keeps_the_pitch_and_makes_no_click, i, 2 * TW_COUNT(teleports))
{
    const char *ends[] = {teleports[i / 2], "[0, 0, 0]"};
    write_scene(ends[i % 2], ends[1 - i % 2], "");
    sound heard = render("--duration 1.6 --set 'sources.s.attenuation={0: 1, 999: 1}'");
    assert_near(pitch_hz(heard, 0.95, 1.25), TONE_HZ, 1 / 0.3);
    assert_near(pitch_hz(heard, 1.25, 1.5), TONE_HZ, 0.01);
    double level_db = sound_level_db(part_of(heard, 0.8, 0.9)), residue = 0;
    assert_near(sound_level_db(part_of(heard, 1.25, 1.35)), level_db, 0.01);
    sound part = part_of(heard, 0.9, 1.5);
    for (const float *x = part.samples + 2; x < part.samples + part.frames; x++)
        residue =
            fmax(residue, fabs(x[0] - 2 * cos(2 * TW_PI * TONE_HZ / RATE_HZ) * x[-1] + x[-2]));
    ck_assert_double_lt(20 * log10(residue), level_db - 45);
}

TEST(a_teleport_ends_at_the_new_delay)
{
    write_scene("[0, 0, 0]", "{0.2: [2, 0, 0], 0.21: [171.5, 0, 0]}", "");
    thruwall_ok("render scene.yaml --signal impulse --rate 16000 --duration 1 -o out.wav");
    sound heard = load_sound("out.wav");
    assert_near(sound_level_db(part_of(heard, 0.499, 0.501)) -
                    sound_level_db(part_of(heard, 0.1, 1)),
                10 * log10(0.9 / 0.002), 0.2);
}

TEST(a_moving_source_keeps_its_shift_through_a_teleport)
{
    write_scene("{0: [0, 0, 0], 1: [30, 0, 0], 1.001: [-100, 0, 0], 2.001: [-70, 0, 0]}",
                "[50, 0, 0]", "");
    assert_near(pitch_hz(render("--duration 1.5"), 0.9, 1.4), HEARD_HZ(30, 0), 0.5 / 0.5);
}

TEST(a_reflection_keeps_its_pitch_through_a_teleport)
{
    write_scene("[0, 0, 0]", "{0.5: [2, 0, 0], 0.51: [30, 0, 0]}", WALL_BEHIND);
    assert_near(pitch_hz(render_echo("--duration 1"), 0.4, 0.9), TONE_HZ, 0.5 / 0.5);
}

TEST(speeds_beyond_the_renderer_warn)
{
    write_scene("{0: [-400, 9, 0], 2: [400, 9, 0]}", "[0, 0, 0]", "");
    assert_exit(thruwall(RENDER "--duration 2"), 0, "'s' moves as fast as sound");
    write_scene("[0, 0, 0]", "{0: [0, 0, 0], 1: [343, 0, 0]}", "");
    assert_exit(thruwall(RENDER "--duration 1"), 0, "'l' moves as fast as sound");
    write_scene("{0: [0, 0, 0], 2: [400, 0, 0]}", "[410, 0, 0]", "");
    assert_exit(thruwall(RENDER "--duration 2"), 0, "over an octave");
    assert_near(pitch_hz(load_sound("out.wav"), 1.8, 2), HEARD_HZ(200, 0), 0.5);
}

static const struct {
    const char *keys, *advice; /* NULL for a turn that is meant */
} turns[] = {{"{0: 350, 1: 359, 1.2: 1, 2: 10}", "write 361"},
             {"{0: 10, 5: 350}", "write -10"},
             {"{0: 179, 1: -179}", "write 181"},
             {"{0: 0, 0.1: 359}", "write -1"},
             {"{0: 0, 1: 90, 2: 180, 3: 270, 4: 0}", "write 360"},
             {"{0: 350, 1: 360, 1.1: 0, 2: 10}", "write 360"},
             {"{0: 0, 0.2: 360}", NULL},
             {"{0: 0, 1: 720}", NULL},
             {"{0: 0, 8: 359}", NULL},
             {"{0: -180, 1: 180}", NULL},
             {"{0: 0, 2: 270, 4: 0}", NULL},
             {"{0: -120, 2: 120}", NULL},
             {"{0: 350, 1: 370}", NULL}};

TEST_LOOP(a_yaw_that_wraps_warns_and_a_deliberate_turn_does_not, i, TW_COUNT(turns))
{
    write_scene("[5, 0, 0]", "[0, 0, 0]", "");
    cli_outcome outcome =
        thruwall(RENDER "--duration 0.1 --set 'listeners.l.yaw_deg=%s'", turns[i].keys);
    assert_exit(outcome, 0, turns[i].advice ? turns[i].advice : "");
    ck_assert_int_eq(strstr(outcome.err, "whole turn") != NULL, turns[i].advice != NULL);
}
