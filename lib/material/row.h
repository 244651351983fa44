/* A row of a band table as a material. The columns are listed in docs/materials.md. */
#ifndef TW_MATERIAL_ROW_H
#define TW_MATERIAL_ROW_H

#include "io/table/band_table.h"
#include "material/material.h"

/* The spec's texts are the table's. The caller adds the place to an error. */
tw_status tw_material_spec_from_row(const tw_band_table *table, const tw_band_row *row, tw_run *run,
                                    tw_material_spec *spec, tw_error *error);

#endif
