/* The wide layout: a header of band labels, and a row for each specimen. Meters add three things:
 *
 *     # RTA LOG Results LZeq                       blocks, each with a header of its own
 *     Date        Time      125   250   ...        a log, whose rows are named by their time
 *     2026-02-06  16:55:03  29.1  29.3
 *
 *     Name  Leq 125  Leq 250  Lmax 125  Lmax 250   series side by side, with the quantity before
 *     P1    29.1     29.3     35.0      36.2       each label, or in the row above it */
#include "base/text.h"
#include "io/table/cell_text.h"
#include "io/table/specimens.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { THIRDS_IN_OCTAVE = 3, MAX_SERIES = 64, CHECKSUM_DIGITS = 32, NO_SERIES = -1 };

typedef struct column {
    const char *heading; /* a band's label without its quantity, or a heading with its unit */
    int series;          /* NO_SERIES unless it is a band */
} column;

typedef struct block {
    const tw_delimited_row *header, *end;
    column columns[TW_MAX_TABLE_COLUMNS];
    const char *quantities[MAX_SERIES]; /* "" for plain labels */
    tw_heading headings[MAX_SERIES];
    int series_count;
    size_t band_count, first_band;
    size_t needed; /* cells, up to the last column that holds numbers */
    size_t names;  /* the column of names, or TW_NO_COLUMN */
    size_t units;  /* a column that gives each row's, or TW_NO_COLUMN */
    bool joins_names, is_log;
    size_t longest_name; /* in words */
} block;

/* The label in a heading, after any quantity: "125 Hz" in "1/3 LZeq 125 Hz". NULL if it has none.
 * Only the symbols of levels, losses and decay times count, so "absorption 125" is no band. */
static const char *label_in(const char *heading, int *third)
{
    static const char *const symbols[] = {"f",   "R",   "TL", "SPL",  "T",   "T20",
                                          "T30", "T60", "RT", "RT60", "EDT", NULL};
    if (tw_cell_any_third(heading, third))
        return heading;
    if (!*heading || !strchr("1LfRTSE", *heading) || !strpbrk(heading, " _"))
        return NULL;
    const char *symbol = heading;
    if (strncmp(symbol, "1/1 ", 4) == 0 || strncmp(symbol, "1/3 ", 4) == 0)
        symbol += 4;
    char word[16];
    size_t length = strcspn(symbol, " _");
    snprintf(word, sizeof word, "%.*s", (int)length, symbol);
    bool is_level = word[0] == 'L' && (tw_heading_of(word).weighting || strstr(word, "eq") ||
                                       strstr(word, "max") || strstr(word, "min") || length <= 3);
    const char *label = symbol + length + strspn(symbol + length, " _");
    return (is_level || tw_index_of(word, symbols) >= 0) && tw_cell_any_third(label, third) ? label
                                                                                            : NULL;
}

size_t tw_count_rising_labels(const tw_delimited_row *row)
{
    enum { MIN_RUN = 3 };
    size_t longest = 0, run = 0, labels = 0, numbers = 0;
    int last = 0, step = 0;
    for (size_t i = 0; i < row->count; i++) {
        int third = 0;
        const char *label = label_in(row->cells[i], &third);
        labels += label != NULL;
        numbers += !label && tw_cell_is_level(row->cells[i]);
        if (numbers > row->count / 4)
            return 0;
        bool rises = label && run > 0 && (third - last == 1 || third - last == THIRDS_IN_OCTAVE);
        run = !label ? 0 : !rises ? 1 : run == 1 || third - last == step ? run + 1 : 2;
        step = third - last;
        last = third;
        /* Losses and levels never reach 250 dB. */
        if (run > longest && third >= TW_AT_125_HZ + THIRDS_IN_OCTAVE)
            longest = run;
    }
    return longest >= MIN_RUN && numbers <= labels / 4 ? labels : 0;
}

static bool repeats(const tw_delimited_row *row, const block *b)
{
    bool is_same = true;
    for (size_t i = 0; i < b->header->count && is_same; i++)
        is_same = b->columns[i].series == NO_SERIES ||
                  strcmp(tw_row_cell(row, i), b->header->cells[i]) == 0;
    return is_same;
}

