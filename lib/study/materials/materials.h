/* `materials`: the placards, sources and properties of materials, as tables and as a figure. */
#ifndef TW_STUDY_MATERIALS_MATERIALS_H
#define TW_STUDY_MATERIALS_MATERIALS_H

#include "base/figure.h"
#include "base/table.h"
#include "material/library.h"

/* Both write the tables `materials`, `losses`, `sources` and `properties`. A catalogue leads with
 * `materials` and keeps the others as detail, and curves lead with `losses`. */
void tw_materials_catalogue(tw_material_list list, tw_bands bands, tw_sink *sink);
void tw_materials_curves(tw_material_list list, tw_bands bands, tw_sink *sink);

/* Starts the figure. A few materials share a panel, and more get one each. */
void tw_materials_figure(tw_material_list list, tw_bands bands, tw_figure *figure);

/* Writes the table `predictions`, if the list holds any predicted material: its surface mass, the
 * coincidence frequency of each leaf, and the mass-air-mass resonance of a double wall. */
void tw_predictions_table(tw_material_list list, tw_sink *sink);

/* Writes the table `sources` alone, so that a job which judges by these placards can cite them. */
void tw_placard_sources(tw_material_list placards, tw_sink *sink);

#endif
