/* Captures as they come from an engine or a room: late, looping, noisy, clipped and cut short. */
#include "base/units.h"
#include "dsp/resample.h"
#include "support/command.h"
#include "support/csv.h"
#include "support/sound.h"

#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FLOAT_WAV = SF_FORMAT_WAV | SF_FORMAT_FLOAT, WAV_16 = SF_FORMAT_WAV | SF_FORMAT_PCM_16 };
enum { RATE_HZ = 16000 }; /* holds the usual octaves, and is quick */

#define POLE 0.9

static size_t frames_of(double duration_s)
{
    return (size_t)lround(duration_s * RATE_HZ);
}

/* From -1 to 1. */
static double uniform(unsigned short state[3])
{
    return 2 * erand48(state) - 1;
}

static sound add_noise(sound audio, double level_db, unsigned short seed)
{
    unsigned short state[3] = {1, 2, seed};
    for (size_t i = 0; i < audio.frames; i++)
        audio.samples[i] += (float)(sqrt(3) * tw_amplitude(level_db) * uniform(state));
    return audio;
}

static sound noise(double duration_s, double level_db, unsigned short seed)
{
    return add_noise(silent_sound(frames_of(duration_s), 1, RATE_HZ), level_db, seed);
}

/* `dry` as a loop from `start_s` on, `loss_db` weaker. */
static sound played(sound dry, double start_s, double duration_s, double loss_db)
{
    sound wet = silent_sound(frames_of(duration_s), 1, RATE_HZ);
    for (size_t i = 0; i < wet.frames; i++)
        wet.samples[i] =
            dry.samples[(i + frames_of(start_s)) % dry.frames] * (float)tw_amplitude(-loss_db);
    return wet;
}

static void save_pair(sound dry, sound wet)
{
    save_sound("dry.wav", dry, FLOAT_WAV);
    save_sound("wet.wav", wet, FLOAT_WAV);
}

static void assert_all(const char *out, const char *column, const char *text)
{
    csv table = csv_of(out);
    ck_assert_uint_eq(table.rows, 6);
    for (size_t row = 0; row < table.rows; row++)
        ck_assert_str_eq(csv_text(table, row, column), text);
}

/* ---- Speech and music through a known filter ---- */

/* Decaying notes with many partials, each with a breath of noise. Speech glides; music does not. */
static sound notes(double glide)
{
    enum { NOTES = 12, NOTE_FRAMES = 12000, PARTIALS = 12 };
    static const double pitches_hz[] = {98, 131, 110, 165, 147, 196, 123};
    unsigned short state[3] = {3, 4, 5};
    sound audio = silent_sound((size_t)NOTES * NOTE_FRAMES, 1, 48000);
    for (size_t i = 0; i < audio.frames; i++) {
        double time_s = (double)(i % NOTE_FRAMES) / 48000, sum = 0.3 * uniform(state);
        double turns = pitches_hz[i / NOTE_FRAMES % 7] * time_s * (1 + glide * time_s);
        for (int partial = 1; partial <= PARTIALS; partial++)
            sum += sin(2 * TW_PI * partial * turns) / partial;
        audio.samples[i] = (float)(0.2 * sum * exp(-16 * time_s));
    }
    return audio;
}

/* The pink-weighted loss of a one-pole low-pass in a third. */
static double true_loss_db(double nominal_hz)
{
    enum { STEPS = 200 };
    double tau = 0;
    for (int i = 0; i < STEPS; i++) {
        double hz = pow(10, (round(10 * log10(nominal_hz)) - 0.5 + (i + 0.5) / STEPS) / 10);
        tau += pow(1 - POLE, 2) / (1 - 2 * POLE * cos(2 * TW_PI * hz / 48000) + POLE * POLE);
    }
    return -10 * log10(tau / STEPS);
}

TEST_LOOP(a_filtered_late_resampled_flac_is_within_a_tenth_of_a_db, glide, 2)
{
    enum { DELAY_FRAMES = 137 * 48 };
    sound dry = notes(glide), wet = silent_sound(dry.frames + DELAY_FRAMES, 1, 48000);
    double held = 0;
    for (size_t i = 0; i < dry.frames; i++) {
        held = POLE * held + (1 - POLE) * dry.samples[i];
        wet.samples[i + DELAY_FRAMES] = (float)held;
    }
    tw_stream *stream = stream_of_sound(wet);
    assert_ok(tw_resample(&stream, 44100, &test_error));
    save_sound("wet.flac", sound_of_stream(stream), SF_FORMAT_FLAC | SF_FORMAT_PCM_24);
    save_sound("dry.wav", dry, FLOAT_WAV);

    cli_outcome outcome = thruwall("measure dry.wav wet.flac --bands third --format csv");
    csv table = csv_of(assert_exit(outcome, 0, "latency 137.0"));
    ck_assert_uint_eq(table.rows, 18);
    for (size_t row = 0; row < table.rows; row++) {
        assert_near(csv_number(table, row, "measured_db"),
                    true_loss_db(csv_number(table, row, "band_hz")), 0.1);
        ck_assert_str_eq(csv_text(table, row, "note"), "");
    }
}

