#include "study/golden/golden_rows.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *tw_golden_cell(tw_arena *arena, const tw_column *column, tw_cell cell)
{
    if (cell.type == TW_CELL_NUMBER)
        return tw_arena_strdup(arena, tw_digits_fine(cell.number, column->decimals).text);
    return cell.type == TW_CELL_TEXT ? cell.text : "";
}

/* A key that the golden lacks is left out. */
static const char *key_of(tw_arena *arena, const tw_schema *schema, const tw_pairing *pairing,
                          const tw_cell *cells)
{
    const char *key = "";
    for (size_t i = 0, count = 0; key && i < schema->column_count; i++) {
        if (schema->columns[i].role != TW_KEY || pairing->column_in_golden[i] == TW_UNPAIRED)
            continue;
        const char *text = tw_golden_cell(arena, &schema->columns[i], cells[i]);
        key = text ? tw_arena_printf(arena, "%s%s%s", key, count++ ? ", " : "", text) : NULL;
    }
    return key;
}

/* Numbers are read, so that 125.0 is the key 125. */
static const char *key_of_line(tw_arena *arena, const tw_schema *schema, const tw_pairing *pairing,
                               const tw_golden_line *line)
{
    tw_cell *cells = tw_arena_alloc(arena, schema->column_count, sizeof *cells);
    for (size_t i = 0; cells && i < schema->column_count; i++) {
        if (pairing->column_in_golden[i] == TW_UNPAIRED)
            continue;
        const char *text = line->cells.items[pairing->column_in_golden[i]];
        double number;
        bool is_number =
            schema->columns[i].type == TW_CELL_NUMBER && tw_parse_number(text, &number);
        cells[i] = is_number ? tw_number(number) : tw_text(text);
    }
    return cells ? key_of(arena, schema, pairing, cells) : NULL;
}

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

static void pair_columns(const tw_golden_table *recorded, const tw_schema *schema,
                         tw_pairing *pairing)
{
    for (size_t i = 0; i < schema->column_count; i++)
        pairing->column_in_golden[i] = TW_UNPAIRED;
    for (size_t i = recorded->header.cells.count; i-- > 0;) {
        int column = tw_schema_find(schema, recorded->header.cells.items[i]);
        if (column >= 0)
            pairing->column_in_golden[column] = (ptrdiff_t)i;
    }
}

tw_status tw_pair_rows(tw_golden *golden, const tw_golden_table *recorded,
                       const tw_stored_table *actual, tw_pairing *pairing, tw_error *error)
{
    tw_arena *arena = &golden->arena;
    const tw_schema *schema = &actual->schema;
    size_t actual_count = actual->rows.count, golden_count = recorded->rows.count;
    *pairing = (tw_pairing){tw_arena_alloc(arena, schema->column_count, sizeof(ptrdiff_t)),
                            tw_arena_alloc(arena, actual_count, sizeof(ptrdiff_t)),
                            tw_arena_alloc(arena, golden_count, sizeof(bool)),
                            tw_arena_alloc(arena, actual_count, sizeof(const char *)),
                            tw_arena_alloc(arena, golden_count, sizeof(const char *))};
    if (!pairing->column_in_golden || !pairing->row_in_golden || !pairing->is_paired ||
        !pairing->actual_keys || !pairing->golden_keys)
        return tw_fail_memory(error);

    pair_columns(recorded, schema, pairing);
    for (size_t i = 0; i < actual_count; i++)
        pairing->actual_keys[i] = key_of(arena, schema, pairing, actual->rows.items[i]);
    for (size_t i = 0; i < golden_count; i++)
        pairing->golden_keys[i] = key_of_line(arena, schema, pairing, &recorded->rows.items[i]);
    const char ***ours = sort_keys(arena, pairing->actual_keys, actual_count);
    const char ***theirs = sort_keys(arena, pairing->golden_keys, golden_count);
    if (!ours || !theirs)
        return tw_fail_memory(error);

    for (size_t i = 0, j = 0; i < actual_count; i++) {
        while (j < golden_count && strcmp(*theirs[j], *ours[i]) < 0)
            j++;
        ptrdiff_t row = TW_UNPAIRED;
        if (j < golden_count && strcmp(*theirs[j], *ours[i]) == 0) {
            row = theirs[j++] - pairing->golden_keys;
            pairing->is_paired[row] = true;
        }
        pairing->row_in_golden[ours[i] - pairing->actual_keys] = row;
    }
    return TW_OK;
}
