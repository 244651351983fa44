/* Tables for people, aligned in columns: plain text and Markdown. A column's width depends on all
 * its cells, so rows are held back. A very long table is printed in batches, which bounds the
 * memory: it keeps its empty columns, and a column may widen from one batch to the next. */
#include "base/utf8.h"
#include "report/printer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define GREEN "\033[32m"
#define RED "\033[1;31m"
#define PLAIN "\033[0m"

enum { NARROWEST_MARKDOWN_COLUMN = 3, BATCH_ROWS = 16384 };

typedef struct column {
    const char **texts; /* the heading, and then a cell for each row */
    size_t width;
    bool numeric, verdict;
} column;

typedef struct layout {
    column *columns;
    size_t count;
} layout;

static bool is_markdown(const tw_printer *printer)
{
    return printer->options.format == TW_FORMAT_MARKDOWN;
}

/* An underscore within a word is no emphasis, so names stay readable in the source. */
static bool is_markup(const char *text, size_t at)
{
    if (text[at] == '_')
        return at == 0 || !isalnum((unsigned char)text[at - 1]) ||
               !isalnum((unsigned char)text[at + 1]);
    return strchr("\\`*[]<>|&~$#", text[at]) != NULL;
}

static const char *shown(tw_printer *printer, const char *text)
{
    tw_arena *arena = &printer->batch.arena;
    text = tw_printer_require(printer, tw_utf8_printable(arena, text));
    if (!is_markdown(printer))
        return text;
    char *escaped = tw_arena_alloc(arena, strlen(text) + 1, 2);
    for (size_t from = 0, to = 0; escaped && text[from]; from++) {
        if (is_markup(text, from))
            escaped[to++] = '\\';
        escaped[to++] = text[from];
    }
    return tw_printer_require(printer, escaped);
}

static const char *shown_cell(tw_printer *printer, tw_cell cell, int decimals)
{
    if (cell.type != TW_CELL_NUMBER)
        return cell.type == TW_CELL_TEXT ? shown(printer, cell.text) : "";
    tw_digits digits = tw_digits_rounded(cell.number, decimals);
    return shown(printer, digits.text);
}

/* Formats one column's cells and finds its width. Returns false if every cell is empty. */
static bool fill_column(tw_printer *printer, const tw_stored_table *table, size_t index,
                        column *filled)
{
    const tw_column *heading = &table->schema.columns[index];
    filled->numeric = heading->type == TW_CELL_NUMBER;
    filled->verdict = strcmp(heading->name, "verdict") == 0;
    filled->width = is_markdown(printer) ? NARROWEST_MARKDOWN_COLUMN : 0;
    bool used = false;
    for (size_t row = 0; row <= table->rows.count; row++) {
        tw_cell cell = row == 0 ? tw_text(heading->name) : table->rows.items[row - 1][index];
        const char *text = shown_cell(printer, cell, heading->decimals);
        size_t width = tw_utf8_width(text);
        filled->texts[row] = text;
        filled->width = width > filled->width ? width : filled->width;
        used |= row > 0 && *text;
    }
    return used;
}

/* `widths` are those of the earlier batches of a long table, and are updated; or NULL. */
static bool lay_out(tw_printer *printer, const tw_stored_table *table, size_t *widths,
                    layout *aligned)
{
    tw_arena *arena = &printer->batch.arena;
    *aligned = (layout){tw_arena_alloc(arena, table->schema.column_count, sizeof(column)), 0};
    if (!aligned->columns)
        return false;
    for (size_t i = 0; i < table->schema.column_count; i++) {
        column *next = &aligned->columns[aligned->count];
        next->texts = tw_arena_alloc(arena, table->rows.count + 1, sizeof *next->texts);
        if (!next->texts)
            return false;
        bool is_used = fill_column(printer, table, i, next);
        if (widths)
            next->width = widths[i] = next->width > widths[i] ? next->width : widths[i];
        if (is_used || widths || is_markdown(printer) || table->rows.count == 0)
            aligned->count++;
    }
    return true;
}

static void repeat(FILE *stream, char character, size_t count)
{
    while (count-- > 0)
        fputc(character, stream);
}

static void print_word(FILE *stream, const char *word, bool colour)
{
    if (colour && strcasecmp(word, "pass") == 0)
        fprintf(stream, GREEN "%s" PLAIN, word);
    else if (colour && strcasecmp(word, "fail") == 0)
        fprintf(stream, RED "%s" PLAIN, word);
    else
        fputs(word, stream);
}

/* Padding is held back until a cell follows it, so that no line has trailing spaces. */
static void print_text_row(const tw_printer *printer, const layout *aligned, size_t row)
{
    FILE *stream = printer->options.stream;
    size_t pending_spaces = 0;
    for (size_t i = 0; i < aligned->count; i++) {
        const column *at = &aligned->columns[i];
        size_t padding = at->width - tw_utf8_width(at->texts[row]);
        pending_spaces += at->numeric ? padding : 0;
        if (*at->texts[row]) {
            repeat(stream, ' ', pending_spaces);
            print_word(stream, at->texts[row], at->verdict && printer->options.colour);
            pending_spaces = 0;
        }
        pending_spaces += (at->numeric ? 0 : padding) + 2;
    }
    fputc('\n', stream);
}