/* ---- Loops and truncation ---- */

static const struct {
    double dry_s, start_s, wet_s;
    const char *words;
} loops[] = {
    {2, 0.7, 7, "starts 0.700 s into it"},   {2, 0, 5, "Measured over 5.00 s"},
    {4, 3.5, 1.2, "starts 3.500 s into it"}, {2, 1.99, 3, "Measured over 3.00 s"},
    {0.5, 0.2, 4, "Measured over 4.00 s"},   {70, 55, 2, "lacks the first 55.00 s"},
};

TEST_LOOP(a_loop_may_start_anywhere, i, TW_COUNT(loops))
{
    sound dry = noise(loops[i].dry_s, -20, 1);
    save_pair(dry, played(dry, loops[i].start_s, loops[i].wet_s, 20));
    assert_exit(thruwall("measure dry.wav wet.wav --placard 20 --tolerance 0.01 --format csv %s",
                         loops[i].dry_s > 60 ? "--to 2" : ""),
                0, loops[i].words);
}

TEST(a_bar_that_repeats_is_not_taken_for_the_start)
{
    sound dry = noise(8, -20, 1);
    memcpy(dry.samples + frames_of(5), dry.samples, frames_of(0.5) * sizeof *dry.samples);
    save_pair(dry, played(dry, 5, 6, 20));
    assert_exit(thruwall("measure dry.wav wet.wav --placard 20 --tolerance 0.01 --format csv"), 0,
                "starts 5.000 s into it");
}

TEST(a_loop_that_stops_is_measured_over_one_pass)
{
    sound dry = noise(2, -20, 1), wet = played(dry, 0, 6, 20);
    memset(wet.samples + frames_of(5.5), 0, frames_of(0.5) * sizeof *wet.samples);
    save_pair(dry, wet);
    assert_exit(thruwall("measure dry.wav wet.wav --placard 20 --tolerance 0.01 --format csv"), 0,
                "Measured over 2.00 s");
}

TEST(a_truncated_capture_is_reported)
{
    sound dry = noise(3, -20, 1);
    save_pair(dry, played(dry, 0, 2, 20));
    assert_contains(thruwall_ok("measure dry.wav wet.wav"), "truncated: it lacks the last 1.00 s");
    ck_assert_ptr_null(strstr(thruwall_ok("measure dry.wav dry.wav --to 1"), "lacks"));
}

/* ---- Clipping ---- */

TEST_LOOP(a_clipped_capture_never_passes, i, 2)
{
    sound dry = sound_of_signal("pink", 2, RATE_HZ), wet = played(dry, 0, 2, -12);
    for (size_t n = 0; n < wet.frames; n++)
        wet.samples[n] = (float)tw_clamp(wet.samples[n], -1, 32767.0 / 32768);
    save_sound("dry.wav", dry, FLOAT_WAV);
    save_sound("wet.wav", wet, i ? WAV_16 : FLOAT_WAV);
    cli_outcome outcome = thruwall("measure dry.wav wet.wav --gain 12 --placard 0 --format csv");
    assert_all(assert_exit(outcome, 1, "The wet recording is clipped"), "note", "clipped");
    assert_all(thruwall_ok("measure wet.wav --format csv"), "note", "clipped");

    save_pair(wet, played(wet, 0, 2, 20));
    assert_contains(thruwall_ok("measure dry.wav wet.wav --placard 20"),
                    "dry recording is clipped");
}

TEST(floats_beyond_full_scale_are_not_clipped)
{
    sound dry = sound_of_signal("pink", 2, RATE_HZ);
    save_pair(dry, played(dry, 0, 2, -20));
    ck_assert_ptr_null(strstr(thruwall_ok("measure dry.wav wet.wav"), "clipped"));
}

/* ---- Noise ---- */

/* The signal is at -40 dB. Subtracting a quarter of the energy is 1.26 dB. */
static const struct {
    double noise_db, loss_db;
    const char *note;
} backgrounds[] = {{-51, 20, ""},
                   {-47, 20, "near the background"},
                   {-40, 20 - 3.01 + 1.26, "limited by background"}};

TEST_LOOP(a_background_is_subtracted_and_flags_what_is_near_it, i, TW_COUNT(backgrounds))
{
    sound dry = noise(20, -20, 1);
    save_pair(dry, add_noise(played(dry, 0, 20, 20), backgrounds[i].noise_db, 2));
    save_sound("quiet.wav", noise(20, backgrounds[i].noise_db, 3), FLOAT_WAV);
    const char *options = "--background quiet.wav --method energy --range 1000:4000 --format csv";
    cli_outcome outcome =
        thruwall("measure dry.wav wet.wav --placard 20 --tolerance 5 %s", options);
    csv table = csv_of(assert_exit(outcome, i > 0, "subtracted"));
    csv dry_levels = csv_of(thruwall_ok("measure dry.wav --range 1000:4000 --format csv"));
    csv wet_levels = csv_of(thruwall_ok("measure wet.wav %s", options));
    for (size_t row = 0; row < 3; row++) {
        assert_near(csv_number(table, row, "measured_db"), backgrounds[i].loss_db, 0.1);
        assert_near(csv_number(dry_levels, row, "level_db") -
                        csv_number(wet_levels, row, "level_db"),
                    backgrounds[i].loss_db, 0.1);
        ck_assert_str_eq(csv_text(table, row, "note"), backgrounds[i].note);
    }
}

