/* Tables for people, aligned in columns: plain text and Markdown. */
#include "base/utf8.h"
#include "report/printer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define GREEN "\033[32m"
#define RED "\033[1;31m"
#define PLAIN "\033[0m"

enum { NARROWEST_MARKDOWN_COLUMN = 3 };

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
    tw_arena *arena = &printer->kept.arena;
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

static bool lay_out(tw_printer *printer, const tw_stored_table *table, layout *aligned)
{
    tw_arena *arena = &printer->kept.arena;
    *aligned = (layout){tw_arena_alloc(arena, table->schema.column_count, sizeof(column)), 0};
    if (!aligned->columns)
        return false;
    for (size_t i = 0; i < table->schema.column_count; i++) {
        column *next = &aligned->columns[aligned->count];
        next->texts = tw_arena_alloc(arena, table->rows.count + 1, sizeof *next->texts);
        if (!next->texts)
            return false;
        if (fill_column(printer, table, i, next) || is_markdown(printer) || table->rows.count == 0)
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

static void print_table(tw_printer *printer, const tw_stored_table *table, bool titled)
{
    layout aligned;
    if (!lay_out(printer, table, &aligned)) {
        printer->sink.status = tw_fail_memory(&printer->sink.error);
        return;
    }
    if (titled)
        fprintf(printer->options.stream, is_markdown(printer) ? "### %s\n\n" : "%s:\n",
                shown(printer, table->schema.name));
    for (size_t row = 0; row <= table->rows.count; row++)
        (is_markdown(printer) ? print_markdown_row : print_text_row)(printer, &aligned, row);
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

static void print_all(tw_printer *printer)
{
    FILE *stream = printer->options.stream;
    const tw_store *kept = &printer->kept;
    for (size_t i = 0; i < kept->tables.count; i++) {
        const tw_stored_table *table = &kept->tables.items[i];
        if (i > 0 && table->rows.count == 0)
            continue;
        fputs(i > 0 ? "\n" : "", stream);
        print_table(printer, table, i > 0);
    }
    if (kept->tables.count > 0 && kept->remarks.count > 0)
        fputc('\n', stream);
    tw_print_remarks(printer, stream, printer->options.colour);
}

const tw_printer_type tw_aligned_printer = {.end = print_all};
