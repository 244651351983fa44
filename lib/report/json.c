/* Every table as JSON, a row to a line. Rows are printed as they come, so Jansson encodes only the
 * strings and never holds the document. */
#include "base/utf8.h"
#include "report/printer.h"

#include <jansson.h>

static void print_string(tw_printer *printer, const char *text)
{
    tw_arena arena = {0};
    json_t *string = json_string(tw_utf8_is_valid(text) ? text : tw_utf8_sanitized(&arena, text));
    if (string)
        json_dumpf(string, printer->options.stream, JSON_ENCODE_ANY);
    else
        printer->sink.status = tw_fail_memory(&printer->sink.error);
    json_decref(string);
    tw_arena_free(&arena);
}

static void print_member(tw_printer *printer, size_t index, const char *key, tw_cell cell,
                         int decimals)
{
    FILE *stream = printer->options.stream;
    fputs(index > 0 ? ", " : "", stream);
    print_string(printer, key);
    fputs(": ", stream);
    if (cell.type == TW_CELL_TEXT) {
        print_string(printer, cell.text);
    } else if (cell.type == TW_CELL_NUMBER) {
        tw_digits digits = tw_digits_fine(cell.number, decimals);
        fputs(digits.text, stream);
    } else {
        fputs("null", stream);
    }
}

static void print_start(tw_printer *printer)
{
    FILE *stream = printer->options.stream;
    fprintf(stream, "{\n  \"thruwall\": \"%s\",\n  ", tw_version());
    print_member(printer, 0, "command", tw_text(printer->options.command), 0);
    fputs(",\n  \"settings\": {", stream);
    for (size_t i = 0; i < printer->kept.settings.count; i++) {
        const tw_stored_setting *setting = &printer->kept.settings.items[i];
        print_member(printer, i, setting->key, setting->value, TW_AS_NEEDED);
    }
    fputs("},\n  \"tables\": {", stream);
}

static void print_table(tw_printer *printer)
{
    FILE *stream = printer->options.stream;
    if (printer->tables == 0)
        print_start(printer);
    else
        fputs("\n    ],", stream);
    fputs("\n    ", stream);
    print_string(printer, printer->schema->name);
    fputs(": [", stream);
}

static void print_row(tw_printer *printer, const tw_cell *cells)
{
    const tw_column *columns = printer->schema->columns;
    fputs(printer->rows > 0 ? ",\n      {" : "\n      {", printer->options.stream);
    for (size_t i = 0; i < printer->schema->column_count; i++)
        print_member(printer, i, columns[i].name, cells[i], columns[i].decimals);
    fputc('}', printer->options.stream);
}

static void print_notes(tw_printer *printer)
{
    size_t count = 0;
    for (size_t i = 0; i < printer->kept.remarks.count; i++) {
        const tw_stored_remark *remark = &printer->kept.remarks.items[i];
        if (remark->kind != TW_REMARK_NOTE)
            continue;
        fputs(count++ == 0 ? ",\n  \"notes\": [\n    " : ",\n    ", printer->options.stream);
        print_string(printer, remark->text);
    }
    if (count > 0)
        fputs("\n  ]", printer->options.stream);
}

/* Of several verdicts, the first failure stands. */
static void print_verdict(tw_printer *printer)
{
    const tw_stored_remark *verdict = NULL;
    for (size_t i = 0; i < printer->kept.remarks.count; i++) {
        const tw_stored_remark *remark = &printer->kept.remarks.items[i];
        if (remark->kind != TW_REMARK_NOTE && (!verdict || verdict->kind == TW_REMARK_PASSED))
            verdict = remark;
    }
    if (!verdict)
        return;
    fprintf(printer->options.stream, ",\n  \"verdict\": {\"passed\": %s, \"text\": ",
            verdict->kind == TW_REMARK_PASSED ? "true" : "false");
    print_string(printer, verdict->text);
    fputc('}', printer->options.stream);
}

static void print_end(tw_printer *printer)
{
    FILE *stream = printer->options.stream;
    if (printer->tables == 0)
        print_start(printer);
    fputs(printer->tables > 0 ? "\n    ]\n  }" : "}", stream);
    print_notes(printer);
    print_verdict(printer);
    fputs("\n}\n", stream);
}

const tw_printer_type tw_json_printer = {print_table, print_row, print_end};
