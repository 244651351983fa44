#include "io/band_table.h"

#include "base/file.h"
#include "base/text.h"
#include "io/band_axis.h"
#include "io/cell.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NONE SIZE_MAX

enum { MAX_ROWS = 100000, MAX_COLUMNS = TW_MAX_BAND_COLUMNS };

/* ---- One specimen, from either shape ---- */

typedef struct entry {
    const char *heading, *text;
    size_t heading_line, line;
} entry;

typedef struct reader {
    tw_band_table *table;
    const tw_grid *grid;
    const char *file_name; /* less its extension */
    TW_ARRAY(entry) entries;
    tw_error *error;
} reader;

#define fail_at(r, line, ...) (tw_error_set((r)->error, __VA_ARGS__), place(r, line), TW_BAD_INPUT)

static void place(const reader *r, size_t line)
{
    tw_error_prefix(r->error, "%s:%zu: ", r->table->path, line);
}

static bool has_digit(const char *text)
{
    return strpbrk(text, "0123456789") != NULL;
}

static bool is_level(const char *text)
{
    double value;
    bool is_limit;
    return tw_cell_level(text, &value, &is_limit);
}

static tw_status add_entry(reader *r, entry added)
{
    return TW_ARRAY_PUSH(&r->entries, added) ? TW_OK : tw_fail_memory(r->error);
}

static tw_status read_band(reader *r, const entry *cell, tw_band_row *row)
{
    double value;
    bool is_limit;
    if (!tw_cell_level(cell->text, &value, &is_limit))
        return fail_at(r, cell->line,
                       "'%s' in the band '%s' is not a number; leave the cell empty if the band "
                       "was not measured",
                       cell->text, cell->heading);
    if (tw_band_values_set(&row->values, cell->heading, value, r->error) != TW_OK) {
        place(r, cell->heading_line);
        return TW_BAD_INPUT;
    }
    row->limit[tw_cell_third(cell->heading)] = is_limit;
    return TW_OK;
}

/* Whether a heading next to a band's reads as the neighbouring band, as "f125" does beside 250. */
static bool continues_from(const char *heading, const char *label)
{
    enum { THIRDS_IN_OCTAVE = 3 };
    int third = tw_cell_third(heading + strcspn(heading, "0123456789"));
    return third >= 0 && abs(third - tw_cell_third(label)) <= THIRDS_IN_OCTAVE &&
           third != tw_cell_third(label);
}

/* A number whose label is mistyped or lost is still a band's, and must not pass for a property. */
static bool is_band(const entry *entries, size_t index, size_t first_band, size_t last_band)
{
    const char *heading = entries[index].heading;
    if (tw_cell_third(heading) >= 0)
        return true;
    if (!is_level(entries[index].text) || strchr(heading, '_'))
        return false;
    if (isdigit((unsigned char)*heading))
        return true;
    if (index > first_band && index < last_band)
        return !*heading || has_digit(heading);
    if (index + 1 != first_band && index != last_band + 1)
        return false;
    size_t neighbour = index < first_band ? first_band : last_band;
    return !*heading || continues_from(heading, entries[neighbour].heading);
}

static tw_status read_entries(reader *r, tw_band_row *row)
{
    tw_arena *arena = &r->table->arena;
    tw_band_property *properties = tw_arena_alloc(arena, r->entries.count, sizeof *properties);
    if (!properties)
        return tw_fail_memory(r->error);
    row->properties = properties;
    size_t first_band = NONE, last_band = 0;
    for (size_t i = 0; i < r->entries.count; i++) {
        if (tw_cell_third(r->entries.items[i].heading) >= 0) {
            first_band = first_band == NONE ? i : first_band;
            last_band = i;
        }
    }
    for (size_t i = 0; i < r->entries.count; i++) {
        const entry *cell = &r->entries.items[i];
        if (tw_cell_is_blank(cell->text))
            continue;
        if (is_band(r->entries.items, i, first_band, last_band)) {
            TW_TRY(read_band(r, cell, row));
            continue;
        }
        tw_band_property *property = &properties[row->property_count++];
        property->key = tw_cell_key(arena, cell->heading);
        property->text = tw_arena_strdup(arena, cell->text);
        if (!property->key || !property->text)
            return tw_fail_memory(r->error);
    }
    return TW_OK;
}

/* Makes a row of the entries in hand, unless they hold no value. */
static tw_status add_specimen(reader *r, const char *name, size_t line)
{
    tw_band_table *table = r->table;
    tw_band_row row = {.name = tw_arena_strdup(&table->arena, *name ? name : r->file_name),
                       .line = line};
    if (!row.name)
        return tw_fail_memory(r->error);
    TW_TRY(read_entries(r, &row));
    if (tw_band_values_span(&row.values).count == 0)
        return TW_OK;
    for (size_t i = 0; i < table->rows.count; i++) {
        if (strcmp(table->rows.items[i].name, row.name) != 0)
            continue;
        if (!*name)
            return fail_at(r, line, "a second specimen has no name; give each one a name");
        return fail_at(r, line, "a second specimen is named '%s'; give each its own name", name);
    }
    return TW_ARRAY_PUSH(&table->rows, row) ? TW_OK : tw_fail_memory(r->error);
}

