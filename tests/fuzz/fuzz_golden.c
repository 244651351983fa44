/* Parts: a golden; and another, whose tables stand for what its command gives today. No command is
 * run. */
#include "fuzz/harness.h"

#include "base/text.h"
#include "study/golden/golden.h"

#include <stdlib.h>
#include <string.h>

static tw_cell cell_of(const char *text, tw_cell_type type)
{
    double number;
    if (type == TW_CELL_TEXT)
        return *text ? tw_text(text) : tw_empty();
    return tw_parse_number(text, &number) ? tw_number(number) : tw_empty();
}

/* The first column is the key. Those whose names hold "_db" are numbers. */
static void yield_table(tw_arena *arena, const tw_golden_table *table, tw_sink *sink)
{
    tw_words names = table->header.cells;
    tw_column *columns = tw_arena_alloc(arena, names.count, sizeof *columns);
    tw_cell *cells = tw_arena_alloc(arena, names.count, sizeof *cells);
    for (size_t i = 0; i < names.count; i++)
        columns[i] = strstr(names.items[i], "_db")
                         ? (tw_column)TW_DB_COLUMN(names.items[i])
                         : (tw_column)TW_TEXT_COLUMN(names.items[i], i == 0 ? TW_KEY : TW_VALUE);
    tw_schema schema = {table->name, columns, names.count, false};
    tw_sink_table(sink, &schema);
    for (size_t row = 0; row < table->rows.count; row++) {
        tw_words words = table->rows.items[row].cells;
        for (size_t i = 0; i < names.count; i++)
            cells[i] = cell_of(i < words.count ? words.items[i] : "", columns[i].type);
        tw_sink_row(sink, cells);
    }
}

/* Whatever is written must be read again. */
static void accept(fuzz_case *input, tw_golden *golden, const tw_golden_result *result)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    bool is_written = fuzz_accepted(input, tw_golden_write(golden, result, stream, input->error));
    fclose(stream);
    tw_golden again = {0};
    if (is_written)
        FUZZ_EXPECT(fuzz_accepted(input, tw_golden_parse("again", text, &again, input->error)));
    tw_golden_free(&again);
    free(text);
}

static void compare(fuzz_case *input, tw_golden *golden, const tw_golden *today)
{
    tw_golden_result result = {.exit_status = today->exit_status};
    tw_store_init(&result.output);
    for (size_t i = 0; i < today->tables.count; i++)
        if (today->tables.items[i].header.cells.count > 0)
            yield_table(&input->arena, &today->tables.items[i], &result.output.sink);
    tw_golden_changes changes = {0};
    if (fuzz_accepted(input, tw_golden_compare(golden, &result, &changes, input->error)))
        accept(input, golden, &result);
    free(changes.list.items);
    tw_store_free(&result.output);
}

void fuzz_one(fuzz_case *input)
{
    tw_golden golden = {0}, today = {0};
    const char *path = fuzz_save(input, 0, "case.golden");
    if (fuzz_accepted(input, tw_golden_read(path, input->run, &golden, input->error))) {
        bool has_other = fuzz_accepted(
            input, tw_golden_parse("today", input->parts[1].bytes, &today, input->error));
        compare(input, &golden, has_other ? &today : &golden);
    }
    tw_golden_free(&golden);
    tw_golden_free(&today);
}
