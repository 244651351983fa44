/* Tables of values by frequency band, as people save them: wide, with a row for each specimen, or
 * long, with a row for each band. What could be read in two ways is refused. */
#ifndef TW_IO_TABLE_BAND_TABLE_H
#define TW_IO_TABLE_BAND_TABLE_H

#include "base/index.h"
#include "base/memory.h"
#include "base/run.h"
#include "io/table/band_values.h"

/* A cell that is not a band's, under the heading of its column. */
typedef struct tw_band_property {
    const char *key; /* in lower case, with one '_' for each run of spaces and punctuation */
    const char *text;
} tw_band_property;

/* One specimen: a row of a wide table, or a column of a long one. */
typedef struct tw_band_row {
    const char *name; /* the file's own name, less its extension, if the table gives none */
    size_t line;
    tw_band_values values;
    bool limit[TW_THIRDS];    /* the value was written as a bound, such as ">= 55" */
    bool is_upper[TW_THIRDS]; /* that bound is a ceiling, such as "< 20" */
    const tw_band_property *properties;
    size_t property_count;
} tw_band_row;

typedef struct tw_band_table {
    const char *path;
    TW_ARRAY(tw_band_row) rows; /* at least one, each with a value and a name of its own */
    tw_index places;            /* in `rows`, while they are being read */
    tw_arena arena;
} tw_band_table;

/* Suffixes that settle what a table's numbers mean: their signs are turned, or a 0 is no value. */
#define TW_AS_GAINS "as-gains"
#define TW_ZERO_IS_GAP "zero-is-gap"

/* Whether an argument of the form below starts with the name of a file. */
bool tw_band_table_exists(const char *argument);

/* `argument` is FILE[:SHEET][:NAME][:as-gains][:zero-is-gap], where FILE is text or xlsx and NAME
 * keeps one specimen. The table starts as {0}, and must be freed whether or not these succeed. For
 * a text in memory, `path` is only its name in messages. */
tw_status tw_band_table_read(const char *argument, tw_run *run, tw_band_table *table,
                             tw_error *error);
tw_status tw_band_table_parse(const char *path, const char *text, size_t length,
                              tw_band_table *table, tw_error *error);
void tw_band_table_free(tw_band_table *table);

/* NULL if the row has no such column, or its cell is empty. */
const char *tw_band_row_property(const tw_band_row *row, const char *key);

#endif
