#include "support/response.h"
#include "support/scenes.h"
#include "support/sound.h"

#include "base/units.h"

#define HEAD_RADIUS_M 0.0875

static double woodworth_itd_us(double azimuth_deg)
{
    double angle = asin(sin(tw_radians(azimuth_deg)));
    return 1e6 * HEAD_RADIUS_M / TW_SPEED_OF_SOUND_M_S * (angle + sin(angle));
}

/* Both are positive on the left. */
typedef struct cues {
    double itd_us, ild_db;
} cues;

/* From 50 ms of sound, between 1.5 and 3.3 kHz: Woodworth's rays hold for short waves. */
static cues cues_at(const char *path, double from_s)
{
    enum { POINTS = 37 };
    sound ears = load_sound(path);
    ck_assert_int_eq(ears.channels, 2);
    size_t first = (size_t)(from_s * ears.rate_hz), frames = (size_t)ears.rate_hz / 20;
    ck_assert_uint_le(first + frames, ears.frames);
    float *left = test_alloc(frames, sizeof *left), *right = test_alloc(frames, sizeof *right);
    for (size_t n = 0; n < frames; n++) {
        left[n] = ears.samples[2 * (first + n)];
        right[n] = ears.samples[2 * (first + n) + 1];
    }
    double hz[POINTS], phase[POINTS], best = 0;
    cues found = {0};
    for (int k = 0; k < POINTS; k++) {
        hz[k] = 1500 + 50 * k;
        double complex ratio = response_at(left, frames, hz[k] / ears.rate_hz) /
                               response_at(right, frames, hz[k] / ears.rate_hz);
        phase[k] = carg(ratio);
        found.ild_db += 20 * log10(cabs(ratio)) / POINTS;
    }
    for (int lag_us = -1000; lag_us <= 1000; lag_us++) {
        double match = 0;
        for (int k = 0; k < POINTS; k++)
            match += cos(phase[k] - 2e-6 * TW_PI * hz[k] * lag_us);
        if (match > best) {
            best = match;
            found.itd_us = lag_us;
        }
    }
    return found;
}

static void render_click(double bearing_deg, const char *yaw_deg, const char *options)
{
    write_file("scene.yaml",
               test_format("thruwall: 1\nlisteners: [{name: l, position: [0, 0, 0], yaw_deg: %s}]\n"
                           "sources: [{name: s, position: [%f, %f, 0], signal: impulse}]\n",
                           yaw_deg, 2 * cos(tw_radians(bearing_deg)),
                           2 * sin(tw_radians(bearing_deg))));
    thruwall_ok("render scene.yaml --binaural --duration 0.4 -o out.wav %s", options);
}

static const double azimuths_deg[] = {17, 42, 90, 160, -33, -90};

/* KEMAR is not a sphere, so it meets Woodworth's only to a tenth of the widest lag. */
TEST_LOOP(the_nearer_ear_is_earlier_and_louder, i, TW_COUNT(azimuths_deg))
{
    render_click(azimuths_deg[i], "0", "");
    cues heard = cues_at("out.wav", 0);
    assert_near(heard.itd_us, woodworth_itd_us(azimuths_deg[i]), woodworth_itd_us(90) / 10);
    ck_assert_double_gt(azimuths_deg[i] > 0 ? heard.ild_db : -heard.ild_db, 2);
}

TEST(turning_left_puts_what_was_ahead_on_the_right_in_both_files)
{
    render_click(-40, "0", "");
    cues expected = cues_at("out.wav", 0);
    render_click(0, "40", "--open open.wav");
    assert_near(cues_at("out.wav", 0).itd_us, expected.itd_us, 1);
    assert_near(cues_at("open.wav", 0).itd_us, expected.itd_us, 1);
    assert_near(cues_at("open.wav", 0).ild_db, expected.ild_db, 0.01);
}

TEST(the_ears_follow_a_turning_head)
{
    render_click(0, "{0: 30, 0.2: -30}", "--set sources.s.start_s=0.3");
    assert_near(cues_at("out.wav", 0.3).itd_us, woodworth_itd_us(30), woodworth_itd_us(90) / 10);
}

static const int rates_hz[] = {8000, 16000, 48000, 96000};

TEST_LOOP(rates_agree, i, TW_COUNT(rates_hz))
{
    render_click(52, "0", "--rate 44100");
    cues expected = cues_at("out.wav", 0);
    render_click(52, "0", test_format("--rate %d", rates_hz[i]));
    assert_near(cues_at("out.wav", 0).itd_us, expected.itd_us, 2);
    assert_near(cues_at("out.wav", 0).ild_db, expected.ild_db, 0.1);
}

TEST(an_unreadable_head_is_named)
{
    write_file("text.sofa", "not a head");
    assert_exit(thruwall("render drawer --hrtf text.sofa -o out.wav"), 2,
                "text.sofa: cannot be read as a SOFA file");
    assert_exit(thruwall("render drawer --hrtf none.sofa -o out.wav"), 2, "No such file");
}
