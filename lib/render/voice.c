#include "render/voice.h"

#include "base/units.h"
#include "dsp/delay.h"
#include "dsp/fft.h"
#include "dsp/samples.h"
#include "render/filter.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_BLOCK_FRAMES = 32, MAX_BLOCK_FRAMES = 16384 };

#define USUAL_BLOCK_S 0.01
#define LOUDER_S 0.06
#define QUIETER_S 0.15
#define MAX_DELAY_S 3600.0
#define MAX_BOOST_DB 200.0

/* In frames a frame. A jump is heard as at most half the speed of sound, and never backwards. */
#define MAX_DELAY_SPEED 0.5

/* A glide ends when it is this near its target. */
#define NEAR_DB 0.01
#define NEAR_FRAMES 1e-3
#define NEAR_GAIN 1e-6

static const tw_filter_type *const filter_types[] = {[TW_FILTER_FIR] = &tw_fir_filter,
                                                     [TW_FILTER_THREE_BAND] = &tw_three_band_filter,
                                                     [TW_FILTER_LOWPASS] = &tw_lowpass_filter};

typedef struct controls {
    double loss_db[TW_MAX_BANDS];
    double delay_frames;
    double gain; /* distance and polarity */
} controls;

struct tw_voice {
    double rate_hz;
    size_t block_frames;
    double louder_keep, quieter_keep; /* the share of a glide that is left after a block */
    const tw_filter_type *type;
    tw_filter *filter;
    tw_delay *delay; /* NULL if there is never any */
    bool has_target, was_heard;
    controls current, target;
};

tw_voice_options tw_voice_defaults(double rate_hz, tw_filter_kind filter)
{
    double frames = fmin(fmax(rate_hz * USUAL_BLOCK_S, MIN_BLOCK_FRAMES), MAX_BLOCK_FRAMES);
    return (tw_voice_options){.rate_hz = rate_hz,
                              .block_frames = tw_power_of_two((size_t)frames),
                              .filter = filter,
                              .louder_s = LOUDER_S,
                              .quieter_s = QUIETER_S};
}

static tw_status check_options(const tw_voice_options *options, tw_error *error)
{
    size_t frames = options->block_frames;
    if (!(options->rate_hz >= TW_VOICE_MIN_RATE_HZ && options->rate_hz <= TW_VOICE_MAX_RATE_HZ))
        return tw_fail(error, "cannot render at %g Hz; use a rate from %d to %d Hz",
                       options->rate_hz, TW_VOICE_MIN_RATE_HZ, TW_VOICE_MAX_RATE_HZ);
    if (frames < MIN_BLOCK_FRAMES || frames > MAX_BLOCK_FRAMES || frames != tw_power_of_two(frames))
        return tw_fail(error,
                       "cannot render blocks of %zu frames; use a power of two from %d to %d",
                       frames, MIN_BLOCK_FRAMES, MAX_BLOCK_FRAMES);
    if ((size_t)options->filter >= TW_COUNT(filter_types))
        return tw_fail(error, "unknown kind of filter %d", (int)options->filter);
    if (!(options->longest_delay_s >= 0 && options->longest_delay_s <= MAX_DELAY_S))
        return tw_fail(error, "cannot delay a sound by %g s; delays run from 0 to %g s",
                       options->longest_delay_s, MAX_DELAY_S);
    if (!(options->louder_s >= 0 && options->quieter_s >= 0))
        return tw_fail(error, "cannot glide in %g and %g s; use times of 0 or more",
                       options->louder_s, options->quieter_s);
    return TW_OK;
}

static double kept_per_block(const tw_voice_options *options, double glide_s)
{
    return glide_s > 0 ? exp(-(double)options->block_frames / (options->rate_hz * glide_s)) : 0;
}

