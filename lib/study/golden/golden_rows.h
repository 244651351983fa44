/* Pairing a golden's rows and columns with today's, for comparing and for rewriting. */
#ifndef TW_STUDY_GOLDEN_GOLDEN_ROWS_H
#define TW_STUDY_GOLDEN_GOLDEN_ROWS_H

#include "study/golden/golden.h"

enum { TW_UNPAIRED = -1 };

/* Rows pair by their key columns, and rows with equal keys in their order. */
typedef struct tw_pairing {
    ptrdiff_t *column_in_golden;             /* for each of today's columns */
    ptrdiff_t *row_in_golden;                /* for each of today's rows */
    bool *is_paired;                         /* for each of the golden's rows */
    const char **actual_keys, **golden_keys; /* as "glass, 125" */
} tw_pairing;

/* Its arrays live in the golden's arena. */
tw_status tw_pair_rows(tw_golden *golden, const tw_golden_table *recorded,
                       const tw_stored_table *actual, tw_pairing *pairing, tw_error *error);

/* A cell as a golden holds it, or NULL when memory runs out. */
const char *tw_golden_cell(tw_arena *arena, const tw_column *column, tw_cell cell);

#endif
