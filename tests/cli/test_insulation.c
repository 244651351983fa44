#include "support/command.h"
#include "support/csv.h"
#include "support/sound.h"

#include <sndfile.h>

enum { BANDS = 18 };
static const double band_hz[BANDS] = {100, 125,  160,  200,  250,  315,  400,  500,  630,
                                      800, 1000, 1250, 1600, 2000, 2500, 3150, 4000, 5000};

/* The contour of ISO 717-1 at 52 dB. Sixteen shortfalls of 2 dB are allowed, so it rates 54. */
static const double contour_db[BANDS] = {33, 36, 39, 42, 45, 48, 51, 52, 53,
                                         54, 55, 56, 56, 56, 56, 56, 56, 56};

/* With T = 0.5 s, DnT = D; and A = 16 m2, so R' = D - 3 dB. */
#define ROOM "--volume 50 --area 8.019"
#define TABLES "insulation --source-room l1.csv --receiving-room l2.csv " ROOM

/* One column: `db`, less `contours` times the contour, but `odd_db` at `odd_hz`. */
static void write_levels(const char *path, double db, double contours, double odd_hz, double odd_db)
{
    const char *text = "Hz,level\n";
    for (int i = 0; i < BANDS; i++)
        text = test_format("%s%g,%g\n", text, band_hz[i],
                           band_hz[i] == odd_hz ? odd_db : db - contours * contour_db[i]);
    write_file(path, text);
}

static void write_rooms(void)
{
    write_levels("l1.csv", 100, 0, 0, 0);
    write_levels("l2.csv", 100, 1, 0, 0);
}

static double at(csv table, const char *hz, const char *column)
{
    return csv_number(table, csv_find(table, "band_hz", hz), column);
}

static const char *note_at(csv table, const char *hz)
{
    return csv_text(table, csv_find(table, "band_hz", hz), "note");
}

TEST(positions_in_rows_columns_and_files_are_averaged)
{
    write_file("l1.csv", "position,400,500,630\na,90,90,90\nb,80,80,80\n");
    write_file("l2.csv", "Hz;a;b\n400;40;40\n500;40,0;40\n630;40;40\n");
    write_file("more.csv", "Hz,dB\n400,40\n500,50\n630,40\n");
    write_file("t.csv", "Hz,a,b\n400,1,1\n500,0.6,1.0\n630,1,1\n");
    csv bands = csv_of(thruwall_ok("insulation --source-room l1.csv --receiving-room l2.csv "
                                   "--receiving-room more.csv --t60 t.csv --volume 50 --area 12 "
                                   "--format csv"));
    /* 10 log10(5.5e8) - 10 log10(4e4), with T = 0.8 s and A = 10 m2. */
    assert_near(at(bands, "500", "d_db"), 41.3830, 2e-4);
    assert_near(at(bands, "500", "dnt_db"), 43.4242, 2e-4);
    assert_near(at(bands, "500", "r_db"), 42.1748, 2e-4);
    ck_assert_str_eq(csv_text(bands, 0, "d_db"), "");
    ck_assert_str_eq(note_at(bands, "100"), "source room: not measured");
}

TEST(a_curve_in_the_shape_of_the_contour_has_known_ratings)
{
    write_rooms();
    csv ratings = csv_of(thruwall_ok(TABLES " --t60 0.5 --format csv --table ratings"));
    const struct {
        const char *name;
        double value;
    } expected[] = {{"dnt_w", 54}, {"r_w", 51}, {"astc", 51}, {"nic", 54}};
    for (size_t i = 0; i < TW_COUNT(expected); i++)
        assert_near(csv_number(ratings, csv_find(ratings, "rating", expected[i].name), "value"),
                    expected[i].value, 0);
    /* The sums of ISO 717-1 over the contour are 52.1 and 48.0 dB. */
    assert_near(csv_number(ratings, 0, "c"), -2, 0);
    assert_near(csv_number(ratings, 0, "ctr"), -6, 0);
}

TEST(octaves_are_the_energy_mean_of_their_thirds)
{
    write_rooms();
    csv bands = csv_of(thruwall_ok(TABLES " --t60 0.5 --bands octave --format csv"));
    assert_near(at(bands, "125", "dnt_db"), 35.3349, 2e-4); /* of 33, 36 and 39 dB */
}

TEST(the_rule_decides_a_background_12_db_down)
{
    write_rooms();
    write_levels("quiet.csv", 88, 1, 500, 45);
    csv field = csv_of(thruwall_ok(TABLES " --t60 0.5 --background quiet.csv --format csv"));
    assert_near(at(field, "100", "d_db"), 33, 1e-4);
    assert_near(at(field, "500", "d_db"), 53.3, 1e-4);
    ck_assert_str_eq(note_at(field, "100"), "");
    ck_assert_str_eq(note_at(field, "500"), "limit of measurement");

    csv lab =
        csv_of(thruwall_ok(TABLES " --t60 0.5 --background quiet.csv --laboratory --format csv"));
    assert_near(at(lab, "100", "d_db"), 33.2830, 2e-4);
    ck_assert_str_eq(note_at(lab, "100"), "corrected for background");
}

