/* The long layout: a column of band labels, and a column for each specimen. Properties have rows of
 * their own. A column of names may part specimens that follow one another, and a meter may stack
 * blocks, each with its own header. */
#include "base/text.h"
#include "io/table/cell_text.h"
#include "io/table/specimens.h"

#include <ctype.h>
#include <string.h>

enum { MAX_BLOCKS = 1000 };

typedef struct block {
    size_t labels;                 /* the column that holds them */
    const tw_delimited_row *top;   /* of the rows that may hold the header */
    tw_delimited_row header;       /* its `count` is 0 if there is none */
    const tw_delimited_row *units; /* or NULL */
    const tw_delimited_row *first, *end;
    tw_heading title;
    size_t names, notes, weighting;                     /* columns of text, or TW_NO_COLUMN */
    size_t columns[TW_MAX_TABLE_COLUMNS], column_count; /* those with values */
} block;

static bool is_band_row(const block *b, const tw_delimited_row *row)
{
    int third;
    return tw_cell_any_third(tw_row_cell(row, b->labels), &third);
}

static bool is_unit_row(const tw_delimited_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (!tw_cell_is_blank(row->cells[column]) && !tw_cell_is_unit(row->cells[column]))
            return false;
    return true;
}

static bool has_level(const block *b, const tw_delimited_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (column != b->labels && tw_cell_is_level(row->cells[column]))
            return true;
    return false;
}

static bool heads_labels(const char *heading)
{
    static const char *const words[] = {"freq", "hz", "band", "name"};
    bool found = false;
    for (size_t i = 0; i < TW_COUNT(words) && !isdigit((unsigned char)*heading); i++)
        found |= strcasestr(heading, words[i]) != NULL;
    return found;
}

/* A header is not always split as its rows are. REW lists its columns in a sentence, with commas
 * whatever the rows have; and between spaces, "* Freq (Hz) R (dB)" is two headings and not five.
 * Returns the row as it is unless one of those readings has `width` cells. */
static tw_delimited_row fit_header(tw_band_reader *r, const tw_delimited_row *row, size_t width)
{
    bool is_spaced = r->sheet->separator == ' ';
    if (row->count == width || (row->count > 1 && !is_spaced))
        return *row;
    char *text = tw_arena_strdup(&r->scratch, row->text + strspn(row->text, "*%!; "));
    tw_delimited_row fitted = *row;
    fitted.cells = tw_arena_alloc(&r->scratch, width, sizeof *fitted.cells);
    fitted.count = 0;
    const char *separator = text && strchr(text, ',') ? "," : " ";
    for (char *at = text; at && fitted.cells && *at && fitted.count < width;
         at += strspn(at, " ")) {
        fitted.cells[fitted.count++] = at;
        at += strcspn(at, separator);
        while (*at == ' ' && at[strspn(at, " ")] && strchr("([", at[strspn(at, " ")]))
            at += strspn(at, " ") + strcspn(at + strspn(at, " "), " ");
        if (*at)
            *at++ = '\0';
        if (fitted.count == width && !at[strspn(at, " ")] && width > 1)
            return fitted;
    }
    return *row;
}

/* Rows of units and of properties may stand between the header and the first band. A block with no
 * header keeps the last one's. */
