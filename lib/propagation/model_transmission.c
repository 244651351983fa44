/* The two models that price walls by their materials.
 *
 * `physical` keeps the lab's losses, in thirds. `game` folds each material to three bands first,
 * caps each ray for flanking, and at the very end halves the loss and caps it. Those caps and that
 * scale are settings, so only the bands and the filter tell the two apart here. */
#include "propagation/model.h"
#include "propagation/walls.h"

static void fit_into_mix(tw_spectrum *spectrum, const tw_settings *settings)
{
    tw_spectrum_scale_loss(spectrum, settings->loss_scale);
    tw_spectrum_cap(spectrum, settings->loss_cap_db);
}

static tw_status query_transmission(const tw_query *query, tw_answer *answer, tw_error *error)
{
    const tw_settings *settings = &query->pose.source->settings;
    tw_wall_rays walls;
    TW_TRY(tw_trace_walls(query, settings->rays, &walls, error));
    fit_into_mix(&walls.transmission, settings);
    answer->arrivals.items[0].spectrum = walls.transmission;
    answer->condition = walls.line_is_blocked ? TW_OBSTRUCTED : TW_CLEAR;
    answer->rays = walls.count;
    return TW_OK;
}

static tw_spectrum treated_placard(const tw_material *material, const tw_settings *settings,
                                   tw_bands bands)
{
    tw_spectrum placard = tw_material_spectrum(material, tw_model_bands(settings));
    tw_spectrum_cap(&placard, settings->ray_cap_db);
    fit_into_mix(&placard, settings);
    return tw_spectrum_fold(&placard, bands);
}

const tw_model tw_model_physical = {TW_BANDS_OCTAVE, TW_FILTER_FIR, query_transmission,
                                    treated_placard};

const tw_model tw_model_game = {TW_BANDS_THREE, TW_FILTER_THREE_BAND, query_transmission,
                                treated_placard};
