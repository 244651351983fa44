/* Audio held whole in memory, for tests to make, change and look at. It lasts until the test ends.
 */
#ifndef TESTS_SUPPORT_SOUND_H
#define TESTS_SUPPORT_SOUND_H

#include "base/stream.h"

typedef struct sound {
    float *samples; /* interleaved */
    size_t frames;
    int channels, rate_hz;
} sound;

sound silent_sound(size_t frames, int channels, int rate_hz);

/* Reads the rest of a stream, and closes it. */
sound sound_of_stream(tw_stream *stream);
sound sound_of_signal(const char *kind, double duration_s, int rate_hz);
sound load_sound(const char *path);

/* The caller closes it. */
tw_stream *stream_of_sound(sound audio);

/* `format` is libsndfile's, such as SF_FORMAT_FLAC | SF_FORMAT_PCM_24. */
void save_sound(const char *path, sound audio, int format);

/* In dB re a mean square of 1. */
double sound_level_db(sound audio);

#endif
