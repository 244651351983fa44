/* Audio that is pulled a block at a time, so that its length never changes the memory used. Files,
 * test signals, resamplers and renders are all streams. A frame is one sample of every channel. */
#ifndef TW_BASE_STREAM_H
#define TW_BASE_STREAM_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { TW_MIN_RATE_HZ = 8000, TW_MAX_RATE_HZ = 384000, TW_DEFAULT_RATE_HZ = 48000 };
enum { TW_UNKNOWN_LENGTH = -1 };

typedef struct tw_stream tw_stream;

typedef struct tw_stream_type {
    tw_status (*read)(tw_stream *stream, float *samples, size_t frames, size_t *got,
                      tw_error *error);
    tw_status (*seek)(tw_stream *stream, int64_t frame, tw_error *error); /* NULL for a pipe */
    void (*close)(tw_stream *stream);
} tw_stream_type;

/* The first member of every stream. */
struct tw_stream {
    const tw_stream_type *type;
    const char *name; /* for messages: a path, or a kind of signal */
    int rate_hz;
    int channels;
    int64_t frames;  /* or TW_UNKNOWN_LENGTH */
    int sample_bits; /* of integer samples as they were stored, or 0 */
};

/* Reads interleaved, finite samples. `*got` falls short of `frames` only at the end. */
tw_status tw_stream_read(tw_stream *stream, float *samples, size_t frames, size_t *got,
                         tw_error *error);

tw_status tw_stream_seek(tw_stream *stream, int64_t frame, tw_error *error);

/* Accepts NULL. */
void tw_stream_close(tw_stream *stream);

/* A stream over interleaved samples. They and the name must outlive it. */
tw_status tw_stream_from_memory(const char *name, const float *samples, int64_t frames,
                                int channels, int rate_hz, tw_stream **stream, tw_error *error);

#endif
