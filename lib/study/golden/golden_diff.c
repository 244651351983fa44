/* Matches a golden's rows with those of a result, to compare the two or to rewrite the golden. */
#include "study/golden/golden.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { UNMATCHED = -1 };

/* Which of a golden's rows and columns correspond to those of the actual table. Columns match by
 * name, and rows by their key columns. Rows with equal keys match in their order. */
typedef struct row_matching {
    ptrdiff_t *column_in_golden;             /* for each actual column */
    ptrdiff_t *row_in_golden;                /* for each actual row */
    bool *is_matched;                        /* for each of the golden's rows */
    const char **actual_keys, **golden_keys; /* as "glass, 125" */
} row_matching;

/* A cell as a golden holds it, or NULL when memory runs out. */
static const char *cell_text(tw_arena *arena, const tw_column *column, tw_cell cell)
{
    if (cell.type == TW_CELL_NUMBER)
        return tw_arena_strdup(arena, tw_digits_fine(cell.number, column->decimals).text);
    return cell.type == TW_CELL_TEXT ? cell.text : "";
}

/* Joins a row's key cells into one text. A key column that the golden lacks is left out. */
static const char *key_of(tw_arena *arena, const tw_schema *schema, const row_matching *matching,
                          const tw_cell *cells)
{
    const char *key = "";
    for (size_t i = 0, count = 0; key && i < schema->column_count; i++) {
        if (schema->columns[i].role != TW_KEY || matching->column_in_golden[i] == UNMATCHED)
            continue;
        const char *text = cell_text(arena, &schema->columns[i], cells[i]);
        key = text ? tw_arena_printf(arena, "%s%s%s", key, count++ ? ", " : "", text) : NULL;
    }
    return key;
}

/* The same for a line of the golden. Numbers are parsed and printed again, so that 125.0 is the key
 * 125. */
static const char *key_of_line(tw_arena *arena, const tw_schema *schema,
                               const row_matching *matching, const tw_golden_line *line)
{
    tw_cell *cells = tw_arena_alloc(arena, schema->column_count, sizeof *cells);
    for (size_t i = 0; cells && i < schema->column_count; i++) {
        if (matching->column_in_golden[i] == UNMATCHED)
            continue;
        const char *text = line->cells.items[matching->column_in_golden[i]];
        double number;
        bool is_number =
            schema->columns[i].type == TW_CELL_NUMBER && tw_parse_number(text, &number);
        cells[i] = is_number ? tw_number(number) : tw_text(text);
    }
    return cells ? key_of(arena, schema, matching, cells) : NULL;
}

/* Equal keys are ordered by address, which makes the sort stable. */
static int compare_keys(const void *a, const void *b)
{
    const char *const *left = *(const char *const *const *)a;
    const char *const *right = *(const char *const *const *)b;
    int order = strcmp(*left, *right);
    return order != 0 ? order : left < right ? -1 : 1;
}

/* Pointers to the keys, in the keys' order. */
static const char ***sort_keys(tw_arena *arena, const char **keys, size_t count)
{
    const char ***sorted = tw_arena_alloc(arena, count, sizeof *sorted);
    for (size_t i = 0; sorted && i < count; i++) {
        if (!keys[i])
            return NULL;
        sorted[i] = &keys[i];
    }
    if (sorted)
        qsort(sorted, count, sizeof *sorted, compare_keys);
    return sorted;
}

static void match_columns(const tw_golden_table *recorded, const tw_schema *schema,
                          row_matching *matching)
{
    for (size_t i = 0; i < schema->column_count; i++)
        matching->column_in_golden[i] = UNMATCHED;
    for (size_t i = recorded->header.cells.count; i-- > 0;) {
        int column = tw_schema_find(schema, recorded->header.cells.items[i]);
        if (column >= 0)
            matching->column_in_golden[column] = (ptrdiff_t)i;
    }
}

/* A sort-merge join on the keys, which takes O(n log n) time for a long table. The arrays live in
 * the golden's arena. */
