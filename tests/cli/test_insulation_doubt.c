/* What `insulation` makes of a meter's other rows, of headings, and of values in doubt. */
#include "support/command.h"
#include "support/csv.h"
#include "support/sound.h"

#include <sndfile.h>

enum { BANDS = 18 };
static const double band_hz[BANDS] = {100, 125,  160,  200,  250,  315,  400,  500,  630,
                                      800, 1000, 1250, 1600, 2000, 2500, 3150, 4000, 5000};

/* 100 dB less the contour of ISO 717-1 at 52 dB, so that DnT,w is 54 with T = 0.5 s. */
static const double receiving_db[BANDS] = {67, 64, 61, 58, 55, 52, 49, 48, 47,
                                           46, 45, 44, 44, 44, 44, 44, 44, 44};

/* The table of IEC 61672-1. */
static const double a_db[BANDS] = {-19.1, -16.1, -13.4, -10.9, -8.6, -6.6, -4.8, -3.2, -1.9,
                                   -0.8,  0,     0.6,   1.0,   1.2,  1.3,  1.2,  1.0,  0.5};

#define HEADER                                                                                     \
    "name,100,125,160,200,250,315,400,500,630,800,1000,1250,1600,2000,2500,3150,4000,5000\n"
#define ROOMS "insulation --source-room l1.csv --receiving-room l2.csv --volume 50 --area 10 "

/* A wide table's row: `offset` plus `shape`, if there is one, but `odd` at `odd_hz`. */
static const char *odd_row(const char *name, double offset, const double *shape, double odd_hz,
                           const char *odd)
{
    const char *text = name;
    for (int i = 0; i < BANDS; i++)
        text = band_hz[i] == odd_hz ? test_format("%s,%s", text, odd)
                                    : test_format("%s,%g", text, offset + (shape ? shape[i] : 0));
    return test_format("%s\n", text);
}

static const char *row(const char *name, double offset, const double *shape)
{
    return odd_row(name, offset, shape, 0, "");
}

static const char *weighted_row(const char *name, double offset)
{
    double db[BANDS];
    for (int i = 0; i < BANDS; i++)
        db[i] = receiving_db[i] + a_db[i];
    return row(name, offset, db);
}

static void write_table(const char *path, const char *first, const char *second)
{
    write_file(path, test_format(HEADER "%s%s", first, second));
}

static void write_rooms(void)
{
    write_table("l1.csv", row("LZeq", 100, NULL), "");
    write_table("l2.csv", row("LZeq", 0, receiving_db), "");
}

/* A long table whose rows all hold `cells`, but `odd` from `low_hz` to `high_hz`. */
static void write_long(const char *path, const char *header, const char *cells, double low_hz,
                       double high_hz, const char *odd)
{
    const char *text = test_format("%s\n", header);
    for (int i = 0; i < BANDS; i++)
        text = test_format("%s%g,%s\n", text, band_hz[i],
                           band_hz[i] >= low_hz && band_hz[i] <= high_hz ? odd : cells);
    write_file(path, text);
}

static cli_outcome require(const char *t60, int dnt_w)
{
    return thruwall(ROOMS "--t60 %s --require dnt_w>=%d --format csv --table requirements", t60,
                    dnt_w);
}

static void assert_verdict(cli_outcome outcome, const char *verdict, const char *note)
{
    ck_assert_msg(outcome.status < 2, "%s", outcome.err);
    csv table = csv_of(outcome.out);
    ck_assert_str_eq(csv_text(table, 0, "verdict"), verdict);
    assert_contains(csv_text(table, 0, "note"), note);
}

static double value_of(cli_outcome outcome)
{
    return csv_number(csv_of(outcome.out), 0, "value");
}

static const char *const statistics[] = {"LZFmin", "Lmax", "L90", "LZF95.0%",
                                         "LZpeak", "LZE",  "L5"};

