#include "measure/recording.h"

#include "base/file.h"
#include "base/floats.h"
#include "base/units.h"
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
static FILE *open_temporary_file(void)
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

static tw_status fill_spool(view *self, FILE *copy, tw_error *error)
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

static tw_status spool(view *self, tw_error *error)
{
    FILE *copy = open_temporary_file();
    if (!copy)
        return fail_copy(self, error);
    tw_status status = fill_spool(self, copy, error);
    self->copy = copy;
    return status;
}

/* NULL when memory runs out. */
static view *create_view(tw_stream *source, int channel)
{
    static const tw_stream_type type = {read_view, seek_view, close_view};
    view *self = malloc(sizeof *self + sizeof *self->block * BLOCK_FRAMES * source->channels);
    if (!self)
        return NULL;
    *self = (view){.stream = *source,
                   .source = source,
                   .channel = source->channels > 1 ? channel : 0,
                   .step = tw_sample_step(source)};
    self->stream.type = &type;
    if (self->channel)
        self->stream.channels = 1;
    return self;
}

tw_status tw_recording_open(tw_recording *recording, tw_stream *source, int channel, int rate_hz,
                            tw_error *error)
{
    view *self = create_view(source, channel);
    if (!self)
        return tw_fail_memory(error);

    /* Quantisation noise has a power of step^2 / 12, and triangular dither adds twice as much
     * again. Their sum is white, so it is spread evenly up to the source's Nyquist frequency. */
    double step = self->step;
    *recording = (tw_recording){.stream = &self->stream,
                                .top_hz = rate_hz / 2.0 *
                                          (rate_hz == source->rate_hz ? 1 : TW_RESAMPLE_PASSBAND),
                                .rounding_per_hz = step * step / 4 / (source->rate_hz / 2.0),
                                .clipped = &self->clipped};

    if (!source->type->seek || source->frames == TW_UNKNOWN_LENGTH)
        TW_TRY(spool(self, error));
    return tw_resample(&recording->stream, rate_hz, error);
}

static tw_status spool_as(const tw_recording *like, tw_stream *resampled, tw_recording *copy,
                          tw_error *error)
{
    view *self = create_view(resampled, 0);
    if (!self)
        return tw_fail_memory(error);
    int rate_hz = self->stream.rate_hz = like->stream->rate_hz;
    *copy = (tw_recording){.stream = &self->stream,
                           .top_hz = fmin(like->top_hz, rate_hz / 2.0 * TW_RESAMPLE_PASSBAND),
                           .rounding_per_hz = like->rounding_per_hz,
                           .clipped = &self->clipped};
    return spool(self, error);
}

/* The resampler takes whole rates, of which only the ratio matters. Rates this high give that to a
 * part in 10^9, but are no use for seeking, so the result is spooled. */
#define STRETCH_RATE_HZ 1e9