static tw_status match_rows(tw_golden *golden, const tw_golden_table *recorded,
                            const tw_stored_table *actual, row_matching *matching, tw_error *error)
{
    tw_arena *arena = &golden->arena;
    const tw_schema *schema = &actual->schema;
    size_t actual_count = actual->rows.count, golden_count = recorded->rows.count;
    *matching = (row_matching){tw_arena_alloc(arena, schema->column_count, sizeof(ptrdiff_t)),
                               tw_arena_alloc(arena, actual_count, sizeof(ptrdiff_t)),
                               tw_arena_alloc(arena, golden_count, sizeof(bool)),
                               tw_arena_alloc(arena, actual_count, sizeof(const char *)),
                               tw_arena_alloc(arena, golden_count, sizeof(const char *))};
    if (!matching->column_in_golden || !matching->row_in_golden || !matching->is_matched ||
        !matching->actual_keys || !matching->golden_keys)
        return tw_fail_memory(error);

    match_columns(recorded, schema, matching);
    for (size_t i = 0; i < actual_count; i++)
        matching->actual_keys[i] = key_of(arena, schema, matching, actual->rows.items[i]);
    for (size_t i = 0; i < golden_count; i++)
        matching->golden_keys[i] = key_of_line(arena, schema, matching, &recorded->rows.items[i]);
    const char ***sorted_actual = sort_keys(arena, matching->actual_keys, actual_count);
    const char ***sorted_golden = sort_keys(arena, matching->golden_keys, golden_count);
    if (!sorted_actual || !sorted_golden)
        return tw_fail_memory(error);

    for (size_t i = 0, j = 0; i < actual_count; i++) {
        while (j < golden_count && strcmp(*sorted_golden[j], *sorted_actual[i]) < 0)
            j++;
        ptrdiff_t row = UNMATCHED;
        if (j < golden_count && strcmp(*sorted_golden[j], *sorted_actual[i]) == 0) {
            row = sorted_golden[j++] - matching->golden_keys;
            matching->is_matched[row] = true;
        }
        matching->row_in_golden[sorted_actual[i] - matching->actual_keys] = row;
    }
    return TW_OK;
}

/* Comparing. */

/* A difference that equals the tolerance passes, however its last bits were rounded. */
#define ROUNDING 1e-9

typedef struct comparison {
    tw_golden *golden;
    tw_golden_changes *changes;
    tw_error *error;
} comparison;

/* How specifically a tolerance's target names a column: 3 as TABLE.COLUMN, 2 by its name, 1 by its
 * unit, and 0 not at all. */
static int specificity(const char *target, const tw_schema *schema, const tw_column *column)
{
    size_t length = strlen(schema->name);
    if (strncmp(target, schema->name, length) == 0 && target[length] == '.' &&
        strcmp(target + length + 1, column->name) == 0)
        return 3;
    if (strcmp(target, column->name) == 0)
        return 2;
    return column->unit && strcmp(target, column->unit) == 0;
}

/* The most specific tolerance wins, and among equals the last. Without one, a value in dB has the
 * default, and any other may move by the last digit that the text format shows. */
static double tolerance_of(const tw_golden *golden, const tw_schema *schema,
                           const tw_column *column)
{
    double amount = column->decimals == TW_AS_NEEDED ? 0 : pow(10, -column->decimals);
    if (column->unit && strcmp(column->unit, "dB") == 0)
        amount = TW_GOLDEN_TOLERANCE_DB;
    int best = 1;
    for (size_t i = 0; i < golden->tolerances.count; i++) {
        int rank = specificity(golden->tolerances.items[i].target, schema, column);
        if (rank >= best) {
            best = rank;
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
            if (specificity(tolerance->target, schema, &schema->columns[j]) > 0)
                return TW_OK;
            tw_hint_offer(&hint, schema->columns[j].name);
        }
    }
    return tw_fail(work->error,
                   "%s:%zu: the tolerance's '%s' is no unit or column of these tables%s",
                   work->golden->path, tolerance->line, tolerance->target, tw_hint_text(&hint));
}

