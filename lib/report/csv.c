/* One table as CSV (RFC 4180, with plain line ends). */
#include "report/printer.h"

#include <string.h>

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " \t\r\n");
    return *text && strchr("=+-@", *text);
}

static void print_text(FILE *stream, const char *text)
{
    /* Semicolons and tabs are quoted too, as many spreadsheets would split the cell there. */
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, looks_like_formula(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quote, stream);
}

void tw_csv_header(FILE *stream, const tw_schema *schema)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        if (i > 0)
            fputc(',', stream);
        print_text(stream, schema->columns[i].name);
    }
    fputc('\n', stream);
}

void tw_csv_row(FILE *stream, const tw_schema *schema, const tw_cell *cells)
{
    flockfile(stream);
    for (size_t i = 0; i < schema->column_count; i++) {
        if (i > 0)
            fputc_unlocked(',', stream);
        if (cells[i].type == TW_CELL_TEXT)
            print_text(stream, cells[i].text);
        else if (cells[i].type == TW_CELL_NUMBER)
            fputs_unlocked(tw_digits_fine(cells[i].number, schema->columns[i].decimals).text,
                           stream);
    }
    fputc_unlocked('\n', stream);
    funlockfile(stream);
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
