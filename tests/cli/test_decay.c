#include "support/command.h"
#include "support/csv.h"
#include "support/decays.h"

#include <math.h>
#include <sndfile.h>

#define FLOAT_WAV (SF_FORMAT_WAV | SF_FORMAT_FLOAT)

static sound clap(double t60_s, double floor_db)
{
    sound audio = decay_silence(2);
    add_decaying_noise(audio, 0, 0.1, 0.1, t60_s, 1);
    add_noise_floor(audio, floor_db, 1);
    return audio;
}

static csv decay(const char *arguments)
{
    return csv_of(thruwall_ok("decay %s --format csv", arguments));
}

static const char *text_at(csv table, const char *hz, const char *column)
{
    return csv_text(table, csv_find(table, "band_hz", hz), column);
}

static double at(csv table, const char *hz, const char *column)
{
    return csv_number(table, csv_find(table, "band_hz", hz), column);
}

TEST(an_empty_cell_has_a_note)
{
    save_sound("a.wav", clap(0.6, 40), FLOAT_WAV);
    csv bands = decay("a.wav --range 1000:8000");
    ck_assert_uint_eq(bands.rows, 4);
    assert_near(at(bands, "4000", "t20_s"), 0.6, 0.03);
    ck_assert_str_eq(text_at(bands, "4000", "t30_s"), "");
    ck_assert_str_eq(text_at(bands, "4000", "note"), "T30: too near the noise");
    ck_assert_str_eq(text_at(bands, "8000", "note"), "unavailable: above Nyquist");
}

TEST(a_double_slope_is_noted_and_drawn)
{
    sound audio = clap(0.38, 80);
    add_decaying_noise(audio, 23, 0.1, 0.1, 1.34, 2);
    save_sound("a.wav", audio, FLOAT_WAV);
    assert_contains(text_at(decay("a.wav --plot a.svg"), "2000", "note"), "curved: T30 is");
    assert_contains(read_file("a.svg", NULL), "2000 Hz");
}

TEST(a_loud_direct_sound_hides_the_early_decay)
{
    /* The tail holds 0.01 * 12000 * 0.6 / 13.8 = 5.2, so the curve starts 9 dB down. */
    sound audio = clap(0.6, 80);
    audio.samples[1200] = 6;
    save_sound("a.wav", audio, FLOAT_WAV);
    csv bands = decay("a.wav");
    ck_assert_str_eq(text_at(bands, "4000", "note"), "EDT: hidden by the direct sound");
    assert_near(at(bands, "4000", "t30_s"), 0.6, 0.03);
}

TEST(a_channel_can_be_chosen)
{
    sound left = clap(0.4, 70), right = clap(1, 70);
    sound both = silent_sound(left.frames, 2, DECAY_RATE_HZ);
    for (size_t i = 0; i < both.frames; i++) {
        both.samples[2 * i] = left.samples[i];
        both.samples[2 * i + 1] = right.samples[i];
    }
    save_sound("a.flac", both, SF_FORMAT_FLAC | SF_FORMAT_PCM_24);
    assert_near(at(decay("a.flac --channel 1"), "4000", "t30_s"), 0.4, 0.02);
    assert_near(at(decay("a.flac --channel 2"), "4000", "t30_s"), 1, 0.05);
    assert_exit(thruwall("decay a.flac --channel 3"), 2, "there is no channel 3");
}

TEST(insulation_takes_the_t20_and_leaves_its_gaps)
{
    sound audio = decay_silence(2);
    add_decaying_tone(audio, 500, 0.1, 0.1, 1);
    add_noise_floor(audio, 40, 1);
    save_sound("a.wav", audio, FLOAT_WAV);
    write_file("t.csv", thruwall_ok("decay a.wav --bands third --format csv"));
    write_file("l1.csv", "Hz,level\n400,90\n500,90\n630,90\n800,90\n1000,90\n");
    write_file("l2.csv", "Hz,level\n400,40\n500,40\n630,40\n800,40\n1000,40\n");
    csv bands = csv_of(thruwall_ok("insulation --source-room l1.csv --receiving-room l2.csv "
                                   "--t60 t.csv --volume 50 --area 10 --format csv"));
    assert_near(at(bands, "500", "dnt_db"), 50 + 10 * log10(1 / 0.5), 0.05);
    ck_assert_str_eq(text_at(bands, "1000", "dnt_db"), "");

    save_sound("noisy.wav", clap(1, 14), FLOAT_WAV);
    write_file("t.csv", thruwall_ok("decay noisy.wav --bands third --format csv"));
    assert_exit(thruwall("insulation --source-room l1.csv --receiving-room l2.csv --t60 t.csv "
                         "--volume 50 --area 10"),
                2, "t.csv: no band has a T20");
}

