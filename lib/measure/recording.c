#include "measure/recording.h"

#include "base/file.h"
#include "base/floats.h"
#include "dsp/resample.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FULL_SCALE 0.999

enum { BLOCK_FRAMES = 4096 };

/* A borrowed stream, or one channel of it. */
typedef struct view {
    tw_stream stream;
    tw_stream *source;
    int channel;
    double step; /* between integer samples, or 0 */
    int64_t clipped;
    FILE *copy;    /* of all that the view holds, if the source can be read only once */
    float block[]; /* of the source */
} view;

static tw_status fail_copy(const view *self, tw_error *error)
{
    return tw_fail_environment(
        error, "%s: cannot keep a temporary copy: %s; set TMPDIR to a folder with room",
        self->stream.name, strerror(errno));
}

static tw_status read_channel(view *self, float *samples, size_t frames, size_t *got,
                              tw_error *error)
{
    size_t stride = self->source->channels;
    for (size_t part = 1; part > 0 && *got < frames; *got += part) {
        size_t wanted = frames - *got < BLOCK_FRAMES ? frames - *got : BLOCK_FRAMES;
        TW_TRY(tw_stream_read(self->source, self->block, wanted, &part, error));
        for (size_t i = 0; i < part; i++)
            samples[*got + i] = self->block[i * stride + self->channel - 1];
    }
    return TW_OK;
}

/* Ours: a sample is clipped if it stays at full scale, give or take dither. One that only touches
 * it is a peak. This is seen before resampling, which would round the flat tops off. */
static void count_clipped(view *self, const float *samples, size_t frames)
{
    size_t channels = self->stream.channels;
    float full_scale = (float)fmin(FULL_SCALE, 1 - self->step);
    if (tw_first_not_below(samples, frames * channels, full_scale) == frames * channels)
        return;
    for (size_t i = channels; i < frames * channels; i++)
        if (fabsf(samples[i]) >= full_scale && fabsf(samples[i]) <= 1)
            self->clipped += fabsf(samples[i] - samples[i - channels]) <= 2 * self->step;
}

static tw_status read_view(tw_stream *stream, float *samples, size_t frames, size_t *got,
                           tw_error *error)
{
    view *self = (view *)stream;
    if (self->copy) {
        *got = fread(samples, sizeof *samples * stream->channels, frames, self->copy);
        if (ferror(self->copy))
            return fail_copy(self, error);
    } else {
        TW_TRY(self->channel ? read_channel(self, samples, frames, got, error)
                             : tw_stream_read(self->source, samples, frames, got, error));
    }
    count_clipped(self, samples, *got);
    return TW_OK;
}

static tw_status seek_view(tw_stream *stream, int64_t frame, tw_error *error)
{
    view *self = (view *)stream;
    if (!self->copy)
        return tw_stream_seek(self->source, frame, error);
    off_t byte = frame * stream->channels * (off_t)sizeof(float);
    return fseeko(self->copy, byte, SEEK_SET) == 0 ? TW_OK : fail_copy(self, error);
}

static void close_view(tw_stream *stream)
{
    view *self = (view *)stream;
    if (self->copy)
        fclose(self->copy);
    free(self);
}

/* Unlike tmpfile(), this honours TMPDIR. */
static FILE *open_nameless_file(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/thruwall-XXXXXX", tw_temporary_folder());
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(descriptor, "w+b");
    if (!file)
        close(descriptor);
    return file;
}

static tw_status fill_copy(view *self, FILE *copy, tw_error *error)
{
    float samples[BLOCK_FRAMES];
    size_t channels = self->stream.channels;
    self->stream.frames = 0;
    for (size_t got = 1; got > 0; self->stream.frames += (int64_t)got) {
        TW_TRY(tw_stream_read(&self->stream, samples, BLOCK_FRAMES / channels, &got, error));
        if (fwrite(samples, sizeof *samples * channels, got, copy) != got)
            return fail_copy(self, error);
    }
    return fseeko(copy, 0, SEEK_SET) == 0 ? TW_OK : fail_copy(self, error);
}

static tw_status keep_copy(view *self, tw_error *error)
{
    FILE *copy = open_nameless_file();
    if (!copy)
        return fail_copy(self, error);
    tw_status status = fill_copy(self, copy, error);
    self->copy = copy;
    return status;
}

tw_status tw_recording_open(tw_recording *recording, tw_stream *source, int channel, int rate_hz,
                            tw_error *error)
{
    static const tw_stream_type type = {read_view, seek_view, close_view};
    view *self = malloc(sizeof *self + sizeof *self->block * BLOCK_FRAMES * source->channels);
    if (!self)
        return tw_fail_memory(error);
    *self =
        (view){.stream = *source, .source = source, .channel = source->channels > 1 ? channel : 0};
    self->stream.type = &type;
    if (self->channel)
        self->stream.channels = 1;

    /* Rounding adds a twelfth of a step squared, and triangular dither twice as much again. */
    double step = self->step = source->sample_bits ? ldexp(1, 1 - source->sample_bits) : 0;
    *recording = (tw_recording){.stream = &self->stream,
                                .top_hz = rate_hz / 2.0 *
                                          (rate_hz == source->rate_hz ? 1 : TW_RESAMPLE_PASSBAND),
                                .rounding_per_hz = step * step / 4 / (source->rate_hz / 2.0),
                                .clipped = &self->clipped};

    if (!source->type->seek || source->frames == TW_UNKNOWN_LENGTH)
        TW_TRY(keep_copy(self, error));
    return tw_resample(&recording->stream, rate_hz, error);
}

void tw_recording_close(tw_recording *recording)
{
    tw_stream_close(recording->stream);
}

tw_status tw_recording_read(tw_recording *recording, int64_t first, size_t frames, float *samples,
                            tw_error *error)
{
    tw_stream *stream = recording->stream;
    memset(samples, 0, frames * stream->channels * sizeof *samples);
    int64_t from = first < 0 ? 0 : first, to = first + (int64_t)frames;
    if (to > stream->frames)
        to = stream->frames;
    if (from >= to)
        return TW_OK;

    if (from != recording->position)
        TW_TRY(tw_stream_seek(stream, from, error));
    size_t got;
    TW_TRY(tw_stream_read(stream, samples + (from - first) * stream->channels, (size_t)(to - from),
                          &got, error));
    recording->position = from + (int64_t)got;
    return TW_OK;
}

tw_status tw_recording_read_loop(tw_recording *recording, int64_t first, size_t frames,
                                 float *samples, tw_error *error)
{
    int64_t period = recording->stream->frames;
    int64_t from = (first % period + period) % period;
    for (; frames > 0; from = 0) {
        size_t part = (size_t)(period - from) < frames ? (size_t)(period - from) : frames;
        TW_TRY(tw_recording_read(recording, from, part, samples, error));
        samples += part * recording->stream->channels;
        frames -= part;
    }
    return TW_OK;
}
