#include "render/live_voice.h"

#include "render/filter.h"

#include <string.h>

_Static_assert(ATOMIC_INT_LOCK_FREE == 2, "the audio side must never lock");

enum { UNREAD = 4 };

tw_live_format tw_live_format_at(double rate_hz)
{
    return (tw_live_format){rate_hz, tw_voice_defaults(rate_hz, TW_FILTER_THREE_BAND).block_frames,
                            tw_three_band_overlap_at(rate_hz)};
}

void tw_live_voice_init(tw_live_voice *voice)
{
    voice->game.letter = 0;
    atomic_init(&voice->between, 1);
    voice->audio.letter = 2;
}

void tw_live_voice_post(tw_live_voice *voice, uint32_t generation, const tw_result *result)
{
    tw_letter *letter = &voice->letters[voice->game.letter];
    voice->game.beginning += result->is_first;
    *letter = (tw_letter){generation, voice->game.beginning, .settings = &result->source->settings};
    tw_three_band_filter.losses_of(&result->arrival, letter->loss_db);
    voice->game.letter = atomic_exchange(&voice->between, voice->game.letter | UNREAD) & ~UNREAD;
}

static const tw_letter *newest_letter(tw_live_voice *voice)
{
    if (atomic_load(&voice->between) & UNREAD)
        voice->audio.letter = atomic_exchange(&voice->between, voice->audio.letter) & ~UNREAD;
    return &voice->letters[voice->audio.letter];
}

static void set_gains(tw_live_voice *voice, const tw_live_format *format, const tw_letter *letter,
                      bool at_once)
{
    tw_band_gains_set(&voice->audio.bands, voice->audio.loss_db,
                      letter->settings->compensate ? &format->overlap : NULL, at_once);
}

/* Nothing of what the slot played before remains. */
static void begin(tw_live_voice *voice, const tw_live_format *format, const tw_letter *letter)
{
    voice->audio.beginning = letter->beginning;
    memcpy(voice->audio.loss_db, letter->loss_db, sizeof letter->loss_db);
    voice->audio.glides = tw_glides_of(letter->settings->louder_s, letter->settings->quieter_s,
                                       (double)format->block_frames / format->rate_hz);
    voice->audio.bands = tw_band_gains_at(format->rate_hz, format->block_frames);
    set_gains(voice, format, letter, true);
}

bool tw_live_voice_process(tw_live_voice *voice, const tw_live_format *format, uint32_t generation,
                           float *samples, size_t frames)
{
    const tw_letter *letter = newest_letter(voice);
    if (generation == 0 || letter->generation != generation)
        return false;
    if (letter->beginning != voice->audio.beginning)
        begin(voice, format, letter);
    for (size_t done = 0; done < frames;) {
        if (voice->audio.bands.position == 0 &&
            tw_glide_losses(&voice->audio.glides, letter->loss_db, voice->audio.loss_db,
                            TW_THREE_BANDS))
            set_gains(voice, format, letter, false);
        done += tw_band_gains_process(&voice->audio.bands, samples + done, frames - done);
    }
    return true;
}