static tw_status add_to_series(tw_band_reader *r, block *b, size_t index, const char *quantity,
                               const char *label)
{
    int series = 0;
    while (quantity && series < b->series_count && strcmp(b->quantities[series], quantity) != 0)
        series++;
    if (!quantity)
        return tw_fail_memory(r->error);
    if (series == MAX_SERIES)
        return tw_fail_on_line(
            r, b->header->line,
            "more than %d quantities stand side by side; keep those that you need", MAX_SERIES);
    b->series_count += series == b->series_count;
    b->quantities[series] = quantity;
    b->columns[index] = (column){label, series};
    b->first_band = b->band_count++ == 0 ? index : b->first_band;
    return TW_OK;
}

/* Plain labels win: beside them, "L 125" is a property like any other. */
static tw_status read_header(tw_band_reader *r, block *b)
{
    const tw_delimited_row *header = b->header;
    uint32_t plain = 0;
    bool has_repeats = false;
    for (size_t i = 0; i < header->count; i++) {
        int third = tw_cell_third(header->cells[i]);
        has_repeats |= third >= 0 && (plain >> third & 1);
        plain |= third >= 0 ? 1U << third : 0;
    }
    const char *above = "";
    for (size_t i = 0; i < header->count; i++) {
        int third;
        const char *heading = header->cells[i], *label = label_in(heading, &third);
        b->columns[i] = (column){heading, NO_SERIES};
        if (!label || (plain && label != heading))
            continue;
        /* A merged cell is saved in the first of its columns. */
        const char *over = header > r->sheet->rows.items ? tw_row_cell(header - 1, i) : "";
        if (*over &&
            (has_repeats || (!*above && tw_heading_of(over).weighting && !strpbrk(over, "=:"))))
            above = over;
        size_t length = label - heading;
        while (length > 0 && strchr(" _", heading[length - 1]))
            length--;
        TW_TRY(add_to_series(
            r, b, i, plain ? above : tw_arena_strndup(&r->scratch, heading, length), label));
    }
    return TW_OK;
}

static size_t count_band_cells(const block *b, const tw_delimited_row *row,
                               bool (*is_counted)(const char *text))
{
    size_t count = 0;
    for (size_t i = 0; i < b->header->count && i < row->count; i++)
        count += b->columns[i].series != NO_SERIES && is_counted(row->cells[i]);
    return count;
}

/* A mistyped number counts too, so that it is refused and not passed over. */
static bool starts_like_number(const char *text)
{
    return isdigit((unsigned char)*text) || tw_cell_is_level(text) || tw_cell_is_error(text);
}

static bool is_filled(const char *text)
{
    return *text != '\0';
}

static bool is_specimen(const block *b, const tw_delimited_row *row)
{
    if (count_band_cells(b, row, starts_like_number) > 0)
        return !repeats(row, b);
    return count_band_cells(b, row, tw_cell_is_meant_as_level) >= 2;
}

static bool is_unit_row(const block *b, const tw_delimited_row *row)
{
    return count_band_cells(b, row, tw_cell_is_unit) > 0 && !is_specimen(b, row);
}

/* What the header's corner, the title and a row of units say holds for every row. A property's unit
 * becomes part of its heading. */
static tw_status read_units(tw_band_reader *r, block *b)
{
    const tw_delimited_row *units =
        b->header + 1 < b->end && is_unit_row(b, b->header + 1) ? b->header + 1 : NULL;
    b->units = tw_column_headed(r, b->header, (const char *const[]){"unit", "units", NULL});
    tw_heading corner = tw_heading_of(b->first_band == 1 ? b->header->cells[0] : "");
    if (corner.unit != TW_UNIT_S && corner.unit != TW_UNIT_MS)
        corner.unit = TW_UNIT_UNSTATED;
    for (size_t i = 0; i < b->header->count; i++) {
        column *its = &b->columns[i];
        const char *unit = units && tw_cell_is_unit(tw_row_cell(units, i)) ? units->cells[i] : NULL;
        const char *text =
            unit ? tw_arena_printf(&r->scratch, "%s (%s)", its->heading, unit) : its->heading;
        if (!text)
            return tw_fail_memory(r->error);
        if (its->series == NO_SERIES && !tw_heading_of(its->heading).unit)
            its->heading = text;
        tw_heading stated = tw_heading_of(text);
        stated.unit = stated.unit == TW_UNIT_OTHER ? TW_UNIT_UNSTATED : stated.unit;
        if (its->series != NO_SERIES)
            b->headings[its->series] = tw_heading_or(b->headings[its->series], stated);
    }
    tw_heading shared = tw_heading_or(corner, tw_heading_of_title(r, b->header));
    for (int i = 0; i < b->series_count; i++)
        b->headings[i] =
            tw_heading_or(tw_heading_or(tw_heading_of(b->quantities[i]), b->headings[i]), shared);
    return TW_OK;
}

