/* What is heard with `paths: auto`: each path's delay, direction and level, at rest and in motion.
 */
#include "base/units.h"
#include "support/response.h"
#include "support/scenes.h"
#include "support/sound.h"

/* At this speed 4 m is a whole number of frames, so a straight impulse does not ring. */
#define SOUND_M_S 320.0
#define AUTO "--paths auto --set settings.speed_of_sound_m_s=320 "

/* An opaque half-plane: x = 0, y < 0. */
#define WALL                                                                                       \
    "solids: [{name: wall, material: concrete_200mm, thickness: reference,\n"                      \
    "          box: {min: [-0.005, -200, -200], max: [0.005, 0, 200]}}]\n"

enum { RATE_HZ = 16000 };

#define assert_frame(actual, expected, tolerance)                                                  \
    assert_near((double)(actual), (double)(expected), tolerance)

static sound render(const char *options)
{
    thruwall_ok("render scene.yaml " AUTO "--rate %d -o heard.wav %s", RATE_HZ, options);
    return load_sound("heard.wav");
}

static size_t frame_after(double length_m)
{
    return (size_t)lround(length_m / SOUND_M_S * RATE_HZ);
}

static size_t peak_between(sound audio, size_t from, size_t to)
{
    size_t peak = from;
    for (size_t n = from; n < to; n++)
        peak = fabsf(audio.samples[n]) > fabsf(audio.samples[peak]) ? n : peak;
    return peak;
}

static double level_between_db(sound audio, size_t from, size_t to)
{
    return sound_level_db((sound){audio.samples + from, to - from, 1, audio.rate_hz});
}

/* A strip from y = -3 to 1, with the ends 2 m to either side of it. */
TEST(each_edge_of_a_strip_is_heard_after_its_own_path_and_nothing_before)
{
    write_scene("[-2, 0, 0]", "[2, 0, 0]",
                "solids: [{name: strip, material: concrete_200mm, thickness: reference,\n"
                "          box: {min: [-0.005, -3, -200], max: [0.005, 1, 200]}}]\n");
    sound heard = render("--signal impulse --duration 0.1");
    size_t near = frame_after(2 * hypot(2, 1)), far = frame_after(2 * hypot(2, 3));
    assert_frame(peak_between(heard, 0, heard.frames), near, 1);
    assert_frame(peak_between(heard, (near + far) / 2, heard.frames), far, 1);
    /* The margin is for the ringing of a fractional delay. */
    ck_assert_double_lt(level_between_db(heard, 0, near - 15),
                        level_between_db(heard, near - 15, 2 * near - 30) - 30);
}

TEST(an_edge_that_is_passed_on_its_lit_side_echoes_with_the_opposite_sign)
{
    write_scene("[-2, 0.7, 0]", "[2, 0.7, 0]", WALL);
    sound heard = render("--signal impulse --duration 0.1");
    size_t direct = peak_between(heard, 0, heard.frames);
    size_t echo = peak_between(heard, frame_after(4.1), heard.frames);
    assert_frame(direct, frame_after(4), 1);
    assert_frame(echo, frame_after(2 * hypot(2, 0.7)), 1);
    ck_assert(heard.samples[direct] > 0 && heard.samples[echo] < 0);
}

TEST(what_passes_through_a_thin_wall_comes_first_at_the_straight_delay)
{
    write_scene("[-2, -3, 0]", "[2, -3, 0]", WALL);
    sound heard = render("--signal impulse --duration 0.1 --set solids.wall.material=plywood_19mm");
    assert_frame(peak_between(heard, 0, frame_after(6)), frame_after(4), 2);
    assert_frame(peak_between(heard, frame_after(6), heard.frames), frame_after(2 * hypot(2, 3)),
                 1);
}

TEST_LOOP(a_render_has_the_loss_that_is_traced, which, 4)
{
    static const char *const cases[] = {"pillar --listener behind", "pillar --listener lit",
                                        "corridor --listener far_end", "flat --listener bedroom"};
    csv traced = csv_of(thruwall_ok("trace %s " AUTO "--format csv", cases[which]));
    thruwall_ok("render %s " AUTO "--source %s --signal impulse --no-distance --duration 0.3 "
                "--rate %d -o heard.wav",
                cases[which], csv_text(traced, 0, "source"), RATE_HZ);
    sound heard = load_sound("heard.wav");
    thruwall_ok("render %s --source %s --signal impulse --no-distance --duration 0.01 --rate %d "
                "-o unused.wav --open open.wav",
                cases[which], csv_text(traced, 0, "source"), RATE_HZ);
    double loss_db[TW_MAX_BANDS], gain_db = 20 * log10((double)load_sound("open.wav").samples[0]);
    tw_bands octaves = tw_bands_usual(TW_BANDS_OCTAVE);
    response_losses(heard.samples, heard.frames, RATE_HZ, octaves, loss_db);
    for (int band = 0; band < octaves.count; band++)
        assert_near(loss_db[band] + gain_db, csv_number(traced, band, "loss_db"), 1);
}

/* By Fresnel's integrals a tone is 6 dB down on the boundary, and from there to the first fringe
 * its level only rises. The far source's sound is 0.3 s in flight. */
