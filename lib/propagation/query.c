#include "propagation/query.h"

#include "base/units.h"
#include "dsp/one_pole.h"
#include "propagation/interference.h"
#include "propagation/models/model.h"
#include "propagation/rays/wall_rays.h"

#include <stdlib.h>

static double halton(size_t index, size_t base)
{
    double value = 0, digit_weight = 1;
    for (; index > 0; index /= base) {
        digit_weight /= (double)base;
        value += digit_weight * (double)(index % base);
    }
    return value;
}

/* Evenly through the volume, as in Steam Audio's volumetric occlusion. Point 0 is the centre. */
static tw_vec3 sample_point(size_t index)
{
    double cos_polar = 1 - 2 * halton(index, 2), sin_polar = sqrt(1 - cos_polar * cos_polar);
    double azimuth = 2 * TW_PI * halton(index, 3);
    return tw_scale((tw_vec3){sin_polar * cos(azimuth), sin_polar * sin(azimuth), cos_polar},
                    cbrt(halton(index, 5)));
}

tw_status tw_workspace_create(tw_workspace **workspace, tw_error *error)
{
    *workspace = NULL;
    tw_workspace *created = calloc(1, sizeof *created);
    if (!created)
        return tw_fail_memory(error);
    created->caster = tw_caster_create();
    created->second_caster = tw_caster_create();
    created->crossings = calloc(TW_MAX_CROSSINGS, sizeof *created->crossings);
    created->layers = calloc(TW_MAX_CROSSINGS, sizeof *created->layers);
    created->rays = calloc(TW_MAX_RAYS, sizeof *created->rays);
    if (!created->caster || !created->second_caster || !created->crossings || !created->layers ||
        !created->rays) {
        tw_workspace_destroy(created);
        return tw_fail_memory(error);
    }
    for (size_t i = 0; i < TW_MAX_RAYS; i++)
        created->sample_points[i] = sample_point(i);
    *workspace = created;
    return TW_OK;
}

void tw_workspace_destroy(tw_workspace *workspace)
{
    if (!workspace)
        return;
    tw_caster_destroy(workspace->caster);
    tw_caster_destroy(workspace->second_caster);
    free(workspace->crossings);
    free(workspace->layers);
    free(workspace->rays);
    free(workspace);
}

tw_condition tw_condition_of(bool is_blocked, bool same_room)
{
    if (same_room)
        return is_blocked ? TW_OBSTRUCTED : TW_CLEAR;
    return is_blocked ? TW_OCCLUDED : TW_EXCLUDED;
}

const char *tw_condition_name(tw_condition condition)
{
    static const char *const names[] = {"clear", "obstructed", "excluded", "occluded"};
    return names[condition];
}

tw_arrival tw_free_field(const tw_pose *pose)
{
    const tw_source *source = pose->source;
    tw_vec3 to_source = tw_sub(pose->source_at, pose->listener_at);
    double distance_m = tw_length(to_source);
    return (tw_arrival){.kind = TW_ARRIVAL_DIRECT,
                        .spectrum = tw_spectrum_flat(tw_model_bands(&source->settings), 1),
                        .lowpass = TW_NO_LOWPASS,
                        .delay_s = distance_m / source->settings.speed_of_sound_m_s,
                        .distance_gain = tw_source_distance_gain(source, distance_m),
                        .polarity = 1,
                        .direction = tw_unit(to_source)};
}

tw_status tw_lift_source(tw_query *query, tw_error *error)
{
    tw_pose *pose = &query->pose;
    if (pose->source->lift_m == 0)
        return TW_OK;
    tw_nearest_exit way;
    TW_TRY(tw_geometry_nearest_exit(pose->scene->geometry, query->workspace->caster,
                                    pose->source_at, &pose->source->ignored, &way, error));
    if (way.found)
        pose->source_at =
            tw_along(pose->source_at, way.normal, way.distance_m + pose->source->lift_m);
    return TW_OK;
}

tw_status tw_query_begin(tw_query *query, tw_answer *answer, tw_error *error)
{
    answer->filter = tw_model_of(&query->pose.source->settings)->filter;
    answer->rays = 0;
    answer->is_off_map = false;
    answer->path_share = 0;
    answer->occlusion = NAN;
    answer->arrivals.count = 1;
    answer->arrivals.items[0] = tw_free_field(&query->pose);
    return tw_lift_source(query, error);
}

tw_status tw_propagate(const tw_query *query, tw_answer *answer, tw_error *error)
{
    tw_query lifted = *query;
    TW_TRY(tw_query_begin(&lifted, answer, error));
    return tw_model_of(&query->pose.source->settings)->query(&lifted, answer, error);
}

tw_status tw_explain(const tw_query *query, const tw_recorder *recorder, tw_answer *answer,
                     tw_error *error)
{
    tw_query recorded = *query;
    recorded.recorder = recorder;
    return tw_propagate(&recorded, answer, error);
}

tw_heard tw_answer_heard(const tw_pose *pose, const tw_answer *answer, tw_bands bands)
{
    tw_arrival all = tw_arrivals_as_one(&answer->arrivals);
    bands = tw_model_measured_bands(&pose->source->settings, bands);
    return (tw_heard){answer->filter == TW_FILTER_LOWPASS
                          ? tw_one_pole_spectrum(all.lowpass.gain, all.lowpass.cutoff_hz, bands)
                          : tw_spectrum_fold(&all.spectrum, bands),
                      tw_pose_azimuth_deg(pose, all.direction)};
}
