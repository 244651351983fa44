#include "io/table/band_table.h"

#include "base/filename.h"
#include "base/index.h"
#include "base/text.h"
#include "io/table/cell_text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_COLUMN SIZE_MAX

enum { MAX_ROWS = 100000, MAX_COLUMNS = 2000 };

/* One cell of a specimen, with the heading that says what it holds. */
typedef struct entry {
    const char *heading, *text;
    size_t heading_line, line;
} entry;

typedef struct reader {
    tw_band_table *table;
    const tw_delimited *sheet;
    tw_band_options options;
    TW_ARRAY(entry) entries; /* of the specimen that is being read */
    tw_index names;          /* of the specimens so far */
    tw_run *run;
    tw_error *error;
} reader;

#define fail_at(r, line, ...)                                                                      \
    (tw_error_set((r)->error, __VA_ARGS__), prefix_line(r, line), TW_BAD_INPUT)

/* Step 1: finding the row or the column that holds the labels of the bands. */

typedef struct band_axis {
    enum { NOWHERE, IN_ROW, IN_COLUMN } where;
    size_t index;
} band_axis;

/* A cell such as 40 or 63 may be a label or a loss. No wall's loss is as high as 125 dB, so only
 * labels from that third up are sure, and only those count towards an axis. */
enum { LOWEST_SURE_THIRD = TW_AT_125_HZ, MIN_SURE_LABELS = 2 };

typedef struct candidate {
    size_t index; /* of a row or a column */
    int labels;   /* how many different sure labels it holds */
} candidate;

/* The bit of the third that a sure label names, or 0. A set of thirds fits in 32 bits. */
static uint32_t label_bit(const char *text)
{
    int third = isdigit((unsigned char)*text) ? tw_cell_third(text) : -1;
    return third >= LOWEST_SURE_THIRD ? 1U << third : 0;
}

static candidate first_row_of_labels(const tw_delimited *sheet)
{
    for (size_t i = 0; i < sheet->rows.count; i++) {
        uint32_t seen = 0;
        for (size_t column = 0; column < sheet->rows.items[i].count; column++)
            seen |= label_bit(sheet->rows.items[i].cells[column]);
        if (__builtin_popcount(seen) >= MIN_SURE_LABELS)
            return (candidate){i, __builtin_popcount(seen)};
    }
    return (candidate){0, 0};
}

static candidate best_column_of_labels(const tw_delimited *sheet, size_t columns)
{
    assert(columns <= MAX_COLUMNS);
    uint32_t seen[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < sheet->rows.count; i++)
        for (size_t column = 0; column < sheet->rows.items[i].count && column < columns; column++)
            seen[column] |= label_bit(sheet->rows.items[i].cells[column]);
    candidate best = {0};
    for (size_t column = 0; column < columns; column++)
        if (__builtin_popcount(seen[column]) > best.labels)
            best = (candidate){column, __builtin_popcount(seen[column])};
    return best.labels >= MIN_SURE_LABELS ? best : (candidate){0};
}

/* It takes two sure labels to make an axis. */
static band_axis find_band_axis(const tw_delimited *sheet)
{
    /* A row or a column of thicknesses can look like labels too. */
    candidate row = first_row_of_labels(sheet);
    if (row.labels > 0 && row.labels >= best_column_of_labels(sheet, 1).labels)
        return (band_axis){IN_ROW, row.index};
    candidate column = best_column_of_labels(sheet, MAX_COLUMNS);
    return (band_axis){column.labels > 0 ? IN_COLUMN : NOWHERE, column.index};
}

/* Step 2: making a specimen from its entries, which is the same in either layout. */

static void prefix_line(const reader *r, size_t line)
{
    tw_error_prefix(r->error, "%s:%zu: ", r->table->path, line);
}

static bool has_digit(const char *text)
{
    return strpbrk(text, "0123456789") != NULL;
}

static tw_status add_entry(reader *r, entry added)
{
    return TW_ARRAY_PUSH(&r->entries, added) ? TW_OK : tw_fail_memory(r->error);
}

