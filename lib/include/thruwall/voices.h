/* Occlusion for a game engine: the `game` model, for many voices at once, from two threads.
 *
 *     game thread                              audio thread
 *     tw_voices_start(..., &id, ...);          tw_voices_process(voices, id, samples, frames);
 *     tw_voices_move(voices, id, at, ...);
 *     tw_voices_update(voices, time_s, ...);
 *
 * Only tw_voices_process is for the audio thread, and each side is one thread at a time. Only
 * creating allocates. Distance, panning and mixing are the engine's.
 *
 * Once it is created, every failure is TW_BAD_INPUT: a number that is not finite or is out of
 * range, a ray that crosses more solids than it can hold, or what a function names below. */
#ifndef THRUWALL_VOICES_H
#define THRUWALL_VOICES_H

#include <thruwall/scene.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_voices tw_voices;

/* Names one voice, and no other after it. 0 names none. An id that has been stopped is harmless. */
typedef uint64_t tw_voice_id;

typedef struct tw_voices_options {
    size_t size;
    int rate_hz;
    size_t most_voices; /* at once, from 1 to 65536 */
    size_t listener;    /* the index in the scene of the listener whose pose it starts with */
} tw_voices_options;

static inline tw_voices_options tw_voices_defaults(void)
{
    tw_voices_options options = {sizeof options, 48000, 256, 0};
    return options;
}

/* The scene must outlive it. `options` may be NULL.
 *
 * TW_BAD_INPUT: an option is out of range. TW_BAD_ENVIRONMENT: no memory. */
TW_API tw_status tw_voices_create(const tw_scene *scene, const tw_voices_options *options,
                                  tw_voices **voices, tw_error *error);

/* Once both threads are done with it. Accepts NULL. */
TW_API void tw_voices_destroy(tw_voices *voices);

typedef struct tw_voices_start_options {
    size_t size;
    size_t source; /* the index in the scene of a `game` source, whose settings the voice takes */
    const double *at; /* x, y and z, or NULL for where that source starts */
    uint64_t owner;   /* any number for whoever makes the sound, or 0 for nobody */
} tw_voices_start_options;

static inline tw_voices_start_options tw_voices_start_defaults(void)
{
    tw_voices_start_options options = {sizeof options, 0, NULL, 0};
    return options;
}

/* The voice's first buffer is already right: it reuses the rays of its owner's last sound nearby,
 * or is traced here, outside the budget. With `paths: auto` its search round edges is on the
 * budget, so when many start at once, some glide to their paths later. A source may have many
 * voices. `options` may be NULL. Fails, with an id of 0, if there is no such source, its model is
 * not `game`, or `most_voices` are playing. */
TW_API tw_status tw_voices_start(tw_voices *voices, const tw_voices_start_options *options,
                                 tw_voice_id *id, tw_error *error);
TW_API tw_status tw_voices_move(tw_voices *voices, tw_voice_id id, const double at[3],
                                tw_error *error);
TW_API void tw_voices_stop(tw_voices *voices, tw_voice_id id);

/* A silent voice costs no rays, and nor does one whose source's `attenuation` is 0 at its distance.
 * When it can be heard again it starts afresh, with no glide. */
TW_API tw_status tw_voices_set_silent(tw_voices *voices, tw_voice_id id, bool is_silent,
                                      tw_error *error);

TW_API tw_status tw_voices_set_listener(tw_voices *voices, const double at[3], double yaw_deg,
                                        tw_error *error);

/* From 0 (shut) to 180 degrees. Until it is first set, a door follows its keys in the scene. Fails
 * if there is no such doorway, or it has no door. */
TW_API tw_status tw_voices_set_door(tw_voices *voices, const char *doorway, double angle_deg,
                                    tw_error *error);

/* Call it once a game tick (a video frame), with a clock that starts at 0 or later and never
 * runs backwards. It publishes the last tick's results, and casts at most `rays_per_frame` wall
 * rays for the next. A search round edges counts as rays, and the last may overspend. */
TW_API tw_status tw_voices_update(tw_voices *voices, double time_s, tw_error *error);

/* What the voice is gliding towards: up to `count` of the losses in TW_IN_THREE_BANDS, and the
 * direction to pan it to (0 ahead, +90 left, NaN straight above or below). Either pointer may be
 * NULL. False if the voice has stopped, or has been out of range since it started. */
TW_API bool tw_voices_heard(const tw_voices *voices, tw_voice_id id, double *loss_db, size_t count,
                            double *azimuth_deg);

/* Filters any number of mono frames in place, and never waits, locks or allocates. A voice that has
 * never been occluded keeps every bit. One that has stopped keeps its last losses, so that it can
 * fade out, until its slot is used again. Then, as for any id without a result, the samples become
 * silence and this returns false. */
TW_API bool tw_voices_process(tw_voices *voices, tw_voice_id id, float *samples, size_t frames);

#ifdef __cplusplus
}
#endif

#endif
