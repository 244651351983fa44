/* One slot of three-band filtering between two threads: a game's posts results, and an audio
 * callback filters buffers of any length by the newest.
 *
 * Results cross in a triple buffer. Each side owns one letter, and swaps it for the third with one
 * atomic exchange, so neither waits and no letter is ever read half written. Losses glide in blocks
 * of the voice's own, so the sound does not depend on how the buffers are cut. Proved in
 * tests/api/test_voices.c. */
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

typedef struct tw_letter {
    uint32_t generation; /* of the voice that it is for; 0 for none */
    uint64_t beginning;  /* counts the slot's first results, which a later letter may overtake */
    const tw_settings *settings;
    double loss_db[TW_THREE_BANDS];
} tw_letter;

typedef struct tw_live_voice {
    tw_letter letters[3];
    atomic_uint between; /* the letter that neither side holds, and whether it is unread */
    struct {
        unsigned letter;
        uint64_t beginning;
    } game;
    struct {
        unsigned letter;
        uint64_t beginning;
        double loss_db[TW_THREE_BANDS];
        tw_glides glides;
        tw_band_gains bands;
    } audio;
} tw_live_voice;

/* For zeroed memory, before either thread uses it. */
void tw_live_voice_init(tw_live_voice *voice);

/* The game's side. */
void tw_live_voice_post(tw_live_voice *voice, uint32_t generation, const tw_result *result);

/* The audio's side. False, with nothing filtered, if the newest result is another generation's. */
bool tw_live_voice_process(tw_live_voice *voice, const tw_live_format *format, uint32_t generation,
                           float *samples, size_t frames);

#endif
