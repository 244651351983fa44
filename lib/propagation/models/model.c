#include "propagation/models/model.h"

const tw_model *tw_model_of(const tw_settings *settings)
{
    static const tw_model *const models[] = {
        [TW_MODEL_PHYSICAL] = &tw_model_physical, [TW_MODEL_GAME] = &tw_model_game,
        [TW_MODEL_STOCK] = &tw_model_stock,       [TW_MODEL_HEMISPHERE] = &tw_model_hemisphere,
        [TW_MODEL_SHADOW] = &tw_model_shadow,     [TW_MODEL_SOUNDMAP] = &tw_model_soundmap,
    };
    return models[settings->model];
}

bool tw_selection_has_occlusion(const tw_selection *selection)
{
    for (size_t i = 0; i < selection->source_count; i++)
        if (tw_model_of(&selection->sources[i].settings)->has_occlusion)
            return true;
    return false;
}

tw_bands tw_model_bands(const tw_settings *settings)
{
    bool is_fir = tw_model_of(settings)->filter == TW_FILTER_FIR;
    return tw_bands_all(is_fir ? TW_BANDS_THIRD : TW_BANDS_THREE);
}

tw_bands tw_model_measured_bands(const tw_settings *settings, tw_bands bands)
{
    if (tw_bands_are_three(bands) && tw_model_of(settings)->filter != TW_FILTER_FIR)
        bands.kind = TW_BANDS_THREE_CENTRES;
    return bands;
}

void tw_fit_into_mix(tw_spectrum *spectrum, const tw_settings *settings)
{
    tw_spectrum_scale_loss(spectrum, settings->loss_scale);
    tw_spectrum_cap(spectrum, settings->loss_cap_db);
}