/* Cells that slip into the wrong column would still read as numbers. */
static tw_status check_width(reader *r, const tw_grid_row *row, const tw_grid_row *header)
{
    if (r->grid->separator == ' ' && row->count != header->count)
        return fail_at(r, row->line,
                       "spaces split this line into %zu cells, but line %zu into %zu; separate "
                       "the cells with commas or tabs",
                       row->count, header->line, header->count);
    for (size_t column = header->count; column < row->count; column++)
        if (is_level(row->cells[column]))
            return fail_at(r, row->line,
                           "this line has %zu cells, but line %zu has %zu; give every column a "
                           "heading, and quote any cell that holds a comma",
                           row->count, header->line, header->count);
    return TW_OK;
}

/* The first column with one of the headings, in their order; or NONE. */
static size_t find_heading(reader *r, const tw_grid_row *header, const char *const *keys)
{
    for (; *keys; keys++) {
        for (size_t column = 0; column < header->count; column++) {
            const char *key = tw_cell_key(&r->table->arena, header->cells[column]);
            if (key && strcmp(key, *keys) == 0)
                return column;
        }
    }
    return NONE;
}

static const char *const name_keys[] = {"name", "material", "specimen", NULL};

/* ---- Wide: a row for each specimen ---- */

/* Even if mistyped: a row of such cells is refused rather than passed over. */
static bool starts_like_number(const char *text)
{
    return isdigit((unsigned char)*text) || is_level(text);
}

/* Not a title, a footnote, a row of units or the header again. */
static bool is_specimen_row(const tw_grid_row *row, const tw_grid_row *header)
{
    bool has_value = false, repeats_header = true;
    for (size_t column = 0; column < header->count; column++) {
        if (tw_cell_third(header->cells[column]) < 0)
            continue;
        has_value |= starts_like_number(tw_grid_cell(row, column));
        repeats_header &= strcmp(tw_grid_cell(row, column), header->cells[column]) == 0;
    }
    return has_value && !repeats_header;
}

static size_t find_name_column(reader *r, const tw_grid_row *header, const tw_grid_row *row)
{
    size_t named = find_heading(r, header, name_keys);
    for (size_t column = 0; named == NONE && column < header->count; column++) {
        const char *text = tw_grid_cell(row, column);
        if (tw_cell_third(header->cells[column]) < 0 && *text && !is_level(text))
            return column;
    }
    return named != NONE || tw_cell_third(header->cells[0]) >= 0 ? named : 0;
}

static tw_status read_wide(reader *r, size_t header_index)
{
    const tw_grid_row *header = &r->grid->rows.items[header_index];
    size_t name_column = NONE;
    for (size_t i = header_index + 1; i < r->grid->rows.count; i++) {
        const tw_grid_row *row = &r->grid->rows.items[i];
        if (!is_specimen_row(row, header))
            continue;
        TW_TRY(check_width(r, row, header));
        if (r->table->rows.count == 0)
            name_column = find_name_column(r, header, row);
        r->entries.count = 0;
        for (size_t column = 0; column < header->count; column++)
            if (column != name_column)
                TW_TRY(add_entry(r, (entry){header->cells[column], tw_grid_cell(row, column),
                                            header->line, row->line}));
        TW_TRY(add_specimen(r, tw_grid_cell(row, name_column), row->line));
    }
    return TW_OK;
}

/* ---- Long: a row for each band ---- */

typedef struct long_table {
    size_t labels;             /* the column that holds them */
    const tw_grid_row *header; /* or NULL */
    const tw_grid_row *first, *end;
    size_t names; /* a column of names, where specimens follow one another; or NONE */
    size_t columns[MAX_COLUMNS], column_count; /* those with values */
} long_table;

static bool is_band_row(const long_table *t, const tw_grid_row *row)
{
    return tw_cell_third(tw_grid_cell(row, t->labels)) >= 0;
}

static bool is_unit_row(const tw_grid_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (!tw_cell_is_blank(row->cells[column]) && !tw_cell_is_unit(row->cells[column]))
            return false;
    return true;
}

static bool has_level(const long_table *t, const tw_grid_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (column != t->labels && is_level(row->cells[column]))
            return true;
    return false;
}

