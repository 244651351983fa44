#include "measure/excerpt.h"

#include "base/floats.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

/* An excerpt is at least this many fades long. */
enum { MIN_FADES = 8 };

/* The sound lies at the start if the first fade's length holds more than the next seven. */
static tw_status choose_fades(tw_excerpt *excerpt, size_t fade, float *block, tw_error *error)
{
    const tw_excerpt bare = {excerpt->recording, excerpt->first, excerpt->frames, 0, 0};
    tw_excerpt_reader reader = {.excerpt = &bare};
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

static void apply_fades(tw_excerpt_reader *reader, float *samples, size_t frames, size_t channels)
{
    const tw_excerpt *excerpt = reader->excerpt;
    if (reader->position >= excerpt->fade_in &&
        reader->position + (int64_t)frames <= excerpt->frames - excerpt->fade_out)
        return;
    for (size_t i = 0; i < frames; i++) {
        int64_t frame = reader->position + (int64_t)i;
        double gain = raised_cosine(frame, excerpt->fade_in) *
                      raised_cosine(excerpt->frames - 1 - frame, excerpt->fade_out);
        for (size_t n = i * channels; n < (i + 1) * channels; n++) {
            reader->faded_away += (1 - gain * gain) * samples[n] * samples[n];
            samples[n] = (float)(gain * samples[n]);
        }
    }
}

tw_status tw_excerpt_read(tw_excerpt_reader *reader, float *samples, size_t frames, tw_error *error)
{
    const tw_excerpt *excerpt = reader->excerpt;
    size_t channels = excerpt->recording->stream->channels;
    size_t left = (size_t)(excerpt->frames - reader->position);
    size_t held = frames < left ? frames : left;
    tw_recording *recording = excerpt->recording;
    int64_t first = excerpt->first + reader->position, clipped_before = *recording->clipped;
    TW_TRY(recording->loops ? tw_recording_read_loop(recording, first, held, samples, error)
                            : tw_recording_read(recording, first, held, samples, error));
    reader->clipped += *recording->clipped - clipped_before;
    memset(samples + held * channels, 0, (frames - held) * channels * sizeof *samples);
    reader->energy += tw_sum_of_squares(samples, held * channels);
    apply_fades(reader, samples, held, channels);
    reader->position += (int64_t)held;
    return TW_OK;
}
