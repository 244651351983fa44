/* The part of a recording, or of a pair, that the options ask for. */
#ifndef TW_MEASURE_SPAN_H
#define TW_MEASURE_SPAN_H

#include "measure/excerpt.h"
#include "measure/measure.h"

/* A filter's phase can put the peak of the correlation this far from the sound. */
#define TW_PEAK_SLACK_S 0.002

/* These open the recordings, which the caller closes either way. A pair gets the lower of its two
 * rates, and its span is the wet recording's. */
tw_status tw_span_of_one(tw_stream *stream, const tw_measure_options *options,
                         tw_recording *recording, tw_excerpt *span, tw_error *error);
tw_status tw_span_of_pair(tw_stream *dry_stream, tw_stream *wet_stream,
                          const tw_measure_options *options, tw_recording *dry, tw_recording *wet,
                          tw_excerpt *span, tw_error *error);

/* Fails if there is too little to measure. */
tw_status tw_span_check(const tw_excerpt *excerpt, tw_error *error);

#endif
