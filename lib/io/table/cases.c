#include "io/table/cases.h"

#include "base/file.h"
#include "base/text.h"
#include "io/table/cell_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A header is looked for among this many first rows. */
enum { MAX_TITLE_ROWS = 20 };

/* The most of the required headings that any one of the first rows has. So the header alone decides
 * the separator, and a row with another one is refused. */
static size_t count_headings(const tw_delimited *sheet, const void *required)
{
    tw_arena arena = {0};
    size_t best = 0;
    for (size_t i = 0; i < sheet->rows.count && i < MAX_TITLE_ROWS; i++) {
        const tw_delimited_row *row = &sheet->rows.items[i];
        size_t found = 0;
        for (size_t column = 0; column < row->count; column++) {
            const char *key = tw_cell_key(&arena, row->cells[column]);
            found += key && tw_index_of(key, required) >= 0;
        }
        best = found > best ? found : best;
    }
    tw_arena_free(&arena);
    return best;
}

int tw_cases_column(const tw_cases *cases, const char *key)
{
    for (size_t i = 0; i < cases->header->count; i++)
        if (strcmp(cases->keys[i], key) == 0)
            return (int)i;
    return -1;
}

static tw_status set_header(tw_cases *cases, size_t row, tw_error *error)
{
    const tw_delimited_row *header = cases->header = &cases->sheet.rows.items[row];
    cases->rows = header + 1;
    cases->count = cases->sheet.rows.count - row - 1;
    cases->keys = tw_arena_alloc(&cases->sheet.arena, header->count, sizeof *cases->keys);
    for (size_t i = 0; cases->keys && i < header->count; i++) {
        cases->keys[i] = tw_cell_key(&cases->sheet.arena, header->cells[i]);
        if (!cases->keys[i])
            return tw_fail_memory(error);
    }
    return cases->keys ? TW_OK : tw_fail_memory(error);
}

static tw_status check_rows(const tw_cases *cases, const char *const *required, tw_error *error)
{
    for (size_t i = 0; i < cases->header->count; i++)
        for (const char *const *key = required; *key; key++)
            if (strcmp(cases->keys[i], *key) == 0 && tw_cases_column(cases, *key) != (int)i)
                return tw_fail(error, "%s:%zu: there are two columns '%s'", cases->path,
                               cases->header->line, *key);
    if (cases->count == 0)
        return tw_fail(error, "%s: there are no rows under its header", cases->path);
    for (const tw_delimited_row *row = cases->rows; row < cases->rows + cases->count; row++) {
        if (cases->sheet.separator == ' ' && row->count < cases->header->count)
            return tw_fail(error,
                           "%s:%zu: spaces split this row into %zu cells and the header into %zu; "
                           "separate the cells with commas or tabs",
                           cases->path, row->line, row->count, cases->header->count);
        if (row->count > cases->header->count)
            return tw_fail(error,
                           "%s:%zu: this row has %zu cells and the header %zu; with commas between "
                           "cells, write decimals with points",
                           cases->path, row->line, row->count, cases->header->count);
    }
    return TW_OK;
}

/* The columns' units are fixed, so a row that states others is not passed over. */
static void skip_units(tw_cases *cases)
{
    bool is_units = cases->count > 0, states_one = false;
    for (size_t i = 0; is_units && i < cases->rows->count; i++) {
        const char *text = cases->rows->cells[i];
        tw_cell_unit unit = tw_heading_of_unit(text).unit;
        is_units = tw_cell_is_blank(text) || strcasecmp(text, "deg") == 0 ||
                   (tw_cell_is_unit(text) && (unit == TW_UNIT_M || unit == TW_UNIT_S ||
                                              unit == TW_UNIT_DB || unit == TW_UNIT_OTHER));
        states_one |= !tw_cell_is_blank(text);
    }
    if (is_units && states_one) {
        cases->rows++;
        cases->count--;
    }
}