static tw_status add_change(const comparison *work, tw_golden_change change)
{
    return change.where && TW_ARRAY_PUSH(&work->changes->list, change)
               ? TW_OK
               : tw_fail_memory(work->error);
}

static tw_status add_absence(const comparison *work, const char *where, bool in_golden)
{
    return add_change(work,
                      (tw_golden_change){where, tw_text(in_golden ? "present" : "absent"),
                                         tw_text(in_golden ? "absent" : "present"), NAN, NAN});
}

static tw_status compare_cell(const comparison *work, const tw_schema *schema,
                              const tw_column *column, const char *key, size_t line,
                              const char *recorded, tw_cell actual)
{
    tw_arena *arena = &work->golden->arena;
    const char *actual_text = cell_text(arena, column, actual);
    if (!actual_text)
        return tw_fail_memory(work->error);
    tw_golden_change change = {NULL, tw_text(recorded), actual, NAN, NAN};
    double tolerance = tolerance_of(work->golden, schema, column), recorded_value = 0,
           actual_value = 0;
    if (column->type == TW_CELL_NUMBER && *recorded) {
        if (!tw_parse_number(recorded, &recorded_value))
            return tw_fail(work->error, "%s:%zu: %s should be a number, not '%s'",
                           work->golden->path, line, column->name, recorded);
        change.golden = tw_number(recorded_value);
    }
    if (change.golden.type == TW_CELL_NUMBER && tw_parse_number(actual_text, &actual_value))
        change = (tw_golden_change){NULL, change.golden, tw_number(actual_value),
                                    actual_value - recorded_value, tolerance};

    work->changes->values++;
    if (isinf(tolerance) || strcmp(recorded, actual_text) == 0 ||
        fabs(change.difference) <= tolerance + ROUNDING)
        return TW_OK;
    change.where = tw_arena_printf(arena, "%s[%s].%s", schema->name, key, column->name);
    return add_change(work, change);
}

/* A column that the golden lacks is not compared, so that a later version may add some. */
static tw_status compare_table(const comparison *work, const tw_golden_table *recorded,
                               const tw_stored_table *actual)
{
    tw_arena *arena = &work->golden->arena;
    const tw_schema *schema = &actual->schema;
    row_matching matching;
    TW_TRY(match_rows(work->golden, recorded, actual, &matching, work->error));
    for (size_t i = 0; i < recorded->header.cells.count; i++) {
        const char *name = recorded->header.cells.items[i];
        if (tw_schema_find(schema, name) < 0)
            TW_TRY(add_absence(work, tw_arena_printf(arena, "%s.%s", schema->name, name), true));
    }
    for (size_t row = 0; row < actual->rows.count; row++) {
        const char *key = matching.actual_keys[row];
        if (matching.row_in_golden[row] == UNMATCHED) {
            TW_TRY(add_absence(work, tw_arena_printf(arena, "%s[%s]", schema->name, key), false));
            continue;
        }
        const tw_golden_line *line = &recorded->rows.items[matching.row_in_golden[row]];
        assert(line->cells.count == recorded->header.cells.count);
        for (size_t i = 0; i < schema->column_count; i++)
            if (schema->columns[i].role == TW_VALUE && matching.column_in_golden[i] != UNMATCHED)
                TW_TRY(compare_cell(work, schema, &schema->columns[i], key, line->number,
                                    line->cells.items[matching.column_in_golden[i]],
                                    actual->rows.items[row][i]));
    }
    for (size_t row = 0; row < recorded->rows.count; row++)
        if (!matching.is_matched[row])
            TW_TRY(add_absence(
                work, tw_arena_printf(arena, "%s[%s]", schema->name, matching.golden_keys[row]),
                true));
    return TW_OK;
}

