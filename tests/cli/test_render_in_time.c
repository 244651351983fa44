#include "base/units.h"
#include "dsp/fft.h"
#include "support/partition.h"
#include "support/scenes.h"
#include "support/sound.h"

#include <sndfile.h>

enum { BANDS = 3, ALL_RAYS = 13, RATE_HZ = 48000 };

#define BLOCK_S (512.0 / RATE_HZ)
#define TICK_S (1 / 60.0)
#define WALLED "{name: s, position: [6, 2.5, 1]}"
#define HIDES_FOR_A_WHILE                                                                          \
    "{0.51: [8, 2.5, 1], 0.511: [2, 2.5, 1], 2: [2, 2.5, 1], 2.001: [8, 2.5, 1]}"
#define SLAMS "{0.51: 90, 0.515: 0}"

static csv render_log(partition scene, const char *options)
{
    write_partition(scene);
    return csv_of(
        thruwall_ok("render scene.yaml -o out.wav --bands three --format csv %s", options));
}

/* Of a lone source, in the block that holds this time. */
static double logged(csv log, double time_s, const char *column)
{
    return csv_number(log, BANDS * (size_t)(time_s / BLOCK_S) + 1, column);
}

TEST(a_still_scene_logs_time_0_alone)
{
    csv log = render_log((partition){"[2, 2.5, 1]", WALLED, "0"}, "--duration 1");
    ck_assert_uint_eq(log.rows, BANDS);
    assert_column(log, "time_s", 0, 0);
}