static bool has_decimal_commas(const tw_cases *cases)
{
    double number;
    for (const tw_delimited_row *row = cases->rows; row < cases->rows + cases->count; row++)
        for (size_t i = 0; i < row->count; i++)
            if (strchr(row->cells[i], ',') && tw_cell_number(row->cells[i], &number))
                return true;
    return false;
}

static tw_status find_header(tw_cases *cases, const char *const *required, tw_error *error)
{
    const char *missing = required[0];
    size_t max_found = 0;
    for (size_t row = 0; row < cases->sheet.rows.count && row < MAX_TITLE_ROWS; row++) {
        TW_TRY(set_header(cases, row, error));
        const char *first_missing = NULL;
        size_t found = 0;
        for (const char *const *key = required; *key; key++) {
            if (tw_cases_column(cases, *key) >= 0)
                found++;
            else if (!first_missing)
                first_missing = *key;
        }
        if (!first_missing) {
            skip_units(cases);
            cases->has_decimal_commas = has_decimal_commas(cases);
            return check_rows(cases, required, error);
        }
        if (found > max_found) {
            max_found = found;
            missing = first_missing;
        }
    }
    const char *list = "";
    for (const char *const *key = required; *key && list; key++)
        list = tw_arena_printf(&cases->sheet.arena, "%s%s%s", list, *list ? ", " : "", *key);
    return tw_fail(error, "%s: it has no column '%s'; its header needs %s", cases->path, missing,
                   list ? list : "more");
}

/* Someone may have meant "# 2" as a name. */
static void warn_of_comments(const tw_cases *cases, tw_run *run)
{
    const tw_delimited *sheet = &cases->sheet;
    for (size_t i = 0; sheet->separator != ' ' && i < sheet->comments.count; i++) {
        const tw_delimited_row *comment = &sheet->comments.items[i];
        size_t cells = 1;
        for (const char *at = comment->text; *at; at++)
            cells += *at == sheet->separator;
        if (comment->line > cases->header->line && cells == cases->header->width)
            tw_warn(run, "%s:%zu: this line starts with '#', so its case is left out", cases->path,
                    comment->line);
    }
}

tw_status tw_cases_read(const char *path, const char *const *required, tw_run *run, tw_cases *cases,
                        tw_error *error)
{
    char *text;
    size_t length;
    cases->path = path;
    TW_TRY(tw_read_file(path, run, &text, &length, error));
    tw_status status =
        tw_delimited_parse(path, text, length, count_headings, required, &cases->sheet, error);
    free(text);
    TW_TRY(status);
    TW_TRY(find_header(cases, required, error));
    warn_of_comments(cases, run);
    return TW_OK;
}

void tw_cases_free(tw_cases *cases)
{
    tw_delimited_free(&cases->sheet);
}

tw_status tw_cases_number(const tw_cases *cases, size_t row, int column, double *number,
                          tw_error *error)
{
    assert(row < cases->count);
    const char *text = tw_row_cell(&cases->rows[row], column);
    const char *unsigned_text = text + (*text == '-' || *text == '+');
    const char *point = strchr(text, '.');
    if (cases->has_decimal_commas && point && strlen(point + 1) == 3)
        return tw_fail(error,
                       "%s:%zu: other cells have decimal commas, so '%s' may be thousands; "
                       "write it with a comma, or without the point",
                       cases->path, cases->rows[row].line, text);
    if (strcasecmp(unsigned_text, "inf") == 0 || strcasecmp(unsigned_text, "infinity") == 0)
        *number = *text == '-' ? -INFINITY : INFINITY;
    else if (!tw_cell_number(text, number))
        return tw_fail(error, "%s:%zu: %s should be a number%s, not '%s'", cases->path,
                       cases->rows[row].line, cases->keys[column],
                       strchr(text, ',') ? " with a decimal point" : "", text);
    return TW_OK;
}
