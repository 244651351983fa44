#include "support/scenes.h"
#include "support/sound.h"

#include <math.h>
#include <sndfile.h>
#include <stdbool.h>
#include <string.h>

enum { FLOAT_WAV = SF_FORMAT_WAV | SF_FORMAT_FLOAT, RATE_HZ = 16000, OCTAVES = 6 };

#define HEADER "time_s,source,band_hz,loss_db\n"

/* The rows of one time of a log in octaves, with one loss in all. */
static const char *log_rows(double time_s, const char *source, double loss_db)
{
    const char *rows = "";
    for (int band = 0; band < OCTAVES; band++)
        rows = test_format("%s%g,%s,%d,%g\n", rows, time_s, source, 125 << band, loss_db);
    return rows;
}

/* dry.wav, and wet.wav, which comes `late_s` later and loses 20 dB as it goes from 1.5 to 2 s. */
static void write_fade(double late_s)
{
    sound dry = sound_of_signal("pink", 4, RATE_HZ);
    size_t late = (size_t)lround(late_s * RATE_HZ);
    sound wet = silent_sound(dry.frames + late, 1, RATE_HZ);
    for (size_t i = 0; i < dry.frames; i++) {
        double loss_db = fmin(fmax(40 * ((double)i / RATE_HZ - 1.5), 0), 20);
        wet.samples[late + i] = (float)(dry.samples[i] * pow(10, -loss_db / 20));
    }
    save_sound("dry.wav", dry, FLOAT_WAV);
    save_sound("wet.wav", wet, FLOAT_WAV);
}

static void write_fade_log(double from_s, double end_s)
{
    write_file("log.csv",
               test_format(HEADER "%s%s%s%s", log_rows(0, "s", 0), log_rows(from_s, "s", 0),
                           log_rows(from_s + 0.5, "s", 20), log_rows(end_s, "s", 20)));
}

TEST(windows_overlap_by_half_on_the_wet_clock)
{
    write_fade(0.25);
    csv table = csv_of(thruwall_ok("measure dry.wav wet.wav --window 0.5 --format csv"));
    ck_assert_uint_eq(table.rows, 15 * (size_t)OCTAVES);
    for (size_t row = 0; row < table.rows; row++) {
        size_t window = row / OCTAVES;
        double dry_time_s = 0.25 * (double)(window + 1), db = csv_number(table, row, "measured_db");
        assert_near(csv_number(table, row, "time_s"), dry_time_s + 0.25, 1e-4);
        ck_assert_str_eq(csv_text(table, row, "note"), "");
        if (dry_time_s <= 1.25 || dry_time_s >= 2.25)
            assert_near(db, dry_time_s < 2 ? 0 : 20, 0.001);
    }
    table = csv_of(thruwall_ok("measure dry.wav wet.wav --window 1 --from 2.5 --to 3.5 --gain 3 "
                               "--format csv"));
    assert_column(table, "time_s", 3, 1e-4);
    assert_column(table, "measured_db", 23, 0.001);
}

TEST(a_log_is_read_on_the_dry_clock_and_a_late_one_fails)
{
    write_fade(0.25);
    write_fade_log(1.5, 4);
    thruwall_ok("measure dry.wav wet.wav --against log.csv --tolerance 0.25 --junit out.xml");
    assert_contains(read_file("out.xml", NULL), "tests=\"42\" failures=\"0\"");
    thruwall_ok("measure dry.wav wet.wav --against log.csv --bands three");
    write_fade_log(1.8, 4);
    assert_exit(thruwall("measure dry.wav wet.wav --against log.csv"), 1, "");
    thruwall_ok("measure dry.wav wet.wav --against log.csv --at-least");
}

