#include "render/voice.h"

#include "base/stream.h"
#include "base/units.h"
#include "dsp/delay.h"
#include "dsp/fft.h"
#include "dsp/samples.h"
#include "render/glide.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_BLOCK_FRAMES = 32, MAX_BLOCK_FRAMES = 16384 };

#define USUAL_BLOCK_S 0.01
#define LOUDER_S 0.06
#define QUIETER_S 0.15
#define MAX_DELAY_S 3600.0
#define MAX_BOOST_DB 200.0

/* The delay's glide is cut short so that it lags by no more than this much travel. Otherwise it
 * would smear the Doppler shift of a fast pass, and begin each sound with a chirp. */
#define MAX_LAG_M 0.3

/* A jump's crossfade takes this long. It waits for the jump to end, but no longer than this. */
#define JUMP_FADE_S 0.05
#define JUMP_WAIT_S 0.1

/* A glide ends when it is this near its target. */
#define EPSILON_FRAMES 1e-3
#define EPSILON_DIRECTION 1e-4

static const tw_filter_type *const filter_types[] = {[TW_FILTER_FIR] = &tw_fir_filter,
                                                     [TW_FILTER_THREE_BAND] = &tw_three_band_filter,
                                                     [TW_FILTER_LOWPASS] = &tw_lowpass_filter};

typedef struct controls {
    double loss_db[TW_MAX_BANDS];
    double delay_frames;
    double gain;       /* distance and polarity */
    tw_vec3 direction; /* shorter than 1 while it glides */
} controls;

/* A jump in the delay is kept from the glide, and made by a crossfade between two taps. */
typedef struct delay_jump {
    double pending_frames; /* the part of the target's delay that awaits a crossfade */
    double waited_s;
    double old_tap_frames; /* the tap that fades out, relative to the current delay */
    double fade_left;      /* from 1 to 0 */
} delay_jump;

