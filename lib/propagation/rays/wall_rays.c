#include "propagation/rays/wall_rays.h"

/* A point beyond a doorway is in another room, and a source's sound does not start there. */
static tw_status find_seen(const tw_query *query, const tw_vec3 *ends, size_t count, bool *seen,
                           tw_error *error)
{
    const tw_pose *pose = &query->pose;
    TW_TRY(tw_geometry_sees(pose->scene->geometry, query->workspace->caster, pose->source_at, ends,
                            count, &pose->source->ignored, seen, error));
    if (pose->scene->doorways.count == 0)
        return TW_OK;
    tw_bundle bundle;
    TW_TRY(tw_bundle_cast(query, pose->source_at, ends, count, &bundle, error));
    for (size_t i = 0; i < count; i++)
        seen[i] = seen[i] && !tw_bundle_hits_doorway(&bundle, i);
    return TW_OK;
}

static void record_straight_layers(const tw_bundle *bundle, size_t index)
{
    const tw_query *query = bundle->query;
    tw_ray crossed = tw_bundle_crossed(bundle, index);
    tw_layer *layers = query->workspace->layers;
    query->recorder->straight_layers(query->recorder->user, layers,
                                     tw_find_layers(&crossed, layers));
}

tw_status tw_cast_wall_rays(const tw_query *query, const size_t *indices, size_t count,
                            tw_wall_ray *rays, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    const tw_settings *settings = &pose->source->settings;
    assert(count <= TW_MAX_RAYS);
    tw_vec3 ends[TW_MAX_RAYS];
    size_t points[TW_MAX_RAYS], cast = 0;
    tw_wall_ray *results[TW_MAX_RAYS];
    bool seen[TW_MAX_RAYS];
    for (size_t i = 0; i < count; i++) {
        points[i] = indices ? indices[i] : i;
        ends[i] = tw_along(pose->source_at, query->workspace->sample_points[points[i]],
                           settings->source_radius_m);
    }
    TW_TRY(find_seen(query, ends, count, seen, error));
    for (size_t i = 0; i < count; i++) {
        bool is_seen = rays[points[i]].is_seen = seen[i] || points[i] == 0;
        ends[cast] = ends[i];
        results[cast] = &rays[points[i]];
        cast += is_seen;
    }

    tw_bundle bundle;
    TW_TRY(tw_bundle_cast(query, pose->listener_at, ends, cast, &bundle, error));
    for (size_t i = 0; query->recorder && query->recorder->ray && i < cast; i++) {
        tw_wall_ray *ray = results[i];
        size_t layers = tw_bundle_evaluate(&bundle, i, tw_free_leg(TW_SCREENS_ALL), ray);
        query->recorder->ray(query->recorder->user,
                             &(tw_ray_record){(size_t)(ray - rays), pose->listener_at, ends[i],
                                              query->workspace->layers, layers,
                                              &ray->transmission});
    }
    for (size_t i = 0; query->recorder && query->recorder->straight_layers && i < cast; i++)
        if (results[i] == &rays[0])
            record_straight_layers(&bundle, i);
    tw_bundle_evaluate_all(&bundle, results, cast);
    return TW_OK;
}
