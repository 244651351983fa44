/* Results as named tables, pushed row by row to a sink. A job that writes to a sink thereby gets
 * every output format, and holds no more than a row in memory.
 *
 *     job --> tw_sink_setting ...                     +--> text, CSV, JSON (report/format.h)
 *             tw_sink_table, tw_sink_row ... --> sink +--> memory (base/store.h)
 *             tw_sink_remark ...                      +--> several sinks (base/tee.h)
 */
#ifndef TW_BASE_TABLE_H
#define TW_BASE_TABLE_H

#include "base/digits.h"
#include "base/error.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum tw_cell_type { TW_CELL_EMPTY, TW_CELL_TEXT, TW_CELL_NUMBER } tw_cell_type;

typedef struct tw_cell {
    tw_cell_type type;
    union {
        const char *text;
        double number;
    };
} tw_cell;

static inline tw_cell tw_empty(void)
{
    return (tw_cell){.type = TW_CELL_EMPTY};
}

/* NULL is an empty cell. */
static inline tw_cell tw_text(const char *text)
{
    return text ? (tw_cell){.type = TW_CELL_TEXT, .text = text} : tw_empty();
}

/* NaN and infinity are empty cells, so neither can reach an output. */
static inline tw_cell tw_number(double number)
{
    return isfinite(number) ? (tw_cell){.type = TW_CELL_NUMBER, .number = number} : tw_empty();
}

typedef enum tw_column_role {
    TW_VALUE,
    TW_KEY,     /* the keys together tell a row from every other */
    TW_VOLATILE /* differs from run to run or between machines: timings and paths */
} tw_column_role;

typedef struct tw_column {
    const char *name;
    tw_column_role role;
    tw_cell_type type;
    const char *unit; /* "dB", "m", "deg", "s", "Hz", or NULL */
    int decimals;     /* shown to people; CSV and JSON carry more */
} tw_column;

// clang-format off
#define TW_TEXT_COLUMN(name, role) {name, role, TW_CELL_TEXT, NULL, 0}
#define TW_COUNT_COLUMN(name, role) {name, role, TW_CELL_NUMBER, NULL, TW_AS_NEEDED}
#define TW_VALUE_COLUMN(name, unit, decimals) {name, TW_VALUE, TW_CELL_NUMBER, unit, decimals}
#define TW_DB_COLUMN(name) TW_VALUE_COLUMN(name, "dB", 2)
#define TW_BAND_COLUMN {"band_hz", TW_KEY, TW_CELL_NUMBER, "Hz", TW_AS_NEEDED}
#define TW_TIME_COLUMN(decimals) {"time_s", TW_KEY, TW_CELL_NUMBER, "s", decimals}
// clang-format on

typedef struct tw_schema {
    const char *name;
    const tw_column *columns;
    size_t column_count;
    bool detail; /* too long for people to read unasked: text shows it only by name */
} tw_schema;

/* The index of a column, or -1. */
int tw_schema_find(const tw_schema *schema, const char *name);

/* A sentence beside the tables. */
typedef enum tw_remark { TW_REMARK_NOTE, TW_REMARK_PASSED, TW_REMARK_FAILED } tw_remark;

typedef struct tw_sink tw_sink;

/* What a kind of sink implements. Any but `table` and `row` may be NULL. Pointers are good only
 * during the call, except that a schema lasts until its last row. */
typedef struct tw_sink_type {
    void (*setting)(tw_sink *sink, const char *key, tw_cell value);
    bool (*table)(tw_sink *sink, const tw_schema *schema);
    void (*row)(tw_sink *sink, const tw_cell *cells);
    void (*remark)(tw_sink *sink, tw_remark kind, const char *text);
    void (*finish)(tw_sink *sink);
    void (*destroy)(tw_sink *sink);
} tw_sink_type;

/* The first member of every sink. The first failure sticks, later calls do nothing, and
 * tw_sink_finish reports it; a long job may watch `status` to stop early. */
struct tw_sink {
    const tw_sink_type *type;
    bool wants_rows;
    bool out_of_tolerance; /* a TW_REMARK_FAILED has been made */
    tw_status status;
    tw_error error;
};

/* Something that shaped the results. Settings come before the first table. */
void tw_sink_setting(tw_sink *sink, const char *key, tw_cell value);

/* Starts a table; the first is the main one. False means that its rows would be dropped. */
bool tw_sink_table(tw_sink *sink, const tw_schema *schema);

/* One cell for each column of the latest table. */
void tw_sink_row(tw_sink *sink, const tw_cell *cells);
#define TW_ROW(sink, ...) tw_sink_row(sink, (const tw_cell[]){__VA_ARGS__})

void tw_sink_remark(tw_sink *sink, tw_remark kind, const char *format, ...) TW_PRINTF(3);

tw_status tw_sink_finish(tw_sink *sink, tw_error *error);
void tw_sink_destroy(tw_sink *sink);

#endif
