/* What the sinks of report/format.h share. Each format fills in a tw_printer_type. */
#ifndef TW_REPORT_PRINTER_H
#define TW_REPORT_PRINTER_H

#include "base/store.h"
#include "report/format.h"

typedef struct tw_printer tw_printer;

/* A format gets each table as it starts, and then its rows. */
typedef struct tw_printer_type {
    void (*table)(tw_printer *printer);
    void (*row)(tw_printer *printer, const tw_cell *cells);
    void (*end)(tw_printer *printer);
} tw_printer_type;

struct tw_printer {
    tw_sink sink;
    const tw_printer_type *type;
    tw_format_options options;
    tw_store kept;           /* settings and remarks */
    const tw_schema *schema; /* of the table that is being printed */
    size_t tables, rows;     /* printed so far, in all and in this table */
    TW_ARRAY(const char *) table_names;

    /* Only for the formats that align their columns. */
    tw_store batch; /* the tables and rows that are not yet printed */
    size_t *widths; /* of the columns so far, while a table goes on from batch to batch */
    bool has_shown_table;
};

extern const tw_printer_type tw_aligned_printer, tw_csv_printer, tw_json_printer;

/* Returns `text`; or, if it is NULL for want of memory, fails the sink and returns "". */
const char *tw_printer_require(tw_printer *printer, const char *text);

/* Notes and then the verdict, a line each, for a terminal. */
void tw_print_remarks(tw_printer *printer, FILE *stream, bool colour);

#endif
