/* Digital silence and dead channels, found in the level history of an excerpt: each channel's mean
 * square in blocks of a millisecond, or in longer ones if they would be too many.
 *
 *     channel 1   ....|=========|..|==========|.........
 *                before          within          after
 *     channel 2   ......................................    dead
 *
 * Neither is a quiet sound, so neither may count as a low level or a high loss. The thresholds are
 * ours. Tested in tests/cli/test_measure_coverage.c. */
#ifndef TW_MEASURE_SILENCE_H
#define TW_MEASURE_SILENCE_H

#include "base/memory.h"
#include "measure/measured.h"

/* Silence that holds less than this share of a sound, which is worth 0.02 dB, is let be. */
#define TW_SLIGHT_SILENCE 0.005

typedef enum tw_block_kind {
    TW_BLOCK_SOUND,
    TW_BLOCK_FADED, /* silence that may be a sound which sank under the step of its samples */
    TW_BLOCK_CUT    /* any other silence */
} tw_block_kind;

typedef struct tw_channel_history {
    double *power;        /* of each block */
    unsigned char *kinds; /* of each block: a tw_block_kind */
    double sum, energy;   /* of the samples and of their squares */
    bool is_dead;
} tw_channel_history;

/* Starts as {0}. */
typedef struct tw_level_history {
    int rate_hz, channel_count;
    double step; /* between integer samples, or 0 */
    int64_t frames, position, block_frames;
    size_t block_count;
    tw_channel_history *channels;
    tw_arena arena;
} tw_level_history;

/* Between the integer samples that the stream was stored as, or 0. */
double tw_sample_step(const tw_stream *stream);

/* For `frames` of the stream. Free the history whether or not this succeeds. */
tw_status tw_level_history_create(tw_level_history *history, const tw_stream *stream,
                                  int64_t frames, tw_error *error);
void tw_level_history_free(tw_level_history *history);

/* Takes the next interleaved frames. The last of them completes the kinds and `is_dead`. */
void tw_level_history_add(tw_level_history *history, const float *samples, size_t frames);

/* The share of a channel's time that is not silence. */
double tw_sounding_share(const tw_level_history *history, int channel);

/* Names the dead channels, and nothing else. */
tw_silence tw_dead_channels(const tw_level_history *history);

/* Names them, and the silence. `start_s` is the time of the history's first frame. */
tw_silence tw_silence_of(const tw_level_history *history, double start_s);

#endif
