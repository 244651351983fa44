/* An occlusion model is one file, and one row in model.c. */
#ifndef TW_PROPAGATION_MODELS_MODEL_H
#define TW_PROPAGATION_MODELS_MODEL_H

#include "propagation/query.h"

typedef struct tw_model {
    tw_band_kind usual_bands; /* in which its results are shown */
    tw_filter_kind filter;

    /* The answer comes with the free-field arrival in it, for the model to change. */
    tw_status (*query)(const tw_query *query, tw_answer *answer, tw_error *error);

    /* What it should measure behind one wall of this material. */
    tw_spectrum (*placard)(const tw_material *material, const tw_settings *settings,
                           tw_bands bands);

    bool has_occlusion; /* its answers have an `occlusion` */
    bool needs_map;     /* it answers from the source's `soundmap` */
} tw_model;

extern const tw_model tw_model_physical, tw_model_game, tw_model_stock, tw_model_hemisphere,
    tw_model_shadow, tw_model_soundmap;

const tw_model *tw_model_of(const tw_settings *settings);

/* Whether the model of any of its sources gives an occlusion value. */
bool tw_selection_has_occlusion(const tw_selection *selection);

/* The bands that the model works in: all the thirds for an FIR, and otherwise three. */
tw_bands tw_model_bands(const tw_settings *settings);

/* `bands` as this model's results are measured in them. Three bands span two octaves each for an
 * FIR, and otherwise one octave round each centre. */
tw_bands tw_model_measured_bands(const tw_settings *settings, tw_bands bands);

/* The very last step of a loss: its scale and its cap. */
void tw_fit_into_mix(tw_spectrum *spectrum, const tw_settings *settings);

#endif
