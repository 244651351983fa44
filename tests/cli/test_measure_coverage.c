/* Silence, dead channels, truncation and drifting clocks, on every route to a verdict. */
#include "base/random.h"
#include "measure/measured.h"
#include "support/command.h"
#include "support/csv.h"
#include "support/sound.h"

#include <complex.h>
#include <sndfile.h>
#include <string.h>

enum { FLOAT_WAV = SF_FORMAT_WAV | SF_FORMAT_FLOAT, WAV_16 = SF_FORMAT_WAV | SF_FORMAT_PCM_16 };
enum { RATE_HZ = 8000, OCTAVES = 5, DRY_S = 3, WALL_DB = 30 };

static size_t frames_of(double duration_s)
{
    return (size_t)lround(duration_s * RATE_HZ);
}

static sound noise(double duration_s, double rms, uint64_t seed)
{
    tw_random random = {seed};
    sound audio = silent_sound(frames_of(duration_s), 1, RATE_HZ);
    for (size_t i = 0; i < audio.frames; i++)
        audio.samples[i] = (float)(rms * tw_random_normal(&random));
    return audio;
}

static void scale(sound audio, double from_s, double to_s, double gain)
{
    for (size_t i = frames_of(from_s); i < frames_of(to_s) && i < audio.frames; i++)
        audio.samples[i] *= (float)gain;
}

/* The time from `from_s` to `to_s`, with zeros where `audio` has none. */
static sound part_of(sound audio, double from_s, double to_s)
{
    sound part = silent_sound(frames_of(to_s - from_s), 1, RATE_HZ);
    long first = lround(from_s * RATE_HZ);
    for (long i = first < 0 ? -first : 0; i < (long)part.frames; i++)
        part.samples[i] = i + first < (long)audio.frames ? audio.samples[i + first] : 0;
    return part;
}

static sound stereo(sound left, sound right)
{
    sound both = silent_sound(left.frames, 2, RATE_HZ);
    for (size_t i = 0; i < both.frames; i++) {
        both.samples[2 * i] = left.samples[i];
        both.samples[2 * i + 1] = right.samples[i];
    }
    return both;
}

static void save_dithered(const char *path, sound audio)
{
    tw_random random = {9};
    for (size_t i = 0; i < audio.frames * audio.channels; i++) {
        double dither = tw_random_between(&random, 0, 1) - tw_random_between(&random, 0, 1);
        audio.samples[i] = (float)(round(audio.samples[i] * 32768.0 + dither) / 32768);
    }
    save_sound(path, audio, WAV_16);
}

/* Writes dry.wav, and returns what the wall lets through. */
static sound behind_the_wall(void)
{
    sound audio = noise(DRY_S, 0.1, 1);
    save_sound("dry.wav", audio, FLOAT_WAV);
    scale(audio, 0, DRY_S, tw_amplitude(-WALL_DB));
    return audio;
}

static void write_claim(double loss_db, double log_s)
{
    const char *rows = "time_s,band_hz,loss_db\n";
    for (int i = 0; i < 2 * OCTAVES; i++)
        rows =
            test_format("%s%g,%d,%g\n", rows, i < OCTAVES ? 0 : log_s, 125 << i % OCTAVES, loss_db);
    write_file("log.csv", rows);
    write_file("all.csv", test_format("name,dry,wet,placard\nwall,dry.wav,wet.wav,%g\n", loss_db));
    write_file("claim.csv", test_format("name,125,250,500,1000,2000\nflat,%g,%g,%g,%g,%g\n",
                                        loss_db, loss_db, loss_db, loss_db, loss_db));
}

static const char *const routes[] = {
    "dry.wav wet.wav --placard claim.csv",
    "dry.wav wet.wav --placard claim.csv --window 1",
    "dry.wav wet.wav --against log.csv",
    "--manifest all.csv",
    "dry.wav wet.wav --placard claim.csv --method energy",
    "dry.wav wet.wav --placard claim.csv --method energy --window 1",
    "dry.wav wet.wav --placard claim.csv --method filters",
};
enum { AUTO_ROUTES = 4 };