/* Stores one band's value, and whether it was written as a limit. */
static tw_status read_band(reader *r, const entry *cell, tw_band_row *row)
{
    double value;
    bool is_limit;
    if (!tw_cell_level(cell->text, &value, &is_limit))
        return fail_at(r, cell->line,
                       "'%s' in the band '%s' is not a number; leave the cell empty if the band "
                       "was not measured",
                       cell->text, cell->heading);
    if (r->options.zero_is_gap && value == 0)
        return TW_OK;
    if (tw_band_values_set(&row->values, cell->heading, r->options.as_gains ? 0 - value : value,
                           r->error) != TW_OK) {
        prefix_line(r, cell->heading_line);
        return TW_BAD_INPUT;
    }
    row->limit[tw_cell_third(cell->heading)] = is_limit;
    row->is_upper[tw_cell_third(cell->heading)] =
        is_limit && tw_cell_is_upper_limit(cell->text) != r->options.as_gains;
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
    if (!tw_cell_is_level(entries[index].text) || strchr(heading, '_'))
        return false;
    if (isdigit((unsigned char)*heading) || tw_cell_is_error(heading))
        return true;
    if (index > first_band && index < last_band)
        return !*heading || has_digit(heading);
    if (index + 1 != first_band && index != last_band + 1)
        return false;
    size_t neighbour = index < first_band ? first_band : last_band;
    return !*heading || continues_from(heading, entries[neighbour].heading);
}

/* Whether a heading starts with a word that labs put beside their bands. */
static bool is_usual_property(const char *heading)
{
    static const char *const words[] = {
        "absorption", "area", "average",   "band",   "c",     "ctr",      "date",
        "density",    "dn",   "dnt",       "dntw",   "dw",    "f",        "freq",
        "frequency",  "hz",   "id",        "index",  "leak",  "mass",     "material",
        "mean",       "n",    "name",      "no",     "nr",    "nrc",      "oitc",
        "r",          "ra",   "rating",    "rw",     "slope", "specimen", "stc",
        "surface",    "test", "thickness", "weight", "year",  NULL};
    char word[16] = "";
    for (size_t i = 0; i + 1 < sizeof word && isalpha((unsigned char)heading[i]); i++)
        word[i] = (char)tolower((unsigned char)heading[i]);
    return tw_index_of(word, words) >= 0;
}

/* For a cell that stands next to the bands but is not read as one: warns if its heading may be a
 * mistyped label. */
static void warn_if_meant_as_band(const reader *r, const entry *cell)
{
    const char *heading = cell->heading;
    if (!tw_cell_is_level(cell->text) || !*heading || strcmp(heading, "#") == 0 ||
        strchr(heading, '_') || is_usual_property(heading))
        return;
    tw_warn(r->run,
            "%s:%zu: '%s' has a number and stands next to the bands, but is not read as one; if "
            "it is a band, write its centre in Hz",
            r->table->path, cell->heading_line, heading);
}

