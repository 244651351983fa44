/* A text file as rows of cells, however a spreadsheet or a person saved it: UTF-8, UTF-16 or
 * Windows-1252, any line ends, and tabs, semicolons, commas, bars or spaces between cells. */
#ifndef TW_IO_TABLE_DELIMITED_H
#define TW_IO_TABLE_DELIMITED_H

#include "base/error.h"
#include "base/memory.h"

typedef struct tw_delimited_row {
    size_t line;        /* where it starts, from 1 */
    const char **cells; /* trimmed UTF-8 */
    size_t count;       /* up to the last that is not empty */
    size_t width;       /* with the empty ones at its end */
    const char *text;   /* its first line, as written */
} tw_delimited_row;

/* Empty rows are left out, and comments are set apart: lines that start with "# ", or with '#' and
 * hold no separator. "#1" and "#DIV/0!" can start a row. Markdown's fence is a comment too. */
typedef struct tw_delimited {
    TW_ARRAY(tw_delimited_row) rows;
    TW_ARRAY(tw_delimited_row) comments; /* with only `line` and `text` */
    char separator; /* with ' ', a run of spaces and tabs is one separator, so no cell is empty */
    tw_arena arena;
} tw_delimited;

/* How much of a sheet makes sense as it was split. The caller supplies this, since only it can tell
 * a decimal comma from a comma between cells. */
typedef size_t tw_delimited_score(const tw_delimited *sheet, const void *user);

/* Splits by the separator that scores highest, so that one odd line cannot decide. If all score 0,
 * or `score` is NULL, it splits by commas. The sheet starts as {0} and must be freed either way.
 * `path` is for messages. */
tw_status tw_delimited_parse(const char *path, const char *bytes, size_t length,
                             tw_delimited_score *score, const void *user, tw_delimited *sheet,
                             tw_error *error);
void tw_delimited_free(tw_delimited *sheet);

/* "" beyond the end of the row. */
const char *tw_row_cell(const tw_delimited_row *row, size_t column);

#endif