static void find_header(tw_band_reader *r, block *b)
{
    static const char *const note_keys[] = {"note",    "notes",    "remark", "remarks",
                                            "comment", "comments", NULL};
    const tw_delimited_row *row = b->top, *found = NULL, *units = NULL;
    while (!is_band_row(b, row))
        row++;
    b->first = row;
    size_t width = row->count;
    while (row > b->top) {
        tw_delimited_row fitted = fit_header(r, --row, width);
        const char *heading = tw_row_cell(&fitted, b->labels);
        if (fitted.count >= 2 && is_unit_row(&fitted) && !found)
            units = row;
        if (fitted.count < 2 || is_unit_row(&fitted))
            continue;
        if (isdigit((unsigned char)*heading) && has_level(b, row)) {
            b->first = row; /* a mistyped band, which is refused when it is read */
            continue;
        }
        bool is_certain =
            heads_labels(heading) && (!found || !has_level(b, &fitted) || has_level(b, found));
        if (r->sheet->separator == ' ' && fitted.count != width && !is_certain &&
            !has_level(b, row))
            continue; /* prose */
        if (is_certain || !found || has_level(b, found)) {
            found = row;
            b->header = fitted;
        }
        if (is_certain)
            break;
    }
    b->title = tw_heading_of_title(r, found ? found : b->first);
    b->units = found || units ? units : b->units;
    if (!found)
        return;
    b->first = found + 1;
    b->names = tw_column_of_names(r, &b->header);
    b->names = b->names == b->labels ? TW_NO_COLUMN : b->names;
    b->notes = tw_column_headed(r, &b->header, note_keys);
    b->weighting = tw_column_headed(r, &b->header, (const char *const[]){"weighting", NULL});
}

static bool is_same_header(const block *b, const tw_delimited_row *row)
{
    return b->header.count > 0 && strcmp(row->text, b->header.text) == 0;
}

/* A block ends where other rows, or an empty line, lead to a band that it already has; or at a
 * different header. The same header again, before new bands, is only the top of a new page. */
static void find_end(block *b, const tw_delimited_row *last)
{
    const tw_delimited_row *previous = NULL;
    uint32_t seen = 0;
    for (b->end = b->first; b->end < last; b->end++) {
        if (!is_band_row(b, b->end))
            continue;
        int third = tw_cell_third(tw_row_cell(b->end, b->labels));
        if (previous && b->end->line > previous->line + 1) {
            const tw_delimited_row *header = b->end - 1;
            while (header > previous &&
                   (header->count < 2 || !heads_labels(tw_row_cell(header, b->labels)) ||
                    is_unit_row(header) || has_level(b, header)))
                header--;
            bool starts_again =
                b->names == TW_NO_COLUMN && (third >= 0 ? seen >> third & 1 : seen > 1);
            if (starts_again || (header > previous && !is_same_header(b, header))) {
                /* Its title, header and units go with the next block. */
                for (b->end = header > previous ? header : b->end;
                     b->end - 1 > previous && !has_level(b, b->end - 1);)
                    b->end--;
                return;
            }
        }
        seen |= third >= 0 ? 1U << third : 0;
        previous = b->end;
    }
}

/* Whether a column before the labels only numbers the rows, and so is no specimen. */
static bool counts_rows(tw_band_reader *r, const block *b, size_t column)
{
    static const char *const keys[] = {"", "n", "no", "nr", "id", "index", "band", "band_no", NULL};
    if (b->header.count == 0 || column > b->labels)
        return false;
    const char *key = tw_cell_key(&r->scratch, tw_row_cell(&b->header, column));
    return key && tw_index_of(key, keys) >= 0;
}

/* What one column holds in the rows of the bands. */
typedef struct column_tally {
    size_t filled, levels, near_levels, labels, own_labels;
} column_tally;

static column_tally tally(const block *b, size_t column)
{
    column_tally sum = {0};
    for (const tw_delimited_row *row = b->first; row < b->end; row++) {
        const char *text = tw_row_cell(row, column);
        if (!*text || !is_band_row(b, row) || tw_cell_is_blank(text) ||
            tw_cell_is_placeholder(text))
            continue;
        sum.filled++;
        sum.levels += tw_cell_is_level(text) || tw_cell_is_error(text);
        /* Also a value with more after it, as "10 +/- 2" has; but not "1/3" or a date. */
        size_t digits = strspn(text, "0123456789.,");
        sum.near_levels +=
            tw_cell_is_meant_as_level(text) || (digits > 0 && !strchr("/:-", text[digits]));
        sum.labels += tw_cell_third(text) >= 0;
        sum.own_labels += tw_cell_third(text) == tw_cell_third(tw_row_cell(row, b->labels)) &&
                          tw_cell_third(text) >= 0;
    }
    return sum;
}

static tw_heading heading_of_column(const block *b, size_t column)
{
    return tw_heading_or(tw_heading_of(tw_row_cell(&b->header, column)),
                         tw_heading_of_unit(b->units ? tw_row_cell(b->units, column) : ""));
}

