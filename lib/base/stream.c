#include "base/stream.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>

tw_status tw_stream_read(tw_stream *stream, float *samples, size_t frames, size_t *got,
                         tw_error *error)
{
    *got = 0;
    return stream->type->read(stream, samples, frames, got, error);
}

tw_status tw_stream_seek(tw_stream *stream, int64_t frame, tw_error *error)
{
    if (!stream->type->seek)
        return tw_fail(error, "%s: a pipe cannot be read twice; save it as a file", stream->name);
    return stream->type->seek(stream, frame, error);
}

void tw_stream_close(tw_stream *stream)
{
    if (stream)
        stream->type->close(stream);
}

typedef struct memory_stream {
    tw_stream stream;
    const float *samples;
    int64_t position;
} memory_stream;

static tw_status memory_read(tw_stream *stream, float *samples, size_t frames, size_t *got,
                             tw_error *error)
{
    (void)error;
    memory_stream *memory = (memory_stream *)stream;
    size_t left = (size_t)(stream->frames - memory->position);
    *got = tw_min_size(frames, left);
    memcpy(samples, memory->samples + memory->position * stream->channels,
           *got * stream->channels * sizeof *samples);
    memory->position += (int64_t)*got;
    return TW_OK;
}

static tw_status memory_seek(tw_stream *stream, int64_t frame, tw_error *error)
{
    (void)error;
    ((memory_stream *)stream)->position = frame < stream->frames ? frame : stream->frames;
    return TW_OK;
}

static void memory_close(tw_stream *stream)
{
    free(stream);
}

tw_status tw_stream_from_memory(const char *name, const float *samples, int64_t frames,
                                int channels, int rate_hz, tw_stream **stream, tw_error *error)
{
    assert(frames >= 0);
    static const tw_stream_type type = {memory_read, memory_seek, memory_close};
    memory_stream *memory = malloc(sizeof *memory);
    if (!memory)
        return tw_fail_memory(error);
    *memory = (memory_stream){{&type, name, rate_hz, channels, frames, 0}, samples, 0};
    *stream = &memory->stream;
    return TW_OK;
}
