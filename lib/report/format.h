/* Sinks that print tables: text and Markdown for people, CSV and JSON for programs. */
#ifndef TW_REPORT_FORMAT_H
#define TW_REPORT_FORMAT_H

#include "base/run.h"
#include "base/store.h"

#include <stdio.h>

typedef enum tw_format {
    TW_FORMAT_TEXT,
    TW_FORMAT_CSV,
    TW_FORMAT_JSON,
    TW_FORMAT_MARKDOWN
} tw_format;

/* In that order, and then NULL. */
extern const char *const tw_format_names[];

tw_status tw_format_parse(const char *name, tw_format *format, tw_error *error);

/* The streams and texts must outlive the sink. */
typedef struct tw_format_options {
    tw_format format;
    FILE *stream;
    const char *command; /* "check" */
    const char *table;   /* the only table to print, or NULL; finishing fails if it never came */
    bool colour;         /* for verdicts in text */
    FILE *remarks;       /* for the notes and verdict that CSV cannot hold, or NULL to drop them */
} tw_format_options;

/* CSV and JSON print each row as it comes; text and Markdown print a very long table in batches,
 * and all else on tw_sink_finish, which also flushes the stream. A failed write is
 * TW_BAD_ENVIRONMENT. End with tw_sink_destroy. */
tw_status tw_format_sink_create(const tw_format_options *options, tw_sink **sink, tw_error *error);

/* One line each, for a writer that has no sink. */
void tw_csv_header(FILE *stream, const tw_schema *schema);
void tw_csv_row(FILE *stream, const tw_schema *schema, const tw_cell *cells);

/* Writes a result's main table to a file. */
tw_status tw_save_csv(const tw_store *result, const char *path, tw_run *run, tw_error *error);

#endif
