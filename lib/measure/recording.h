/* A stream made ready for analysis: it has a known length, the chosen channel and the common rate,
 * and can be read at any place. A pipe is first copied to a temporary file. */
#ifndef TW_MEASURE_RECORDING_H
#define TW_MEASURE_RECORDING_H

#include "base/stream.h"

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

/* Interleaved samples from any frame on, with silence before the start and after the end. */
tw_status tw_recording_read(tw_recording *recording, int64_t first, size_t frames, float *samples,
                            tw_error *error);

/* The same, but the recording repeats before its start and after its end. */
tw_status tw_recording_read_loop(tw_recording *recording, int64_t first, size_t frames,
                                 float *samples, tw_error *error);

#endif
