#include "propagation/walls.h"

#include "propagation/model.h"

/* A solid may state the thickness that it counts as. Where such solids share a layer with others,
 * the thickest reading wins, so that the ray's direction does not matter. */
static double counted_thickness_m(const tw_scene *scene, const tw_ray *ray, const tw_layer *layer)
{
    const tw_material *material = scene->materials.items[layer->tag.material];
    double thickest_m = 0;
    for (const tw_crossing *part = ray->crossings;
         part < ray->crossings + ray->count && part->entry_m <= layer->exit_m; part++) {
        if (part->tag.material != layer->tag.material || part->entry_m < layer->entry_m)
            continue;
        const tw_solid *solid = &scene->solids.items[part->tag.solid];
        double stated_m = solid->thickness_m > 0 ? solid->thickness_m : material->spec.thickness_m;
        thickest_m = fmax(thickest_m, solid->has_thickness ? stated_m : layer->thickness_m);
    }
    return thickest_m;
}

/* What a ray's layers let through. */
static tw_spectrum price_layers(const tw_scene *scene, const tw_ray *ray, tw_layer *layers,
                                size_t count, tw_bands bands)
{
    tw_spectrum transmission = tw_spectrum_flat(bands, 1), scratch;
    for (tw_layer *layer = layers; layer < layers + count; layer++) {
        const tw_material *material = scene->materials.items[layer->tag.material];
        layer->thickness_m = counted_thickness_m(scene, ray, layer);
        tw_spectrum_multiply(&transmission,
                             tw_material_layer(material, bands, layer->thickness_m, &scratch));
    }
    return transmission;
}

/* The sample points that the source can see, with their indices. Its own place is the first. */
static tw_status find_ends(const tw_query *query, size_t rays, tw_vec3 *ends, size_t *indices,
                           size_t *count, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    for (size_t i = 0; i < rays; i++)
        ends[i] = tw_along(pose->source_at, query->workspace->sample_points[i],
                           pose->source->settings.source_radius_m);
    bool seen[TW_MAX_RAYS];
    seen[0] = true;
    if (rays > 1)
        TW_TRY(tw_geometry_sees(pose->scene->geometry, query->workspace->caster, pose->source_at,
                                ends + 1, rays - 1, &pose->source->ignored, seen + 1, error));
    *count = 0;
    for (size_t i = 0; i < rays; i++) {
        ends[*count] = ends[i];
        indices[*count] = i;
        *count += seen[i];
    }
    return TW_OK;
}

tw_status tw_trace_walls(const tw_query *query, size_t rays, tw_wall_rays *result, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    const tw_settings *settings = &pose->source->settings;
    tw_layer *layers = query->workspace->layers;
    tw_vec3 ends[TW_MAX_RAYS];
    size_t indices[TW_MAX_RAYS], count = 0;
    tw_ray *cast;
    TW_TRY(find_ends(query, rays, ends, indices, &count, error));
    TW_TRY(tw_geometry_cast(pose->scene->geometry, query->workspace->caster, pose->listener_at,
                            ends, count, &pose->source->ignored, &cast, error));

    tw_bands bands = tw_model_bands(settings);
    tw_spectrum sum = tw_spectrum_flat(bands, 0);
    for (size_t i = 0; i < count; i++) {
        size_t layer_count = tw_find_layers(&cast[i], layers);
        tw_spectrum transmission = price_layers(pose->scene, &cast[i], layers, layer_count, bands);
        if (query->recorder)
            query->recorder->ray(query->recorder->user,
                                 &(tw_ray_record){indices[i], pose->listener_at, ends[i], layers,
                                                  layer_count, &transmission});
        tw_spectrum_cap(&transmission, settings->ray_cap_db);
        tw_spectrum_add(&sum, &transmission, 1);
    }
    /* Divided last, so that rays which are all clear give exactly 1. */
    for (int band = 0; band < bands.count; band++)
        sum.tau[band] /= (double)count;
    *result = (tw_wall_rays){sum, (int)count, cast[0].count > 0};
    return TW_OK;
}
