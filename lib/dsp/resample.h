/* A stream at another sample rate, through soxr. The filter has linear phase and its delay is
 * removed, so a sound keeps its time. */
#ifndef TW_DSP_RESAMPLE_H
#define TW_DSP_RESAMPLE_H

#include "base/stream.h"

/* The response is flat up to this fraction of the lower Nyquist frequency. */
#define TW_RESAMPLE_PASSBAND 0.91

/* Replaces `*stream`, which stands at its start, by one at `rate_hz` that owns it. If the rate is
 * already right, or on failure, `*stream` is left as it is. The result can seek if the source
 * can. */
tw_status tw_resample(tw_stream **stream, int rate_hz, tw_error *error);

#endif