TEST_LOOP(a_walk_out_of_a_shadow_has_no_click_dip_or_bump, is_far, 2)
{
    enum { WINDOW = RATE_HZ / 50, START = RATE_HZ / 2 };
    write_scene(is_far ? "[-100, 0, 0]" : "[-2, 0, 0]",
                "{0.5: [2, -0.5, 0], 1: [2, 0, 0], 1.6: [2, 0.6, 0]}", WALL);
    sound heard = render("--signal tone --duration 1.6 --open open.wav");
    sound open = load_sound("open.wav");
    double last_db = NAN;
    for (size_t at = START; at + WINDOW < heard.frames - WINDOW; at += WINDOW) {
        double level_db =
            level_between_db(heard, at, at + WINDOW) - level_between_db(open, at, at + WINDOW);
        if (at > START)
            assert_near(level_db - last_db, 0.2, 0.4);
        if (at == RATE_HZ + 3 * WINDOW) /* the glide lags by 60 ms */
            assert_near(level_db, -6, 0.7);
        last_db = level_db;
    }
    /* A sinusoid obeys x[n-1] + x[n+1] = 2 cos(w) x[n], and a click does not. */
    const float *x = heard.samples;
    double peak = fabs((double)x[peak_between(heard, START, heard.frames)]);
    for (size_t n = START; n + WINDOW < heard.frames; n++)
        assert_near(x[n - 1] + x[n + 1], 2 * cos(2 * TW_PI * 1000 / RATE_HZ) * x[n], 0.005 * peak);
}

/* Facing -x, the listener has +y on the right; facing +y, it has +x on the right. */
TEST_LOOP(a_binaural_render_is_heard_on_the_side_of_the_nearer_edge, which, 4)
{
    static const struct {
        const char *options, *side;
    } cases[] = {{"pillar --listener close", "right"},
                 {"pillar --listener close --set listeners.close.position=[1,-0.15,1.6]", "left"},
                 {"corridor --listener round_it", "right"},
                 {"corridor --listener round_it --model game", "right"}};
    thruwall_ok("render %s " AUTO "--binaural --signal pink --duration 0.5 -o ears.wav",
                cases[which].options);
    csv events = csv_of(thruwall_ok("detect ears.wav --steady --hrtf none --format csv"));
    ck_assert_uint_ge(events.rows, 3);
    for (size_t row = 0; row < events.rows; row++)
        ck_assert_str_eq(csv_text(events, row, "side"), cases[which].side);
}

/* A rigid ground's image is as loud as the source, but for its longer way of 5 m against 4. */
TEST_LOOP(the_ground_reflects_once_with_or_without_reflections, reflects, 2)
{
    write_scene("[-2, 0, 1.5]", "[2, 0, 1.5]",
                "settings: {ground: floor}\n"
                "solids: [{name: floor, material: concrete_200mm,\n"
                "          box: {min: [-50, -50, -0.2], max: [50, 50, 0]}}]\n");
    sound heard = render(reflects ? "--signal impulse --duration 0.1 --reflections"
                                  : "--signal impulse --duration 0.1");
    size_t direct = frame_after(4), image = frame_after(5), reach = (image - direct) / 2;
    assert_near(level_between_db(heard, image - reach, image + reach) -
                    level_between_db(heard, direct - reach, direct + reach),
                20 * log10(4.0 / 5), 0.5);
}

/* The reference is a still trace at each moment, less the lag of the glides. */
TEST(a_door_that_swings_is_heard_as_it_is_traced)
{
    write_scene("[-2, 0.3, 0]", "[2, 1, 0]",
                "settings: {louder_s: 0.05, quieter_s: 0.05}\n"
                "solids: [{name: wall, material: concrete_200mm, thickness: reference,\n"
                "          box: {min: [-0.05, -200, -200], max: [0.05, 200, 200]}}]\n"
                "rooms: [{name: west, box: {min: [-9, -9, -9], max: [0, 9, 9]}},\n"
                "        {name: east, box: {min: [0, -9, -9], max: [9, 9, 9]}}]\n"
                "doorways: [{name: gap, between: [west, east], centre: [0, 0, 0], width_m: 0.9,\n"
                "            height_m: 2, door: {material: door_solid_sealed, hinge: right,\n"
                "                                angle_deg: {0: 90, 1.5: 0}}}]\n");
    render("--signal white --no-distance --duration 2 --open open.wav");
    csv windows = csv_of(thruwall_ok("measure open.wav heard.wav --window 0.1 --range 2000:2000 "
                                     "--table windows --format csv"));
    ck_assert_uint_ge(windows.rows, 30);
    for (size_t row = 2; row < windows.rows; row += 4) {
        /* The last degrees cost tens of dB within one window, which then has no one level. */
        if (fabs(csv_number(windows, row, "time_s") - 1.55) < 0.1)
            continue;
        csv traced = trace_scene(test_format(AUTO "--range 2000:2000 --time %g",
                                             csv_number(windows, row, "time_s") - 0.05));
        assert_near(csv_number(windows, row, "measured_db"), csv_number(traced, 0, "loss_db"), 1);
    }
}
