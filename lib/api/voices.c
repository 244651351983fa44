/* The engine interface. It joins the scheduler, which traces on the game thread, to a live voice
 * for each slot, which filters on the audio thread. */
#include <thruwall/voices.h>

#include "api/boundary.h"
#include "base/stream.h"
#include "render/live_voice.h"
#include "render/voice.h"
#include "scene/names.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_VOICES = 65536, SLOT_BITS = 32 };

#define WIDEST_DOOR_DEG 180.0

TW_ENDS_WITH(tw_voices_options, listener);
TW_ENDS_WITH(tw_voices_start_options, owner);

struct tw_voices {
    const tw_scene *scene;
    tw_scheduler *scheduler;
    double yaw_deg;
    tw_live_format format;
    size_t slot_count;
    tw_live_voice slots[];
};

/* An id packs a slot and its generation, so that a stale id never names the slot's next voice. */
static tw_voice_handle handle_of(tw_voice_id id)
{
    return (tw_voice_handle){(uint32_t)id, (uint32_t)(id >> SLOT_BITS)};
}

static void publish(void *user, tw_voice_handle handle, const tw_result *result)
{
    tw_voices *voices = user;
    tw_live_voice_publish(&voices->slots[handle.slot], handle.generation, result);
}

static tw_status check_options(const tw_scene *scene, const tw_voices_options *options,
                               tw_error *error)
{
    if (options->rate_hz < TW_MIN_RATE_HZ || options->rate_hz > TW_MAX_RATE_HZ)
        return tw_fail(error, "rate_hz is %d; use a rate from %d to %d Hz", options->rate_hz,
                       TW_MIN_RATE_HZ, TW_MAX_RATE_HZ);
    if (options->most_voices < 1 || options->most_voices > MAX_VOICES)
        return tw_fail(error, "most_voices is %zu; use from 1 to %d", options->most_voices,
                       MAX_VOICES);
    if (options->listener >= scene->listeners.count)
        return tw_fail(error, "%s has %zu listeners, counted from 0", scene->name,
                       scene->listeners.count);
    return TW_OK;
}

tw_status tw_voices_create(const tw_scene *scene, const tw_voices_options *options,
                           tw_voices **voices, tw_error *error)
{
    *voices = NULL;
    tw_voices_options ours = tw_voices_defaults();
    TW_TRY(tw_import_options(&ours, options, error));
    TW_TRY(check_options(scene, &ours, error));
    tw_voices *created = calloc(1, sizeof *created + ours.most_voices * sizeof(tw_live_voice));
    if (!created)
        return tw_fail_memory(error);
    tw_scheduler_options scheduling = {ours.most_voices, .publish = publish, .user = created};
    tw_status status = tw_scheduler_create(scene, &scheduling, &created->scheduler, error);
    if (status != TW_OK) {
        free(created);
        return status;
    }

    const tw_listener *listener = &scene->listeners.items[ours.listener];
    tw_scheduler_set_listener(created->scheduler, tw_track_point(&listener->position, 0));
    created->scene = scene;
    created->yaw_deg = tw_track_number(&listener->yaw_deg, 0);
    created->format = tw_live_format_at(ours.rate_hz);
    created->slot_count = ours.most_voices;
    for (size_t i = 0; i < created->slot_count; i++)
        tw_live_voice_init(&created->slots[i]);
    *voices = created;
    return TW_OK;
}

void tw_voices_destroy(tw_voices *voices)
{
    if (!voices)
        return;
    tw_scheduler_destroy(voices->scheduler);
    free(voices);
}