tw_status tw_golden_compare(tw_golden *golden, const tw_golden_result *result,
                            tw_golden_changes *changes, tw_error *error)
{
    comparison work = {golden, changes, error};
    if (result->exit_status != golden->exit_status)
        TW_TRY(add_change(&work, (tw_golden_change){"exit status", tw_number(golden->exit_status),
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

/* Rewriting. */

static const char *or_else(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

/* Writes the actual cells, or the columns' names if `cells` is NULL, with the user's text that
 * stood round the old line. */
static bool write_line(tw_arena *arena, const tw_schema *schema, const tw_cell *cells,
                       const tw_golden_line *old, FILE *stream)
{
    tw_words words = {tw_arena_alloc(arena, schema->column_count, sizeof *words.items), 0};
    for (size_t i = 0; words.items && i < schema->column_count; i++) {
        const tw_column *column = &schema->columns[i];
        if (column->role == TW_VOLATILE)
            continue;
        words.items[words.count] = cells ? cell_text(arena, column, cells[i]) : column->name;
        if (!words.items[words.count++])
            return false;
    }
    fputs(or_else(old->above, ""), stream);
    tw_write_words(stream, words, ',');
    fprintf(stream, "%s\n", or_else(old->comment, ""));
    return words.items != NULL;
}

/* The user's comments on a row that has gone are kept, at the end of its table. */
static void write_orphaned_comments(const tw_golden_table *recorded, const row_matching *matching,
                                    FILE *stream)
{
    for (size_t i = 0; i < recorded->rows.count; i++) {
        const tw_golden_line *row = &recorded->rows.items[i];
        if (matching->is_matched[i])
            continue;
        fputs(row->above, stream);
        if (*row->comment)
            fprintf(stream, "%s\n", row->comment + strspn(row->comment, " \t"));
    }
}

static tw_status write_table(tw_golden *golden, const tw_golden_table *recorded,
                             const tw_stored_table *actual, FILE *stream, tw_error *error)
{
    static const tw_golden_line new_line = {0};
    row_matching matching;
    TW_TRY(match_rows(golden, recorded, actual, &matching, error));
    fprintf(stream, "%s[%s]%s\n", or_else(recorded->title.above, "\n"), recorded->name,
            or_else(recorded->title.comment, ""));
    bool written = write_line(&golden->arena, &actual->schema, NULL, &recorded->header, stream);
    for (size_t i = 0; written && i < actual->rows.count; i++) {
        ptrdiff_t old = matching.row_in_golden[i];
        written = write_line(&golden->arena, &actual->schema, actual->rows.items[i],
                             old == UNMATCHED ? &new_line : &recorded->rows.items[old], stream);
    }
    write_orphaned_comments(recorded, &matching, stream);
    return written ? TW_OK : tw_fail_memory(error);
}

/* The next table in the file after this line, or NULL. */
static const tw_golden_table *table_after(const tw_golden *golden, size_t line)
{
    const tw_golden_table *next = NULL;
    for (size_t i = 0; i < golden->tables.count; i++) {
        const tw_golden_table *table = &golden->tables.items[i];
        if (table->title.number > line && (!next || table->title.number < next->title.number))
            next = table;
    }
    return next;
}

static tw_status write_named(tw_golden *golden, const tw_golden_table *recorded,
                             const tw_store *output, FILE *stream, tw_error *error)
{
    const tw_stored_table *actual = tw_store_find(output, recorded->name);
    if (!actual)
        return tw_fail(error, "%s: its command gives no table '%s'; take that out of the file",
                       golden->path, recorded->name);
    return write_table(golden, recorded, actual, stream, error);
}

tw_status tw_golden_write(tw_golden *golden, const tw_golden_result *result, FILE *stream,
                          tw_error *error)
{
    fprintf(stream, "%sexit: %d%s\n", golden->exit_line.above, result->exit_status,
            golden->exit_line.comment);
    for (const tw_golden_table *table = table_after(golden, 0); table;
         table = table_after(golden, table->title.number))
        TW_TRY(write_named(golden, table, &result->output, stream, error));
    fputs(golden->below, stream);
    /* Tables that are listed, but not yet in the file, come last. */
    for (size_t i = 0; i < golden->tables.count; i++)
        if (golden->tables.items[i].title.number == 0)
            TW_TRY(write_named(golden, &golden->tables.items[i], &result->output, stream, error));
    return TW_OK;
}