TEST(a_window_beyond_the_log_never_passes)
{
    write_fade(0);
    write_fade_log(1.5, 3);
    const char *line = "measure dry.wav wet.wav --against log.csv --format csv --tolerance 100";
    csv table = csv_of(assert_exit(thruwall("%s", line), 1, "misses 2 of the windows"));
    size_t row = csv_find(table, "note", "not in the log");
    assert_near(csv_number(table, row, "time_s"), 3, 1e-4);
    ck_assert_str_eq(csv_text(table, row, "verdict"), "inconclusive");
    thruwall_ok("%s --to 3", line);
}

TEST(a_flagged_window_never_passes)
{
    write_fade(0);
    const char *line = "measure dry.wav wet.wav --placard glass_6mm --tolerance 100 --format csv";
    thruwall_ok("%s --window 0.2", line);
    csv table = csv_of(assert_exit(thruwall("%s --window 0.15", line), 1, "125 Hz takes 0.19 s"));
    ck_assert_str_eq(csv_text(table, 0, "note"), "too short for this band");
    ck_assert_str_eq(csv_text(table, 1, "verdict"), "pass");

    sound wet = load_sound("wet.wav"), noise = sound_of_signal("white", 4, RATE_HZ);
    for (size_t i = 0; i < wet.frames; i++)
        wet.samples[i] += 0.1F * noise.samples[i];
    save_sound("wet.wav", wet, FLOAT_WAV);
    table = csv_of(assert_exit(thruwall("%s --window 1", line), 1, "--method energy"));
    ck_assert_str_eq(csv_text(table, 0, "verdict"), "pass");
    ck_assert_str_eq(csv_text(table, table.rows - 1, "note"), "low coherence");
}

TEST(a_pause_in_the_dry_sound_is_flagged)
{
    sound audio = sound_of_signal("pink", 4, RATE_HZ);
    memset(audio.samples + 2 * (size_t)RATE_HZ, 0, sizeof(float) * 2 * RATE_HZ);
    save_sound("dry.wav", audio, FLOAT_WAV);
    csv table = csv_of(thruwall_ok("measure dry.wav dry.wav --window 1 --format csv"));
    ck_assert_str_eq(csv_text(table, 3 * (size_t)OCTAVES, "note"), "little or no signal");
    ck_assert_str_eq(csv_text(table, table.rows - 1, "note"), "no signal");
    ck_assert_str_eq(csv_text(table, table.rows - 1, "measured_db"), "");
}

/* The lab's figures rise by 42 dB from 125 to 1000 Hz, and by 21 dB from 160 to 250 Hz. */
TEST_LOOP(a_steep_wall_is_not_smeared, in_thirds, 2)
{
    thruwall_ok("render booth --listener stud_wall --duration 4 -o wet.wav --open dry.wav");
    const char *line = test_format("measure dry.wav wet.wav --bands %s --window 1 --placard",
                                   in_thirds ? "third" : "octave");
    thruwall_ok("%s stud_wood_insulated", line);
    assert_exit(thruwall("%s brick_203mm", line), 1, "");
}

/* The walk ends behind the wall, so that its material counts. Returns the command to render it. */
static const char *door_scene(double late_s, const char *wall)
{
    write_scene("[-2, 1, 1.2]", "{0: [1.5, 0, 1.2], 4: [2.5, 2, 1.2]}",
                test_format("rooms:\n"
                            "  - {name: a, box: {min: [-4, -3, 0], max: [0, 3, 2.5]}}\n"
                            "  - {name: b, box: {min: [0, -3, 0], max: [4, 3, 2.5]}}\n"
                            "solids:\n"
                            "  - {name: wall, material: %s,\n"
                            "     box: {min: [-0.06, -3, 0], max: [0.06, 3, 2.5]}}\n"
                            "doorways:\n"
                            "  - {name: d, between: [a, b], centre: [0, 0, 1.05], width_m: 0.9,\n"
                            "     height_m: 2.1, door: {material: door_solid_sealed,\n"
                            "                           angle_deg: {%g: 90, %g: 0}}}\n",
                            wall, 1 + late_s, 2.5 + late_s));
    return "render scene.yaml --duration 4 -o wet.wav --open dry.wav";
}

