#include "study/golden/golden_rows.h"

#include "base/text.h"

#include <string.h>

/* A difference that equals the tolerance passes, however its last bits were rounded. */
#define ROUNDING 1e-9

typedef struct comparison {
    tw_golden *golden;
    tw_golden_changes *changes;
    tw_error *error;
} comparison;

/* How closely a tolerance's target names a column: 0 for not at all. */
static int closeness(const char *target, const tw_schema *schema, const tw_column *column)
{
    size_t length = strlen(schema->name);
    if (strncmp(target, schema->name, length) == 0 && target[length] == '.' &&
        strcmp(target + length + 1, column->name) == 0)
        return 3;
    if (strcmp(target, column->name) == 0)
        return 2;
    return column->unit && strcmp(target, column->unit) == 0;
}

/* The closest that is given, and of those the last. Otherwise the last digit that people see. */
static double tolerance_of(const tw_golden *golden, const tw_schema *schema,
                           const tw_column *column)
{
    double amount = column->decimals == TW_AS_NEEDED ? 0 : pow(10, -column->decimals);
    if (column->unit && strcmp(column->unit, "dB") == 0)
        amount = TW_GOLDEN_TOLERANCE_DB;
    int closest = 1;
    for (size_t i = 0; i < golden->tolerances.count; i++) {
        int close = closeness(golden->tolerances.items[i].target, schema, column);
        if (close >= closest) {
            closest = close;
            amount = golden->tolerances.items[i].amount;
        }
    }
    return amount;
}

/* A misspelt tolerance would otherwise be ignored in silence. */
static tw_status check_target(const comparison *work, const tw_golden_tolerance *tolerance,
                              const tw_store *output)
{
    tw_hint hint = {.typed = tolerance->target};
    if (strcmp(tolerance->target, "dB") == 0)
        return TW_OK;
    tw_hint_offer(&hint, "dB");
    for (size_t i = 0; i < output->tables.count; i++) {
        const tw_schema *schema = &output->tables.items[i].schema;
        for (size_t j = 0; j < schema->column_count; j++) {
            if (closeness(tolerance->target, schema, &schema->columns[j]) > 0)
                return TW_OK;
            tw_hint_offer(&hint, schema->columns[j].name);
        }
    }
    return tw_fail(work->error,
                   "%s:%zu: the tolerance's '%s' is no unit or column of these tables%s",
                   work->golden->path, tolerance->line, tolerance->target, tw_hint_text(&hint));
}

static tw_status add(const comparison *work, tw_golden_change change)
{
    return change.where && TW_ARRAY_PUSH(&work->changes->list, change)
               ? TW_OK
               : tw_fail_memory(work->error);
}

static tw_status add_absence(const comparison *work, const char *where, bool in_golden)
{
    return add(work, (tw_golden_change){where, tw_text(in_golden ? "present" : "absent"),
                                        tw_text(in_golden ? "absent" : "present"), NAN, NAN});
}

static tw_status compare_cell(const comparison *work, const tw_schema *schema,
                              const tw_column *column, const char *key, size_t line,
                              const char *recorded, tw_cell actual)
{
    tw_arena *arena = &work->golden->arena;
    const char *today = tw_golden_cell(arena, column, actual);
    if (!today)
        return tw_fail_memory(work->error);
    tw_golden_change change = {NULL, tw_text(recorded), actual, NAN, NAN};
    double tolerance = tolerance_of(work->golden, schema, column), old = 0, now = 0;
    if (column->type == TW_CELL_NUMBER && *recorded) {
        if (!tw_parse_number(recorded, &old))
            return tw_fail(work->error, "%s:%zu: %s should be a number, not '%s'",
                           work->golden->path, line, column->name, recorded);
        change.golden = tw_number(old);
    }
    if (change.golden.type == TW_CELL_NUMBER && tw_parse_number(today, &now))
        change = (tw_golden_change){NULL, change.golden, tw_number(now), now - old, tolerance};

    work->changes->values++;
    if (isinf(tolerance) || strcmp(recorded, today) == 0 ||
        fabs(change.difference) <= tolerance + ROUNDING)
        return TW_OK;
    change.where = tw_arena_printf(arena, "%s[%s].%s", schema->name, key, column->name);
    return add(work, change);
}

/* A column that the golden lacks is not compared, so that a later version may add some. */
static tw_status compare_table(const comparison *work, const tw_golden_table *recorded,
                               const tw_stored_table *actual)
{
    tw_arena *arena = &work->golden->arena;
    const tw_schema *schema = &actual->schema;
    tw_pairing pairing;
    TW_TRY(tw_pair_rows(work->golden, recorded, actual, &pairing, work->error));
    for (size_t i = 0; i < recorded->header.cells.count; i++) {
        const char *name = recorded->header.cells.items[i];
        if (tw_schema_find(schema, name) < 0)
            TW_TRY(add_absence(work, tw_arena_printf(arena, "%s.%s", schema->name, name), true));
    }
    for (size_t row = 0; row < actual->rows.count; row++) {
        const char *key = pairing.actual_keys[row];
        if (pairing.row_in_golden[row] == TW_UNPAIRED) {
            TW_TRY(add_absence(work, tw_arena_printf(arena, "%s[%s]", schema->name, key), false));
            continue;
        }
        const tw_golden_line *line = &recorded->rows.items[pairing.row_in_golden[row]];
        for (size_t i = 0; i < schema->column_count; i++)
            if (schema->columns[i].role == TW_VALUE && pairing.column_in_golden[i] != TW_UNPAIRED)
                TW_TRY(compare_cell(work, schema, &schema->columns[i], key, line->number,
                                    line->cells.items[pairing.column_in_golden[i]],
                                    actual->rows.items[row][i]));
    }
    for (size_t row = 0; row < recorded->rows.count; row++)
        if (!pairing.is_paired[row])
            TW_TRY(add_absence(
                work, tw_arena_printf(arena, "%s[%s]", schema->name, pairing.golden_keys[row]),
                true));
    return TW_OK;
}

tw_status tw_golden_compare(tw_golden *golden, const tw_golden_result *result,
                            tw_golden_changes *changes, tw_error *error)
{
    comparison work = {golden, changes, error};
    if (result->exit_status != golden->exit_status)
        TW_TRY(add(&work, (tw_golden_change){"exit status", tw_number(golden->exit_status),
                                             tw_number(result->exit_status), NAN, NAN}));
    if (result->exit_status >= TW_BAD_INPUT)
        return TW_OK;

    for (size_t i = 0; i < golden->tolerances.count; i++)
        TW_TRY(check_target(&work, &golden->tolerances.items[i], &result->output));
    for (size_t i = 0; i < golden->tables.count; i++) {
        const tw_golden_table *recorded = &golden->tables.items[i];
        const tw_stored_table *actual = tw_store_find(&result->output, recorded->name);
        TW_TRY(actual ? compare_table(&work, recorded, actual)
                      : add_absence(&work, recorded->name, true));
    }
    return TW_OK;
}
