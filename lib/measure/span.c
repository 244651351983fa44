#include "measure/span.h"

#include <math.h>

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

tw_status tw_span_check(const tw_excerpt *excerpt, tw_error *error)
{
    if (tw_excerpt_duration_s(excerpt) < MIN_DURATION_S)
        return tw_fail(error, "%s: only %.4f s is there to measure; it takes %g s or more",
                       excerpt->recording->stream->name, fmax(tw_excerpt_duration_s(excerpt), 0),
                       MIN_DURATION_S);
    return TW_OK;
}

static tw_status choose_span(tw_recording *recording, const tw_measure_options *options,
                             tw_excerpt *span, tw_error *error)
{
    const tw_stream *stream = recording->stream;
    double length_s = (double)stream->frames / stream->rate_hz;
    double from_s = options->from_s, to_s = options->to_s == 0 ? length_s : options->to_s;
    if (!(from_s >= 0 && from_s < length_s))
        return tw_fail(error, "%s: the span cannot start at %g s; the recording lasts %g s",
                       stream->name, from_s, length_s);
    if (!(to_s > from_s))
        return tw_fail(error, "the span from %g s to %g s is empty; end it after its start", from_s,
                       to_s);
    int64_t first = llround(from_s * stream->rate_hz);
    *span = (tw_excerpt){recording, first, llround(fmin(to_s, length_s) * stream->rate_hz) - first,
                         0, 0};
    return tw_span_check(span, error);
}

tw_status tw_span_of_one(tw_stream *stream, const tw_measure_options *options,
                         tw_recording *recording, tw_excerpt *span, tw_error *error)
{
    TW_TRY(check_channel(stream, options->channel, error));
    TW_TRY(tw_recording_open(recording, stream, options->channel, stream->rate_hz, error));
    return choose_span(recording, options, span, error);
}

tw_status tw_span_of_pair(tw_stream *dry_stream, tw_stream *wet_stream,
                          const tw_measure_options *options, tw_recording *dry, tw_recording *wet,
                          tw_excerpt *span, tw_error *error)
{
    int rate_hz =
        dry_stream->rate_hz < wet_stream->rate_hz ? dry_stream->rate_hz : wet_stream->rate_hz;
    TW_TRY(check_channels(dry_stream, wet_stream, options->channel, error));
    TW_TRY(tw_recording_open(dry, dry_stream, options->channel, rate_hz, error));
    TW_TRY(tw_recording_open(wet, wet_stream, options->channel, rate_hz, error));
    return choose_span(wet, options, span, error);
}