TEST(a_walk_past_a_closing_door_meets_its_own_log_and_no_other)
{
    const char *judge = "measure dry.wav wet.wav --against log.csv --format csv";
    thruwall_ok("%s --log log.csv", door_scene(0, "stud_wood_insulated"));
    csv table = csv_of(thruwall_ok("%s --plot judged.svg", judge));
    ck_assert(csv_number(table, table.rows - 1, "measured_db") >
              csv_number(table, OCTAVES - 1, "measured_db") + 15);
    assert_contains(read_file("judged.svg", NULL), "measured: pass");

    thruwall_ok("%s", door_scene(0.3, "stud_wood_insulated"));
    csv_find(csv_of(assert_exit(thruwall("%s", judge), 1, "FAIL")), "verdict", "fail");
    thruwall_ok("%s", door_scene(0, "glass_6mm"));
    csv_find(csv_of(assert_exit(thruwall("%s", judge), 1, "FAIL")), "verdict", "fail");
}

TEST(a_source_is_picked_by_name)
{
    write_fade(0);
    write_file("log.csv",
               test_format(HEADER "%s%s%s%s", log_rows(0, "near", 0), log_rows(0, "far", 20),
                           log_rows(4, "near", 0), log_rows(4, "far", 20)));
    const char *line = "measure dry.wav wet.wav --against log.csv --from 2";
    thruwall_ok("%s --source far", line);
    assert_exit(thruwall("%s --source near", line), 1, "");
    assert_exit(thruwall("%s", line), 2, "with --source");
    assert_exit(thruwall("%s --source naer", line), 2, "near");
}

TEST(mistakes_are_explained)
{
    static const char *const cases[][2] = {
        {"--window 1", "needs two files"},
        {"wet.wav --window 5", "shorter --window"},
        {"wet.wav --window 1 --method filters", "choose transfer or energy"},
        {"wet.wav --source s", "--against"},
        {"wet.wav --against log.csv --placard glass_6mm", "--placard"},
        {"wet.wav --against log.csv --bands third", "the same --bands"},
        {"wet.wav --against log.csv --range 63:4000", "the same --bands"},
        {"wet.wav --against ragged.csv", "ragged.csv:8: the rows at 1 s"},
        {"wet.wav --against odd.csv", "a run of octaves"},
    };
    write_fade(0);
    write_fade_log(1.5, 4);
    write_file("ragged.csv", test_format(HEADER "%s1,s,125,0\n", log_rows(0, "s", 0)));
    write_file("odd.csv", HEADER "0,s,125,0\n0,s,4000,0\n");
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_exit(thruwall("measure dry.wav %s", cases[i][0]), 2, cases[i][1]);
}

TEST(only_the_windows_that_hold_clipped_samples_are_flagged)
{
    sound audio = sound_of_signal("pink", 4, RATE_HZ);
    save_sound("dry.wav", audio, FLOAT_WAV);
    size_t at = (size_t)lround(2.2 * RATE_HZ);
    audio.samples[at] = audio.samples[at + 1] = 1;
    save_sound("wet.wav", audio, FLOAT_WAV);

    csv table = csv_of(assert_exit(
        thruwall("measure dry.wav wet.wav --window 1 --placard 0 --format csv"), 1, ""));
    ck_assert_uint_eq(table.rows, 7 * (size_t)OCTAVES);
    for (size_t row = 0; row < table.rows; row++) {
        bool holds_them = fabs(csv_number(table, row, "time_s") - 2.2) < 0.5;
        ck_assert_str_eq(csv_text(table, row, "note"), holds_them ? "clipped" : "");
    }
}

TEST(a_binaural_pair_that_fails_its_log_is_told_why)
{
    thruwall_ok("render two_rooms --binaural --duration 2 -o wet.wav --open dry.wav --log log.csv");
    assert_contains(assert_exit(thruwall("measure dry.wav wet.wav --against log.csv"), 1, ""),
                    "again without --binaural");
}
