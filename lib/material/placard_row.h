/* From one specimen of a band table to a material: its properties in their units, its limits and
 * notes, and a check of the ratings that the sheet prints. docs/materials.md lists the columns. */
#ifndef TW_MATERIAL_PLACARD_ROW_H
#define TW_MATERIAL_PLACARD_ROW_H

#include "io/table/band_table.h"
#include "material/material.h"

/* The spec's texts are the table's. The caller adds the place to an error. */
tw_status tw_spec_from_row(const tw_band_table *table, const tw_band_row *row, tw_run *run,
                           tw_material_spec *spec, tw_error *error);

#endif
