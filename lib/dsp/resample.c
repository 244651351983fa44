#include "dsp/resample.h"

#include "base/units.h"

#include <math.h>
#include <soxr.h>
#include <stdbool.h>
#include <stdlib.h>

enum { BLOCK_FRAMES = 4096 };

typedef struct resampler {
    tw_stream stream;
    tw_stream *source;
    soxr_t soxr;
    size_t used, buffered; /* frames of `input` */
    bool source_ended;
    int64_t position;
    float *input, *discard; /* a block each */
    float blocks[];
} resampler;

static tw_status fail_soxr(const resampler *resampling, soxr_error_t cause, tw_error *error)
{
    return tw_fail_environment(error, "%s: cannot be resampled: %s", resampling->stream.name,
                               cause);
}

static tw_status refill(resampler *resampling, tw_error *error)
{
    resampling->used = 0;
    TW_TRY(tw_stream_read(resampling->source, resampling->input, BLOCK_FRAMES,
                          &resampling->buffered, error));
    resampling->source_ended = resampling->buffered == 0;
    return TW_OK;
}

static tw_status read_resampled(tw_stream *stream, float *samples, size_t frames, size_t *got,
                                tw_error *error)
{
    resampler *resampling = (resampler *)stream;
    size_t channels = stream->channels;
    if (stream->frames != TW_UNKNOWN_LENGTH &&
        (int64_t)frames > stream->frames - resampling->position)
        frames = (size_t)(stream->frames - resampling->position);

    while (*got < frames) {
        if (resampling->used == resampling->buffered && !resampling->source_ended)
            TW_TRY(refill(resampling, error));
        /* No input tells soxr to flush. */
        const float *input =
            resampling->source_ended ? NULL : resampling->input + resampling->used * channels;
        size_t consumed = 0, produced = 0;
        soxr_error_t cause =
            soxr_process(resampling->soxr, input, resampling->buffered - resampling->used,
                         &consumed, samples + *got * channels, frames - *got, &produced);
        if (cause)
            return fail_soxr(resampling, cause, error);
        if (resampling->source_ended && produced == 0)
            break;
        resampling->used += consumed;
        *got += produced;
    }
    resampling->position += (int64_t)*got;
    return TW_OK;
}

static tw_status restart(resampler *resampling, tw_error *error)
{
    /* Only the highest quality keeps its errors under those of 32-bit floats. */
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_VHQ, 0);
    soxr_error_t cause = NULL;
    soxr_delete(resampling->soxr);
    resampling->soxr = soxr_create(resampling->source->rate_hz, resampling->stream.rate_hz,
                                   resampling->stream.channels, &cause, NULL, &quality, NULL);
    resampling->used = resampling->buffered = 0;
    resampling->source_ended = false;
    return cause ? fail_soxr(resampling, cause, error) : TW_OK;
}

/* Input and output samples coincide on whole seconds. Restarting on one, at least a second
 * early, gives the filter its pre-roll, and so the same samples as reading from the start. */
static tw_status seek_resampled(tw_stream *stream, int64_t frame, tw_error *error)
{
    resampler *resampling = (resampler *)stream;
    if (stream->frames != TW_UNKNOWN_LENGTH && frame > stream->frames)
        frame = stream->frames;
    int64_t second = frame < stream->rate_hz ? 0 : frame / stream->rate_hz - 1;
    TW_TRY(tw_stream_seek(resampling->source, second * resampling->source->rate_hz, error));
    TW_TRY(restart(resampling, error));
    resampling->position = second * stream->rate_hz;
    for (size_t got = 1; got > 0 && resampling->position < frame;) {
        size_t left = (size_t)(frame - resampling->position);
        TW_TRY(tw_stream_read(stream, resampling->discard, tw_min_size(left, BLOCK_FRAMES), &got,
                              error));
    }
    return TW_OK;
}

static void close_resampled(tw_stream *stream)
{
    resampler *resampling = (resampler *)stream;
    tw_stream_close(resampling->source);
    soxr_delete(resampling->soxr);
    free(resampling);
}

tw_status tw_resample(tw_stream **stream, int rate_hz, tw_error *error)
{
    static const tw_stream_type seekable = {read_resampled, seek_resampled, close_resampled};
    static const tw_stream_type piped = {read_resampled, NULL, close_resampled};
    tw_stream *source = *stream;
    if (source->rate_hz == rate_hz)
        return TW_OK;

    size_t block = (size_t)BLOCK_FRAMES * source->channels;
    resampler *resampling = calloc(1, sizeof *resampling + 2 * block * sizeof *resampling->blocks);
    if (!resampling)
        return tw_fail_memory(error);
    resampling->source = source;
    resampling->input = resampling->blocks;
    resampling->discard = resampling->blocks + block;
    resampling->stream = *source;
    resampling->stream.type = source->type->seek ? &seekable : &piped;
    resampling->stream.rate_hz = rate_hz;
    if (source->frames != TW_UNKNOWN_LENGTH)
        resampling->stream.frames = llround((double)source->frames * rate_hz / source->rate_hz);

    tw_status status = restart(resampling, error);
    if (status == TW_OK)
        *stream = &resampling->stream;
    else
        free(resampling);
    return status;
}