static cli_outcome judge(size_t route, const char *options)
{
    return thruwall("measure %s --range 125:2000 --at-least --format csv %s", routes[route],
                    options);
}

static void assert_rows(const char *out, const char *column, double value, const char *note)
{
    csv table = csv_of(out);
    ck_assert_uint_ge(table.rows, OCTAVES);
    for (size_t row = 0; row < table.rows; row++) {
        assert_near(csv_number(table, row, column), value, 0.02);
        ck_assert_str_eq(csv_text(table, row, "note"), note);
    }
}

TEST_LOOP(hiss_alone_is_inconclusive, route, AUTO_ROUTES)
{
    behind_the_wall();
    save_sound("wet.wav", noise(DRY_S, 1e-5, 2), FLOAT_WAV);
    write_claim(WALL_DB, DRY_S);
    csv table = csv_of(assert_exit(judge(route, ""), 1, "could not be measured"));
    for (size_t row = 0; row < table.rows; row++)
        ck_assert_str_eq(csv_text(table, row, "verdict"), "inconclusive");
}

TEST_LOOP(a_dead_channel_is_named_and_left_out, route, TW_COUNT(routes))
{
    sound wet = behind_the_wall();
    save_sound("wet.wav", stereo(wet, noise(DRY_S, 0, 2)), FLOAT_WAV);
    write_claim(WALL_DB + 3, DRY_S);
    assert_rows(assert_exit(judge(route, ""), 1, "Channel 2 of the wet recording is dead"),
                "measured_db", WALL_DB, "dead channel");
    write_claim(WALL_DB, DRY_S);
    assert_exit(judge(route, "--channel 1"), 0, "");
}

TEST_LOOP(a_short_capture_passes_only_for_the_part_that_is_named, route, AUTO_ROUTES)
{
    save_sound("wet.wav", part_of(behind_the_wall(), 0, 1), FLOAT_WAV);
    write_claim(WALL_DB, DRY_S);
    csv table = csv_of(assert_exit(judge(route, ""), 1, "A verdict needs the whole"));
    ck_assert_str_eq(csv_text(table, csv_find(table, "note", "not all measured"), "verdict"),
                     "inconclusive");
    assert_exit(judge(route, "--to 2"), 1, "A verdict needs the whole");
    assert_exit(judge(route, "--to 1"), 0, "");
}

TEST(all_of_a_log_is_judged)
{
    save_sound("wet.wav", behind_the_wall(), FLOAT_WAV);
    write_claim(WALL_DB, 10);
    assert_exit(judge(2, "--junit out.xml"), 1, "Nothing was judged from 3.00 to 10.00 s");
    assert_contains(read_file("out.xml", NULL), "not all measured");
}

TEST(the_last_window_ends_with_the_recording)
{
    sound wet = behind_the_wall();
    scale(wet, 2.4, DRY_S, 3);
    save_sound("wet.wav", wet, FLOAT_WAV);
    write_claim(WALL_DB, DRY_S);
    csv table = csv_of(assert_exit(judge(0, "--window 2.2"), 1, "from 0.00 to 3.00 s"));
    assert_near(csv_number(table, table.rows - 1, "time_s"), DRY_S - 1.1, 1e-3);
    ck_assert_str_eq(csv_text(table, 0, "verdict"), "pass");
}

TEST_LOOP(a_late_padded_capture_still_passes, route, 3)
{
    save_dithered("wet.wav", part_of(behind_the_wall(), -0.7, DRY_S + 2));
    write_claim(WALL_DB, DRY_S);
    assert_rows(assert_exit(judge(route, ""), 0, ""), "measured_db", WALL_DB, "");
}

TEST(a_dropout_is_named)
{
    sound wet = behind_the_wall();
    scale(wet, 1.2, 1.4, 0);
    save_sound("wet.wav", wet, FLOAT_WAV);
    write_claim(WALL_DB, DRY_S);
    assert_exit(judge(0, ""), 1, "0.200 s within the sound, first at 1.200 s");
    csv table = csv_of(assert_exit(judge(1, ""), 1, "first at 1.200 s"));
    for (size_t row = 0; row < table.rows; row++)
        ck_assert_str_eq(csv_text(table, row, "note"),
                         fabs(csv_number(table, row, "time_s") - 1.3) < 0.6 ? "gaps of silence"
                                                                            : "");
}

