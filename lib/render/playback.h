/* Streams that wrap another. Each replaces `*stream`, which stands at its start, by one that owns
 * it; on failure `*stream` is left as it is. */
#ifndef TW_RENDER_PLAYBACK_H
#define TW_RENDER_PLAYBACK_H

#include "base/stream.h"

/* The mean of the channels. */
tw_status tw_mix_to_mono(tw_stream **stream, tw_error *error);

/* Serves short reads from long ones, which cost a file fewer calls to the kernel. */
tw_status tw_read_ahead(tw_stream **stream, tw_error *error);

/* Plays `frames` from `start` on, going back to the beginning at each end. */
tw_status tw_loop(tw_stream **stream, int64_t start, int64_t frames, tw_error *error);

#endif