TEST_LOOP(only_the_leq_of_a_meter_is_a_position, i, TW_COUNT(statistics))
{
    write_rooms();
    write_table("l2.csv", row(statistics[i], -8, receiving_db), row("LZeq", 0, receiving_db));
    cli_outcome outcome = require("0.5", 55);
    assert_exit(outcome, 1, test_format("left out '%s'", statistics[i]));
    assert_near(value_of(outcome), 54, 0);
}

TEST(octaves_and_times_beside_levels_are_left_out)
{
    write_rooms();
    write_table("l2.csv", row("Pos 1", 0, receiving_db),
                test_format("%soctaves,,9,,,9,,,9,,,9,,,9,,,9,\n", row("T20 (s)", 0.5, NULL)));
    cli_outcome outcome = require("0.5", 55);
    assert_exit(outcome, 1, "left out 'T20 (s)'");
    assert_contains(outcome.err, "left out 'octaves'");
    assert_near(value_of(outcome), 54, 0);
}

TEST(weighted_levels_are_no_positions_and_compare_only_with_their_like)
{
    write_rooms();
    write_table("l2.csv", weighted_row("LAeq", 0), row("LZeq", 0, receiving_db));
    cli_outcome outcome = require("0.5", 55);
    assert_exit(outcome, 1, "left out 'LAeq'");
    assert_near(value_of(outcome), 54, 0);

    write_table("l2.csv", weighted_row("far LAeq", 4), row("near LZeq", 0, receiving_db));
    assert_exit(require("0.5", 55), 2, "cannot be averaged");

    write_table("l2.csv", weighted_row("Level dB(A)", 0), "");
    assert_exit(require("0.5", 55), 2, "are A-weighted, but those of l1.csv are unweighted");

    write_table("l1.csv", row("LAeq", 100, a_db), "");
    assert_near(value_of(require("0.5", 55)), 54, 0);
}

TEST(positions_named_by_letters_are_not_weightings)
{
    write_rooms();
    write_long("l2.csv", "Hz,A,B,C", "50,50,50", 0, 0, "");
    cli_outcome outcome = thruwall(ROOMS "--t60 0.5 --require dnt_w>=50");
    assert_contains(assert_exit(outcome, 0, ""),
                    "covers 1 source position, 3 receiving positions and 1 reverberation time, in "
                    "the bands from 100 to 3150 Hz");
    ck_assert_str_eq(outcome.err, "");
}

TEST(zeros_and_placeholders_are_never_insulation)
{
    write_rooms();
    write_table("l2.csv", row("p1", 0, receiving_db), row("p2", 0, NULL));
    assert_exit(require("0.5", 55), 2, "'p2' has only zeros");
    write_table("l2.csv", row("p1", -99.9, NULL), "");
    assert_exit(require("0.5", 55), 2, "'p1' has only zeros or placeholders");
    write_table("l2.csv", row("p1", -90, receiving_db), "");
    assert_exit(require("0.5", 55), 2, "re full scale");

    static const char *const cells[] = {"0", "-99.9", "4.8"};
    for (size_t i = 0; i < TW_COUNT(cells); i++) {
        write_table("l2.csv", odd_row("p1", 0, receiving_db, 500, cells[i]), "");
        assert_verdict(require("0.5", 50), "inconclusive", "at 500 Hz, receiving room");
    }
}

/* The quiet row takes 3 dB off the mean. */
TEST(a_position_with_the_source_off_decides_no_pass)
{
    write_rooms();
    write_table("l2.csv", row("on", 0, receiving_db), row("p2", 15, NULL));
    cli_outcome outcome = require("0.5", 55);
    assert_verdict(outcome, "inconclusive", "positions disagree");
    assert_contains(outcome.err, "l2.csv:p2 is 36 dB under");
    assert_verdict(require("0.5", 54), "pass", "54 at worst");
}