TEST(silence_and_dead_channels_leave_a_level_as_it_is)
{
    sound wet = behind_the_wall(), twice = part_of(wet, 0, 2 * DRY_S + 1);
    memcpy(twice.samples + frames_of(DRY_S + 1), wet.samples, wet.frames * sizeof *wet.samples);
    sound padded = part_of(wet, -1, 12);
    save_sound("wet.wav", wet, FLOAT_WAV);
    save_sound("0.wav", padded, FLOAT_WAV);
    save_sound("1.wav", twice, FLOAT_WAV);
    save_sound("2.wav", stereo(noise(13, 1e-6, 2), padded), FLOAT_WAV);
    save_dithered("3.wav", padded);
    static const char *const named[][2] = {
        {"padded with silence", "1.000 s before the sound, 9.000 s after the sound"},
        {"gaps of silence", "1.000 s within the sound, first at 3.000 s"},
        {"dead channel; padded with silence", "Channel 1 of the recording is dead"},
        {"padded with silence", "It was left out"}};
    csv whole = csv_of(thruwall_ok("measure wet.wav --format csv"));
    for (size_t i = 0; i < TW_COUNT(named); i++) {
        csv table =
            csv_of(assert_exit(thruwall("measure %zu.wav --format csv", i), 0, named[i][1]));
        for (size_t row = 0; row < OCTAVES; row++) {
            assert_near(csv_number(table, row, "level_db"), csv_number(whole, row, "level_db"),
                        0.05);
            ck_assert_str_eq(csv_text(table, row, "note"), named[i][0]);
        }
    }
    ck_assert_uint_eq(tw_measured_flags_named(named[2][0]),
                      TW_MEASURED_DEAD_CHANNEL | TW_MEASURED_PADDED);
    ck_assert_uint_eq(tw_measured_flags_named("no signal at all; by the door"), 0);
}

TEST(a_source_that_was_switched_off_flags_the_level)
{
    sound wet = part_of(behind_the_wall(), 0, DRY_S + 2), room = noise(DRY_S + 2, 1e-4, 2);
    for (size_t i = 0; i < wet.frames; i++)
        wet.samples[i] += room.samples[i];
    save_sound("wet.wav", wet, FLOAT_WAV);
    csv table = csv_of(assert_exit(thruwall("measure wet.wav --format csv"), 0, "off for 2.0 s"));
    ck_assert_str_eq(csv_text(table, 0, "note"), "gaps of silence");
}

TEST(check_names_a_listener_that_it_leaves_out)
{
    write_file("scene.yaml", "thruwall: 1\n"
                             "sources:\n"
                             "  - {name: s, position: [0, 0, 1]}\n"
                             "listeners:\n"
                             "  - {name: near, position: [1, 0, 1], placard: 0}\n"
                             "  - {name: far, position: [2, 0, 1]}\n");
    assert_exit(thruwall("check scene.yaml --duration 1 --format csv"), 0, "'far' has no placard");
}

/* Many sines, so that the sound can be sampled exactly by any clock. */
static sound sampled_by(double clock, double gain)
{
    tw_random random = {3};
    sound audio = silent_sound(frames_of(DRY_S * clock), 1, RATE_HZ);
    for (int partial = 0; partial < 400; partial++) {
        double hz = 70 * pow(45, tw_random_between(&random, 0, 1));
        double complex phase = cexp(I * tw_random_between(&random, 0, 2 * TW_PI));
        double complex step = cexp(2 * I * TW_PI * hz / (RATE_HZ * clock));
        for (size_t i = 0; i < audio.frames; i++, phase *= step)
            audio.samples[i] += (float)(0.005 * gain * creal(phase));
    }
    return audio;
}

