/* A golden is a snapshot test: a command, the tables that it gave, and how far their numbers may
 * move. docs/goldens.md gives the format.
 *
 * The program writes the exit status and the lines of the tables. Everything else in the file is
 * the user's. It is kept verbatim, attached to the program's next line, so that a comment stays
 * with its row when the golden is rewritten. */
#ifndef TW_STUDY_GOLDEN_GOLDEN_H
#define TW_STUDY_GOLDEN_GOLDEN_H

#include "base/run.h"
#include "base/store.h"
#include "io/words.h"

#define TW_GOLDEN_EXTENSION ".golden"
#define TW_GOLDEN_TOLERANCE_DB 0.01
enum { TW_GOLDEN_FORMAT = 1 };

/* A line that the program writes, with the user's text round it. */
typedef struct tw_golden_line {
    size_t number;
    const char *above;   /* the user's lines, each with its line end */
    const char *comment; /* at the end of this line */
    tw_words cells;
} tw_golden_line;

typedef struct tw_golden_table {
    const char *name;
    tw_golden_line title, header; /* a number of 0 means that the file lacks the line */
    TW_ARRAY(tw_golden_line) rows;
} tw_golden_table;

typedef struct tw_golden_tolerance {
    const char *target; /* a unit, a column, or TABLE.COLUMN */
    double amount;      /* INFINITY for any change at all, also of text */
    size_t line;
} tw_golden_tolerance;

typedef struct tw_golden {
    const char *path;
    TW_ARRAY(tw_words) before; /* commands that make its inputs */
    tw_words command;
    TW_ARRAY(tw_golden_tolerance) tolerances;
    int exit_status;
    tw_golden_line exit_line;
    TW_ARRAY(tw_golden_table) tables; /* as `tables:` lists them */
    const char *below;                /* the user's lines after the last row */
    tw_arena arena;
} tw_golden;

/* The golden starts as {0}, and must be freed whether or not these succeed. The lines of its
 * tables may still be missing. */
tw_status tw_golden_read(const char *path, tw_run *run, tw_golden *golden, tw_error *error);
tw_status tw_golden_parse(const char *path, const char *text, tw_golden *golden, tw_error *error);
void tw_golden_free(tw_golden *golden);

/* What a golden's command gives when it is run again. */
typedef struct tw_golden_result {
    int exit_status;
    tw_error error; /* if the status is above 1 */
    tw_store output;
} tw_golden_result;

/* One difference between a golden and a result. Its texts live in the golden's arena or in the
 * result. */
typedef struct tw_golden_change {
    const char *where;
    tw_cell golden, actual;
    double difference, tolerance; /* NaN unless both are numbers */
} tw_golden_change;

typedef struct tw_golden_changes {
    TW_ARRAY(tw_golden_change) list;
    size_t values; /* that were compared */
} tw_golden_changes;

/* Fails only if the golden is damaged. */
tw_status tw_golden_compare(tw_golden *golden, const tw_golden_result *result,
                            tw_golden_changes *changes, tw_error *error);

/* Writes the golden again, with the result in place of what it recorded. */
tw_status tw_golden_write(tw_golden *golden, const tw_golden_result *result, FILE *stream,
                          tw_error *error);

#endif
