#include "io/table/band_table.h"

#include "base/file.h"
#include "base/text.h"
#include "io/table/band_axis.h"
#include "io/table/band_reader.h"
#include "io/table/cell_text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 100000, MAX_COLUMNS = TW_MAX_BAND_COLUMNS };

/* Even if mistyped: a row of such cells is refused rather than passed over. */
static bool starts_like_number(const char *text)
{
    return isdigit((unsigned char)*text) || tw_cell_is_level(text);
}

/* Not a title, a footnote, a row of units or the header again. */
static bool is_specimen_row(const tw_delimited_row *row, const tw_delimited_row *header)
{
    bool has_value = false, repeats_header = true;
    for (size_t column = 0; column < header->count; column++) {
        if (tw_cell_third(header->cells[column]) < 0)
            continue;
        has_value |= starts_like_number(tw_row_cell(row, column)) ||
                     tw_cell_is_error(tw_row_cell(row, column));
        repeats_header &= strcmp(tw_row_cell(row, column), header->cells[column]) == 0;
    }
    return has_value && !repeats_header;
}

static size_t find_name_column(tw_band_reader *r, const tw_delimited_row *header,
                               const tw_delimited_row *row)
{
    size_t named = tw_reader_name_column(r, header);
    for (size_t column = 0; named == TW_NO_COLUMN && column < header->count; column++) {
        const char *text = tw_row_cell(row, column);
        if (tw_cell_third(header->cells[column]) < 0 && *text && !tw_cell_is_level(text))
            return column;
    }
    return named != TW_NO_COLUMN || tw_cell_third(header->cells[0]) >= 0 ? named : 0;
}

static tw_status read_wide(tw_band_reader *r, size_t header_index)
{
    const tw_delimited_row *header = &r->grid->rows.items[header_index];
    size_t name_column = TW_NO_COLUMN;
    for (size_t i = header_index + 1; i < r->grid->rows.count; i++) {
        const tw_delimited_row *row = &r->grid->rows.items[i];
        if (!is_specimen_row(row, header))
            continue;
        TW_TRY(tw_reader_check_width(r, row, header));
        if (r->table->rows.count == 0)
            name_column = find_name_column(r, header, row);
        if (name_column == 0 && tw_cell_third(tw_row_cell(header, 1)) >= 0)
            tw_reader_doubt(
                r, &(tw_band_entry){header->cells[0], row->cells[0], header->line, row->line});
        r->entries.count = 0;
        for (size_t column = 0; column < header->count; column++)
            if (column != name_column)
                TW_TRY(tw_reader_add_entry(r, (tw_band_entry){header->cells[column],
                                                              tw_row_cell(row, column),
                                                              header->line, row->line}));
        TW_TRY(tw_reader_add_specimen(r, tw_row_cell(row, name_column), row->line));
    }
    return TW_OK;
}

typedef struct long_table {
    size_t labels;                  /* the column that holds them */
    const tw_delimited_row *header; /* or NULL */
    const tw_delimited_row *first, *end;
    size_t names; /* a column of names, where specimens follow one another; or TW_NO_COLUMN */
    size_t columns[MAX_COLUMNS], column_count; /* those with values */
} long_table;

static bool is_band_row(const long_table *t, const tw_delimited_row *row)
{
    return tw_cell_third(tw_row_cell(row, t->labels)) >= 0;
}

static bool is_unit_row(const tw_delimited_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (!tw_cell_is_blank(row->cells[column]) && !tw_cell_is_unit(row->cells[column]))
            return false;
    return true;
}

static bool has_level(const long_table *t, const tw_delimited_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (column != t->labels && tw_cell_is_level(row->cells[column]))
            return true;
    return false;
}