tw_status tw_voices_start(tw_voices *voices, const tw_voices_start_options *options,
                          tw_voice_id *id, tw_error *error)
{
    const tw_scene *scene = voices->scene;
    tw_voices_start_options ours = tw_voices_start_defaults();
    *id = 0;
    TW_TRY(tw_import_options(&ours, options, error));
    if (ours.source >= scene->sources.count)
        return tw_fail(error, "%s has %zu sources, counted from 0", scene->name,
                       scene->sources.count);
    const tw_source *source = &scene->sources.items[ours.source];
    tw_vec3 at = tw_track_point(&source->position, 0);
    if (ours.at)
        TW_TRY(tw_import_point(ours.at, &at, error));

    tw_voice_handle handle;
    TW_TRY(tw_scheduler_start(voices->scheduler, source, at, ours.owner, &handle, error));
    *id = (uint64_t)handle.generation << SLOT_BITS | handle.slot;
    return TW_OK;
}

tw_status tw_voices_move(tw_voices *voices, tw_voice_id id, const double at[3], tw_error *error)
{
    tw_vec3 point;
    TW_TRY(tw_import_point(at, &point, error));
    tw_scheduler_move(voices->scheduler, handle_of(id), point);
    return TW_OK;
}

void tw_voices_stop(tw_voices *voices, tw_voice_id id)
{
    tw_scheduler_stop(voices->scheduler, handle_of(id));
}

tw_status tw_voices_set_silent(tw_voices *voices, tw_voice_id id, bool is_silent, tw_error *error)
{
    return tw_scheduler_set_silent(voices->scheduler, handle_of(id), is_silent, error);
}

tw_status tw_voices_set_listener(tw_voices *voices, const double at[3], double yaw_deg,
                                 tw_error *error)
{
    tw_vec3 point;
    TW_TRY(tw_import_point(at, &point, error));
    if (!isfinite(yaw_deg))
        return tw_fail(error, "the listener's yaw must be a finite number");
    tw_scheduler_set_listener(voices->scheduler, point);
    voices->yaw_deg = yaw_deg;
    return TW_OK;
}

tw_status tw_voices_set_door(tw_voices *voices, const char *doorway, double angle_deg,
                             tw_error *error)
{
    size_t index;
    TW_TRY(tw_find_named(TW_NAMED(voices->scene->doorways), "doorway", doorway, &index, error));
    if (!voices->scene->doorways.items[index].has_door)
        return tw_fail(error, "doorway '%s' is only an opening; give it a `door` in %s", doorway,
                       voices->scene->name);
    if (!(angle_deg >= 0 && angle_deg <= WIDEST_DOOR_DEG))
        return tw_fail(error, "door '%s' cannot stand at %g degrees; use from 0 to %g", doorway,
                       angle_deg, WIDEST_DOOR_DEG);
    tw_scheduler_set_door(voices->scheduler, index, angle_deg);
    return TW_OK;
}

tw_status tw_voices_update(tw_voices *voices, double time_s, tw_error *error)
{
    return tw_scheduler_update(voices->scheduler, time_s, error);
}

bool tw_voices_heard(const tw_voices *voices, tw_voice_id id, double *loss_db, size_t count,
                     double *azimuth_deg)
{
    tw_pose pose;
    if (!tw_scheduler_pose(voices->scheduler, handle_of(id), &pose))
        return false;
    tw_arrival arrival = tw_free_field(&pose);
    if (!tw_scheduler_occlude(voices->scheduler, handle_of(id), &arrival))
        return false;
    pose.yaw_deg = voices->yaw_deg;
    for (int i = 0; loss_db && (size_t)i < count && i < arrival.spectrum.bands.count; i++)
        loss_db[i] = tw_spectrum_loss_db(&arrival.spectrum, i);
    if (azimuth_deg)
        *azimuth_deg = tw_pose_azimuth_deg(&pose, arrival.direction);
    return true;
}

bool tw_voices_process(tw_voices *voices, tw_voice_id id, float *samples, size_t frames)
{
    tw_voice_handle handle = handle_of(id);
    if (handle.slot < voices->slot_count &&
        tw_live_voice_process(&voices->slots[handle.slot], &voices->format, handle.generation,
                              samples, frames))
        return true;
    if (frames > 0)
        memset(samples, 0, frames * sizeof *samples);
    return false;
}
