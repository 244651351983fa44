/* The `game` model in time: many voices share a few wall rays in each tick, which is one frame of
 * the game.
 *
 * Voices that are due are served round-robin, so none waits for more than one round. A voice
 * that the budget cuts short goes on first in the next tick, and has no result until it is done.
 * Declared paths' legs are outside the budget: they are cast once for a result, and only if an end
 * or a door has moved. So is a voice's first result, which cannot wait.
 *
 * A search round edges (`paths: auto`) is far dearer, and is charged by the work that it counts, so
 * that the schedule depends on no clock. A new voice for which the budget has no search left starts
 * with its rays alone, and its paths glide in after its first turn.
 *
 * With nothing moving, a result is exactly tw_propagate's. It serves one thread, and only creating
 * allocates. Tested in tests/propagation/test_scheduler.c. */
#ifndef TW_PROPAGATION_REALTIME_SCHEDULER_H
#define TW_PROPAGATION_REALTIME_SCHEDULER_H

#include "propagation/query.h"

typedef struct tw_scheduler tw_scheduler;

/* A generational handle, which names one voice for ever. Once that has stopped, functions that take
 * it do nothing. */
typedef struct tw_voice_handle {
    uint32_t slot;
    uint32_t generation; /* never 0 */
} tw_voice_handle;

typedef struct tw_result {
    const tw_source *source;
    tw_arrival arrival;
    bool is_first; /* since the voice started or was last inaudible, so it needs no glide */
} tw_result;

typedef struct tw_scheduler_options {
    size_t slots;
    bool ignores_range;  /* otherwise a voice rests while its `attenuation` is 0 */
    bool starts_settled; /* the first searches of voices that start at time 0 are off the budget */
    void (*publish)(void *user, tw_voice_handle handle, const tw_result *result); /* or NULL */
    void *user;
} tw_scheduler_options;

/* The clock starts at 0, with the listener at the origin. */
tw_status tw_scheduler_create(const tw_scene *scene, const tw_scheduler_options *options,
                              tw_scheduler **scheduler, tw_error *error);
void tw_scheduler_destroy(tw_scheduler *scheduler);

void tw_scheduler_set_listener(tw_scheduler *scheduler, tw_vec3 at);

/* The angle stands in place of the door's keys. */
void tw_scheduler_set_door(tw_scheduler *scheduler, size_t doorway, double angle_deg);

/* Unless the voice is out of range, its first result is published before this returns. `source` is
 * one of the scene's, and `owner` is 0 for none. */
tw_status tw_scheduler_start(tw_scheduler *scheduler, const tw_source *source, tw_vec3 at,
                             uint64_t owner, tw_voice_handle *handle, tw_error *error);
void tw_scheduler_move(tw_scheduler *scheduler, tw_voice_handle handle, tw_vec3 at);
void tw_scheduler_stop(tw_scheduler *scheduler, tw_voice_handle handle);

/* A voice that sounds again gets a first result again. */
tw_status tw_scheduler_set_silent(tw_scheduler *scheduler, tw_voice_handle handle, bool is_silent,
                                  tw_error *error);

/* One tick: publishes the last tick's results, and casts this one's rays. */
tw_status tw_scheduler_update(tw_scheduler *scheduler, double time_s, tw_error *error);

/* Gives a free-field arrival the voice's newest losses and, if its sound bends, its
 * direction. False if the voice has stopped, or has had no result. */
bool tw_scheduler_occlude(const tw_scheduler *scheduler, tw_voice_handle handle,
                          tw_arrival *arrival);

/* The voice's two ends as they were last set, with the head along x. False if it has stopped. */
bool tw_scheduler_pose(const tw_scheduler *scheduler, tw_voice_handle handle, tw_pose *pose);

/* The wall rays that were cast for the voice since this was last asked. */
uint64_t tw_scheduler_take_rays(tw_scheduler *scheduler, tw_voice_handle handle);

#endif