/* A limit at 100 Hz leaves DnT,w + Ctr at 48 dB, and at 50 dB if nothing came through there. */
static const struct {
    int bound, status;
    const char *verdict;
} requirements[] = {{46, 0, "pass"}, {48, 0, "pass"}, {50, 1, "inconclusive"}, {51, 1, "fail"}};

TEST_LOOP(a_requirement_is_inconclusive_only_if_a_limit_decides_it, i, TW_COUNT(requirements))
{
    write_rooms();
    write_levels("quiet.csv", 10, 0, 100, 65);
    cli_outcome outcome = thruwall(TABLES " --t60 0.5 --background quiet.csv --require "
                                          "'dnt_w+ctr>=%d' --junit j.xml --format csv --table "
                                          "requirements",
                                   requirements[i].bound);
    csv table = csv_of(assert_exit(outcome, requirements[i].status, ""));
    ck_assert_str_eq(csv_text(table, 0, "verdict"), requirements[i].verdict);
    assert_near(csv_number(table, 0, "margin_db"), 48 - requirements[i].bound, 0);
    assert_contains(read_file("j.xml", NULL),
                    test_format("failures=\"%d\"", requirements[i].status));
}

TEST(an_unreliable_band_never_passes)
{
    write_rooms();
    write_file("quiet.csv", "Hz,dB\n100,5\n125,5\n160,5\n");
    cli_outcome outcome = thruwall(TABLES " --t60 0.5 --background quiet.csv --require 'nic>=1'");
    assert_contains(assert_exit(outcome, 1, ""), "background: not measured");
    assert_contains(outcome.out, "1 inconclusive");
}

TEST(t20_is_taken_from_a_table_of_decays_and_octaves_are_spread)
{
    write_rooms();
    write_file("t.csv", "band_hz,edt_s,t20_s,t30_s\n125,2,1,3\n250,2,0.5,3\n500,2,0.5,3\n");
    cli_outcome outcome = thruwall(TABLES " --t60 t.csv --format csv");
    csv bands = csv_of(assert_exit(outcome, 0, "each third takes its octave's"));
    assert_near(at(bands, "160", "dnt_db"), 39 + 3.0103, 2e-4);
    assert_near(at(bands, "200", "dnt_db"), 42, 2e-4);
    ck_assert_str_eq(note_at(bands, "800"), "t60: not measured");

    csv ratings = csv_of(thruwall_ok(TABLES " --t60 t.csv --format csv --table ratings"));
    ck_assert_str_eq(csv_text(ratings, csv_find(ratings, "rating", "dnt_w"), "value"), "");
    assert_near(csv_number(ratings, csv_find(ratings, "rating", "nic"), "value"), 54, 0);
}

TEST(one_sheet_may_hold_everything_by_name)
{
    write_file("all.csv", "Hz,L1,L2,T\n400,90,-5,1\n500,90,-5,1\n630,90,-5,1\n");
    csv bands = csv_of(thruwall_ok("insulation --source-room all.csv:L1 --receiving-room "
                                   "all.csv:L2 --t60 all.csv:T --format csv " ROOM));
    assert_near(at(bands, "500", "dnt_db"), 98.0103, 2e-4);
}

TEST(small_swapped_and_repeated_rooms_are_warned_of)
{
    write_rooms();
    const char *line = "insulation --t60 0.5 --area 8 --source-room";
    assert_exit(thruwall("%s l1.csv --receiving-room l2.csv --volume 24.9", line), 0,
                "under 25 m3");
    assert_exit(thruwall("%s l2.csv --receiving-room l1.csv --volume 25", line), 0, "swapped");
    assert_exit(thruwall("%s l1.csv --receiving-room l1.csv --volume 25", line), 0, "for both");
    ck_assert_str_eq(thruwall("%s l1.csv --receiving-room l2.csv --volume 25", line).err, "");
}

static void write_signal(const char *kind, const char *path, double level_db)
{
    thruwall_ok("signal %s -o %s --duration 2 --rate 16000 --level %g", kind, path, level_db);
}