/* Rows of units and of properties may stand between the header and the first band. */
static void find_header(long_table *t, const tw_delimited_row *top)
{
    static const char *const words[] = {"freq", "hz", "band", "name"};
    const tw_delimited_row *row = top;
    while (!is_band_row(t, row))
        row++;
    t->first = row;
    while (row > top) {
        row--;
        const char *heading = tw_row_cell(row, t->labels);
        if (row->count < 2 || is_unit_row(row))
            continue;
        if (isdigit((unsigned char)*heading) && has_level(t, row)) {
            t->first = row; /* a mistyped band, which is refused when it is read */
            continue;
        }
        bool certain = false;
        for (size_t i = 0; i < TW_COUNT(words); i++)
            certain |= strcasestr(heading, words[i]) != NULL;
        if (certain || !t->header || has_level(t, t->header))
            t->header = row;
        if (certain)
            break;
    }
    t->first = t->header ? t->header + 1 : t->first;
}

static bool counts_rows(tw_band_reader *r, const long_table *t, size_t column)
{
    static const char *const keys[] = {"", "n", "no", "nr", "id", "index", "band", "band_no", NULL};
    if (!t->header || column > t->labels)
        return false;
    const char *key = tw_cell_key(&r->table->arena, tw_row_cell(t->header, column));
    return key && tw_index_of(key, keys) >= 0;
}

static tw_status find_value_columns(tw_band_reader *r, long_table *t)
{
    bool has_values[MAX_COLUMNS] = {0};
    for (const tw_delimited_row *row = t->first; row < t->end; row++) {
        if (!is_band_row(t, row))
            continue;
        if (t->header)
            TW_TRY(tw_reader_check_width(r, row, t->header));
        for (size_t column = 0; column < row->count; column++)
            has_values[column] |=
                tw_cell_is_level(row->cells[column]) || tw_cell_is_error(row->cells[column]);
    }
    for (size_t column = 0; column < MAX_COLUMNS; column++)
        if (has_values[column] && column != t->labels && column != t->names &&
            !counts_rows(r, t, column))
            t->columns[t->column_count++] = column;
    if (!t->header && t->column_count > 1)
        return tw_reader_fail(
            r, t->first->line,
            "there are %zu columns of values and no header; add a line that names "
            "them, and quote any cell that holds a comma",
            t->column_count);
    return TW_OK;
}

/* A lone column that is headed only by its quantity takes the file's name. */
static const char *column_name(tw_band_reader *r, const long_table *t, size_t column)
{
    static const char *const quantities[] = {"db",
                                             "r",
                                             "r_db",
                                             "tl",
                                             "tl_db",
                                             "loss",
                                             "loss_db",
                                             "transmission_loss",
                                             "transmission_loss_db",
                                             "level",
                                             "level_db",
                                             "value",
                                             NULL};
    const char *heading = t->header ? tw_row_cell(t->header, column) : "";
    const char *key = tw_cell_key(&r->table->arena, heading);
    return t->column_count == 1 && key && tw_index_of(key, quantities) >= 0 ? "" : heading;
}

/* Reads the rows from `first` up to `end`, which share the name `group` or have none. */
static tw_status read_columns(tw_band_reader *r, const long_table *t, const tw_delimited_row *first,
                              const tw_delimited_row *end, const char *group)
{
    for (size_t i = 0; i < t->column_count; i++) {
        r->entries.count = 0;
        for (const tw_delimited_row *row = first; row < end; row++)
            TW_TRY(tw_reader_add_entry(r, (tw_band_entry){tw_row_cell(row, t->labels),
                                                          tw_row_cell(row, t->columns[i]),
                                                          row->line, row->line}));
        const char *own = *group && t->column_count == 1 ? "" : column_name(r, t, t->columns[i]);
        char *name = tw_arena_alloc(&r->table->arena, strlen(group) + strlen(own) + 2, 1);
        if (!name)
            return tw_fail_memory(r->error);
        sprintf(name, "%s%s%s", group, *group && *own ? "." : "", own);
        TW_TRY(
            tw_reader_add_specimen(r, name, t->header && !*group ? t->header->line : first->line));
    }
    return TW_OK;
}

