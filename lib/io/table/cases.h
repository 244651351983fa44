/* A table with a header and then one case to a row, in any form that io/table/delimited.h reads. */
#ifndef TW_IO_TABLE_CASES_H
#define TW_IO_TABLE_CASES_H

#include "base/run.h"
#include "io/table/delimited.h"

typedef struct tw_cases {
    const char *path;
    tw_delimited sheet;
    const tw_delimited_row *header;
    const char **keys; /* its headings, as tw_cell_key gives them */
    const tw_delimited_row *rows;
    size_t count; /* at least 1 */
    bool has_decimal_commas;
} tw_cases;

/* The header is the first row with all of `required`, which ends with NULL; titles may stand above.
 * The table starts as {0}, and must be freed whether or not this succeeds. */
tw_status tw_cases_read(const char *path, const char *const *required, tw_run *run, tw_cases *cases,
                        tw_error *error);
void tw_cases_free(tw_cases *cases);

/* A column's index, or -1. */
int tw_cases_column(const tw_cases *cases, const char *key);

/* Also reads "inf" and "-inf", so the caller checks the range. */
tw_status tw_cases_number(const tw_cases *cases, size_t row, int column, double *number,
                          tw_error *error);

#endif
