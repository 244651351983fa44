#include "propagation/models/model.h"

static tw_model_query *const queries[] = {
    [TW_MODEL_PHYSICAL] = tw_query_physical, [TW_MODEL_GAME] = tw_query_physical,
    [TW_MODEL_STOCK] = tw_query_stock,       [TW_MODEL_HEMISPHERE] = tw_query_hemisphere,
    [TW_MODEL_SHADOW] = tw_query_shadow,     [TW_MODEL_SOUNDMAP] = tw_query_soundmap,
};

tw_status tw_propagate(const tw_query *query, tw_answer *answer, tw_error *error)
{
    tw_query lifted = *query;
    TW_TRY(tw_query_begin(&lifted, answer, error));
    return queries[query->pose.source->settings.model](&lifted, answer, error);
}

tw_status tw_explain(const tw_query *query, const tw_recorder *recorder, tw_answer *answer,
                     tw_error *error)
{
    tw_query recorded = *query;
    recorded.recorder = recorder;
    return tw_propagate(&recorded, answer, error);
}

tw_spectrum tw_model_placard(const tw_material *material, const tw_settings *settings,
                             tw_bands bands)
{
    tw_bands working = tw_model_of(settings)->has_occlusion ? tw_bands_all(TW_BANDS_THIRD)
                                                            : tw_model_bands(settings);
    tw_spectrum placard = tw_material_spectrum(material, working);
    tw_spectrum_cap(&placard, settings->ray_cap_db);
    tw_scale_and_cap(&placard, settings);
    return tw_spectrum_fold(&placard, bands);
}

bool tw_selection_has_occlusion(const tw_selection *selection)
{
    for (size_t i = 0; i < selection->source_count; i++)
        if (tw_model_of(&selection->sources[i].settings)->has_occlusion)
            return true;
    return false;
}