static void print_markdown_row(const tw_printer *printer, const layout *aligned, size_t row)
{
    FILE *stream = printer->options.stream;
    for (size_t i = 0; i < aligned->count; i++) {
        const column *at = &aligned->columns[i];
        int padding = (int)(at->width - tw_utf8_width(at->texts[row]));
        fprintf(stream, "| %*s%s%*s ", at->numeric ? padding : 0, "", at->texts[row],
                at->numeric ? 0 : padding, "");
    }
    fputs("|\n", stream);
    if (row > 0)
        return;
    for (size_t i = 0; i < aligned->count; i++) {
        fputs("| ", stream);
        repeat(stream, '-', aligned->columns[i].width - 1);
        fputs(aligned->columns[i].numeric ? ": " : "- ", stream);
    }
    fputs("|\n", stream);
}

static void print_table(tw_printer *printer, const tw_stored_table *table, size_t *widths,
                        bool has_begun)
{
    FILE *stream = printer->options.stream;
    if (printer->has_shown_table && table->rows.count == 0)
        return;
    layout aligned;
    if (!lay_out(printer, table, widths, &aligned)) {
        printer->sink.status = tw_fail_memory(&printer->sink.error);
        return;
    }
    if (printer->has_shown_table && !has_begun)
        fprintf(stream, is_markdown(printer) ? "\n### %s\n\n" : "\n%s:\n",
                shown(printer, table->schema.name));
    printer->has_shown_table = true;
    for (size_t row = has_begun ? 1 : 0; row <= table->rows.count; row++)
        (is_markdown(printer) ? print_markdown_row : print_text_row)(printer, &aligned, row);
}

/* Prints and frees all that is held back. Only its last table can be a long one. */
static void print_batch(tw_printer *printer, bool has_begun)
{
    tw_store *batch = &printer->batch;
    if (batch->sink.status != TW_OK)
        return;
    for (size_t i = 0; i < batch->tables.count; i++)
        print_table(printer, &batch->tables.items[i],
                    i + 1 == batch->tables.count ? printer->widths : NULL, has_begun);
    tw_store_free(batch);
    tw_store_init(batch);
}

static void hold_table(tw_printer *printer)
{
    if (printer->widths)
        print_batch(printer, true);
    printer->widths = NULL;
    tw_sink_table(&printer->batch.sink, printer->schema);
}

static void hold_row(tw_printer *printer, const tw_cell *cells)
{
    tw_sink_row(&printer->batch.sink, cells);
    if ((printer->rows + 1) % BATCH_ROWS != 0)
        return;
    bool has_begun = printer->widths != NULL;
    if (!has_begun)
        printer->widths = tw_arena_alloc(&printer->kept.arena, printer->schema->column_count,
                                         sizeof *printer->widths);
    if (!printer->widths) {
        printer->sink.status = tw_fail_memory(&printer->sink.error);
        return;
    }
    print_batch(printer, has_begun);
    tw_sink_table(&printer->batch.sink, printer->schema);
}

static void print_remark(tw_printer *printer, FILE *stream, const tw_stored_remark *remark,
                         bool colour)
{
    const char *word = remark->kind == TW_REMARK_PASSED ? "PASS" : "FAIL";
    if (is_markdown(printer) && remark->kind == TW_REMARK_NOTE) {
        fputs("- ", stream);
    } else if (is_markdown(printer)) {
        /* Without an empty line it would join the remark before it. */
        fprintf(stream, "%s**%s**: ", printer->kept.remarks.count > 1 ? "\n" : "", word);
    } else if (remark->kind != TW_REMARK_NOTE) {
        print_word(stream, word, colour);
        fputs(": ", stream);
    }
    fprintf(stream, "%s\n", shown(printer, remark->text));
}

void tw_print_remarks(tw_printer *printer, FILE *stream, bool colour)
{
    const tw_stored_remark *remarks = printer->kept.remarks.items;
    for (size_t i = 0; i < printer->kept.remarks.count; i++)
        if (remarks[i].kind == TW_REMARK_NOTE)
            print_remark(printer, stream, &remarks[i], colour);
    for (size_t i = 0; i < printer->kept.remarks.count; i++)
        if (remarks[i].kind != TW_REMARK_NOTE)
            print_remark(printer, stream, &remarks[i], colour);
}

static void print_rest(tw_printer *printer)
{
    FILE *stream = printer->options.stream;
    print_batch(printer, printer->widths != NULL);
    if (printer->has_shown_table && printer->kept.remarks.count > 0)
        fputc('\n', stream);
    tw_print_remarks(printer, stream, printer->options.colour);
}

const tw_printer_type tw_aligned_printer = {hold_table, hold_row, print_rest};
