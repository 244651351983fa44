#include "io/table/band_reader.h"

#include "base/text.h"
#include "io/table/cell_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void tw_reader_place(const tw_band_reader *r, size_t line)
{
    tw_error_prefix(r->error, "%s:%zu: ", r->table->path, line);
}

static bool has_digit(const char *text)
{
    return strpbrk(text, "0123456789") != NULL;
}

tw_status tw_reader_add_entry(tw_band_reader *r, tw_band_entry added)
{
    return TW_ARRAY_PUSH(&r->entries, added) ? TW_OK : tw_fail_memory(r->error);
}

static tw_status read_band(tw_band_reader *r, const tw_band_entry *cell, tw_band_row *row)
{
    double value;
    bool is_limit;
    if (!tw_cell_level(cell->text, &value, &is_limit))
        return tw_reader_fail(
            r, cell->line,
            "'%s' in the band '%s' is not a number; leave the cell empty if the band "
            "was not measured",
            cell->text, cell->heading);
    if (r->zero_is_gap && value == 0)
        return TW_OK;
    if (tw_band_values_set(&row->values, cell->heading, r->as_gains ? 0 - value : value,
                           r->error) != TW_OK) {
        tw_reader_place(r, cell->heading_line);
        return TW_BAD_INPUT;
    }
    row->limit[tw_cell_third(cell->heading)] = is_limit;
    row->is_upper[tw_cell_third(cell->heading)] =
        is_limit && tw_cell_is_upper_limit(cell->text) != r->as_gains;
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
static bool is_band(const tw_band_entry *entries, size_t index, size_t first_band, size_t last_band)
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

void tw_reader_doubt(const tw_band_reader *r, const tw_band_entry *cell)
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

static tw_status read_entries(tw_band_reader *r, tw_band_row *row)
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
        const tw_band_entry *cell = &r->entries.items[i];
        if (tw_cell_is_blank(cell->text))
            continue;
        if (is_band(r->entries.items, i, first_band, last_band)) {
            TW_TRY(read_band(r, cell, row));
            continue;
        }
        if (i + 1 >= first_band && i <= last_band + 1)
            tw_reader_doubt(r, cell);
        tw_band_property *property = &properties[row->property_count++];
        property->key = tw_cell_key(arena, cell->heading);
        property->text = tw_arena_strdup(arena, cell->text);
        if (!property->key || !property->text)
            return tw_fail_memory(r->error);
    }
    return TW_OK;
}

tw_status tw_reader_add_specimen(tw_band_reader *r, const char *name, size_t line)
{
    tw_band_table *table = r->table;
    tw_band_row row = {.name = tw_arena_strdup(&table->arena, *name ? name : r->file_name),
                       .line = line};
    if (!row.name)
        return tw_fail_memory(r->error);
    TW_TRY(read_entries(r, &row));
    if (tw_band_values_span(&row.values).count == 0)
        return TW_OK;
    size_t place = table->rows.count;
    if (tw_index_find(&table->places, row.name, &place)) {
        if (!*name)
            return tw_reader_fail(r, line, "a second specimen has no name; give each one a name");
        return tw_reader_fail(r, line, "a second specimen is named '%s'; give each its own name",
                              name);
    }
    bool is_added =
        tw_index_add(&table->places, row.name, place) && TW_ARRAY_PUSH(&table->rows, row);
    return is_added ? TW_OK : tw_fail_memory(r->error);
}

tw_status tw_reader_check_width(tw_band_reader *r, const tw_delimited_row *row,
                                const tw_delimited_row *header)
{
    if (r->grid->separator == ' ' && row->count != header->count)
        return tw_reader_fail(
            r, row->line,
            "spaces split this line into %zu cells, but line %zu into %zu; separate "
            "the cells with commas or tabs",
            row->count, header->line, header->count);
    for (size_t column = header->count; column < row->count; column++)
        if (tw_cell_is_level(row->cells[column]))
            return tw_reader_fail(
                r, row->line,
                "this line has %zu cells, but line %zu has %zu; give every column a "
                "heading, and quote any cell that holds a comma",
                row->count, header->line, header->count);
    return TW_OK;
}

size_t tw_reader_name_column(tw_band_reader *r, const tw_delimited_row *header)
{
    static const char *const headings[] = {"name", "material", "specimen", NULL};
    for (const char *const *keys = headings; *keys; keys++) {
        for (size_t column = 0; column < header->count; column++) {
            const char *key = tw_cell_key(&r->table->arena, header->cells[column]);
            if (key && strcmp(key, *keys) == 0)
                return column;
        }
    }
    return TW_NO_COLUMN;
}
