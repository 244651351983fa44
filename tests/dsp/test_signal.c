#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/signal.h"
#include "support/sound.h"
#include "support/test.h"

#include <string.h>

enum { KINDS = 7 };

static tw_fft *spectrum_of(sound audio)
{
    tw_fft *fft = tw_fft_create(audio.frames);
    for (size_t i = 0; i < audio.frames; i++)
        fft->samples[i] = audio.samples[i];
    tw_fft_forward(fft);
    return fft;
}

static double share_between(sound audio, double low_hz, double high_hz)
{
    tw_fft *fft = spectrum_of(audio);
    double inside = 0, all = 0;
    for (size_t bin = 0; bin <= audio.frames / 2; bin++) {
        double hz = (double)bin * audio.rate_hz / (double)audio.frames;
        all += tw_power(fft->bins[bin]);
        inside += hz >= low_hz && hz < high_hz ? tw_power(fft->bins[bin]) : 0;
    }
    tw_fft_destroy(fft);
    return inside / all;
}

static tw_status try_signal(const char *kind, tw_signal_options options)
{
    tw_stream *stream = NULL;
    tw_status status = tw_signal_open(kind, &options, &stream, &test_error);
    tw_stream_close(stream);
    return status;
}

TEST(pink_is_exactly_one_over_f_in_every_bin)
{
    tw_fft *fft = spectrum_of(sound_of_signal("pink", 1, 44100));
    double worst_db = 0, at_1_hz = tw_power(fft->bins[1000]) * 1000;
    for (int hz = 10; hz <= 22050; hz++)
        worst_db = fmax(worst_db, fabs(10 * log10(tw_power(fft->bins[hz]) * hz / at_1_hz)));
    assert_near(worst_db, 0, 0.001);
    tw_fft_destroy(fft);
}

TEST(long_pink_repeats_a_period_that_divides_its_length)
{
    tw_signal_options options = tw_signal_defaults();
    options.duration_s = 3600;
    tw_stream *stream;
    assert_ok(tw_signal_open("pink", &options, &stream, &test_error));
    float first[64], later[64];
    size_t got;
    assert_ok(tw_stream_read(stream, first, 64, &got, &test_error));
    assert_ok(tw_stream_seek(stream, 3540L * 48000, &test_error));
    assert_ok(tw_stream_read(stream, later, 64, &got, &test_error));
    ck_assert_mem_eq(first, later, sizeof first);
    tw_stream_close(stream);
}

TEST_LOOP(each_kind_has_its_level_and_does_not_clip, i, KINDS)
{
    const char *kind = tw_signal_kinds[i];
    sound audio = sound_of_signal(kind, 2, 48000);
    ck_assert_uint_eq(audio.frames, 96000);
    float peak = 0;
    for (size_t n = 0; n < audio.frames; n++)
        peak = fmaxf(peak, fabsf(audio.samples[n]));
    ck_assert(peak <= 1);

    double expected_db = -20;
    if (strcmp(kind, "impulse") == 0)
        expected_db = 10 * log10(1.0 / 96000);
    if (strcmp(kind, "chirp") == 0 || strcmp(kind, "burst") == 0)
        expected_db += 10 * log10(0.04 / 2);
    assert_near(sound_level_db(audio), expected_db, 0.05);
}

TEST_LOOP(seeking_gives_the_same_samples, i, KINDS)
{
    sound whole = sound_of_signal(tw_signal_kinds[i], 0.1, 48000);
    tw_signal_options options = tw_signal_defaults();
    options.duration_s = 0.1;
    tw_stream *stream;
    assert_ok(tw_signal_open(tw_signal_kinds[i], &options, &stream, &test_error));
    assert_ok(tw_stream_seek(stream, 777, &test_error));
    sound rest = sound_of_stream(stream);
    ck_assert_uint_eq(rest.frames, 4800 - 777);
    ck_assert_mem_eq(rest.samples, whole.samples + 777, rest.frames * sizeof(float));
}

TEST(each_kind_has_its_spectrum)
{
    assert_near(share_between(sound_of_signal("white", 2, 48000), 0, 6000), 0.25, 0.01);
    assert_near(share_between(sound_of_signal("tone", 1, 48000), 1000, 1001), 1, 1e-9);
    assert_near(share_between(sound_of_signal("chirp", 1, 48000), 500, 4000), 1, 1e-3);
    assert_near(share_between(sound_of_signal("sweep", 2, 48000), 1000, 2000),
                1 / log2(23040 / 10.0), 1e-3);
}

TEST_LOOP(another_seed_gives_unrelated_noise, i, 2)
{
    const char *kind = i ? "pink" : "white";
    tw_signal_options options = tw_signal_defaults();
    options.duration_s = 2;
    options.seed = 2;
    tw_stream *stream;
    assert_ok(tw_signal_open(kind, &options, &stream, &test_error));
    sound sum = sound_of_stream(stream), other = sound_of_signal(kind, 2, 48000);
    for (size_t n = 0; n < sum.frames; n++)
        sum.samples[n] += other.samples[n];
    assert_near(sound_level_db(sum), -20 + 10 * log10(2), 0.3);
}

TEST(impossible_signals_are_refused)
{
    tw_signal_options loud = tw_signal_defaults(), slow = loud, brief = loud, shrill = loud;
    assert_bad_input(try_signal("pnk", loud), "did you mean 'pink'");
    loud.level_db = -3;
    assert_bad_input(try_signal("tone", loud), "choose -3.1 dB or less");
    slow.rate_hz = 7999;
    assert_bad_input(try_signal("white", slow), "outside 8000 to 384000 Hz");
    brief.duration_s = 0.03;
    assert_bad_input(try_signal("chirp", brief), "cannot last 0.03 s");
    shrill.frequency_hz = 24000;
    assert_bad_input(try_signal("tone", shrill), "between 0 and 24000 Hz");
}
