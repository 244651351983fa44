/* The sink behind report/format.h. It picks the tables to print and watches for failed writes, and
 * leaves the text itself to aligned.c, csv.c or json.c. */
#include "report/printer.h"

#include "base/outfile.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *const tw_format_names[] = {"text", "csv", "json", "markdown", NULL};
static_assert(TW_COUNT(tw_format_names) == TW_FORMAT_MARKDOWN + 2, "a name for each format");

tw_status tw_format_parse(const char *name, tw_format *format, tw_error *error)
{
    int index = tw_index_of(name, tw_format_names);
    if (index < 0)
        return tw_fail(error, "unknown format '%s' (choose from text, csv, json, markdown)", name);
    *format = (tw_format)index;
    return TW_OK;
}

const char *tw_printer_require(tw_printer *printer, const char *text)
{
    if (!text)
        printer->sink.status = tw_fail_memory(&printer->sink.error);
    return text ? text : "";
}

/* Called at the end of every step, while errno still tells why a write failed. */
static void notice_failure(tw_printer *printer)
{
    tw_sink *sink = &printer->sink;
    if (sink->status != TW_OK)
        return;
    if (printer->kept.sink.status != TW_OK || printer->batch.sink.status != TW_OK)
        sink->status = tw_fail_memory(&sink->error);
    else if (ferror(printer->options.stream))
        sink->status = tw_fail_environment(&sink->error, "cannot write the results: %s",
                                           strerror(errno ? errno : EIO));
}

static void on_setting(tw_sink *sink, const char *key, tw_cell value)
{
    tw_printer *printer = (tw_printer *)sink;
    tw_sink_setting(&printer->kept.sink, key, value);
    notice_failure(printer);
}

static bool is_wanted(const tw_printer *printer, const tw_schema *schema)
{
    if (printer->options.table)
        return strcmp(schema->name, printer->options.table) == 0;
    if (printer->options.format == TW_FORMAT_CSV)
        return printer->tables == 0;
    return printer->options.format == TW_FORMAT_JSON || !schema->detail;
}

static bool on_table(tw_sink *sink, const tw_schema *schema)
{
    tw_printer *printer = (tw_printer *)sink;
    const char *name = tw_arena_strdup(&printer->kept.arena, schema->name);
    if (!name || !TW_ARRAY_PUSH(&printer->table_names, name)) {
        sink->status = tw_fail_memory(&sink->error);
        return false;
    }
    if (!is_wanted(printer, schema))
        return false;
    printer->schema = schema;
    printer->type->table(printer);
    printer->tables++;
    printer->rows = 0;
    notice_failure(printer);
    return true;
}

static void on_row(tw_sink *sink, const tw_cell *cells)
{
    tw_printer *printer = (tw_printer *)sink;
    printer->type->row(printer, cells);
    printer->rows++;
    notice_failure(printer);
}

static void on_remark(tw_sink *sink, tw_remark kind, const char *text)
{
    tw_printer *printer = (tw_printer *)sink;
    tw_sink_remark(&printer->kept.sink, kind, "%s", text);
    notice_failure(printer);
}

static tw_status fail_unknown_table(const tw_printer *printer, tw_error *error)
{
    tw_hint hint = {.typed = printer->options.table};
    for (size_t i = 0; i < printer->table_names.count; i++)
        tw_hint_offer(&hint, printer->table_names.items[i]);
    return tw_fail(error, "there is no table '%s'%s", hint.typed, tw_hint_text(&hint));
}

static void finish(tw_sink *sink)
{
    tw_printer *printer = (tw_printer *)sink;
    if (printer->options.table && printer->tables == 0) {
        sink->status = fail_unknown_table(printer, &sink->error);
        return;
    }
    printer->type->end(printer);
    fflush(printer->options.stream);
    notice_failure(printer);
}

static void destroy(tw_sink *sink)
{
    tw_printer *printer = (tw_printer *)sink;
    free(printer->table_names.items);
    tw_store_free(&printer->kept);
    tw_store_free(&printer->batch);
    free(printer);
}

tw_status tw_format_sink_create(const tw_format_options *options, tw_sink **sink, tw_error *error)
{
    static const tw_sink_type sink_type = {on_setting, on_table, on_row,
                                           on_remark,  finish,   destroy};
    static const tw_printer_type *const types[] = {[TW_FORMAT_TEXT] = &tw_aligned_printer,
                                                   [TW_FORMAT_CSV] = &tw_csv_printer,
                                                   [TW_FORMAT_JSON] = &tw_json_printer,
                                                   [TW_FORMAT_MARKDOWN] = &tw_aligned_printer};
    assert((size_t)options->format < TW_COUNT(types));
    tw_printer *printer = malloc(sizeof *printer);
    if (!printer)
        return tw_fail_memory(error);
    *printer =
        (tw_printer){.sink.type = &sink_type, .type = types[options->format], .options = *options};
    tw_store_init(&printer->kept);
    tw_store_init(&printer->batch);
    *sink = &printer->sink;
    return TW_OK;
}

tw_status tw_save_csv(const tw_store *result, const char *path, tw_run *run, tw_error *error)
{
    tw_outfile *out;
    TW_TRY(tw_outfile_open(path, run, &out, error));
    tw_format_options options = {.format = TW_FORMAT_CSV, .stream = tw_outfile_stream(out)};
    tw_sink *sink = NULL;
    tw_status status = tw_format_sink_create(&options, &sink, error);
    if (status == TW_OK) {
        tw_store_replay(result, sink);
        status = tw_sink_finish(sink, error);
    }
    if (status == TW_OK)
        status = tw_outfile_commit(out, error);
    tw_sink_destroy(sink);
    tw_outfile_close(out);
    return status;
}