/* A column of decay times is empty wherever none could be fitted, and its reader says so. */
static void report_if_specimen(const tw_band_reader *r, const block *b, size_t column)
{
    const char *heading = tw_row_cell(&b->header, column);
    tw_cell_unit unit = heading_of_column(b, column).unit;
    bool is_usual =
        tw_is_usual_property(heading) && strlen(heading) > 1 && !strpbrk(heading, "0123456789");
    /* A NAME that is a whole heading picks that column alone. */
    for (size_t i = 0; r->options.choice && i < b->header.count; i++)
        is_usual |= i != column && strcmp(b->header.cells[i], r->options.choice) == 0;
    if (*heading && !is_usual && (unit == TW_UNIT_UNSTATED || unit == TW_UNIT_DB))
        tw_report_empty_specimen(r, heading, b->header.line);
}

static tw_status find_value_columns(tw_band_reader *r, block *b)
{
    size_t width = b->header.count;
    for (const tw_delimited_row *row = b->first; row < b->end; row++)
        width = row->count > width && is_band_row(b, row) ? row->count : width;
    b->column_count = 0;
    for (size_t column = 0; column < width; column++) {
        if (column == b->labels || column == b->names || column == b->notes ||
            counts_rows(r, b, column))
            continue;
        column_tally sum = tally(b, column);
        if (sum.own_labels < sum.labels && 2 * sum.labels > sum.filled &&
            column < b->header.count && heads_labels(b->header.cells[column]) &&
            tw_heading_of(b->header.cells[column]).unit != TW_UNIT_DB)
            return tw_fail_on_line(r, b->header.line,
                                   "two columns hold different bands; put the tables one under "
                                   "another, or in files of their own");
        if (sum.filled == 0)
            report_if_specimen(r, b, column);
        else if (sum.own_labels < sum.filled &&
                 (sum.levels > 0 ||
                  (column > b->labels && 2 * sum.near_levels > sum.filled && sum.near_levels >= 2 &&
                   !tw_is_usual_property(tw_row_cell(&b->header, column)))))
            b->columns[b->column_count++] = column;
    }
    return TW_OK;
}

/* Every line that starts with a label is a band's, however it goes on. */
static tw_status check_rows(tw_band_reader *r, const block *b)
{
    size_t needed = b->column_count > 1 ? b->columns[b->column_count - 1] + 1 : 0;
    for (const tw_delimited_row *row = b->top; row < b->end; row++) {
        for (size_t column = 0; column < row->count; column++) {
            const char *text = row->cells[column];
            bool is_numbers =
                isdigit((unsigned char)*text) && !text[strspn(text, "0123456789.,-;|\t ")];
            bool is_mixed = strpbrk(text, ";|\t") ||
                            (column == b->labels && !is_band_row(b, row) && !has_level(b, row));
            if (is_numbers && is_mixed && tw_count_run_of_numbers(text) >= 2)
                return tw_fail_on_line(r, row->line,
                                       "'%s' holds another separator; use one throughout", text);
        }
        if (row >= b->first && is_band_row(b, row) && b->header.count > 0)
            TW_TRY(tw_check_row_width(r, row, &b->header, has_level(b, row) ? needed : 0));
    }
    if (b->header.count == 0 && b->column_count > 1)
        return tw_fail_on_line(
            r, b->first->line,
            "there are %zu columns of values and no header; add a line that names "
            "them, and quote any cell that holds a comma",
            b->column_count);
    return TW_OK;
}

/* A lone column that is headed only by its quantity takes the file's name. */
static const char *column_name(tw_band_reader *r, const block *b, size_t column)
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
    const char *heading = tw_row_cell(&b->header, column);
    const char *key = tw_cell_key(&r->scratch, heading);
    return b->column_count == 1 && key && tw_index_of(key, quantities) >= 0 ? "" : heading;
}

