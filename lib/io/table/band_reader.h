/* What wide and long band tables share: a specimen is made from cells with their headings. */
#ifndef TW_IO_TABLE_BAND_READER_H
#define TW_IO_TABLE_BAND_READER_H

#include "io/table/band_table.h"
#include "io/table/delimited.h"

#include <stdint.h>

#define TW_NO_COLUMN SIZE_MAX

typedef struct tw_band_entry {
    const char *heading, *text;
    size_t heading_line, line;
} tw_band_entry;

typedef struct tw_band_reader {
    tw_band_table *table;
    const tw_delimited *grid;
    const char *file_name; /* less its extension; or the sheet that was asked for */
    bool as_gains, zero_is_gap;
    TW_ARRAY(tw_band_entry) entries;
    tw_run *run;
    tw_error *error;
} tw_band_reader;

/* Names the table. Then one of the other two fills it. */
tw_status tw_reader_start(tw_band_reader *r, const char *path);
tw_status tw_reader_read_text(tw_band_reader *r, const char *text, size_t length);
tw_status tw_reader_read_grid(tw_band_reader *r, const tw_delimited *grid);

/* Puts the file and the line before the error. */
void tw_reader_place(const tw_band_reader *r, size_t line);
#define tw_reader_fail(r, line, ...)                                                               \
    (tw_error_set((r)->error, __VA_ARGS__), tw_reader_place(r, line), TW_BAD_INPUT)

tw_status tw_reader_add_entry(tw_band_reader *r, tw_band_entry added);

/* For a cell next to a band's that is not read as one: warns if it may have been meant so. */
void tw_reader_doubt(const tw_band_reader *r, const tw_band_entry *cell);

/* Makes a row of the entries in hand, unless they hold no value. */
tw_status tw_reader_add_specimen(tw_band_reader *r, const char *name, size_t line);

/* Refuses a row whose cells may have slipped: in the wrong column they would still be numbers. */
tw_status tw_reader_check_width(tw_band_reader *r, const tw_delimited_row *row,
                                const tw_delimited_row *header);

/* The column that is headed "name" or the like, or TW_NO_COLUMN. */
size_t tw_reader_name_column(tw_band_reader *r, const tw_delimited_row *header);

#endif
