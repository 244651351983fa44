#include "render/live_voice.h"

#include "render/voice.h"

#include <string.h>

_Static_assert(ATOMIC_INT_LOCK_FREE == 2, "the audio side must never lock");

/* Set in `middle`, above the index, while that buffer holds a result that has not been read. */
enum { DIRTY = 4 };

tw_live_format tw_live_format_at(double rate_hz)
{
    return (tw_live_format){rate_hz, tw_voice_defaults(rate_hz, TW_FILTER_THREE_BAND).block_frames,
                            tw_three_band_overlap_at(rate_hz)};
}

void tw_live_voice_init(tw_live_voice *voice)
{
    voice->game.back = 0;
    atomic_init(&voice->middle, 1);
    voice->audio.front = 2;
}

void tw_live_voice_publish(tw_live_voice *voice, uint32_t generation, const tw_result *result)
{
    tw_live_target *target = &voice->buffers[voice->game.back];
    voice->game.start_count += result->is_first;
    *target = (tw_live_target){generation, voice->game.start_count,
                               .settings = &result->source->settings};
    tw_three_band_filter.losses_of(&result->arrival, target->loss_db);
    /* Publish the back buffer, and take the middle one. */
    voice->game.back = atomic_exchange(&voice->middle, voice->game.back | DIRTY) & ~DIRTY;
}

static const tw_live_target *newest_target(tw_live_voice *voice)
{
    if (atomic_load(&voice->middle) & DIRTY)
        voice->audio.front = atomic_exchange(&voice->middle, voice->audio.front) & ~DIRTY;
    return &voice->buffers[voice->audio.front];
}

static void set_gains(tw_live_voice *voice, const tw_live_format *format,
                      const tw_live_target *target, bool immediate)
{
    tw_band_gains_set(&voice->audio.bands, voice->audio.loss_db,
                      target->settings->compensate ? &format->overlap : NULL, immediate);
}

/* Nothing of what the slot played before remains. */
static void restart(tw_live_voice *voice, const tw_live_format *format,
                    const tw_live_target *target)
{
    voice->audio.start_count = target->start_count;
    memcpy(voice->audio.loss_db, target->loss_db, sizeof target->loss_db);
    voice->audio.glides = tw_glides_of(target->settings->louder_s, target->settings->quieter_s,
                                       (double)format->block_frames / format->rate_hz);
    voice->audio.bands = tw_band_gains_at(format->rate_hz, format->block_frames);
    set_gains(voice, format, target, true);
}

bool tw_live_voice_process(tw_live_voice *voice, const tw_live_format *format, uint32_t generation,
                           float *samples, size_t frames)
{
    const tw_live_target *target = newest_target(voice);
    if (generation == 0 || target->generation != generation)
        return false;
    if (target->start_count != voice->audio.start_count)
        restart(voice, format, target);
    for (size_t done = 0; done < frames;) {
        if (voice->audio.bands.position == 0 &&
            tw_glide_losses(&voice->audio.glides, target->loss_db, voice->audio.loss_db,
                            TW_THREE_BANDS))
            set_gains(voice, format, target, false);
        done += tw_band_gains_process(&voice->audio.bands, samples + done, frames - done);
    }
    return true;
}
