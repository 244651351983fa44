#include "support/command.h"
#include "support/csv.h"
#include "support/sound.h"

#include <math.h>
#include <sndfile.h>

enum { FLOAT_WAV = SF_FORMAT_WAV | SF_FORMAT_FLOAT };

#define FLAT_PLACARD "name,125,250,500,1000,2000,4000\nflat,20,20,20,20,20,20\n"

/* dry.wav, and wet.wav at `loss_db` below it. */
static void write_pair(double loss_db, int wet_format)
{
    sound audio = sound_of_signal("pink", 1, 48000);
    save_sound("dry.wav", audio, FLOAT_WAV);
    for (size_t i = 0; i < audio.frames; i++)
        audio.samples[i] *= (float)pow(10, -loss_db / 20);
    save_sound("wet.wav", audio, wet_format);
    write_file("flat.csv", FLAT_PLACARD);
}

static void assert_column(const char *text, size_t rows, const char *column, double expected)
{
    csv table = csv_of(text);
    ck_assert_uint_eq(table.rows, rows);
    for (size_t row = 0; row < rows; row++)
        assert_near(csv_number(table, row, column), expected, 0.001);
}

TEST(a_loss_is_measured_and_the_method_named)
{
    write_pair(20, FLOAT_WAV);
    const char *out = thruwall_ok("measure dry.wav wet.wav --bands third --format csv");
    assert_column(out, 18, "measured_db", 20);
    ck_assert_str_eq(csv_text(csv_of(out), 0, "verdict"), "");
    assert_contains(thruwall_ok("measure dry.wav wet.wav"),
                    "by transfer, as the recordings are coherent");
    assert_contains(thruwall_ok("measure dry.wav wet.wav --method filters"), "by filters");
}

TEST(a_placard_decides_the_exit_status)
{
    write_pair(21, FLOAT_WAV);
    const char *line = "measure dry.wav wet.wav --placard flat.csv --format csv";
    const char *out = assert_exit(thruwall("%s", line), 1, "0 of 6 bands");
    assert_column(out, 6, "error_db", 1);
    ck_assert_str_eq(csv_text(csv_of(out), 0, "verdict"), "fail");
    thruwall_ok("%s --tolerance 1.1", line);
    thruwall_ok("%s --at-least", line);
    assert_column(thruwall_ok("%s --gain -1", line), 6, "measured_db", 20);
}

TEST(a_placard_is_scaled_and_then_capped)
{
    write_pair(8, FLOAT_WAV);
    const char *line = "measure dry.wav wet.wav --placard flat.csv:flat --format csv";
    assert_column(thruwall_ok("%s --scale 0.4", line), 6, "placard_db", 8);
    assert_column(thruwall_ok("%s --scale 0.5 --cap 8", line), 6, "placard_db", 8);
}

TEST(three_bands_are_folded_only_for_a_placard_as_tested)
{
    write_pair(20, FLOAT_WAV);
    const char *line = "measure dry.wav wet.wav --bands three";
    assert_contains(thruwall_ok("%s --placard flat.csv", line), "two folded octaves");
    assert_contains(thruwall_ok("%s --placard flat.csv --cap 30", line), "one octave round");
    assert_contains(thruwall_ok("%s", line), "one octave round");

    /* Pink noise has twice the energy in two octaves. */
    const char *levels = "measure dry.wav --bands three --format csv --span";
    assert_near(csv_number(csv_of(thruwall_ok("%s folded", levels)), 2, "level_db") -
                    csv_number(csv_of(thruwall_ok("%s centre", levels)), 2, "level_db"),
                10 * log10(0.6 / log10(2)), 0.05);

    csv glass = csv_of(assert_exit(thruwall("%s --placard glass_6mm --format csv", line), 1, ""));
    assert_near(csv_number(glass, 1, "placard_db"), 31.8, 0.05);
}