TEST(a_bound_counts_on_its_own_side)
{
    write_rooms();
    write_table("l2.csv", odd_row("p1", 0, receiving_db, 500, "<48"), "");
    assert_verdict(require("0.5", 54), "pass", "given as a bound");
    write_table("l2.csv", odd_row("p1", 0, receiving_db, 500, ">48"), "");
    assert_verdict(require("0.5", 30), "inconclusive", "given as a bound");

    /* The correction of 1.3 dB is deserved only if the background is near its bound. */
    write_rooms();
    write_long("quiet.csv", "Hz,dB", "<70", 0, 0, "");
    assert_verdict(require("0.5 --background quiet.csv", 55), "inconclusive", "background");
    assert_verdict(require("0.5 --background quiet.csv", 54), "pass", "54 at worst");
}

static const char *const times[][2] = {{"Hz,Leq (dB),T20 (ms),T30 (ms)", "90,1000,3000"},
                                       {"Hz,EDT (s),T30 (s),C80 (dB)", "3,1,4"},
                                       {"Hz,T20 a,T30 a,T20 b,T30 b", "0.9,3,1.1,3"},
                                       {"Hz,RT (ms),level (dB)", "1000,20"}};

/* A time of 1 s adds 3 dB. */
TEST_LOOP(the_time_is_picked_among_the_columns_in_its_unit, i, TW_COUNT(times))
{
    write_rooms();
    write_long("t.csv", times[i][0], times[i][1], 0, 0, "");
    assert_near(value_of(require("t.csv", 50)), 57, 0);
}

TEST(a_band_takes_the_decays_that_it_has)
{
    write_rooms();
    static const char *const gaps[] = {"", "0.000"};
    for (size_t i = 0; i < TW_COUNT(gaps); i++) {
        write_table("t.csv", row("p1", 0.5, NULL), odd_row("p2", 0.5, NULL, 630, gaps[i]));
        assert_verdict(require("t.csv", 53), "pass", "at 630 Hz, t60: from 1 of 2 decays");
        /* Had the other decay been very short, the band would be 3 dB worse. */
        assert_verdict(require("t.csv", 54), "inconclusive", "from 1 of 2 decays");
    }
}

#define DECAY "band_hz,edt_s,t20_s,t30_s,range_db,note"

/* With T from 0.25 to 1 s in every band, DnT,w is from 51 to 57, less a rounding. */
TEST(a_curved_decay_passes_only_what_holds_either_way)
{
    write_rooms();
    write_long("t.csv", DECAY, ",0.5,1,70,curved: T30 is 100% over T20", 0, 0, "");
    assert_verdict(require("t.csv", 51), "pass", "51 at worst; at 100 Hz, t60: curved");
    assert_verdict(require("t.csv", 52), "inconclusive", "a doubtful band decides it");
    assert_verdict(require("t.csv:t20_s", 57), "inconclusive", "curved");
    assert_verdict(require("t.csv", 58), "fail", "curved");
    assert_contains(thruwall_ok(ROOMS "--t60 t.csv --format csv"), "t60: curved: T30 is 100% over");
}

TEST(only_the_notes_of_decay_that_concern_t20_cast_doubt)
{
    write_rooms();
    write_long("t.csv", DECAY, ",0.5,,30,T30: too near the noise", 0, 0, "");
    ck_assert_str_eq(csv_text(csv_of(require("t.csv", 54).out), 0, "note"), "");
    write_long("t.csv", DECAY, ",0.5,,30,", 500, 500, ",0.5,,30,clipped; T30: too near the noise");
    assert_verdict(require("t.csv", 30), "inconclusive", "at 500 Hz, t60: clipped");
}

static const char *const level_notes[][2] = {
    {"clipped", "inconclusive"},         {"too short for this band", "inconclusive"},
    {"Overload", "inconclusive"},        {"little or no signal", "pass"},
    {"limited by quantisation", "pass"}, {"door shut", "pass"}};

TEST_LOOP(the_notes_of_measure_reach_the_verdict, i, TW_COUNT(level_notes))
{
    write_rooms();
    write_long("l2.csv", "band_hz,level_db,note", "50,", 500, 500,
               test_format("50,%s", level_notes[i][0]));
    assert_verdict(require("0.5", 40), level_notes[i][1], level_notes[i][0]);
}

