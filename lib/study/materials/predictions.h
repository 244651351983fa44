/* What lies behind predicted materials. */
#ifndef TW_STUDY_MATERIALS_PREDICTIONS_H
#define TW_STUDY_MATERIALS_PREDICTIONS_H

#include "base/table.h"
#include "material/library.h"

/* Writes the table `predictions`, with mass, coincidence and resonance, if the list holds any. */
void tw_predictions_table(tw_material_list list, tw_sink *sink);

#endif