static size_t count_words(const char *text)
{
    size_t words = 1;
    while ((text = strchr(text, ' ')))
        words += *++text != ' ';
    return words;
}

static bool is_time_heading(const char *heading)
{
    return strcasestr(heading, "time") || strcasestr(heading, "date");
}

/* Without a heading for the names, they are in the first column with text that is no number, or
 * else in the first column unless that is a band. */
static size_t find_name_column(const block *b, const tw_delimited_row *row)
{
    for (size_t i = 0; i < b->header->count; i++) {
        const char *text = tw_row_cell(row, i);
        if (b->columns[i].series == NO_SERIES && *text && !tw_cell_is_level(text))
            return i;
    }
    return b->first_band == 0 ? TW_NO_COLUMN : 0;
}

/* Where that column repeats itself, as a log's date does, the cells after it join the name. */
static tw_status plan_names(tw_band_reader *r, block *b)
{
    b->names = tw_column_of_names(r, b->header);
    bool is_headed = b->names != TW_NO_COLUMN, is_first = true, fits = true;
    tw_index seen = {0};
    for (const tw_delimited_row *row = b->header + 1; row < b->end && fits; row++) {
        if (!is_specimen(b, row))
            continue;
        if (is_first && !is_headed)
            b->names = find_name_column(b, row);
        is_first = false;
        const char *name = tw_row_cell(row, b->names);
        size_t unused;
        if (tw_index_find(&seen, name, &unused))
            b->joins_names = !is_headed && b->names < b->first_band;
        else
            fits = tw_index_add(&seen, name, 0);
        b->longest_name = count_words(name) > b->longest_name ? count_words(name) : b->longest_name;
        for (size_t i = b->needed; i < b->header->count; i++)
            if (b->columns[i].series != NO_SERIES || tw_cell_is_level(tw_row_cell(row, i)))
                b->needed = i + 1;
    }
    tw_index_free(&seen);
    for (size_t i = 0; i < b->first_band; i++)
        b->is_log |= is_time_heading(b->header->cells[i]);
    return fits ? TW_OK : tw_fail_memory(r->error);
}

static const char *joined(tw_band_reader *r, const char *first, const char *second)
{
    return !first || !*second ? first
           : !*first          ? second
                              : tw_arena_printf(&r->scratch, "%s %s", first, second);
}

/* Such as "L_Capt" or "L(20-200Hz)", which a meter lists beside its spectra whether or not it has
 * one. */
static bool is_meters_extra(const char *name)
{
    return name[0] == 'L' && name[1] && strchr("_(", name[1]) && !strstr(name, "eq");
}

static tw_status read_specimens(tw_band_reader *r, const block *b, const tw_delimited_row *row)
{
    const tw_delimited_row *header = b->header;
    TW_TRY(tw_check_row_width(r, row, header, b->needed));
    if (b->names == 0 && b->first_band == 1)
        tw_warn_if_meant_as_band(
            r, &(tw_band_entry){header->cells[0], row->cells[0], header->line, .line = row->line});
    const char *name = tw_row_cell(row, b->names);
    if (tw_count_run_of_numbers(name) > 1 && strpbrk(name, ";|\t"))
        return tw_fail_on_line(r, row->line, "'%s' holds another separator; use one throughout",
                               name);
    if (b->joins_names && b->names + 1 < b->first_band)
        name = joined(r, name, tw_row_cell(row, b->names + 1));

    for (int series = 0; series < b->series_count; series++) {
        for (size_t i = 0; i < header->count; i++)
            if (i != b->names &&
                (b->columns[i].series == series || b->columns[i].series == NO_SERIES))
                TW_TRY(tw_add_entry(r, (tw_band_entry){b->columns[i].heading, tw_row_cell(row, i),
                                                       header->line, .line = row->line}));
        const char *whole =
            b->series_count > 1 || b->is_log ? joined(r, name, b->quantities[series]) : name;
        if (!whole)
            return tw_fail_memory(r->error);
        tw_heading stated =
            tw_heading_or(tw_heading_of(whole), tw_heading_of_unit(tw_row_cell(row, b->units)));
        TW_TRY(tw_add_specimen(
            r, (tw_specimen){whole, row->line, tw_heading_or(stated, b->headings[series]),
                             b->is_log || b->names == TW_NO_COLUMN,
                             .may_be_empty = b->series_count > 1 || is_meters_extra(name)}));
    }
    return TW_OK;
}