TEST(a_source_that_starts_behind_a_wall_has_no_loud_first_buffer)
{
    sound click = silent_sound(4800, 1, RATE_HZ);
    click.samples[0] = 1;
    save_sound("click.wav", click, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    csv log = render_log(
        (partition){
            HIDES_FOR_A_WHILE,
            "{name: s, position: [6, 2.5, 1], signal: click.wav, loop: false, start_s: 0.55}",
            NULL},
        "--duration 1 --no-distance");
    assert_near(sound_level_db(load_sound("out.wav")), -10 * log10(RATE_HZ) - PARTITION_GAME_DB,
                1e-3);
    assert_column(log, "loss_db", PARTITION_GAME_DB, 0.01);
    assert_column(log, "time_s", 0.6, 0.05 + BLOCK_S);
}

static const char *const models[] = {"game", "physical"};

TEST_LOOP(the_log_shows_glides_of_150_and_60_ms, i, TW_COUNT(models))
{
    csv log = render_log((partition){HIDES_FOR_A_WHILE, WALLED, NULL},
                         test_format("--duration 2.3 --model %s", models[i]));
    double wall_db = i == 0 ? PARTITION_GAME_DB : 40, interval_s = 6 * BLOCK_S;
    assert_near(interval_s / log10((wall_db - logged(log, 0.57, "loss_db")) /
                                   (wall_db - logged(log, 0.57 + interval_s, "loss_db"))),
                0.15 * M_LN10, 0.002);
    assert_near(interval_s /
                    log10(logged(log, 2.06, "loss_db") / logged(log, 2.06 + interval_s, "loss_db")),
                0.06 * M_LN10, 0.002);
}

/* From ahead to the left, so the tangent is the glide's progress over what is left of it. */
TEST_LOOP(the_heard_direction_glides_in_60_ms, i, TW_COUNT(models))
{
    csv log = render_log(
        (partition){"[1, 1, 1]", "{name: s, position: {0.1: [3, 1, 1], 0.101: [1, 3, 1]}}", NULL},
        test_format("--duration 0.3 --model %s", models[i]));
    for (int blocks = 0; blocks < 9; blocks++)
        assert_near(logged(log, (10.5 + blocks) * BLOCK_S, "azimuth_deg"),
                    tw_degrees(atan(exp(blocks * BLOCK_S / 0.06) - 1)), 0.1);
}

/* The listener hides at 0.511 s, and the next update is at 8/15 s. */
TEST(a_full_refresh_takes_four_updates)
{
    csv log = render_log((partition){HIDES_FOR_A_WHILE, WALLED, NULL},
                         "--duration 1 --set settings.quieter_s=0 --set settings.recast_db=none "
                         "--set settings.jump_m=none");
    for (int updates = 0; updates <= 4; updates++) {
        double blocked = updates > 0 ? 1 + 3 * updates : 0;
        assert_near(logged(log, (7 + updates) / 15.0 + TICK_S + 3 * BLOCK_S, "loss_db"),
                    -5 * log10((ALL_RAYS - blocked + blocked * 1e-4) / ALL_RAYS), 0.01);
    }
}

TEST(a_slammed_door_is_recast_at_once)
{
    csv log = render_log((partition){"[2, 2.5, 1]", WALLED, SLAMS}, "--duration 1");
    for (int update = 1; update < 14; update++)
        assert_near(logged(log, update / 15.0 + BLOCK_S - 1e-9, "rays"), update == 8 ? ALL_RAYS : 4,
                    0);
}

TEST_LOOP(other_models_are_recast_while_a_door_moves, i, 2)
{
    csv log =
        render_log((partition){"[2, 2.5, 1]", WALLED, "{0.1: 90, 0.2: 0}"},
                   i == 0 ? "--duration 0.4 --model physical" : "--duration 0.4 --model stock");
    assert_near(logged(log, 0.05, "rays"), 0, 0);
    assert_near(logged(log, 0.15, "rays"), i == 0 ? ALL_RAYS : 1, 0);
    assert_near(logged(log, 0.3, "rays"), 0, 0);
    ck_assert_double_gt(logged(log, 0.39, "loss_db"), logged(log, 0.05, "loss_db") + 6);
}

/* 200 updates of 4 rays take 25 ticks of 32. At 8 kHz a block holds at most one tick. */
TEST(two_hundred_voices_stay_in_budget_and_none_starves)
{
    enum { VOICES = 200 };
    const char *sources = "";
    for (int n = 0; n < VOICES; n++)
        sources = test_format("%s{name: s%d, position: [6, %g, 1]},", sources, n, 1 + n * 0.1);
    csv log = render_log((partition){"{0: [2, 2.5, 1], 9: [2, 2.6, 1]}", sources, NULL},
                         "--duration 1.1 --rate 8000 --no-distance");
    size_t blocks = log.rows / BANDS / VOICES;
    ck_assert_uint_eq(blocks, 69);
    double served_s[VOICES] = {0};
    for (size_t block = 1; block < blocks; block++) {
        double rays = 0, time_s = (double)block * 0.016;
        for (size_t n = 0; n < VOICES; n++) {
            double own = csv_number(log, (block * VOICES + n) * BANDS, "rays");
            rays += own;
            served_s[n] = own > 0 ? time_s : served_s[n];
            ck_assert_double_le(time_s - served_s[n], (served_s[n] > 0 ? 25 : 29) * TICK_S);
        }
        ck_assert_double_le(rays, 32);
    }
}

TEST(a_source_cannot_have_a_budget_of_its_own)
{
    write_partition((partition){
        "[2, 2.5, 1]", "{name: s, position: [6, 9, 1], settings: {rays_per_frame: 9}}", NULL});
    assert_exit(thruwall("render scene.yaml -o out.wav"), 2, "all sources share `rays_per_frame`");
}

enum { TONE_HZ = 1000, GUARD_HZ = 400, SETTLING = 9600, ANALYSED = 65536 };

/* All the power away from the tone, in dB re a full-scale sine, under a Hann window. */
static double splatter_db(sound audio, int channel)
{
    tw_fft *fft = tw_fft_create(ANALYSED);
    ck_assert_ptr_nonnull(fft);
    for (size_t n = 0; n < ANALYSED; n++)
        fft->samples[n] = audio.samples[(SETTLING + n) * audio.channels + channel] *
                          pow(sin(TW_PI * (double)n / ANALYSED), 2);
    tw_fft_forward(fft);
    double power = 0, full_scale = 3.0 / 32 * ANALYSED * ANALYSED;
    for (size_t bin = 0; bin <= ANALYSED / 2; bin++)
        if (fabs((double)bin * RATE_HZ / ANALYSED - TONE_HZ) > GUARD_HZ)
            power += tw_power(fft->bins[bin]);
    tw_fft_destroy(fft);
    return 10 * log10(power / full_scale);
}

static const struct {
    const char *listener_at, *door_deg, *options;
} motions[] = {
    {"[2, 2.5, 1]", "{0.8: 90, 0.9: 0}", "--no-distance"},
    {"[2, 2.5, 1]", "{0.8: 0, 0.9: 90}", "--no-distance"},
    {"{0: [3, 1.2, 1], 2: [3, 4, 1]}", "{0.8: 90, 0.9: 0}", ""},
};

static void save_tone(void)
{
    sound tone = silent_sound(SETTLING + ANALYSED, 1, RATE_HZ);
    for (size_t n = 0; n < tone.frames; n++)
        tone.samples[n] = (float)sin(2 * TW_PI * TONE_HZ * (double)n / RATE_HZ);
    save_sound("tone.wav", tone, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

TEST_LOOP(a_full_scale_tone_through_a_slamming_door_does_not_splatter, i, 4 * TW_COUNT(motions))
{
    save_tone();
    csv log = render_log((partition){motions[i / 4].listener_at,
                                     "{name: s, position: [5, 2.5, 1], signal: tone.wav}",
                                     motions[i / 4].door_deg},
                         test_format("--model %s %s %s", models[i % 2],
                                     i % 4 < 2 ? "" : "--binaural", motions[i / 4].options));
    ck_assert_double_gt(fabs(logged(log, 1.5, "loss_db") - logged(log, 0.7, "loss_db")), 10);
    sound heard = load_sound("out.wav");
    for (int channel = 0; channel < heard.channels; channel++)
        ck_assert_double_lt(splatter_db(heard, channel), -80);
}

TEST_LOOP(the_updates_of_shadow_do_not_splatter, i, TW_COUNT(motions))
{
    save_tone();
    csv log = render_log((partition){motions[i].listener_at,
                                     "{name: s, position: [5, 2.5, 1], signal: tone.wav}",
                                     motions[i].door_deg},
                         test_format("--model shadow %s", motions[i].options));
    ck_assert_double_gt(fabs(logged(log, 1.5, "loss_db") - logged(log, 0.7, "loss_db")), 6);
    ck_assert_double_lt(splatter_db(load_sound("out.wav"), 0), -80);
}
