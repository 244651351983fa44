/* Random access to audio that is to be analysed.
 *
 * A recording is a stream with a known length, the chosen channel and the common rate. A pipe is
 * first spooled to a temporary file, since alignment reads it more than once. An excerpt is the
 * part of a recording that is measured. */
#ifndef TW_MEASURE_RECORDING_H
#define TW_MEASURE_RECORDING_H

#include "base/stream.h"
#include "measure/measured.h"
#include "measure/silence.h"

#include <stdbool.h>

/* Starts as {0}. */
typedef struct tw_recording {
    tw_stream *stream;
    int64_t position;
    bool loops;             /* excerpts of it go round past its ends */
    double top_hz;          /* the highest frequency that it holds faithfully */
    double rounding_per_hz; /* the power of the noise in dithered integer samples, or 0 */
    const int64_t *clipped; /* a running count of the clipped samples that have been read */
} tw_recording;

/* `source` stays the caller's. `channel` counts from 1; 0 keeps all, as does a mono source. */
tw_status tw_recording_open(tw_recording *recording, tw_stream *source, int channel, int rate_hz,
                            tw_error *error);
void tw_recording_close(tw_recording *recording);

/* Opens a copy of `source` that is resampled to `ratio` times its length, at the same rate. */
tw_status tw_recording_stretch(tw_recording *source, double ratio, tw_recording *stretched,
                               tw_error *error);

/* Interleaved samples from any frame on, with silence before the start and after the end. */
tw_status tw_recording_read(tw_recording *recording, int64_t first, size_t frames, float *samples,
                            tw_error *error);

/* ---- Excerpts ---- */

/* Both ends are faded (a Tukey window). An abrupt end is a broadband click, which in a wet
 * recording is as loud as its bass and would drown its treble. The same fades on the dry and the
 * wet recording remove the click and leave their ratio alone. */
typedef struct tw_excerpt {
    tw_recording *recording;
    int64_t first, frames;
    int64_t fade_in, fade_out; /* frames of a raised cosine */
} tw_excerpt;

/* Fades both ends over `fade_s`, or less of a short excerpt. Ours: the start is left alone if the
 * sound lies there, as an impulse does, since a fade would take it away. */
tw_status tw_excerpt_fade(tw_excerpt *excerpt, double fade_s, tw_error *error);

double tw_excerpt_duration_s(const tw_excerpt *excerpt);

/* Of the fades, at a frame counted from the excerpt's first. */
double tw_excerpt_gain(const tw_excerpt *excerpt, int64_t frame);

/* The share of a steady sound's energy that the fades leave. */
double tw_excerpt_unfaded_share(const tw_excerpt *excerpt);

/* Reads an excerpt from its start. Begins as {.excerpt = ...}. */
typedef struct tw_excerpt_reader {
    const tw_excerpt *excerpt;
    tw_level_history *history; /* takes the samples before they are faded; or NULL */
    int64_t position;
    double energy;     /* of the samples so far, summed over the channels */
    double faded_away; /* the part of that which the fades took */
    int64_t clipped;   /* samples */
} tw_excerpt_reader;

/* The next interleaved frames, with silence after the end. */
tw_status tw_excerpt_read(tw_excerpt_reader *reader, float *samples, size_t frames,
                          tw_error *error);

/* ---- The excerpt that the options select ---- */

/* These open the recordings, which the caller closes whether or not they succeed, and select the
 * interval from `from_s` to `to_s`. A pair is resampled to the lower of its two rates, and the
 * selection is a part of the wet recording. */
tw_status tw_excerpt_open(tw_stream *stream, const tw_measure_options *options,
                          tw_recording *recording, tw_excerpt *selection, tw_error *error);
tw_status tw_excerpt_open_pair(tw_stream *dry_stream, tw_stream *wet_stream,
                               const tw_measure_options *options, tw_recording *dry,
                               tw_recording *wet, tw_excerpt *selection, tw_error *error);

/* Fails if there is too little to measure. */
tw_status tw_excerpt_check_length(const tw_excerpt *excerpt, tw_error *error);

#endif
