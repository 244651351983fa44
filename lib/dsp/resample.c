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
    size_t used, held; /* frames of `input` */
    bool source_ended;
    int64_t position;
    float *input, *discard; /* a block each */
    float blocks[];
} resampler;

static tw_status fail_soxr(const resampler *self, soxr_error_t cause, tw_error *error)
{
    return tw_fail_environment(error, "%s: cannot be resampled: %s", self->stream.name, cause);
}

static tw_status refill(resampler *self, tw_error *error)
{
    self->used = 0;
    TW_TRY(tw_stream_read(self->source, self->input, BLOCK_FRAMES, &self->held, error));
    self->source_ended = self->held == 0;
    return TW_OK;
}

static tw_status read_resampled(tw_stream *stream, float *samples, size_t frames, size_t *got,
                                tw_error *error)
{
    resampler *self = (resampler *)stream;
    size_t channels = stream->channels;
    if (stream->frames != TW_UNKNOWN_LENGTH && (int64_t)frames > stream->frames - self->position)
        frames = (size_t)(stream->frames - self->position);

    while (*got < frames) {
        if (self->used == self->held && !self->source_ended)
            TW_TRY(refill(self, error));
        /* No input tells soxr to flush. */
        const float *input = self->source_ended ? NULL : self->input + self->used * channels;
        size_t taken = 0, made = 0;
        soxr_error_t cause = soxr_process(self->soxr, input, self->held - self->used, &taken,
                                          samples + *got * channels, frames - *got, &made);
        if (cause)
            return fail_soxr(self, cause, error);
        if (self->source_ended && made == 0)
            break;
        self->used += taken;
        *got += made;
    }
    self->position += (int64_t)*got;
    return TW_OK;
}

static tw_status restart(resampler *self, tw_error *error)
{
    /* Only the highest quality keeps its errors under those of 32-bit floats. */
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_VHQ, 0);
    soxr_error_t cause = NULL;
    soxr_delete(self->soxr);
    self->soxr = soxr_create(self->source->rate_hz, self->stream.rate_hz, self->stream.channels,
                             &cause, NULL, &quality, NULL);
    self->used = self->held = 0;
    self->source_ended = false;
    return cause ? fail_soxr(self, cause, error) : TW_OK;
}

/* The two clocks tick together on whole seconds. Starting at least one early fills the filter. */
static tw_status seek_resampled(tw_stream *stream, int64_t frame, tw_error *error)
{
    resampler *self = (resampler *)stream;
    if (stream->frames != TW_UNKNOWN_LENGTH && frame > stream->frames)
        frame = stream->frames;
    int64_t second = frame < stream->rate_hz ? 0 : frame / stream->rate_hz - 1;
    TW_TRY(tw_stream_seek(self->source, second * self->source->rate_hz, error));
    TW_TRY(restart(self, error));
    self->position = second * stream->rate_hz;
    for (size_t got = 1; got > 0 && self->position < frame;) {
        size_t left = (size_t)(frame - self->position);
        TW_TRY(tw_stream_read(stream, self->discard, tw_fewer(left, BLOCK_FRAMES), &got, error));
    }
    return TW_OK;
}

static void close_resampled(tw_stream *stream)
{
    resampler *self = (resampler *)stream;
    tw_stream_close(self->source);
    soxr_delete(self->soxr);
    free(self);
}

tw_status tw_resample(tw_stream **stream, int rate_hz, tw_error *error)
{
    static const tw_stream_type seekable = {read_resampled, seek_resampled, close_resampled};
    static const tw_stream_type piped = {read_resampled, NULL, close_resampled};
    tw_stream *source = *stream;
    if (source->rate_hz == rate_hz)
        return TW_OK;

    size_t block = (size_t)BLOCK_FRAMES * source->channels;
    resampler *self = calloc(1, sizeof *self + 2 * block * sizeof *self->blocks);
    if (!self)
        return tw_fail_memory(error);
    self->source = source;
    self->input = self->blocks;
    self->discard = self->blocks + block;
    self->stream = *source;
    self->stream.type = source->type->seek ? &seekable : &piped;
    self->stream.rate_hz = rate_hz;
    if (source->frames != TW_UNKNOWN_LENGTH)
        self->stream.frames = llround((double)source->frames * rate_hz / source->rate_hz);

    tw_status status = restart(self, error);
    if (status == TW_OK)
        *stream = &self->stream;
    else
        free(self);
    return status;
}
