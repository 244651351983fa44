/* Which rows or columns of a band table are positions. A meter's export has other things beside
 * them, and averaging those in would flatter a wall:
 *
 *     Other quantities   times among levels; levels, clarity or correlations among times
 *     Statistics         Lmax, Lmin, L90 or peak beside Leq; EDT and T30 beside T20
 *     Other forms        the same levels in octaves, or A- and C-weighted */
#ifndef TW_STUDY_INSULATION_POSITION_ROWS_H
#define TW_STUDY_INSULATION_POSITION_ROWS_H

#include "io/table/band_table.h"

/* "unweighted", "A-weighted" and "C-weighted", by tw_weighting. */
extern const char *const tw_weighting_names[TW_WEIGHTING_C + 1];

typedef enum tw_row_kind { TW_ROWS_OF_LEVELS, TW_ROWS_OF_BACKGROUND, TW_ROWS_OF_TIMES } tw_row_kind;

/* Removes the rows that are no positions, and leaves at least one. Fails where it cannot tell. */
tw_status tw_keep_position_rows(tw_band_table *table, tw_row_kind kind, tw_run *run,
                                tw_error *error);

#endif