/* A sentence, a footnote, a rule, or "key: value", as against a name like those of the other rows.
 */
static bool is_prose(const block *b, const char *text)
{
    return strpbrk(text, ":=") || strchr("*(-_~", *text) || text[strlen(text) - 1] == '.' ||
           count_words(text) > b->longest_name + 1;
}

/* A band of a long table, or a line of numbers with another separator. */
static bool is_of_other_table(const tw_delimited_row *row)
{
    enum { MANY_NUMBERS = 4 };
    size_t numbers = tw_count_run_of_numbers(row->text);
    char first[16];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(row->text, "\t;,| "), row->text);
    return (numbers >= 2 && tw_cell_third(first) >= TW_AT_125_HZ) ||
           (row->count == 1 && numbers >= MANY_NUMBERS);
}

/* A row with no value under the bands may be a title or a footnote, and nothing else. */
static tw_status pass_over(tw_band_reader *r, const block *b, const tw_delimited_row *row)
{
    if (repeats(row, b) || is_unit_row(b, row))
        return TW_OK;
    size_t numbers = tw_count_run_of_numbers(row->text);
    if (numbers <= b->band_count / 2 && is_of_other_table(row)) {
        tw_report_other_table(r, row->line);
        return TW_OK;
    }
    if (numbers >= 2 && 2 * numbers > b->band_count)
        return tw_fail_on_line(r, row->line,
                               "'%.40s' looks like data, but its numbers are not under the bands; "
                               "use the separator of line %zu",
                               row->text, b->header->line);
    const char *name = tw_row_cell(row, b->names);
    bool has_band_cells = count_band_cells(b, row, is_filled) >= 2;
    bool titles_next_block =
        row + 1 == b->end && b->end < r->sheet->rows.items + r->sheet->rows.count;
    /* A meter has rows for a log's events, a checksum, and quantities that were switched off. */
    bool is_meters = (b->is_log && b->joins_names && !has_band_cells) ||
                     (strlen(name) >= CHECKSUM_DIGITS && !name[strspn(name, "0123456789ABCDEF")]) ||
                     is_meters_extra(name);
    if (*name && !titles_next_block && !is_meters && (has_band_cells || !is_prose(b, name)))
        tw_report_empty_specimen(r, name, row->line);
    return TW_OK;
}

/* Numbers over the first header have no labels. A row that only numbers the columns is no data. */
static void check_rows_above(const tw_band_reader *r, const block *b)
{
    bool has_other = false;
    for (const tw_delimited_row *row = r->sheet->rows.items; row < b->header; row++) {
        if (!has_other && is_of_other_table(row)) {
            has_other = true;
            tw_report_other_table(r, row->line);
        }
        size_t numbers = count_band_cells(b, row, tw_cell_is_level);
        double first, second, third;
        bool counts = tw_cell_number(tw_row_cell(row, b->first_band), &first) &&
                      tw_cell_number(tw_row_cell(row, b->first_band + 1), &second) &&
                      tw_cell_number(tw_row_cell(row, b->first_band + 2), &third) &&
                      third - second == second - first &&
                      (second - first == 1 || second - first == THIRDS_IN_OCTAVE);
        if (numbers >= 2 && 2 * numbers > b->band_count && !counts)
            tw_warn_unjudged(r->run,
                             "%s:%zu: these numbers stand above the labels of the bands, and are "
                             "left out; move them below line %zu, or remove them",
                             r->table->path, row->line, b->header->line);
    }
}

tw_status tw_read_wide_table(tw_band_reader *r, const tw_delimited_row *first)
{
    const tw_delimited_row *last = r->sheet->rows.items + r->sheet->rows.count;
    for (const tw_delimited_row *header = first; header < last;) {
        block b = {header, header + 1, .names = TW_NO_COLUMN};
        TW_TRY(read_header(r, &b));
        while (b.end < last && !tw_count_rising_labels(b.end))
            b.end++;
        if (header == first)
            check_rows_above(r, &b);
        TW_TRY(read_units(r, &b));
        TW_TRY(plan_names(r, &b));
        r->block_start = r->table->rows.count;
        for (const tw_delimited_row *row = header + 1; row < b.end; row++)
            TW_TRY(is_specimen(&b, row) ? read_specimens(r, &b, row) : pass_over(r, &b, row));
        header = b.end;
    }
    return TW_OK;
}
