/* The part of a recording that is measured, with faded ends.
 *
 * An abrupt end is a click, which in a wet recording is as loud as its bass and drowns its treble.
 * The same fades on the dry and the wet recording remove the click and leave their ratio alone. */
#ifndef TW_MEASURE_EXCERPT_H
#define TW_MEASURE_EXCERPT_H

#include "measure/recording.h"

typedef struct tw_excerpt {
    tw_recording *recording;
    int64_t first, frames;
    int64_t fade_in, fade_out; /* frames of a raised cosine */
} tw_excerpt;

/* Fades both ends over `fade_s`, or less of a short excerpt. Ours: the start is left alone if the
 * sound lies there, as an impulse does, since a fade would take it away. */
tw_status tw_excerpt_fade(tw_excerpt *excerpt, double fade_s, tw_error *error);

double tw_excerpt_duration_s(const tw_excerpt *excerpt);

/* The share of a steady sound's energy that the fades leave. */
double tw_excerpt_unfaded_share(const tw_excerpt *excerpt);

/* Reads an excerpt from its start. Begins as {.excerpt = ...}. */
typedef struct tw_excerpt_reader {
    const tw_excerpt *excerpt;
    int64_t position;
    double energy;     /* of the samples so far, summed over the channels */
    double faded_away; /* the part of that which the fades took */
    int64_t clipped;   /* samples */
} tw_excerpt_reader;

/* The next interleaved frames, with silence after the end. */
tw_status tw_excerpt_read(tw_excerpt_reader *reader, float *samples, size_t frames,
                          tw_error *error);

#endif
