#include "base/units.h"
#include "dsp/resample.h"
#include "support/sound.h"
#include "support/test.h"

static const int rates_hz[][2] = {{48000, 44100}, {44100, 96000}, {8000, 384000}, {96000, 8001}};

static tw_stream *resampled(sound audio, int rate_hz)
{
    tw_stream *stream = stream_of_sound(audio);
    assert_ok(tw_resample(&stream, rate_hz, &test_error));
    return stream;
}

TEST_LOOP(a_tone_keeps_its_length_level_and_phase, i, TW_COUNT(rates_hz))
{
    int rate_hz = rates_hz[i][1];
    tw_stream *stream = resampled(sound_of_signal("tone", 1, rates_hz[i][0]), rate_hz);
    ck_assert_int_eq(stream->frames, rate_hz);
    sound tone = sound_of_stream(stream);
    ck_assert_uint_eq(tone.frames, rate_hz);
    double worst = 0;
    for (int n = rate_hz / 4; n < 3 * rate_hz / 4; n++) {
        double expected = 0.1 * sqrt(2) * sin(2 * TW_PI * 1000 * n / rate_hz);
        worst = fmax(worst, fabs(tone.samples[n] - expected));
    }
    assert_near(worst, 0, 1e-6);
}

TEST_LOOP(seeking_gives_the_same_samples, i, 3)
{
    sound stereo = sound_of_signal("white", 6, 48000);
    stereo.channels = 2;
    stereo.frames /= 2;
    sound whole = sound_of_stream(resampled(stereo, 44100));

    size_t frame = 54321 * (size_t)i;
    tw_stream *stream = resampled(stereo, 44100);
    assert_ok(tw_stream_seek(stream, stream->frames, &test_error));
    assert_ok(tw_stream_seek(stream, (int64_t)frame, &test_error));
    sound rest = sound_of_stream(stream);
    ck_assert_uint_eq(rest.frames, whole.frames - frame);
    double worst = 0;
    for (size_t n = 0; n < 2 * rest.frames; n++)
        worst = fmax(worst, fabsf(rest.samples[n] - whole.samples[2 * frame + n]));
    assert_near(worst, 0, 1e-7);
}