tw_status tw_voice_create(const tw_voice_options *options, tw_voice **voice, tw_error *error)
{
    *voice = NULL;
    TW_TRY(check_options(options, error));
    tw_voice *made = calloc(1, sizeof *made);
    if (!made)
        return tw_fail_memory(error);
    made->rate_hz = options->rate_hz;
    made->block_frames = options->block_frames;
    made->louder_keep = kept_per_block(options, options->louder_s);
    made->quieter_keep = kept_per_block(options, options->quieter_s);
    made->type = filter_types[options->filter];
    made->filter = made->type->create(options);

    bool delays = options->longest_delay_s > 0;
    if (delays)
        made->delay =
            tw_delay_create(options->longest_delay_s * options->rate_hz, options->block_frames);
    if (!made->filter || (delays && !made->delay)) {
        tw_voice_destroy(made);
        return tw_fail_memory(error);
    }
    *voice = made;
    return TW_OK;
}

void tw_voice_destroy(tw_voice *voice)
{
    if (!voice)
        return;
    if (voice->filter)
        voice->type->destroy(voice->filter);
    tw_delay_destroy(voice->delay);
    free(voice);
}

void tw_voice_set_target(tw_voice *voice, const tw_arrival *arrival)
{
    controls *target = &voice->target;
    voice->type->losses_of(arrival, target->loss_db);
    for (int i = 0; i < voice->type->loss_count; i++)
        target->loss_db[i] = fmax(target->loss_db[i], -MAX_BOOST_DB);
    if (voice->delay)
        target->delay_frames = tw_delay_nearest(voice->delay, arrival->delay_s * voice->rate_hz);
    target->gain = arrival->polarity < 0 ? -arrival->distance_gain : arrival->distance_gain;

    voice->has_target = true;
    if (!voice->was_heard) {
        voice->current = *target;
        voice->type->set(voice->filter, target->loss_db, TW_CHANGE_AT_ONCE);
    }
}

/* One block of a one-pole glide. */
static double glide(double value, double target, double keep, double near)
{
    double left = (value - target) * keep;
    return fabs(left) < near ? target : target + left;
}

static void glide_losses(tw_voice *voice)
{
    bool moved = false, arrived = true;
    for (int i = 0; i < voice->type->loss_count; i++) {
        double *loss_db = &voice->current.loss_db[i], target_db = voice->target.loss_db[i];
        double keep = target_db < *loss_db ? voice->louder_keep : voice->quieter_keep;
        moved = moved || *loss_db != target_db;
        *loss_db = glide(*loss_db, target_db, keep, NEAR_DB);
        arrived = arrived && *loss_db == target_db;
    }
    if (moved)
        voice->type->set(voice->filter, voice->current.loss_db,
                         arrived ? TW_CHANGE_ARRIVING : TW_CHANGE_GLIDING);
}

/* Ours: delay and distance glide at the louder rate both ways, so that motion lags evenly. */
static void apply_delay(tw_voice *voice, float *samples)
{
    double from = voice->current.delay_frames;
    double to = glide(from, voice->target.delay_frames, voice->louder_keep, NEAR_FRAMES);
    double furthest = MAX_DELAY_SPEED * (double)voice->block_frames;
    voice->current.delay_frames = tw_clamp(to, from - furthest, from + furthest);
    tw_delay_process(voice->delay, from, voice->current.delay_frames, samples);
}

static void apply_gain(tw_voice *voice, float *samples)
{
    double from = voice->current.gain;
    voice->current.gain = glide(from, voice->target.gain, voice->louder_keep, NEAR_GAIN);
    tw_apply_gain(samples, voice->block_frames, from, voice->current.gain);
}

void tw_voice_process(tw_voice *voice, const float *input, float *output)
{
    if (!voice->has_target) {
        memset(output, 0, voice->block_frames * sizeof *output);
        return;
    }
    voice->was_heard = true;
    memmove(output, input, voice->block_frames * sizeof *output);
    if (voice->delay)
        apply_delay(voice, output);
    glide_losses(voice);
    voice->type->process(voice->filter, output);
    apply_gain(voice, output);
}

tw_voice_miss tw_voice_worst_miss(const tw_voice *voice)
{
    return voice->filter->worst_miss;
}

size_t tw_voice_tail_frames(const tw_voice *voice)
{
    return voice->filter->tail_frames + (voice->delay ? TW_DELAY_REACH : 0);
}