/* From a signal that can still be found to none at all. */
TEST_LOOP(a_capture_buried_in_noise_never_passes, i, 3)
{
    sound dry = noise(2, -20, 1);
    save_pair(dry, add_noise(played(dry, 0, 2, 20 + 20 * i), -40, 2));
    cli_outcome outcome = thruwall("measure dry.wav wet.wav --placard 10 --at-least --format csv");
    assert_all(assert_exit(outcome, 1, ""), "verdict", "inconclusive");
}

TEST_LOOP(a_capture_buried_in_dither_never_passes, i, 3)
{
    static const char *const methods[] = {"auto", "energy", "filters"};
    sound dry = noise(2, -20, 1), wet = played(dry, 0, 2, 75);
    unsigned short state[3] = {6, 7, 8};
    for (size_t n = 0; n < 2 * wet.frames; n++)
        wet.samples[n / 2] += (float)(uniform(state) / 65536);
    save_sound("dry.wav", dry, FLOAT_WAV);
    save_sound("wet.wav", wet, WAV_16);
    cli_outcome outcome = thruwall(
        "measure dry.wav wet.wav --placard 60 --at-least --format csv --method %s", methods[i]);
    assert_all(assert_exit(outcome, 1, ""), "note", "limited by quantisation");
}

/* ---- Manifests ---- */

static void write_captures(void)
{
    ck_assert_int_eq(mkdir("takes", 0700), 0);
    sound dry = noise(1, -20, 1);
    save_sound("takes/open.wav", dry, FLOAT_WAV);
    save_sound("takes/shut.wav", played(dry, 0, 1, 20), FLOAT_WAV);
    save_sound("takes/quiet.wav", noise(1, -90, 2), FLOAT_WAV);
    write_file("takes/lab.csv", "name,125,250,500,1000,2000,4000\nwall,40,40,40,40,40,40\n");
}

TEST(a_manifest_gives_one_table_and_one_verdict)
{
    write_captures();
    write_file("takes/all.csv",
               "Name;Dry;Wet;Placard;Scale;At least;Background;Tolerance;Note;Remarks\n"
               "halved;open.wav;shut.wav;lab.csv:wall;0,5;;quiet.wav;0,1;a game\n"
               "better;open.wav;shut.wav;15;;yes\n"
               "<leaky>;open.wav;shut.wav\n");
    const char *line = "measure --manifest takes/all.csv --format csv --junit all.xml --placard";
    cli_outcome outcome = thruwall("%s 22 --plot all.svg", line);
    csv table = csv_of(assert_exit(outcome, 1, "12 of 18 bands are within tolerance"));
    assert_contains(outcome.err, "better: Measured over");
    assert_near(csv_number(table, csv_find(table, "name", "halved"), "placard_db"), 20, 1e-3);
    assert_near(csv_number(table, csv_find(table, "name", "<leaky>"), "error_db"), -2, 1e-3);
    assert_contains(read_file("all.xml", NULL), "failures=\"6\"");
    assert_contains(read_file("all.xml", NULL), "&#60;leaky&#62;, 125 Hz");
    assert_contains(read_file("all.svg", NULL), "halved");
    thruwall_ok("%s 20", line);
}

#define GOOD_ROW "\ngood,open.wav,shut.wav,20\n"
#define HEAD "name,dry,wet,placard,gain,at-least" GOOD_ROW

static const char *const mistakes[][2] = {
    {HEAD "b,open.wav,gone.wav,20", "all.csv:3: takes/gone.wav: cannot be read"},
    {HEAD "b,open.wav,,20", "all.csv:3: this row has no wet"},
    {HEAD "b,open.wav,shut.wav", "all.csv:3: this row has no placard"},
    {HEAD "b,open.wav,shut.wav,glas_6mm", "did you mean 'glass_6mm'"},
    {HEAD "b,open.wav,shut.wav,20,loud", "all.csv:3: --gain needs a number"},
    {HEAD "b,open.wav,shut.wav,20,0,maybe", "all.csv:3: at_least should be yes or no"},
    {HEAD "good,open.wav,shut.wav,20", "all.csv:3: line 2 has the name 'good' too"},
    {"name,dry,wet,placard,gian" GOOD_ROW, "all.csv:1: unknown column 'gian'"},
    {"name,dry,wet,placard,cap,cap" GOOD_ROW, "two columns 'cap'"},
    {"name,dry,shut,placard" GOOD_ROW, "no column 'wet'"},
};

TEST_LOOP(a_bad_manifest_names_its_line, i, TW_COUNT(mistakes))
{
    write_captures();
    write_file("takes/all.csv", mistakes[i][0]);
    ck_assert_str_eq(assert_exit(thruwall("measure --manifest takes/all.csv"), 2, mistakes[i][1]),
                     "");
}