TEST(a_dead_channel_is_named_and_changes_no_time)
{
    sound left = clap(0.4, 70), both = silent_sound(left.frames, 2, DECAY_RATE_HZ);
    for (size_t i = 0; i < both.frames; i++)
        both.samples[2 * i] = left.samples[i];
    save_sound("a.wav", both, FLOAT_WAV);
    csv bands = csv_of(assert_exit(thruwall("decay a.wav --format csv"), 0, "channel 2 is silent"));
    assert_near(at(bands, "4000", "t30_s"), 0.4, 0.02);
    ck_assert_str_eq(text_at(bands, "4000", "note"), "");
}

TEST(a_dropout_is_noted_in_every_band)
{
    sound audio = clap(1, 70);
    for (size_t i = 3000; i < 3600; i++)
        audio.samples[i] = 0;
    save_sound("a.wav", audio, FLOAT_WAV);
    csv bands = csv_of(assert_exit(thruwall("decay a.wav --format csv"), 0, "sound at 0.25 s"));
    for (size_t row = 0; row < bands.rows; row++)
        assert_contains(csv_text(bands, row, "note"), "dropout");
}

TEST(another_sweep_is_named)
{
    thruwall_ok("signal sweep --duration 1 --rate 12000 -o played.wav");
    thruwall_ok("signal sweep --duration 2 --rate 12000 -o other.wav");
    csv bands = csv_of(assert_exit(thruwall("decay played.wav --sweep other.wav --format csv"), 0,
                                   "played.wav: another sweep was played"));
    ck_assert_str_eq(text_at(bands, "1000", "note"), "another sweep was played");
}

/* At full scale, and turned down afterwards. */
TEST_LOOP(clipping_is_noted_in_every_band, is_lowered, 2)
{
    sound audio = clap(0.6, 70);
    for (size_t i = 0; i < audio.frames; i++)
        audio.samples[i] = (is_lowered ? 0.5F : 1) * fmaxf(-1, fminf(1, 30 * audio.samples[i]));
    save_sound("a.wav", audio, FLOAT_WAV);
    csv bands = csv_of(assert_exit(thruwall("decay a.wav --format csv"), 0, "samples are clipped"));
    for (size_t row = 0; row < bands.rows; row++)
        assert_contains(csv_text(bands, row, "note"), "clipped");
}

TEST(the_wrong_kind_of_recording_is_named)
{
    sound audio = decay_silence(3);
    add_decaying_noise(audio, 0, 0.1, 1.5, 0.6, 1);
    save_sound("noise.wav", audio, FLOAT_WAV);
    csv bands = csv_of(assert_exit(thruwall("decay noise.wav --format csv"), 0, "--interrupted"));
    ck_assert_str_eq(text_at(bands, "4000", "t20_s"), "");
    assert_near(at(decay("noise.wav --interrupted"), "4000", "t30_s"), 0.6, 0.03);

    save_sound("clap.wav", clap(1, 60), FLOAT_WAV);
    assert_exit(thruwall("decay clap.wav --interrupted"), 2, "clap.wav: no switch-off was found");
    assert_exit(thruwall("decay clap.wav --interrupted --sweep noise.wav"), 2, "--interrupted");
}

TEST_LOOP(files_that_hold_no_decay_are_refused, i, 3)
{
    const char *options = (const char *const[]){"", "--interrupted", "--sweep clap.wav"}[i];
    sound audio = clap(0.6, 60);
    save_sound("clap.wav", audio, FLOAT_WAV);
    audio.samples[5000] = NAN;
    save_sound("nan.wav", audio, FLOAT_WAV);
    audio.frames = 20;
    save_sound("short.wav", audio, FLOAT_WAV);
    save_sound("silent.wav", decay_silence(1), FLOAT_WAV);
    assert_exit(thruwall("decay nan.wav %s", options), 2, "not a number");
    assert_exit(thruwall("decay short.wav %s", options), 2, "short.wav: only 0.0017 s");
    assert_exit(thruwall("decay silent.wav %s", options), 2, "silent.wav: it holds only silence");
}

TEST(a_bare_impulse_and_a_silent_sweep_are_refused)
{
    thruwall_ok("signal impulse -o a.wav");
    save_sound("silent.wav", decay_silence(1), FLOAT_WAV);
    assert_exit(thruwall("decay a.wav"), 2, "a.wav: the sound ends 0.000 s after its onset");
    assert_exit(thruwall("decay a.wav --sweep silent.wav"), 2, "silent.wav: it holds only silence");
}