/* Rows of units and of properties may stand between the header and the first band. */
static void find_header(long_table *t, const tw_grid_row *top)
{
    static const char *const words[] = {"freq", "hz", "band", "name"};
    const tw_grid_row *row = top;
    while (!is_band_row(t, row))
        row++;
    t->first = row;
    while (row > top) {
        row--;
        const char *heading = tw_grid_cell(row, t->labels);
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

static bool counts_rows(reader *r, const long_table *t, size_t column)
{
    static const char *const keys[] = {"", "n", "no", "nr", "id", "index", "band", "band_no", NULL};
    if (!t->header || column > t->labels)
        return false;
    const char *key = tw_cell_key(&r->table->arena, tw_grid_cell(t->header, column));
    return key && tw_index_of(key, keys) >= 0;
}

static tw_status find_value_columns(reader *r, long_table *t)
{
    bool has_values[MAX_COLUMNS] = {0};
    for (const tw_grid_row *row = t->first; row < t->end; row++) {
        if (!is_band_row(t, row))
            continue;
        if (t->header)
            TW_TRY(check_width(r, row, t->header));
        for (size_t column = 0; column < row->count; column++)
            has_values[column] |= is_level(row->cells[column]);
    }
    for (size_t column = 0; column < MAX_COLUMNS; column++)
        if (has_values[column] && column != t->labels && column != t->names &&
            !counts_rows(r, t, column))
            t->columns[t->column_count++] = column;
    if (!t->header && t->column_count > 1)
        return fail_at(r, t->first->line,
                       "there are %zu columns of values and no header; add a line that names "
                       "them, and quote any cell that holds a comma",
                       t->column_count);
    return TW_OK;
}

/* A lone column that is headed only by its quantity takes the file's name. */
static const char *column_name(reader *r, const long_table *t, size_t column)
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
    const char *heading = t->header ? tw_grid_cell(t->header, column) : "";
    const char *key = tw_cell_key(&r->table->arena, heading);
    return t->column_count == 1 && key && tw_index_of(key, quantities) >= 0 ? "" : heading;
}

/* Reads the rows from `first` up to `end`, which share the name `group` or have none. */
static tw_status read_columns(reader *r, const long_table *t, const tw_grid_row *first,
                              const tw_grid_row *end, const char *group)
{
    for (size_t i = 0; i < t->column_count; i++) {
        r->entries.count = 0;
        for (const tw_grid_row *row = first; row < end; row++)
            TW_TRY(add_entry(r, (entry){tw_grid_cell(row, t->labels),
                                        tw_grid_cell(row, t->columns[i]), row->line, row->line}));
        const char *own = *group && t->column_count == 1 ? "" : column_name(r, t, t->columns[i]);
        char *name = tw_arena_alloc(&r->table->arena, strlen(group) + strlen(own) + 2, 1);
        if (!name)
            return tw_fail_memory(r->error);
        sprintf(name, "%s%s%s", group, *group && *own ? "." : "", own);
        TW_TRY(add_specimen(r, name, t->header && !*group ? t->header->line : first->line));
    }
    return TW_OK;
}

static tw_status read_long(reader *r, size_t labels)
{
    const tw_grid_row *top = r->grid->rows.items;
    long_table t = {.labels = labels, .end = top + r->grid->rows.count};
    find_header(&t, top);
    t.names = t.header ? find_heading(r, t.header, name_keys) : NONE;
    t.names = t.names == labels ? NONE : t.names;
    TW_TRY(find_value_columns(r, &t));
    for (const tw_grid_row *first = t.first, *end = first; first < t.end; first = end) {
        const char *group = tw_grid_cell(first, t.names);
        /* A name may stand only on the first of its rows, as merged cells are saved. */
        while (end < t.end &&
               (!*tw_grid_cell(end, t.names) || strcmp(tw_grid_cell(end, t.names), group) == 0))
            end++;
        TW_TRY(read_columns(r, &t, first, end, group));
    }
    return TW_OK;
}

/* ---- The table ---- */

static bool has_labels(const tw_grid *grid)
{
    return tw_find_band_axis(grid).where != TW_BANDS_NOWHERE;
}

static tw_status read_grid(reader *r)
{
    const tw_grid *grid = r->grid;
    const char *path = r->table->path;
    if (grid->rows.count == 0)
        return tw_fail(r->error, "%s: the file holds no table", path);
    for (size_t i = 0; i < grid->rows.count; i++)
        if (i >= MAX_ROWS || grid->rows.items[i].count > MAX_COLUMNS)
            return fail_at(r, grid->rows.items[i].line,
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

tw_status tw_band_table_parse(const char *path, const char *text, size_t length,
                              tw_band_table *table, tw_error *error)
{
    const char *name = tw_path_name(path), *dot = strrchr(name, '.');
    tw_grid grid = {0};
    reader r = {.table = table, .grid = &grid, .error = error};
    table->path = tw_arena_strdup(&table->arena, path);
    r.file_name = tw_arena_strndup(&table->arena, name,
                                   dot && dot > name ? (size_t)(dot - name) : strlen(name));
    if (!table->path || !r.file_name)
        return tw_fail_memory(error);
    tw_status status = tw_grid_parse(path, text, length, has_labels, &grid, error);
    if (status == TW_OK)
        status = read_grid(&r);
    free(r.entries.items);
    tw_grid_free(&grid);
    return status;
}

tw_status tw_band_table_read(const char *path, tw_run *run, tw_band_table *table, tw_error *error)
{
    char *text;
    size_t length;
    TW_TRY(tw_read_file(path, run, &text, &length, error));
    tw_status status = tw_band_table_parse(path, text, length, table, error);
    free(text);
    return status;
}

void tw_band_table_free(tw_band_table *table)
{
    free(table->rows.items);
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
