/* One slot of three-band filtering between two threads: the game thread publishes results, and
 * the audio callback filters buffers of any length by the newest.
 *
 *     game thread writes --> [back] <-swap-> [middle] <-swap-> [front] --> audio thread reads
 *
 * Results cross in a lock-free triple buffer. Each thread owns one buffer, and swaps it for the
 * middle one with one atomic exchange, so neither waits and nothing is ever read half written.
 * Losses glide in blocks of the voice's own, so the sound does not depend on how the callback's
 * buffers are cut. Tested in tests/api/test_voices.c. */
#ifndef TW_RENDER_LIVE_VOICE_H
#define TW_RENDER_LIVE_VOICE_H

#include "propagation/realtime/scheduler.h"
#include "render/band_gains.h"
#include "render/glide.h"

#include <stdatomic.h>

/* What all slots share, and nobody changes. */
typedef struct tw_live_format {
    double rate_hz;
    size_t block_frames;
    tw_three_band_overlap overlap;
} tw_live_format;

tw_live_format tw_live_format_at(double rate_hz);

/* What crosses between the threads. A start is counted and not flagged, since a later result may
 * overwrite a voice's first before the audio thread has seen it. */
typedef struct tw_live_target {
    uint32_t generation;  /* of the voice that it is for; 0 for none */
    uint64_t start_count; /* how often the slot has started afresh */
    const tw_settings *settings;
    double loss_db[TW_THREE_BANDS];
} tw_live_target;

typedef struct tw_live_voice {
    tw_live_target buffers[3];
    atomic_uint middle; /* the index of the buffer that neither holds, and a dirty bit */
    struct {
        unsigned back;
        uint64_t start_count;
    } game;
    struct {
        unsigned front;
        uint64_t start_count;
        double loss_db[TW_THREE_BANDS];
        tw_glides glides;
        tw_band_gains bands;
    } audio;
} tw_live_voice;

/* For zeroed memory, before either thread uses it. */
void tw_live_voice_init(tw_live_voice *voice);

/* For the game thread. */
void tw_live_voice_publish(tw_live_voice *voice, uint32_t generation, const tw_result *result);

/* For the audio thread. False, with nothing filtered, if the newest result is for another
 * generation of the slot. */
bool tw_live_voice_process(tw_live_voice *voice, const tw_live_format *format, uint32_t generation,
                           float *samples, size_t frames);

#endif
