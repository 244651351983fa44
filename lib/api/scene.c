#include <thruwall/scene.h>

#include "api/boundary.h"
#include "propagation/models/model.h"

TW_ENDS_WITH(tw_scene_options, user);
TW_ENDS_WITH(tw_trace_options, listener_at);
TW_ENDS_WITH(tw_trace_details, occlusion);

tw_status tw_scene_open(const char *path, const tw_scene_options *options, tw_scene **scene,
                        tw_error *error)
{
    *scene = NULL;
    tw_scene_options ours = tw_scene_defaults();
    TW_TRY(tw_import_options(&ours, options, error));
    tw_run *run = tw_run_create(ours.warn, ours.user);
    if (!run)
        return tw_fail_memory(error);
    tw_scene_request request = {path, ours.overrides, ours.override_count, .folder = NULL};
    tw_status status = tw_scene_load(&request, run, scene, error);
    tw_run_destroy(run);
    return status;
}

const char *tw_scene_source_name(const tw_scene *scene, size_t source)
{
    return source < scene->sources.count ? scene->sources.items[source].name : NULL;
}

const char *tw_scene_listener_name(const tw_scene *scene, size_t listener)
{
    return listener < scene->listeners.count ? scene->listeners.items[listener].name : NULL;
}

static tw_status pose_of(const tw_scene *scene, const tw_trace_options *options, tw_pose *pose,
                         tw_error *error)
{
    if (options->source >= scene->sources.count || options->listener >= scene->listeners.count)
        return tw_fail(error, "%s has %zu sources and %zu listeners, counted from 0", scene->name,
                       scene->sources.count, scene->listeners.count);
    if (!isfinite(options->time_s))
        return tw_fail(error, "the time must be a finite number");
    *pose = tw_scene_pose(scene, &scene->sources.items[options->source],
                          &scene->listeners.items[options->listener], options->time_s);
    if (options->source_at)
        TW_TRY(tw_import_point(options->source_at, &pose->source_at, error));
    return options->listener_at ? tw_import_point(options->listener_at, &pose->listener_at, error)
                                : TW_OK;
}

tw_status tw_trace(const tw_scene *scene, tw_workspace *workspace, const tw_trace_options *options,
                   double *loss_db, size_t count, tw_trace_details *details, tw_error *error)
{
    tw_trace_options ours = tw_trace_defaults();
    tw_query query = {.workspace = workspace};
    tw_bands bands;
    tw_answer answer;
    TW_TRY(tw_import_options(&ours, options, error));
    TW_TRY(tw_bands_of_set(ours.bands, count, &bands, error));
    TW_TRY(pose_of(scene, &ours, &query.pose, error));
    TW_TRY(tw_propagate(&query, &answer, error));

    tw_heard heard = tw_answer_heard(&query.pose, &answer, bands);
    tw_trace_details found = {.size = sizeof found,
                              .condition = answer.condition,
                              .is_off_map = answer.is_off_map,
                              .azimuth_deg = heard.azimuth_deg,
                              .distance_m =
                                  tw_distance(query.pose.source_at, query.pose.listener_at),
                              .occlusion = answer.occlusion};
    TW_TRY(tw_export_struct(&found, details, error));
    tw_export_loss(&heard.spectrum, loss_db);
    return TW_OK;
}