static tw_status read_long(tw_band_reader *r, size_t labels)
{
    const tw_delimited_row *top = r->grid->rows.items;
    long_table t = {.labels = labels, .end = top + r->grid->rows.count};
    find_header(&t, top);
    t.names = t.header ? tw_reader_name_column(r, t.header) : TW_NO_COLUMN;
    t.names = t.names == labels ? TW_NO_COLUMN : t.names;
    TW_TRY(find_value_columns(r, &t));
    if (t.header && t.column_count > 0)
        tw_reader_doubt(r, &(tw_band_entry){tw_row_cell(t.header, labels),
                                            tw_row_cell(t.header, t.columns[0]), t.header->line,
                                            t.header->line});
    for (const tw_delimited_row *first = t.first, *end = first; first < t.end; first = end) {
        const char *group = tw_row_cell(first, t.names);
        /* A name may stand only on the first of its rows, as merged cells are saved. */
        while (end < t.end &&
               (!*tw_row_cell(end, t.names) || strcmp(tw_row_cell(end, t.names), group) == 0))
            end++;
        TW_TRY(read_columns(r, &t, first, end, group));
    }
    return TW_OK;
}

static bool has_labels(const tw_delimited *grid)
{
    return tw_find_band_axis(grid).where != TW_BANDS_NOWHERE;
}

static tw_status read_grid(tw_band_reader *r)
{
    const tw_delimited *grid = r->grid;
    const char *path = r->table->path;
    if (grid->rows.count == 0)
        return tw_fail(r->error, "%s: the file holds no table", path);
    for (size_t i = 0; i < grid->rows.count; i++)
        if (i >= MAX_ROWS || grid->rows.items[i].count > MAX_COLUMNS)
            return tw_reader_fail(r, grid->rows.items[i].line,
                                  "a band table may have up to %d rows and %d columns", MAX_ROWS,
                                  MAX_COLUMNS);

    tw_band_axis axis = tw_find_band_axis(grid);
    if (axis.where == TW_BANDS_IN_ROW)
        TW_TRY(read_wide(r, axis.index));
    else if (axis.where == TW_BANDS_IN_COLUMN)
        TW_TRY(read_long(r, axis.index));
    else
        return tw_fail(r->error,
                       "%s: found no bands; one row or one column must hold their centres in Hz, "
                       "such as 125, 250, 500",
                       path);
    if (r->table->rows.count == 0)
        return tw_fail(r->error, "%s: found bands, but no numbers for them", path);
    return TW_OK;
}

tw_status tw_reader_start(tw_band_reader *r, const char *path)
{
    tw_arena *arena = &r->table->arena;
    const char *name = tw_filename_name(path), *dot = strrchr(name, '.');
    r->table->path = tw_arena_strdup(arena, path);
    r->file_name =
        tw_arena_strndup(arena, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
    return r->table->path && r->file_name ? TW_OK : tw_fail_memory(r->error);
}

tw_status tw_reader_read_grid(tw_band_reader *r, const tw_delimited *grid)
{
    tw_band_reader own = *r;
    own.grid = grid;
    tw_status status = read_grid(&own);
    free(own.entries.items);
    return status;
}

tw_status tw_reader_read_text(tw_band_reader *r, const char *text, size_t length)
{
    tw_delimited grid = {0};
    tw_status status =
        tw_delimited_parse(r->table->path, text, length, has_labels, &grid, r->error);
    if (status == TW_OK)
        status = tw_reader_read_grid(r, &grid);
    tw_delimited_free(&grid);
    return status;
}

tw_status tw_band_table_parse(const char *path, const char *text, size_t length,
                              tw_band_table *table, tw_error *error)
{
    tw_band_reader r = {.table = table, .error = error};
    TW_TRY(tw_reader_start(&r, path));
    return tw_reader_read_text(&r, text, length);
}

void tw_band_table_free(tw_band_table *table)
{
    free(table->rows.items);
    tw_index_free(&table->places);
    tw_arena_free(&table->arena);
    *table = (tw_band_table){0};
}

const char *tw_band_row_property(const tw_band_row *row, const char *key)
{
    for (size_t i = 0; i < row->property_count; i++)
        if (strcmp(row->properties[i].key, key) == 0)
            return row->properties[i].text;
    return NULL;
}
