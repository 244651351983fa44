/* Tables of values by frequency band, in either layout that people save them in:
 *
 *     wide: a row for each specimen        long: a row for each band
 *       name,  125, 250, 500                 Hz,  glass, door
 *       glass,  18,  23,  30                 125,    18,   14
 *       door,   14,  18,  21                 250,    23,   18
 *
 * Titles, units and footnotes are passed over. What could be read in two ways is refused.
 * io/table/band_file.h reads such a table from a file or a workbook. */
#ifndef TW_IO_TABLE_BAND_TABLE_H
#define TW_IO_TABLE_BAND_TABLE_H

#include "base/memory.h"
#include "base/run.h"
#include "io/table/band_values.h"
#include "io/table/delimited.h"
#include "io/table/heading.h"

/* A cell that is not a band's, under the heading of its column. */
typedef struct tw_band_property {
    const char *key; /* in lower case, with one '_' for each run of spaces and punctuation */
    const char *text;
    tw_heading heading;
} tw_band_property;

/* One specimen: a row of a wide table, or a column of a long one. */
typedef struct tw_band_row {
    const char *name; /* the file's own name, less its extension, if the table gives none */
    size_t line;
    tw_heading heading; /* from its name, its row of units or its cells; no value is converted */
    tw_band_values values;
    const char *notes[TW_THIRDS]; /* from a long table's column of notes, or NULL */
    bool limit[TW_THIRDS];        /* the value was written as a bound, such as ">= 55" */
    bool is_upper[TW_THIRDS];     /* that bound is a ceiling, such as "< 20" */
    const tw_band_property *properties;
    size_t property_count;
} tw_band_row;

typedef struct tw_band_table {
    const char *path;
    TW_ARRAY(tw_band_row) rows; /* at least one, each with a value and a name of its own */
    tw_arena arena;
} tw_band_table;

typedef struct tw_band_options {
    const char *sheet_name;   /* within a workbook, for messages; or NULL */
    const char *default_name; /* for a specimen that has none; NULL takes the file's */
    bool as_gains;            /* the numbers are gains, so their signs are reversed */
    bool zero_is_gap;         /* 0 stands for a band that was not measured */
} tw_band_options;

/* Whether a row or a column holds the labels of bands. It serves as a tw_delimited_test. */
bool tw_has_band_labels(const tw_delimited *sheet);

/* These read cells, or delimited text in memory, and open no file: `path` is only a name. The table
 * starts as {0}, and must be freed whether or not they succeed. */
tw_status tw_band_table_from_sheet(const char *path, const tw_delimited *sheet,
                                   tw_band_options options, tw_run *run, tw_band_table *table,
                                   tw_error *error);
tw_status tw_band_table_parse(const char *path, const char *text, size_t length,
                              tw_band_table *table, tw_error *error);

void tw_band_table_free(tw_band_table *table);

/* NULL if the row has no such column, or its cell is empty. */
const char *tw_band_row_property(const tw_band_row *row, const char *key);

#endif
