/* Asking a source's occlusion model: the way into propagation.
 *
 * A model is one file here and one row in model.c. Its name and traits are a row in
 * scene/settings.c, where the folders below this one can read them. */
#ifndef TW_PROPAGATION_MODELS_MODEL_H
#define TW_PROPAGATION_MODELS_MODEL_H

#include "propagation/query.h"
#include "propagation/rays/layers.h"

tw_status tw_propagate(const tw_query *query, tw_answer *answer, tw_error *error);

/* The same, while a recorder listens. */
tw_status tw_explain(const tw_query *query, const tw_recorder *recorder, tw_answer *answer,
                     tw_error *error);

/* What the model should measure behind one wall of this material. One that knows no materials is
 * held to the lab's own figures, so that `check` shows how far it is from them. */
tw_spectrum tw_model_placard(const tw_material *material, const tw_settings *settings,
                             tw_bands bands);

/* Whether the model of any of its sources gives an occlusion value. */
bool tw_selection_has_occlusion(const tw_selection *selection);

/* The answer comes with the free-field arrival in it, for the model to change. */
typedef tw_status tw_model_query(const tw_query *query, tw_answer *answer, tw_error *error);
tw_model_query tw_query_physical, tw_query_stock, tw_query_hemisphere, tw_query_shadow,
    tw_query_soundmap;

#endif
