/* The two models that price walls by their materials, and doorways and screens by diffraction.
 *
 * `physical` keeps the lab's losses, in thirds. `game` folds each material to three bands first,
 * caps each ray for flanking, and at the very end halves the loss and caps it. Those caps and that
 * scale are settings, so only the bands and the filter tell the two apart here. */
#include "propagation/models/model.h"
#include "propagation/paths/transmission.h"

static tw_status query_transmission(const tw_query *query, tw_answer *answer, tw_error *error)
{
    int count = query->pose.source->settings.rays;
    tw_wall_ray *rays = query->workspace->rays;
    tw_routes routes;
    tw_screening screening;
    TW_TRY(tw_cast_wall_rays(query, NULL, count, rays, error));
    TW_TRY(tw_find_routes(query, &routes, error));
    /* Three bands could not hold a comb, so `game` keeps to one voice for each source. */
    tw_arrivals *apart = answer->filter == TW_FILTER_FIR ? &answer->arrivals : NULL;
    TW_TRY(tw_find_screening(query, routes.count > 0, &screening, apart, error));
    tw_combine(&query->pose, rays, &routes, &screening, answer);
    for (int i = 0; i < count; i++)
        answer->rays += rays[i].is_seen;
    return TW_OK;
}

static tw_spectrum treated_placard(const tw_material *material, const tw_settings *settings,
                                   tw_bands bands)
{
    tw_spectrum placard = tw_material_spectrum(material, tw_model_bands(settings));
    tw_spectrum_cap(&placard, settings->ray_cap_db);
    tw_fit_into_mix(&placard, settings);
    return tw_spectrum_fold(&placard, bands);
}

const tw_model tw_model_physical = {TW_BANDS_OCTAVE, TW_FILTER_FIR, query_transmission,
                                    treated_placard, .has_occlusion = false};

const tw_model tw_model_game = {TW_BANDS_THREE, TW_FILTER_THREE_BAND, query_transmission,
                                treated_placard, .has_occlusion = false};