TEST_LOOP(drifting_clocks_are_measured_and_corrected, i, 2)
{
    double ppm = i ? -200 : 50;
    save_sound("dry.wav", sampled_by(1, 1), FLOAT_WAV);
    save_sound("wet.wav", sampled_by(1 + ppm * 1e-6, tw_amplitude(-WALL_DB)), FLOAT_WAV);
    write_claim(WALL_DB, DRY_S);
    const char *words = i ? "differ by 200 ppm, and the wet recording's is the slower"
                          : "differ by 50 ppm, and the wet recording's is the faster";
    for (size_t route = 0; route < 3; route++)
        assert_rows(assert_exit(judge(route, ""), 0, words), "measured_db", WALL_DB, "");
}

/* ---- No damage turns a failure into a pass ---- */

enum {
    CUT_WET,
    CUT_DRY,
    MUTE,
    MUTE_ONE_CHANNEL,
    STUTTER,
    PAD,
    DEAD_CHANNEL,
    HISSING_CHANNEL,
    KINDS_OF_DAMAGE
};

/* The damage falls on the time from `from_s` to `to_s`, which reaches one end. */
static sound damaged(sound wet, int kind, double from_s, double to_s, tw_random *random)
{
    double keep_from_s = from_s == 0 ? to_s : 0, keep_to_s = from_s == 0 ? DRY_S : from_s;
    sound other = part_of(wet, 0, DRY_S);
    switch (kind) {
    case CUT_WET:
        return part_of(wet, keep_from_s, keep_to_s);
    case CUT_DRY:
        save_sound("dry.wav", part_of(load_sound("dry.wav"), keep_from_s, keep_to_s), FLOAT_WAV);
        return wet;
    case MUTE:
    case MUTE_ONE_CHANNEL:
        scale(other, from_s, to_s, 0);
        return kind == MUTE ? other : stereo(wet, other);
    case STUTTER:
        for (int i = 0; i < 10 * DRY_S; i++)
            scale(wet, 0.1 * i, 0.1 * i + tw_random_between(random, 0.004, 0.05), 0);
        return wet;
    case PAD:
        return part_of(wet, -tw_random_between(random, 0, 2), tw_random_between(random, DRY_S, 6));
    default:
        return stereo(
            noise(DRY_S, kind == DEAD_CHANNEL ? 0 : tw_random_between(random, 0, 6e-4), 2), wet);
    }
}

/* One wall is 0.7 dB short all the time. The other meets its claim but for a second at one end,
 * where the damage falls. They share the less usual routes between them. */
TEST_LOOP(damaged_audio_never_turns_a_failure_into_a_pass, i, 2 * KINDS_OF_DAMAGE)
{
    tw_random random = {(uint64_t)i};
    bool is_steady = i % 2, at_start = tw_random_bits(&random) % 2;
    sound wet = behind_the_wall();
    if (!is_steady)
        scale(wet, at_start ? 0 : DRY_S - 1, at_start ? 1 : DRY_S, 2);
    write_claim(is_steady ? WALL_DB + 0.7 : WALL_DB, DRY_S);
    save_sound("wet.wav", wet, FLOAT_WAV);
    size_t probe = tw_random_bits(&random) % TW_COUNT(routes);
    assert_exit(judge(probe, ""), 1, "FAIL");

    double length_s = tw_random_between(&random, 1, 1.8);
    wet =
        damaged(wet, i / 2, at_start ? 0 : DRY_S - length_s, at_start ? length_s : DRY_S, &random);
    if (tw_random_bits(&random) % 2)
        save_dithered("wet.wav", wet);
    else
        save_sound("wet.wav", wet, FLOAT_WAV);
    for (size_t route = 0; route < TW_COUNT(routes); route++)
        if (route < 2 || route % 2 == is_steady)
            assert_exit(judge(route, ""), 1, "FAIL");
    if (is_steady)
        assert_exit(thruwall("insulation --source-room dry.wav --receiving-room wet.wav --t60 0.5 "
                             "--volume 40 --area 10 --require dnt_w>=%d --format csv",
                             WALL_DB + 1),
                    1, "FAIL");
}