TEST(each_calibration_holds_for_the_recordings_after_it)
{
    write_signal("pink", "a.wav", -20);
    write_signal("pink", "b.wav", -50);
    write_signal("tone", "tone_a.wav", -20);
    write_signal("tone", "tone_b.wav", -10);
    csv plain = csv_of(thruwall_ok("insulation --source-room a.wav --receiving-room b.wav "
                                   "--t60 0.5 --format csv " ROOM));
    csv calibrated = csv_of(thruwall_ok("insulation --calibration tone_a.wav=114 --source-room "
                                        "a.wav --calibration tone_b.wav=94 --receiving-room b.wav "
                                        "--t60 0.5 --format csv " ROOM));
    for (size_t band = 0; band < BANDS; band++) {
        assert_near(csv_number(plain, band, "d_db"), 30, 0.001);
        assert_near(csv_number(calibrated, band, "d_db"), (134 - 20) - (104 - 50), 0.01);
    }
}

TEST(a_calibrated_recording_goes_with_a_table)
{
    write_rooms();
    write_signal("tone", "tone.wav", -20);
    write_signal("tone", "b.wav", -60);
    csv bands = csv_of(thruwall_ok("insulation --source-room l1.csv --calibration tone.wav=94 "
                                   "--receiving-room b.wav --t60 0.5 --format csv " ROOM));
    assert_near(at(bands, "1000", "d_db"), 100 - 54, 0.01);
}

TEST(a_receiving_level_in_the_rounding_of_16_bits_is_a_limit)
{
    write_signal("pink", "a.wav", -20);
    write_signal("pink", "b.wav", -85);
    save_sound("b16.wav", load_sound("b.wav"), SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    csv bands = csv_of(thruwall_ok("insulation --source-room a.wav --receiving-room b16.wav "
                                   "--t60 0.5 --format csv " ROOM));
    assert_contains(note_at(bands, "4000"), "limit of measurement");
}

static const struct {
    const char *options, *words;
} refusals[] = {
    {"--source-room a.wav --receiving-room l2.csv --t60 1",
     "a.wav: this recording is uncalibrated"},
    {"--source-room a.wav --calibration tone.wav=94 --receiving-room tone.wav --t60 1",
     "a.wav: this recording is uncalibrated"},
    {"--source-room l1.csv --receiving-room l2.csv --t60 1 --calibration tone.wav=94",
     "applies to no recording"},
    {"--calibration a.wav=94 --source-room a.wav --receiving-room l2.csv --t60 1",
     "no calibrator's tone"},
    {"--calibration late.wav=94 --source-room a.wav --receiving-room l2.csv --t60 1",
     "trim the recording"},
    {"--calibration tone.wav --source-room a.wav --receiving-room l2.csv --t60 1",
     "as in tone.wav=94"},
    {"--source-room both.csv --receiving-room both.csv --t60 1", "as FILE:NAME"},
    {"--source-room l1.csv:x --receiving-room l2.csv --t60 1", "no specimen 'x'"},
    {"--source-room octaves.csv --receiving-room l2.csv --t60 1", "give them in thirds"},
    {"--source-room l1.csv --receiving-room l2.csv --t60 600", "give seconds"},
    {"--source-room l1.csv --receiving-room l2.csv --t60 0", "give seconds"},
    {"--source-room l1.csv --receiving-room l2.csv --t60 a.wav", "not as a recording"},
    {"--source-room l1.csv --receiving-room l2.csv --t60 1 --require 'rw>=1'", "unknown rating"},
};

TEST_LOOP(what_cannot_be_right_is_refused, i, TW_COUNT(refusals))
{
    write_rooms();
    write_file("both.csv", "Hz,L1,L2\n400,90,40\n500,90,40\n630,90,40\n");
    write_file("octaves.csv", "Hz,dB\n125,90\n250,90\n500,90\n");
    write_signal("pink", "a.wav", -20);
    write_signal("tone", "tone.wav", -20);
    sound late = load_sound("tone.wav");
    for (size_t frame = 0; frame < late.frames / 8; frame++)
        late.samples[frame] /= 2;
    save_sound("late.wav", late, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    assert_exit(thruwall("insulation " ROOM " %s", refusals[i].options), 2, refusals[i].words);
}

static const char *const statistics[] = {"LZFmax", "Std dev", "Mean (dB)"};

TEST_LOOP(a_statistic_is_not_averaged_in_as_a_position, i, TW_COUNT(statistics))
{
    write_file("loud.csv", "Hz,L\n100,90\n125,90\n160,90\n");
    write_file("soft.csv",
               test_format("Hz,Pos 1,%s\n100,50,21\n125,50,22\n160,50,23\n", statistics[i]));
    const char *rooms = "insulation --source-room loud.csv --t60 0.5 --volume 50 --area 10";
    assert_exit(thruwall("%s --receiving-room soft.csv", rooms), 2, "as in 'soft.csv:Pos 1'");
    thruwall_ok("%s --receiving-room 'soft.csv:Pos 1'", rooms);
}
