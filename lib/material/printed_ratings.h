/* Checks the ratings that a sheet prints against its bands. A mismatch means a wrong row, a
 * mistyped band or a hopeful brochure. */
#ifndef TW_MATERIAL_PRINTED_RATINGS_H
#define TW_MATERIAL_PRINTED_RATINGS_H

#include "io/table/band_table.h"

/* Knows Rw, C, Ctr, STC and OITC, alone or as "Rw + Ctr" and "Rw (C; Ctr)". Bands in whole dB may
 * have been rounded after they were rated, and octaves hide their thirds; it allows for both. */
void tw_warn_if_misrated(const char *path, const tw_band_row *row, tw_run *run);

#endif
