#include "support/sound.h"

#include "base/memory.h"
#include "dsp/signal.h"
#include "io/audio.h"
#include "support/test.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

sound silent_sound(size_t frames, int channels, int rate_hz)
{
    return (sound){test_alloc(frames * channels + 1, sizeof(float)), frames, channels, rate_hz};
}

sound sound_of_stream(tw_stream *stream)
{
    enum { BLOCK_FRAMES = 10007 };
    size_t channels = stream->channels;
    TW_ARRAY(float) all = {0};
    for (size_t got = BLOCK_FRAMES; got == BLOCK_FRAMES; all.count += got * channels) {
        if (!TW_ARRAY_RESERVE(&all, BLOCK_FRAMES * channels))
            abort();
        assert_ok(tw_stream_read(stream, all.items + all.count, BLOCK_FRAMES, &got, &test_error));
    }
    sound audio = silent_sound(all.count / channels, stream->channels, stream->rate_hz);
    memcpy(audio.samples, all.items, all.count * sizeof(float));
    free(all.items);
    tw_stream_close(stream);
    return audio;
}

sound sound_of_signal(const char *kind, double duration_s, int rate_hz)
{
    tw_signal_options options = tw_signal_defaults();
    options.duration_s = duration_s;
    options.rate_hz = rate_hz;
    tw_stream *stream;
    assert_ok(tw_signal_open(kind, &options, &stream, &test_error));
    return sound_of_stream(stream);
}

sound load_sound(const char *path)
{
    tw_stream *stream;
    assert_ok(tw_audio_open(path, NULL, &stream, &test_error));
    return sound_of_stream(stream);
}

tw_stream *stream_of_sound(sound audio)
{
    tw_stream *stream;
    assert_ok(tw_stream_from_memory("sound", audio.samples, (int64_t)audio.frames, audio.channels,
                                    audio.rate_hz, &stream, &test_error));
    return stream;
}

void save_sound(const char *path, sound audio, int format)
{
    SF_INFO info = {.samplerate = audio.rate_hz, .channels = audio.channels, .format = format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    ck_assert_ptr_nonnull(file);
    ck_assert_int_eq(sf_writef_float(file, audio.samples, (sf_count_t)audio.frames), audio.frames);
    sf_close(file);
}

double sound_level_db(sound audio)
{
    size_t count = audio.frames * audio.channels;
    double energy = 0;
    for (size_t i = 0; i < count; i++)
        energy += (double)audio.samples[i] * audio.samples[i];
    return 10 * log10(energy / (double)count);
}