TEST(a_flagged_band_never_passes)
{
    write_pair(70, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    cli_outcome outcome =
        thruwall("measure dry.wav wet.wav --placard flat.csv --at-least --format csv");
    csv table = csv_of(assert_exit(outcome, 1, "could not be measured"));
    ck_assert_str_eq(csv_text(table, 5, "verdict"), "inconclusive");
    ck_assert_str_eq(csv_text(table, 5, "note"), "limited by quantisation");
}

TEST(one_file_gives_levels_up_to_nyquist)
{
    thruwall_ok("signal tone -o a.wav --rate 44100 --duration 0.5 --level -13");
    csv table = csv_of(thruwall_ok("measure a.wav --range 31.5:16000 --format csv"));
    assert_near(csv_number(table, csv_find(table, "band_hz", "1000"), "level_db"), -13, 0.005);
    ck_assert_str_eq(csv_text(table, 9, "level_db"), "");
    assert_contains(csv_text(table, 9, "note"), "above Nyquist");
}

TEST(an_interval_and_a_channel_are_measured_alone)
{
    write_pair(0, FLOAT_WAV);
    sound dry = load_sound("dry.wav"), wet = silent_sound(dry.frames, 2, dry.rate_hz);
    for (size_t i = 0; i < dry.frames; i++)
        wet.samples[2 * i + 1] = dry.samples[i] * (i >= 12000 && i < 36000 ? 0.1F : 1);
    save_sound("wet.wav", wet, FLOAT_WAV);
    assert_column(
        thruwall_ok("measure dry.wav wet.wav --channel 2 --from 0.25 --to 0.75 --format csv"), 6,
        "measured_db", 20);
}

TEST(a_recording_may_come_through_a_pipe)
{
    write_pair(20, FLOAT_WAV);
    const char *const words[] = {"sh", "-c", "cat wet.wav | \"$0\" measure dry.wav - --format csv",
                                 build_path("thruwall"), NULL};
    assert_column(assert_exit(run_program(words), 0, ""), 6, "measured_db", 20);
}

TEST(length_does_not_change_the_memory_used)
{
    thruwall_ok("signal white -o short.wav --rate 8000 --duration 5");
    thruwall_ok("signal white -o long.wav --rate 8000 --duration 600"); /* 19 MB */
    cli_outcome brief = thruwall("measure short.wav short.wav"),
                lengthy = thruwall("measure long.wav long.wav");
    assert_exit(lengthy, 0, "");
    ck_assert_int_lt(lengthy.peak_kib, brief.peak_kib + 4096);
}

TEST(losses_and_levels_are_plotted)
{
    write_pair(20, FLOAT_WAV);
    thruwall_ok("measure dry.wav wet.wav --placard flat.csv --plot judged.svg");
    assert_contains(read_file("judged.svg", NULL), "measured: pass");
    thruwall_ok("measure dry.wav --plot levels.svg");
    assert_contains(read_file("levels.svg", NULL), "Level (dB)");
}

static const char *const mistakes[][2] = {
    {"dry.wav gone.wav", "gone.wav: cannot be read"},
    {"dry.wav flat.csv", "flat.csv: not audio"},
    {"- -", "only one of the two"},
    {"dry.wav wet.wav --method enrgy", "did you mean 'energy'"},
    {"dry.wav wet.wav --placard glas_6mm", "did you mean 'glass_6mm'"},
    {"dry.wav wet.wav --scale 0.5", "--scale needs --placard"},
    {"dry.wav wet.wav --span centre", "--span needs --bands three"},
    {"dry.wav wet.wav --from 2", "the recording lasts 1 s"},
    {"dry.wav wet.wav --channel 2", "there is no channel 2"},
    {"dry.wav --placard flat.csv", "needs two files"},
    {"dry.wav --method transfer", "needs a dry and a wet recording"},
};

TEST_LOOP(a_mistake_is_named_and_prints_no_result, i, TW_COUNT(mistakes))
{
    write_pair(20, FLOAT_WAV);
    ck_assert_str_eq(assert_exit(thruwall("measure %s", mistakes[i][0]), 2, mistakes[i][1]), "");
}
