/* One table as CSV (RFC 4180, with plain line ends). */
#include "report/printer.h"

#include <string.h>

/* A line is buffered here, since a call into stdio costs more than formatting a cell does. */
typedef struct line {
    FILE *stream;
    size_t length;
    char text[4 * sizeof(tw_digits)];
} line;

static void flush(line *out)
{
    fwrite(out->text, 1, out->length, out->stream);
    out->length = 0;
}

static char *room_for(line *out, size_t length)
{
    assert(length <= sizeof out->text);
    if (out->length + length > sizeof out->text)
        flush(out);
    return out->text + out->length;
}

static void put(line *out, char c)
{
    *room_for(out, 1) = c;
    out->length++;
}

/* Guards against CSV injection: a spreadsheet evaluates a cell that starts like a formula, unless
 * an apostrophe comes first. */
static bool looks_like_formula(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}

static void put_text(line *out, const char *text)
{
    /* Semicolons and tabs are quoted too, as many spreadsheets would split the cell there. */
    bool is_quoted = strpbrk(text, ",;\t\"\r\n");
    if (is_quoted)
        put(out, '"');
    if (looks_like_formula(text))
        put(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            put(out, '"');
        put(out, *text);
    }
    if (is_quoted)
        put(out, '"');
}

static void put_number(line *out, double number, int decimals_shown)
{
    char *text = room_for(out, sizeof(tw_digits));
    out->length += tw_digits_put(text, number, tw_fine_decimals(decimals_shown));
}

/* Prints a row, or the header if `cells` is NULL. */
static void print_line(FILE *stream, const tw_schema *schema, const tw_cell *cells)
{
    line out;
    out.stream = stream;
    out.length = 0;
    for (size_t i = 0; i < schema->column_count; i++) {
        tw_cell cell = cells ? cells[i] : tw_text(schema->columns[i].name);
        if (i > 0)
            put(&out, ',');
        if (cell.type == TW_CELL_TEXT)
            put_text(&out, cell.text);
        else if (cell.type == TW_CELL_NUMBER)
            put_number(&out, cell.number, schema->columns[i].decimals);
    }
    put(&out, '\n');
    flush(&out);
}

void tw_csv_header(FILE *stream, const tw_schema *schema)
{
    print_line(stream, schema, NULL);
}

void tw_csv_row(FILE *stream, const tw_schema *schema, const tw_cell *cells)
{
    print_line(stream, schema, cells);
}

static void print_header(tw_printer *printer)
{
    tw_csv_header(printer->options.stream, printer->schema);
}

static void print_row(tw_printer *printer, const tw_cell *cells)
{
    tw_csv_row(printer->options.stream, printer->schema, cells);
}

static void print_end(tw_printer *printer)
{
    /* Where both streams go to one terminal, the table comes first. */
    if (fflush(printer->options.stream) == 0 && printer->options.remarks)
        tw_print_remarks(printer, printer->options.remarks, false);
}

const tw_printer_type tw_csv_printer = {print_header, print_row, print_end};