static tw_status read_entries(reader *r, tw_band_row *row)
{
    tw_arena *arena = &r->table->arena;
    tw_band_property *properties = tw_arena_alloc(arena, r->entries.count, sizeof *properties);
    if (!properties)
        return tw_fail_memory(r->error);
    row->properties = properties;
    size_t first_band = SIZE_MAX, last_band = 0;
    for (size_t i = 0; i < r->entries.count; i++) {
        if (tw_cell_third(r->entries.items[i].heading) >= 0) {
            first_band = first_band == SIZE_MAX ? i : first_band;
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
        if (i + 1 >= first_band && i <= last_band + 1)
            warn_if_meant_as_band(r, cell);
        tw_band_property *property = &properties[row->property_count++];
        property->key = tw_cell_key(arena, cell->heading);
        property->heading = tw_heading_of(cell->heading);
        property->text = tw_arena_strdup(arena, cell->text);
        if (!property->key || !property->text)
            return tw_fail_memory(r->error);
    }
    return TW_OK;
}

/* Adds the specimen whose entries have been collected, unless they hold no value. */
static tw_status add_specimen(reader *r, const char *name, size_t line)
{
    tw_band_table *table = r->table;
    tw_band_row row = {.name =
                           tw_arena_strdup(&table->arena, *name ? name : r->options.default_name),
                       .line = line};
    if (!row.name)
        return tw_fail_memory(r->error);
    row.heading = tw_heading_of(name);
    TW_TRY(read_entries(r, &row));
    if (tw_band_values_bands(&row.values).count == 0)
        return TW_OK;
    size_t position = table->rows.count;
    if (tw_index_find(&r->names, row.name, &position)) {
        if (!*name)
            return fail_at(r, line, "a second specimen has no name; give each one a name");
        return fail_at(r, line, "a second specimen is named '%s'; give each its own name", name);
    }
    bool is_added = tw_index_add(&r->names, row.name, position) && TW_ARRAY_PUSH(&table->rows, row);
    return is_added ? TW_OK : tw_fail_memory(r->error);
}

/* Refuses a row whose cells may have slipped sideways. In the wrong column they would still be
 * numbers, and nothing else would notice. */
static tw_status check_width(reader *r, const tw_delimited_row *row, const tw_delimited_row *header)
{
    if (r->sheet->separator == ' ' && row->count != header->count)
        return fail_at(r, row->line,
                       "spaces split this line into %zu cells, but line %zu into %zu; separate "
                       "the cells with commas or tabs",
                       row->count, header->line, header->count);
    for (size_t column = header->count; column < row->count; column++)
        if (tw_cell_is_level(row->cells[column]))
            return fail_at(r, row->line,
                           "this line has %zu cells, but line %zu has %zu; give every column a "
                           "heading, and quote any cell that holds a comma",
                           row->count, header->line, header->count);
    return TW_OK;
}

/* The column that is headed "name" or the like, or NO_COLUMN. */
static size_t column_headed_name(reader *r, const tw_delimited_row *header)
{
    static const char *const headings[] = {"name", "material", "specimen", NULL};
    for (const char *const *keys = headings; *keys; keys++) {
        for (size_t column = 0; column < header->count; column++) {
            const char *key = tw_cell_key(&r->table->arena, header->cells[column]);
            if (key && strcmp(key, *keys) == 0)
                return column;
        }
    }
    return NO_COLUMN;
}

/* Step 3: collecting the entries of each specimen, from a wide table or from a long one. */

/* A mistyped number counts too, so that a row of them is refused and not passed over. */
static bool starts_like_number(const char *text)
{
    return isdigit((unsigned char)*text) || tw_cell_is_level(text);
}

/* Whether a row holds a specimen, and is not a title, a footnote, a row of units or the header
 * again. */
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

/* Without a heading for the names, they are in the first column with text that is no number, or
 * else in the first column unless that is a band. */
static size_t find_name_column(reader *r, const tw_delimited_row *header,
                               const tw_delimited_row *row)
{
    size_t named = column_headed_name(r, header);
    for (size_t column = 0; named == NO_COLUMN && column < header->count; column++) {
        const char *text = tw_row_cell(row, column);
        if (tw_cell_third(header->cells[column]) < 0 && *text && !tw_cell_is_level(text))
            return column;
    }
    return named != NO_COLUMN || tw_cell_third(header->cells[0]) >= 0 ? named : 0;
}

static tw_status read_wide(reader *r, size_t header_index)
{
    const tw_delimited_row *header = &r->sheet->rows.items[header_index];
    size_t name_column = NO_COLUMN;
    for (size_t i = header_index + 1; i < r->sheet->rows.count; i++) {
        const tw_delimited_row *row = &r->sheet->rows.items[i];
        if (!is_specimen_row(row, header))
            continue;
        TW_TRY(check_width(r, row, header));
        if (r->table->rows.count == 0)
            name_column = find_name_column(r, header, row);
        if (name_column == 0 && tw_cell_third(tw_row_cell(header, 1)) >= 0)
            warn_if_meant_as_band(
                r, &(entry){header->cells[0], row->cells[0], header->line, row->line});
        r->entries.count = 0;
        for (size_t column = 0; column < header->count; column++)
            if (column != name_column)
                TW_TRY(add_entry(r, (entry){header->cells[column], tw_row_cell(row, column),
                                            header->line, row->line}));
        TW_TRY(add_specimen(r, tw_row_cell(row, name_column), row->line));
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

/* Whether a column before the labels only numbers the rows, and so is no specimen. */
static bool counts_rows(reader *r, const long_table *t, size_t column)
{
    static const char *const keys[] = {"", "n", "no", "nr", "id", "index", "band", "band_no", NULL};
    if (!t->header || column > t->labels)
        return false;
    const char *key = tw_cell_key(&r->table->arena, tw_row_cell(t->header, column));
    return key && tw_index_of(key, keys) >= 0;
}

static tw_status find_value_columns(reader *r, long_table *t)
{
    bool has_values[MAX_COLUMNS] = {0};
    for (const tw_delimited_row *row = t->first; row < t->end; row++) {
        if (!is_band_row(t, row))
            continue;
        if (t->header)
            TW_TRY(check_width(r, row, t->header));
        for (size_t column = 0; column < row->count; column++)
            has_values[column] |=
                tw_cell_is_level(row->cells[column]) || tw_cell_is_error(row->cells[column]);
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
    const char *heading = t->header ? tw_row_cell(t->header, column) : "";
    const char *key = tw_cell_key(&r->table->arena, heading);
    return t->column_count == 1 && key && tw_index_of(key, quantities) >= 0 ? "" : heading;
}

/* Reads the rows from `first` up to `end`, which share the name `group` or have none. */
static tw_status read_columns(reader *r, const long_table *t, const tw_delimited_row *first,
                              const tw_delimited_row *end, const char *group)
{
    for (size_t i = 0; i < t->column_count; i++) {
        r->entries.count = 0;
        for (const tw_delimited_row *row = first; row < end; row++)
            TW_TRY(add_entry(r, (entry){tw_row_cell(row, t->labels),
                                        tw_row_cell(row, t->columns[i]), row->line, row->line}));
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
    const tw_delimited_row *top = r->sheet->rows.items;
    long_table t = {.labels = labels, .end = top + r->sheet->rows.count};
    find_header(&t, top);
    t.names = t.header ? column_headed_name(r, t.header) : NO_COLUMN;
    t.names = t.names == labels ? NO_COLUMN : t.names;
    TW_TRY(find_value_columns(r, &t));
    if (t.header && t.column_count > 0)
        warn_if_meant_as_band(r, &(entry){tw_row_cell(t.header, labels),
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

bool tw_has_band_labels(const tw_delimited *sheet)
{
    return find_band_axis(sheet).where != NOWHERE;
}

static tw_status read_sheet(reader *r)
{
    const tw_delimited *sheet = r->sheet;
    const char *path = r->table->path;
    if (sheet->rows.count == 0)
        return tw_fail(r->error, "%s: the file holds no table", path);
    for (size_t i = 0; i < sheet->rows.count; i++)
        if (i >= MAX_ROWS || sheet->rows.items[i].count > MAX_COLUMNS)
            return fail_at(r, sheet->rows.items[i].line,
                           "a band table may have up to %d rows and %d columns", MAX_ROWS,
                           MAX_COLUMNS);

    band_axis axis = find_band_axis(sheet);
    if (axis.where == IN_ROW)
        TW_TRY(read_wide(r, axis.index));
    else if (axis.where == IN_COLUMN)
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

/* A file's name, less its folder and its extension. */
static const char *stem_of(tw_arena *arena, const char *path)
{
    const char *name = tw_filename_name(path), *dot = strrchr(name, '.');
    return tw_arena_strndup(arena, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

tw_status tw_band_table_from_sheet(const char *path, const tw_delimited *sheet,
                                   tw_band_options options, tw_run *run, tw_band_table *table,
                                   tw_error *error)
{
    table->path = options.sheet_name
                      ? tw_arena_printf(&table->arena, "%s:%s", path, options.sheet_name)
                      : tw_arena_strdup(&table->arena, path);
    if (!options.default_name)
        options.default_name = stem_of(&table->arena, path);
    if (!table->path || !options.default_name)
        return tw_fail_memory(error);
    reader r = {table, sheet, options, .run = run, .error = error};
    tw_status status = read_sheet(&r);
    free(r.entries.items);
    tw_index_free(&r.names);
    return status;
}

tw_status tw_band_table_parse(const char *path, const char *text, size_t length,
                              tw_band_table *table, tw_error *error)
{
    tw_delimited sheet = {0};
    tw_status status = tw_delimited_parse(path, text, length, tw_has_band_labels, &sheet, error);
    if (status == TW_OK)
        status = tw_band_table_from_sheet(path, &sheet, (tw_band_options){0}, NULL, table, error);
    tw_delimited_free(&sheet);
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
