#include "render/playback.h"

#include "base/units.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MIX_FRAMES = 1024, AHEAD_FRAMES = 16384 };

typedef struct wrapper {
    tw_stream stream;
    tw_stream *inner;
    int64_t left;              /* of a loop */
    size_t buffered, consumed; /* frames that were read ahead */
    float samples[];           /* those, or a mix's interleaved input */
} wrapper;

static void wrapper_close(tw_stream *stream)
{
    tw_stream_close(((wrapper *)stream)->inner);
    free(stream);
}

static wrapper *wrap(tw_stream *inner, const tw_stream_type *type, size_t samples)
{
    wrapper *outer = calloc(1, sizeof *outer + samples * sizeof *outer->samples);
    if (outer) {
        outer->stream = *inner;
        outer->stream.type = type;
        outer->inner = inner;
    }
    return outer;
}

static tw_status mix_read(tw_stream *stream, float *samples, size_t frames, size_t *got,
                          tw_error *error)
{
    wrapper *mix = (wrapper *)stream;
    size_t channels = mix->inner->channels, read = 1;
    while (*got < frames && read > 0) {
        size_t wanted = tw_min_size(frames - *got, MIX_FRAMES);
        TW_TRY(tw_stream_read(mix->inner, mix->samples, wanted, &read, error));
        for (size_t i = 0; i < read; i++) {
            double sum = 0;
            for (size_t channel = 0; channel < channels; channel++)
                sum += mix->samples[i * channels + channel];
            samples[(*got)++] = (float)(sum / (double)channels);
        }
    }
    return TW_OK;
}

static tw_status mix_seek(tw_stream *stream, int64_t frame, tw_error *error)
{
    return tw_stream_seek(((wrapper *)stream)->inner, frame, error);
}

tw_status tw_mix_to_mono(tw_stream **stream, tw_error *error)
{
    static const tw_stream_type type = {mix_read, mix_seek, wrapper_close};
    if ((*stream)->channels == 1)
        return TW_OK;
    wrapper *mix = wrap(*stream, &type, (size_t)MIX_FRAMES * (*stream)->channels);
    if (!mix)
        return tw_fail_memory(error);
    mix->stream.channels = 1;
    *stream = &mix->stream;
    return TW_OK;
}

static tw_status ahead_read(tw_stream *stream, float *samples, size_t frames, size_t *got,
                            tw_error *error)
{
    wrapper *ahead = (wrapper *)stream;
    size_t channels = stream->channels;
    while (*got < frames) {
        if (ahead->consumed == ahead->buffered) {
            ahead->consumed = 0;
            TW_TRY(tw_stream_read(ahead->inner, ahead->samples, AHEAD_FRAMES, &ahead->buffered,
                                  error));
        }
        size_t left = ahead->buffered - ahead->consumed, count = tw_min_size(frames - *got, left);
        if (count == 0)
            break;
        memcpy(samples + *got * channels, ahead->samples + ahead->consumed * channels,
               count * channels * sizeof *samples);
        ahead->consumed += count;
        *got += count;
    }
    return TW_OK;
}

static tw_status ahead_seek(tw_stream *stream, int64_t frame, tw_error *error)
{
    wrapper *ahead = (wrapper *)stream;
    ahead->buffered = ahead->consumed = 0;
    return tw_stream_seek(ahead->inner, frame, error);
}

tw_status tw_read_ahead(tw_stream **stream, tw_error *error)
{
    static const tw_stream_type type = {ahead_read, ahead_seek, wrapper_close};
    wrapper *ahead = wrap(*stream, &type, (size_t)AHEAD_FRAMES * (*stream)->channels);
    if (!ahead)
        return tw_fail_memory(error);
    *stream = &ahead->stream;
    return TW_OK;
}

static tw_status loop_read(tw_stream *stream, float *samples, size_t frames, size_t *got,
                           tw_error *error)
{
    wrapper *loop = (wrapper *)stream;
    if ((int64_t)frames > loop->left)
        frames = (size_t)loop->left;
    for (bool rewound = false; *got < frames; rewound = true) {
        size_t read;
        if (rewound)
            TW_TRY(tw_stream_seek(loop->inner, 0, error));
        TW_TRY(tw_stream_read(loop->inner, samples + *got * stream->channels, frames - *got, &read,
                              error));
        if (rewound && read == 0)
            break; /* there is nothing to loop */
        *got += read;
    }
    loop->left -= (int64_t)*got;
    return TW_OK;
}

tw_status tw_loop(tw_stream **stream, int64_t start, int64_t frames, tw_error *error)
{
    static const tw_stream_type type = {loop_read, NULL, wrapper_close};
    if (start > 0)
        TW_TRY(tw_stream_seek(*stream, start, error));
    wrapper *loop = wrap(*stream, &type, 0);
    if (!loop)
        return tw_fail_memory(error);
    loop->stream.frames = frames == INT64_MAX ? TW_UNKNOWN_LENGTH : frames;
    loop->left = frames;
    *stream = &loop->stream;
    return TW_OK;
}