/* Reads the rows from `first` up to `end`, which share the name `group` or have none. */
static tw_status read_columns(tw_band_reader *r, const block *b, const tw_delimited_row *first,
                              const tw_delimited_row *end, const char *group)
{
    for (const size_t *column = b->columns; column < b->columns + b->column_count; column++) {
        for (const tw_delimited_row *row = first; row < end; row++)
            if (row != b->units && !is_same_header(b, row))
                TW_TRY(tw_add_entry(r, (tw_band_entry){tw_row_cell(row, b->labels),
                                                       tw_row_cell(row, *column), row->line,
                                                       row->line, tw_row_cell(row, b->notes)}));
        const char *own = *group && b->column_count == 1 ? "" : column_name(r, b, *column);
        const char *name =
            tw_arena_printf(&r->scratch, "%s%s%s", group, *group && *own ? "." : "", own);
        if (!name)
            return tw_fail_memory(r->error);
        tw_heading stated =
            tw_heading_or(heading_of_column(b, *column),
                          tw_heading_of_weighting(tw_row_cell(first, b->weighting)));
        /* REW heads the correlation beside each decay time with the same letter. */
        TW_TRY(tw_add_specimen(
            r, (tw_specimen){name, b->header.count && !*group ? b->header.line : first->line,
                             tw_heading_or(tw_heading_or(stated, tw_heading_of(group)), b->title),
                             .may_repeat = strcmp(own, "r") == 0}));
    }
    return TW_OK;
}

/* A wide table above or below would be passed over as prose or as properties. Under decay times it
 * is only the meter's own limits. */
static void report_wide_tables(const tw_band_reader *r, const block *b)
{
    enum { MANY_NUMBERS = 5 };
    for (size_t i = 0; i < b->column_count; i++)
        if (heading_of_column(b, b->columns[i]).unit == TW_UNIT_MS ||
            heading_of_column(b, b->columns[i]).unit == TW_UNIT_S)
            return;
    for (const tw_delimited_row *row = b->top; row < b->end; row++)
        if (row->count == 1 ? tw_count_run_of_numbers(row->text) >= MANY_NUMBERS
                            : !is_band_row(b, row) && tw_count_rising_labels(row) >= MANY_NUMBERS &&
                                  row->count > b->header.count)
            tw_report_other_table(r, row->line);
}

static tw_status read_block(tw_band_reader *r, block *b)
{
    find_end(b, r->sheet->rows.items + r->sheet->rows.count);
    TW_TRY(find_value_columns(r, b));
    TW_TRY(check_rows(r, b));
    report_wide_tables(r, b);
    if (b->header.count > 0 && b->column_count > 0)
        tw_warn_if_meant_as_band(r, &(tw_band_entry){tw_row_cell(&b->header, b->labels),
                                                     tw_row_cell(&b->header, b->columns[0]),
                                                     b->header.line, .line = b->header.line});
    r->block_start = r->table->rows.count;
    for (const tw_delimited_row *first = b->first, *end = first; first < b->end; first = end) {
        const char *group = tw_row_cell(first, b->names);
        bool has_bands = false;
        /* A name may stand only on the first of its rows, as merged cells are saved. */
        for (; end < b->end && (!*tw_row_cell(end, b->names) || is_same_header(b, end) ||
                                strcmp(tw_row_cell(end, b->names), group) == 0);
             end++)
            has_bands |= is_band_row(b, end) || has_level(b, end);
        if (has_bands)
            TW_TRY(read_columns(r, b, first, end, group));
    }
    return TW_OK;
}

tw_status tw_read_long_table(tw_band_reader *r, size_t labels)
{
    block b = {.labels = labels,
               .end = r->sheet->rows.items,
               .names = TW_NO_COLUMN,
               .notes = TW_NO_COLUMN,
               .weighting = TW_NO_COLUMN};
    for (int blocks = 0; b.end < r->sheet->rows.items + r->sheet->rows.count; blocks++) {
        if (blocks == MAX_BLOCKS)
            return tw_fail_on_line(r, b.end->line, "a table may have up to %d blocks", MAX_BLOCKS);
        b.top = b.end;
        find_header(r, &b);
        TW_TRY(read_block(r, &b));
    }
    return TW_OK;
}