TEST(a_source_may_step_by_8_db_and_no_more)
{
    write_rooms();
    write_long("l1.csv", "Hz,dB", "100.3", 100, 100, "92.3");
    ck_assert_str_eq(thruwall(ROOMS "--t60 0.5").err, "");
    write_long("l1.csv", "Hz,dB", "100", 100, 100, "88");
    cli_outcome outcome = require("0.5", 40);
    assert_exit(outcome, 0, "steps by 12 dB from 100 to 125 Hz");
    assert_verdict(outcome, "pass", "a step of over 8 dB");
}

TEST(a_position_in_another_unit_is_not_passed_over)
{
    write_rooms();
    write_table("l2.csv", row("p1", 0, receiving_db), row("p2 (ms)", 9, receiving_db));
    assert_verdict(require("0.5", 40), "inconclusive", "'p2 (ms)' has another unit");
}

TEST(a_position_with_no_values_is_not_passed_over)
{
    write_rooms();
    write_table("l2.csv", row("p1", 0, receiving_db), "p2,,,,,,,,,,,,,,,,,,\n");
    assert_verdict(require("0.5", 40), "inconclusive", "'p2' has no values");
}

/* Four seconds of noise, whose second half is multiplied by `tail_gain`. */
static void write_noise(const char *path, double level_db, float tail_gain)
{
    thruwall_ok("signal pink -o %s --duration 4 --rate 16000 --level %g", path, level_db);
    sound noise = load_sound(path);
    for (size_t frame = noise.frames / 2; frame < noise.frames; frame++)
        noise.samples[frame] *= tail_gain;
    save_sound(path, noise, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

/* The wall is 30 dB. A pause that only the receiving room holds as noise would add up to 3 dB. One
 * that is 10 dB down is too slight to be flagged as a source that was off. */
static const struct {
    float source_gain, receiving_gain;
    int required;
    const char *verdict;
} pauses[] = {{1, 0, 29, "pass"},
              {1, 0, 32, "fail"},
              {0, 0, 30, "pass"},
              {0, 0, 32, "fail"},
              {0, 0.3F, 32, "inconclusive"},
              {0, 0.3F, 29, "pass"}};

TEST_LOOP(digital_silence_is_not_insulation, i, TW_COUNT(pauses))
{
    write_noise("a.wav", -20, pauses[i].source_gain);
    write_noise("b.wav", -50, pauses[i].receiving_gain);
    assert_verdict(
        thruwall("insulation --source-room a.wav --receiving-room b.wav --t60 0.5 --volume "
                 "50 --area 10 --require dnt_w>=%d --format csv --table requirements",
                 pauses[i].required),
        pauses[i].verdict, "padded with silence");
}

/* The wall is 30 dB, and each fault would make it 32 or more: a source that is 12 dB down for half
 * of the receiving recording, and a knock on the source room's microphone. */
TEST_LOOP(a_recording_less_steady_than_the_other_rooms_decides_no_pass, is_knock, 2)
{
    write_noise("a.wav", -30, 1);
    write_noise("b.wav", -60, is_knock ? 1 : 0.25F);
    sound source = load_sound("a.wav");
    for (size_t frame = source.frames / 2; is_knock && frame < source.frames * 11 / 20; frame++)
        source.samples[frame] *= 5;
    save_sound("a.wav", source, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    assert_verdict(
        thruwall("insulation --source-room a.wav --receiving-room b.wav --t60 0.5 --volume 50 "
                 "--area 10 --require dnt_w>=32 --format csv --table requirements"),
        "inconclusive", "less steady");
}

TEST(the_quality_of_a_decay_is_not_another_decay)
{
    write_rooms();
    write_long("t.csv", "Hz,T20,T20 r,BT:T20", "0.5,0.99,12", 0, 0, "");
    assert_near(value_of(require("t.csv", 40)), value_of(require("0.5", 40)), 0);
}
