#include "study/golden/golden_rows.h"

#include <string.h>

static const char *or_else(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

/* Today's cells, or with NULL the columns' names, in the place of one of the golden's lines. */
static bool write_line(tw_arena *arena, const tw_schema *schema, const tw_cell *cells,
                       const tw_golden_line *old, FILE *stream)
{
    tw_words words = {tw_arena_alloc(arena, schema->column_count, sizeof *words.items), 0};
    for (size_t i = 0; words.items && i < schema->column_count; i++) {
        const tw_column *column = &schema->columns[i];
        if (column->role == TW_VOLATILE)
            continue;
        words.items[words.count] = cells ? tw_golden_cell(arena, column, cells[i]) : column->name;
        if (!words.items[words.count++])
            return false;
    }
    fputs(or_else(old->above, ""), stream);
    tw_write_words(stream, words, ',');
    fprintf(stream, "%s\n", or_else(old->comment, ""));
    return words.items != NULL;
}

/* What a person wrote about a row outlives the row. */
static void write_orphans(const tw_golden_table *recorded, const tw_pairing *pairing, FILE *stream)
{
    for (size_t i = 0; i < recorded->rows.count; i++) {
        const tw_golden_line *row = &recorded->rows.items[i];
        if (pairing->is_paired[i])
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
    tw_pairing pairing;
    TW_TRY(tw_pair_rows(golden, recorded, actual, &pairing, error));
    fprintf(stream, "%s[%s]%s\n", or_else(recorded->title.above, "\n"), recorded->name,
            or_else(recorded->title.comment, ""));
    bool written = write_line(&golden->arena, &actual->schema, NULL, &recorded->header, stream);
    for (size_t i = 0; written && i < actual->rows.count; i++) {
        ptrdiff_t old = pairing.row_in_golden[i];
        written = write_line(&golden->arena, &actual->schema, actual->rows.items[i],
                             old == TW_UNPAIRED ? &new_line : &recorded->rows.items[old], stream);
    }
    write_orphans(recorded, &pairing, stream);
    return written ? TW_OK : tw_fail_memory(error);
}

/* The table that stands next in the file after this line. Those that it lacks come last. */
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
    for (size_t i = 0; i < golden->tables.count; i++)
        if (golden->tables.items[i].title.number == 0)
            TW_TRY(write_named(golden, &golden->tables.items[i], &result->output, stream, error));
    return TW_OK;
}