struct tw_voice {
    double rate_hz;
    size_t block_frames;
    tw_glides glides;
    const tw_filter_type *type;
    tw_filter *filter;
    tw_delay *delay; /* NULL if there is never any */
    double longest_frames, delay_pole;
    const bool *is_jumping;
    bool has_target, has_started;
    controls current, target;
    double delay_step; /* by which motion last changed the target's delay, in frames */
    delay_jump jump;
    float old_tap[]; /* a block */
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
    if (!(options->rate_hz >= TW_MIN_RATE_HZ && options->rate_hz <= TW_MAX_RATE_HZ))
        return tw_fail(error, "cannot render at %g Hz; use a rate from %d to %d Hz",
                       options->rate_hz, TW_MIN_RATE_HZ, TW_MAX_RATE_HZ);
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

tw_status tw_voice_create(const tw_voice_options *options, tw_voice **voice, tw_error *error)
{
    *voice = NULL;
    TW_TRY(check_options(options, error));
    tw_voice *created = calloc(1, sizeof *created + options->block_frames * sizeof(float));
    if (!created)
        return tw_fail_memory(error);
    created->rate_hz = options->rate_hz;
    created->block_frames = options->block_frames;
    double block_s = (double)options->block_frames / options->rate_hz;
    double delay_glide_s = options->louder_s * options->fastest_m_s > MAX_LAG_M
                               ? MAX_LAG_M / options->fastest_m_s
                               : options->louder_s;
    created->glides = tw_glides_of(options->louder_s, options->quieter_s, block_s);
    created->delay_pole = tw_glide_pole(delay_glide_s, block_s);
    created->type = filter_types[options->filter];
    assert(created->type->loss_count <= TW_MAX_BANDS);
    tw_filter_options filter = {options->rate_hz, options->block_frames, options->compensate};
    created->filter = created->type->create(&filter);

    created->is_jumping = options->is_jumping;
    created->longest_frames = options->longest_delay_s * options->rate_hz;
    bool delays = options->longest_delay_s > 0;
    if (delays)
        created->delay = tw_delay_create(created->longest_frames, options->block_frames);
    if (!created->filter || (delays && !created->delay)) {
        tw_voice_destroy(created);
        return tw_fail_memory(error);
    }
    *voice = created;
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

static bool is_jumping(const tw_voice *voice)
{
    return voice->is_jumping && *voice->is_jumping;
}

/* Through a jump, motion is taken to go on as before, and the rest of the change is the jump. */
static void set_delay_target(tw_voice *voice, double frames)
{
    frames = tw_delay_nearest(voice->delay, frames);
    double step = frames - voice->target.delay_frames;
    voice->target.delay_frames = frames;
    if (!voice->has_started)
        return;
    if (is_jumping(voice))
        voice->jump.pending_frames += step - voice->delay_step;
    else
        voice->delay_step = step;
}

void tw_voice_set_target(tw_voice *voice, const tw_arrival *arrival)
{
    controls *target = &voice->target;
    voice->type->losses_of(arrival, target->loss_db);
    for (int i = 0; i < voice->type->loss_count; i++)
        target->loss_db[i] = fmax(target->loss_db[i], -MAX_BOOST_DB);
    if (voice->delay)
        set_delay_target(voice, arrival->delay_s * voice->rate_hz);
    target->gain = arrival->polarity < 0 ? -arrival->distance_gain : arrival->distance_gain;
    target->direction = arrival->direction;

    voice->has_target = true;
    if (!voice->has_started) {
        voice->current = *target;
        voice->type->set(voice->filter, target->loss_db, TW_CHANGE_IMMEDIATE);
    }
}

static double within_line(const tw_voice *voice, double delay_frames)
{
    return tw_clamp(delay_frames, 0, voice->longest_frames);
}

void tw_voice_coast(tw_voice *voice)
{
    voice->target.delay_frames = within_line(voice, voice->target.delay_frames + voice->delay_step);
}

void tw_voice_restart(tw_voice *voice)
{
    voice->delay_step = 0;
    voice->jump = (delay_jump){0};
    voice->has_target = voice->has_started = false;
}

void tw_voice_copy_flight(tw_voice *voice, const tw_voice *from)
{
    assert(voice->delay && from->delay);
    tw_delay_copy(voice->delay, from->delay);
}

tw_vec3 tw_voice_direction(const tw_voice *voice)
{
    return tw_unit(voice->current.direction);
}

tw_arrival tw_voice_current(const tw_voice *voice)
{
    tw_arrival arrival = {.delay_s = voice->current.delay_frames / voice->rate_hz,
                          .distance_gain = fabs(voice->current.gain),
                          .polarity = voice->current.gain < 0 ? -1 : 1,
                          .direction = tw_voice_direction(voice)};
    voice->type->describe(voice->current.loss_db, &arrival);
    return arrival;
}

static void glide_losses(tw_voice *voice)
{
    double *loss_db = voice->current.loss_db;
    if (!tw_glide_losses(&voice->glides, voice->target.loss_db, loss_db, voice->type->loss_count))
        return;
    bool arrived = true;
    for (int i = 0; i < voice->type->loss_count; i++)
        arrived = arrived && loss_db[i] == voice->target.loss_db[i];
    voice->type->set(voice->filter, loss_db, arrived ? TW_CHANGE_ARRIVING : TW_CHANGE_GLIDING);
}

/* Ours: direction, delay and distance glide at the louder rate, so that a walk lags evenly. */
static void glide_direction(tw_voice *voice)
{
    tw_vec3 target = voice->target.direction;
    tw_vec3 next = tw_lerp(target, voice->current.direction, voice->glides.louder_pole);
    voice->current.direction = tw_distance(next, target) < EPSILON_DIRECTION ? target : next;
}

/* The new tap keeps the glide's lag behind its target, and with it the Doppler shift. */
static void start_crossfade_if_due(tw_voice *voice)
{
    delay_jump *jump = &voice->jump;
    if (jump->pending_frames == 0)
        return;
    jump->waited_s += (double)voice->block_frames / voice->rate_hz;
    if (jump->fade_left > 0 || (is_jumping(voice) && jump->waited_s < JUMP_WAIT_S))
        return;
    double old = voice->current.delay_frames;
    voice->current.delay_frames = within_line(voice, old + jump->pending_frames);
    *jump = (delay_jump){.old_tap_frames = old - voice->current.delay_frames, .fade_left = 1};
}

/* A raised cosine whose gains add up to 1, so that taps in phase never peak above the signal. */
static void crossfade_taps(tw_voice *voice, double from_frames, float *samples)
{
    delay_jump *jump = &voice->jump;
    tw_delay_tap(voice->delay, within_line(voice, from_frames + jump->old_tap_frames),
                 within_line(voice, voice->current.delay_frames + jump->old_tap_frames),
                 voice->old_tap);
    for (size_t n = 0; n < voice->block_frames; n++) {
        jump->fade_left = fmax(jump->fade_left - 1 / (JUMP_FADE_S * voice->rate_hz), 0);
        double old_gain = (1 - cos(TW_PI * jump->fade_left)) / 2;
        samples[n] = (float)tw_flush(samples[n] + old_gain * (voice->old_tap[n] - samples[n]));
    }
}

static void apply_delay(tw_voice *voice, float *samples)
{
    start_crossfade_if_due(voice);
    double from = voice->current.delay_frames;
    double target = within_line(voice, voice->target.delay_frames - voice->jump.pending_frames);
    double to = tw_glide(from, target, voice->delay_pole, EPSILON_FRAMES);
    /* A delay that grew faster than time would play the sound backwards. */
    voice->current.delay_frames = fmin(to, from + (double)voice->block_frames);
    tw_delay_process(voice->delay, from, voice->current.delay_frames, samples);
    if (voice->jump.fade_left > 0)
        crossfade_taps(voice, from, samples);
}

static void apply_gain(tw_voice *voice, float *samples)
{
    double from = voice->current.gain;
    voice->current.gain =
        tw_glide(from, voice->target.gain, voice->glides.louder_pole, TW_GAIN_EPSILON);
    tw_apply_gain(samples, voice->block_frames, from, voice->current.gain);
}

void tw_voice_process(tw_voice *voice, const float *input, float *output)
{
    if (!voice->has_target) {
        memset(output, 0, voice->block_frames * sizeof *output);
        return;
    }
    voice->has_started = true;
    memmove(output, input, voice->block_frames * sizeof *output);
    if (voice->delay)
        apply_delay(voice, output);
    glide_direction(voice);
    glide_losses(voice);
    voice->type->process(voice->filter, output);
    apply_gain(voice, output);
}

tw_filter_error tw_voice_worst_error(const tw_voice *voice)
{
    return voice->filter->worst_error;
}

size_t tw_voice_tail_frames(const tw_voice *voice)
{
    return voice->filter->tail_frames + (voice->delay ? TW_DELAY_HALF_WIDTH : 0);
}
