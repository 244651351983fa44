#include "propagation/realtime/tracker.h"

#include "propagation/realtime/scheduler.h"

#include <stdlib.h>
#include <string.h>

typedef struct trail {
    bool has_begun;
    tw_voice_handle ticket; /* of a scheduled source */
    tw_pose pose;           /* at which any other was last traced */
    tw_arrivals arrivals;
    tw_pair_state state;
} trail;

struct tw_tracker {
    tw_selection selection;
    tw_tracker_options options;
    tw_workspace *workspace;
    tw_scheduler *scheduler; /* NULL if no source is of `game` */
    int64_t frames;          /* that have been run */
    double time_s;
    trail trails[];
};

static bool track_moves(const tw_track *track)
{
    for (size_t i = 1; i < track->count; i++)
        if (tw_distance(track->keys[i].value, track->keys->value) > 0)
            return true;
    return false;
}

bool tw_selection_moves(const tw_selection *selection)
{
    const tw_listener *listener = selection->listeners;
    bool moves = track_moves(&listener->position) || track_moves(&listener->yaw_deg);
    for (size_t i = 0; i < selection->source_count; i++)
        moves = moves || track_moves(&selection->sources[i].position);
    for (size_t i = 0; i < selection->scene->doorways.count; i++)
        moves = moves || track_moves(&selection->scene->doorways.items[i].angle_deg);
    return moves;
}

static bool is_scheduled(const tw_source *source)
{
    return source->settings.model == TW_MODEL_GAME;
}

static tw_status prepare(tw_tracker *follower, tw_error *error)
{
    const tw_selection *selection = &follower->selection;
    tw_scheduler_options options = {.ignores_range = follower->options.ignores_range};
    for (size_t i = 0; i < selection->source_count; i++)
        options.slots += is_scheduled(&selection->sources[i]);
    if (options.slots > 0)
        TW_TRY(tw_scheduler_create(selection->scene, &options, &follower->scheduler, error));
    return options.slots < selection->source_count
               ? tw_workspace_create(&follower->workspace, error)
               : TW_OK;
}

tw_status tw_tracker_create(const tw_selection *selection, const tw_tracker_options *options,
                            tw_tracker **follower, tw_error *error)
{
    tw_tracker *created = calloc(1, sizeof *created + selection->source_count * sizeof(trail));
    if (!created)
        return tw_fail_memory(error);
    created->selection = *selection;
    created->options = *options;
    tw_status status = prepare(created, error);
    if (status == TW_OK)
        *follower = created;
    else
        tw_tracker_destroy(created);
    return status;
}

void tw_tracker_destroy(tw_tracker *follower)
{
    if (!follower)
        return;
    tw_scheduler_destroy(follower->scheduler);
    tw_workspace_destroy(follower->workspace);
    free(follower);
}

static tw_status run_frame(const tw_tracker *follower, double time_s, tw_error *error)
{
    const tw_selection *selection = &follower->selection;
    tw_scheduler_set_listener(follower->scheduler,
                              tw_track_point(&selection->listeners->position, time_s));
    for (size_t i = 0; i < selection->source_count; i++)
        tw_scheduler_move(follower->scheduler, follower->trails[i].ticket,
                          tw_track_point(&selection->sources[i].position, time_s));
    return tw_scheduler_update(follower->scheduler, time_s, error);
}

tw_status tw_tracker_advance(tw_tracker *follower, double time_s, tw_error *error)
{
    follower->time_s = time_s;
    for (; follower->scheduler; follower->frames++) {
        double frame_s =
            follower->options.from_s +
            (double)follower->frames / follower->selection.scene->settings.frames_per_s;
        if (frame_s > time_s)
            break;
        TW_TRY(run_frame(follower, frame_s, error));
    }
    return TW_OK;
}

/* An owner goes by the place of its first source, counted from 1. */
static uint64_t owner_of(const tw_tracker *follower, const tw_source *source)
{
    if (!source->owner || !follower->options.borrows)
        return 0;
    const tw_source *first = follower->selection.sources;
    while (!first->owner || strcmp(first->owner, source->owner) != 0)
        first++;
    return first - follower->selection.sources + 1;
}

/* Distance and the straight direction cost no ray, so they do not wait for an update. */
static tw_status ask_scheduler(const tw_tracker *follower, trail *following, tw_tracked *followed,
                               tw_error *error)
{
    tw_scheduler *scheduler = follower->scheduler;
    const tw_pose *pose = &followed->pose;
    if (!following->has_begun)
        TW_TRY(tw_scheduler_start(scheduler, pose->source, pose->source_at,
                                  owner_of(follower, pose->source), &following->ticket, error));
    tw_arrival *direct = &followed->arrivals.items[0];
    *direct = tw_free_field(pose);
    followed->arrivals.count = tw_scheduler_occlude(scheduler, following->ticket, direct) ? 1 : 0;
    followed->rays = (int)tw_scheduler_take_rays(scheduler, following->ticket);
    return TW_OK;
}

static bool has_moved(const tw_pose *from, const tw_pose *to)
{
    return tw_distance(from->source_at, to->source_at) > 0 ||
           tw_distance(from->listener_at, to->listener_at) > 0 || from->yaw_deg != to->yaw_deg ||
           tw_scene_doors_differ(to->scene, from->time_s, to->time_s);
}

static tw_status ask_model(const tw_tracker *follower, trail *following, tw_tracked *followed,
                           tw_error *error)
{
    if (!following->has_begun || following->state.is_pending ||
        has_moved(&following->pose, &followed->pose)) {
        tw_answer answer;
        tw_query query = {.pose = followed->pose,
                          .workspace = follower->workspace,
                          .state = follower->options.remembers ? &following->state : NULL};
        TW_TRY(tw_propagate(&query, &answer, error));
        following->pose = followed->pose;
        following->arrivals = answer.arrivals;
        followed->rays = answer.rays;
        followed->is_off_map = answer.is_off_map;
    }
    followed->arrivals = following->arrivals;
    return TW_OK;
}

tw_status tw_tracker_ask(tw_tracker *follower, size_t source, tw_tracked *followed, tw_error *error)
{
    const tw_selection *selection = &follower->selection;
    trail *following = &follower->trails[source];
    *followed = (tw_tracked){.pose = tw_scene_pose(selection->scene, &selection->sources[source],
                                                   selection->listeners, follower->time_s)};
    TW_TRY(is_scheduled(followed->pose.source) ? ask_scheduler(follower, following, followed, error)
                                               : ask_model(follower, following, followed, error));
    following->has_begun = true;
    return TW_OK;
}

void tw_tracker_end(tw_tracker *follower, size_t source)
{
    if (follower->scheduler)
        tw_scheduler_stop(follower->scheduler, follower->trails[source].ticket);
}
