#include "propagation/realtime/tracker.h"

#include "propagation/models/model.h"
#include "propagation/paths/edge_arrivals.h"
#include "propagation/realtime/flight.h"
#include "propagation/realtime/scheduler.h"

#include <stdlib.h>
#include <string.h>

typedef struct track_state {
    bool has_begun;
    tw_voice_handle handle; /* of a scheduled source */
    tw_pose pose;           /* at which any other was last traced */
    tw_arrivals arrivals;
    tw_pair_state state;
    tw_edge_history *edge_history; /* NULL unless its paths round edges are heard apart */
    tw_arrival unsplit;            /* their sum */
} track_state;

struct tw_tracker {
    tw_selection selection;
    tw_tracker_options options;
    tw_workspace *workspace;
    tw_scheduler *scheduler; /* NULL if no source is of `game` */
    int64_t ticks;           /* that have been run */
    double time_s;
    track_state states[];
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
    return tw_model_of(&source->settings)->is_scheduled;
}

bool tw_has_edge_arrivals(const tw_source *source)
{
    return tw_settings_find_edges(&source->settings) &&
           tw_model_of(&source->settings)->filter == TW_FILTER_FIR;
}

static tw_status prepare(tw_tracker *tracker, tw_error *error)
{
    const tw_selection *selection = &tracker->selection;
    tw_scheduler_options options = {.ignores_range = tracker->options.ignores_range,
                                    .starts_settled = true};
    for (size_t i = 0; i < selection->source_count; i++)
        options.slots += is_scheduled(&selection->sources[i]);
    for (size_t i = 0; i < selection->source_count; i++) {
        if (!tw_has_edge_arrivals(&selection->sources[i]))
            continue;
        tracker->states[i].edge_history = tw_edge_history_create(tracker->options.is_binaural);
        if (!tracker->states[i].edge_history)
            return tw_fail_memory(error);
    }
    if (options.slots > 0)
        TW_TRY(tw_scheduler_create(selection->scene, &options, &tracker->scheduler, error));
    return options.slots < selection->source_count ? tw_workspace_create(&tracker->workspace, error)
                                                   : TW_OK;
}

tw_status tw_tracker_create(const tw_selection *selection, const tw_tracker_options *options,
                            tw_tracker **tracker, tw_error *error)
{
    tw_tracker *created =
        calloc(1, sizeof *created + selection->source_count * sizeof(track_state));
    if (!created)
        return tw_fail_memory(error);
    created->selection = *selection;
    created->options = *options;
    tw_status status = prepare(created, error);
    if (status == TW_OK)
        *tracker = created;
    else
        tw_tracker_destroy(created);
    return status;
}

void tw_tracker_destroy(tw_tracker *tracker)
{
    if (!tracker)
        return;
    for (size_t i = 0; i < tracker->selection.source_count; i++)
        free(tracker->states[i].edge_history);
    tw_scheduler_destroy(tracker->scheduler);
    tw_workspace_destroy(tracker->workspace);
    free(tracker);
}

static tw_status run_tick(const tw_tracker *tracker, double time_s, tw_error *error)
{
    const tw_selection *selection = &tracker->selection;
    tw_scheduler_set_listener(tracker->scheduler,
                              tw_track_point(&selection->listeners->position, time_s));
    for (size_t i = 0; i < selection->source_count; i++)
        tw_scheduler_move(tracker->scheduler, tracker->states[i].handle,
                          tw_track_point(&selection->sources[i].position, time_s));
    return tw_scheduler_update(tracker->scheduler, time_s, error);
}

tw_status tw_tracker_advance(tw_tracker *tracker, double time_s, tw_error *error)
{
    tracker->time_s = time_s;
    for (; tracker->scheduler; tracker->ticks++) {
        double tick_s = tracker->options.from_s +
                        (double)tracker->ticks / tracker->selection.scene->settings.frames_per_s;
        if (tick_s > time_s)
            break;
        TW_TRY(run_tick(tracker, tick_s, error));
    }
    return TW_OK;
}

/* An owner goes by the place of its first source, counted from 1. */
static uint64_t owner_of(const tw_tracker *tracker, const tw_source *source)
{
    if (!source->owner || !tracker->options.borrows)
        return 0;
    const tw_source *first = tracker->selection.sources;
    while (!first->owner || strcmp(first->owner, source->owner) != 0)
        first++;
    return first - tracker->selection.sources + 1;
}

/* Distance and the straight direction cost no ray, so they do not wait for an update. */
static tw_status ask_scheduler(const tw_tracker *tracker, track_state *track, tw_tracked *tracked,
                               tw_error *error)
{
    tw_scheduler *scheduler = tracker->scheduler;
    const tw_pose *pose = &tracked->pose;
    if (!track->has_begun)
        TW_TRY(tw_scheduler_start(scheduler, pose->source, pose->source_at,
                                  owner_of(tracker, pose->source), &track->handle, error));
    tw_arrival *direct = &tracked->arrivals.items[0];
    *direct = tw_free_field(pose);
    tracked->arrivals.count = tw_scheduler_occlude(scheduler, track->handle, direct) ? 1 : 0;
    tracked->rays = (int)tw_scheduler_take_rays(scheduler, track->handle);
    return TW_OK;
}

static bool has_moved(const tw_pose *from, const tw_pose *to)
{
    return tw_distance(from->source_at, to->source_at) > 0 ||
           tw_distance(from->listener_at, to->listener_at) > 0 || from->yaw_deg != to->yaw_deg ||
           tw_scene_doors_differ(to->scene, from->time_s, to->time_s);
}

static tw_status ask_model(const tw_tracker *tracker, track_state *track, tw_tracked *tracked,
                           tw_error *error)
{
    if (!track->has_begun || track->state.is_pending || has_moved(&track->pose, &tracked->pose)) {
        tw_answer answer;
        tw_query query = {.pose = tracked->pose,
                          .workspace = tracker->workspace,
                          .state = tracker->options.remembers ? &track->state : NULL,
                          .edge_history = track->edge_history};
        TW_TRY(tw_propagate(&query, &answer, error));
        track->pose = tracked->pose;
        track->arrivals = answer.arrivals;
        if (track->edge_history)
            track->unsplit = answer.unsplit;
        tracked->rays = answer.rays;
        tracked->is_off_map = answer.is_off_map;
    }
    tracked->arrivals = track->arrivals;
    tracked->unsplit = track->edge_history ? &track->unsplit : NULL;
    return TW_OK;
}

tw_status tw_tracker_ask(tw_tracker *tracker, size_t source, tw_tracked *tracked, tw_error *error)
{
    const tw_selection *selection = &tracker->selection;
    track_state *track = &tracker->states[source];
    *tracked = (tw_tracked){.pose = tw_scene_pose(selection->scene, &selection->sources[source],
                                                  selection->listeners, tracker->time_s)};
    tw_pose *pose = &tracked->pose;
    /* The other models stand for game engines, which see a source where it is. */
    if (tracker->options.retards && pose->source->settings.model == TW_MODEL_PHYSICAL)
        pose->source_at = tw_emission_point(pose->source, pose->listener_at, pose->time_s);
    TW_TRY(is_scheduled(pose->source) ? ask_scheduler(tracker, track, tracked, error)
                                      : ask_model(tracker, track, tracked, error));
    track->has_begun = true;
    return TW_OK;
}

void tw_tracker_end(tw_tracker *tracker, size_t source)
{
    if (tracker->scheduler)
        tw_scheduler_stop(tracker->scheduler, tracker->states[source].handle);
}