tw_status tw_recording_stretch(tw_recording *source, double ratio, tw_recording *stretched,
                               tw_error *error)
{
    assert(ratio > 0.5 && ratio < 2);
    TW_TRY(tw_stream_seek(source->stream, 0, error));
    source->position = -1; /* so that its next read seeks */
    view *relabelled = create_view(source->stream, 0);
    if (!relabelled)
        return tw_fail_memory(error);
    tw_stream *stream = &relabelled->stream;
    stream->rate_hz = (int)STRETCH_RATE_HZ;
    tw_status status = tw_resample(&stream, (int)lround(STRETCH_RATE_HZ * ratio), error);
    if (status == TW_OK)
        status = spool_as(source, stream, stretched, error);
    tw_stream_close(stream);
    return status;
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

/* Like tw_recording_read(), but the recording repeats before its start and after its end. */
static tw_status read_looped(tw_recording *recording, int64_t first, size_t frames, float *samples,
                             tw_error *error)
{
    assert(recording->stream->frames > 0);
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

/* ---- Excerpts ---- */

/* An excerpt is at least this many fades long. */
enum { MIN_FADES = 8 };

/* The sound is taken to be an impulse at the start, which must not be faded in, if the first
 * fade's length holds more energy than the next seven together. */
static tw_status choose_fades(tw_excerpt *excerpt, size_t fade, float *block, tw_error *error)
{
    const tw_excerpt unfaded = {excerpt->recording, excerpt->first, excerpt->frames, 0, 0};
    tw_excerpt_reader reader = {.excerpt = &unfaded};
    TW_TRY(tw_excerpt_read(&reader, block, fade, error));
    double at_start = reader.energy;
    for (int i = 1; i < MIN_FADES; i++)
        TW_TRY(tw_excerpt_read(&reader, block, fade, error));
    excerpt->fade_in = at_start > reader.energy - at_start ? 0 : (int64_t)fade;
    excerpt->fade_out = (int64_t)fade;
    return TW_OK;
}

tw_status tw_excerpt_fade(tw_excerpt *excerpt, double fade_s, tw_error *error)
{
    const tw_stream *stream = excerpt->recording->stream;
    size_t fade = (size_t)fmin(fade_s * stream->rate_hz, (double)excerpt->frames / MIN_FADES);
    float *block = malloc((fade + 1) * stream->channels * sizeof *block);
    tw_status status = block ? choose_fades(excerpt, fade, block, error) : tw_fail_memory(error);
    free(block);
    return status;
}

double tw_excerpt_duration_s(const tw_excerpt *excerpt)
{
    return (double)excerpt->frames / excerpt->recording->stream->rate_hz;
}

/* The square of a raised cosine has a mean of 3/8. */
double tw_excerpt_unfaded_share(const tw_excerpt *excerpt)
{
    return 1 - 5.0 / 8 * (double)(excerpt->fade_in + excerpt->fade_out) / (double)excerpt->frames;
}

static double raised_cosine(int64_t from_edge, int64_t fade)
{
    return from_edge >= fade ? 1
                             : 0.5 - 0.5 * cos(TW_PI * ((double)from_edge + 0.5) / (double)fade);
}

double tw_excerpt_gain(const tw_excerpt *excerpt, int64_t frame)
{
    if (frame < 0 || frame >= excerpt->frames)
        return 0;
    return raised_cosine(frame, excerpt->fade_in) *
           raised_cosine(excerpt->frames - 1 - frame, excerpt->fade_out);
}

static void apply_fades(tw_excerpt_reader *reader, float *samples, size_t frames, size_t channels)
{
    const tw_excerpt *excerpt = reader->excerpt;
    if (reader->position >= excerpt->fade_in &&
        reader->position + (int64_t)frames <= excerpt->frames - excerpt->fade_out)
        return;
    for (size_t i = 0; i < frames; i++) {
        double gain = tw_excerpt_gain(excerpt, reader->position + (int64_t)i);
        for (size_t n = i * channels; n < (i + 1) * channels; n++) {
            reader->faded_away += (1 - gain * gain) * samples[n] * samples[n];
            samples[n] = (float)(gain * samples[n]);
        }
    }
}

tw_status tw_excerpt_read(tw_excerpt_reader *reader, float *samples, size_t frames, tw_error *error)
{
    assert(reader->position <= reader->excerpt->frames);
    const tw_excerpt *excerpt = reader->excerpt;
    size_t channels = excerpt->recording->stream->channels;
    size_t left = (size_t)(excerpt->frames - reader->position);
    size_t count = frames < left ? frames : left;
    tw_recording *recording = excerpt->recording;
    int64_t first = excerpt->first + reader->position, clipped_before = *recording->clipped;
    TW_TRY(recording->loops ? read_looped(recording, first, count, samples, error)
                            : tw_recording_read(recording, first, count, samples, error));
    reader->clipped += *recording->clipped - clipped_before;
    memset(samples + count * channels, 0, (frames - count) * channels * sizeof *samples);
    reader->energy += tw_sum_of_squares(samples, count * channels);
    if (reader->history)
        tw_level_history_add(reader->history, samples, count);
    apply_fades(reader, samples, count, channels);
    reader->position += (int64_t)count;
    return TW_OK;
}

/* ---- The excerpt that the options select ---- */

#define MIN_DURATION_S 0.01

static tw_status check_channel(const tw_stream *stream, int channel, tw_error *error)
{
    if (channel < 0 || channel > stream->channels)
        return tw_fail(error, "%s: there is no channel %d; it has %d, counted from 1", stream->name,
                       channel, stream->channels);
    return TW_OK;
}

/* A mono recording serves for any channel of the other. */
static tw_status check_channels(const tw_stream *dry, const tw_stream *wet, int channel,
                                tw_error *error)
{
    if (dry->channels > 1)
        TW_TRY(check_channel(dry, channel, error));
    return wet->channels > 1 || dry->channels == 1 ? check_channel(wet, channel, error) : TW_OK;
}

tw_status tw_excerpt_check_length(const tw_excerpt *excerpt, tw_error *error)
{
    if (tw_excerpt_duration_s(excerpt) < MIN_DURATION_S)
        return tw_fail(error, "%s: only %.4f s is there to measure; it takes %g s or more",
                       excerpt->recording->stream->name, fmax(tw_excerpt_duration_s(excerpt), 0),
                       MIN_DURATION_S);
    return TW_OK;
}

static tw_status select_interval(tw_recording *recording, const tw_measure_options *options,
                                 tw_excerpt *selection, tw_error *error)
{
    const tw_stream *stream = recording->stream;
    double length_s = (double)stream->frames / stream->rate_hz;
    double from_s = options->from_s, to_s = options->to_s == 0 ? length_s : options->to_s;
    if (!(from_s >= 0 && from_s < length_s))
        return tw_fail(error, "%s: the interval cannot start at %g s; the recording lasts %g s",
                       stream->name, from_s, length_s);
    if (!(to_s > from_s))
        return tw_fail(error, "the interval from %g s to %g s is empty; end it after its start",
                       from_s, to_s);
    int64_t first = llround(from_s * stream->rate_hz);
    *selection = (tw_excerpt){recording, first,
                              llround(fmin(to_s, length_s) * stream->rate_hz) - first, 0, 0};
    return tw_excerpt_check_length(selection, error);
}

tw_status tw_excerpt_open(tw_stream *stream, const tw_measure_options *options,
                          tw_recording *recording, tw_excerpt *selection, tw_error *error)
{
    TW_TRY(check_channel(stream, options->channel, error));
    TW_TRY(tw_recording_open(recording, stream, options->channel, stream->rate_hz, error));
    return select_interval(recording, options, selection, error);
}

tw_status tw_excerpt_open_pair(tw_stream *dry_stream, tw_stream *wet_stream,
                               const tw_measure_options *options, tw_recording *dry,
                               tw_recording *wet, tw_excerpt *selection, tw_error *error)
{
    int rate_hz =
        dry_stream->rate_hz < wet_stream->rate_hz ? dry_stream->rate_hz : wet_stream->rate_hz;
    TW_TRY(check_channels(dry_stream, wet_stream, options->channel, error));
    TW_TRY(tw_recording_open(dry, dry_stream, options->channel, rate_hz, error));
    TW_TRY(tw_recording_open(wet, wet_stream, options->channel, rate_hz, error));
    return select_interval(wet, options, selection, error);
}
