#include "report/html.h"

#include "base/file.h"
#include "base/outfile.h"
#include "base/utf8.h"
#include "report/gnuplot.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#1d2126;max-width:62rem;margin:2rem auto;"
    "padding:0 1rem}"
    "h1{font-size:1.5rem;margin:0 0 1rem}"
    "h2{font-size:1.1rem;margin:2rem 0 .5rem;break-after:avoid}"
    "h1,p,td,code{overflow-wrap:anywhere}"
    ".verdict{font-size:1.1rem;padding:.8rem 1rem;border-left:.4rem solid;margin:.5rem 0}"
    ".verdict.pass{background:#e6f2fa;border-color:#0072b2}"
    ".verdict.fail{background:#fcece2;border-color:#d55e00}"
    ".warning{background:#fdf4dc;padding:.4rem 1rem;margin:.4rem 0}"
    "img{display:block;max-width:100%;max-height:44rem;margin:1.5rem auto;break-inside:avoid}"
    "table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}"
    "th,td{padding:.15rem .6rem;text-align:left;vertical-align:top;"
    "border-bottom:1px solid #e3e6e8}"
    "th{border-bottom-color:#1d2126;vertical-align:bottom}"
    ".number{text-align:right}"
    "td.number,td.word{white-space:nowrap}"
    "td.fail,td.inconclusive{color:#b34700;font-weight:600}"
    "tr{break-inside:avoid}"
    ".scroll{overflow-x:auto}"
    "audio{height:2rem;vertical-align:middle}"
    "footer{margin-top:2rem;color:#5b636b;font-size:.85rem}"
    "@page{margin:16mm}"
    "@media print{body{margin:0;font-size:10pt;print-color-adjust:exact}"
    "table{font-size:8pt}"
    "th,td{padding:.05rem .35rem}"
    "img{max-height:11.5cm}"
    ".scroll{overflow:visible}"
    ".audio{display:none}}";

/* A cell with no space in it, up to this long, is never broken. */
enum { LONGEST_WORD = 32 };

typedef struct writer {
    FILE *stream;
    tw_page *page;
    const char *folder; /* the page's, as an absolute path */
    bool out_of_memory;
} writer;

void tw_page_free(tw_page *page)
{
    free(page->pictures.items);
    free(page->warnings.items);
    tw_arena_free(&page->arena);
}

/* The SVG is embedded as an <img> with a data URI, not inline. Nothing in an image can run, and its
 * ids cannot clash with those of another plot. */
tw_status tw_page_add_figure(tw_page *page, const tw_figure *figure, tw_error *error)
{
    if (figure->panels.count == 0 && !figure->out_of_memory)
        return TW_OK;
    char *svg = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&svg, &length);
    if (!stream)
        return tw_fail_memory(error);
    tw_status status = tw_plot_svg(figure, stream, error);
    char *base64 = fclose(stream) == 0
                       ? tw_arena_alloc(&page->arena, BASE64_ENCODE_RAW_LENGTH(length) + 1, 1)
                       : NULL;
    if (base64)
        base64_encode_raw(base64, length, (const uint8_t *)svg);
    free(svg);
    TW_TRY(status);
    tw_page_picture picture = {
        tw_arena_strdup(&page->arena, figure->title ? figure->title : "Plot"), base64};
    return base64 && picture.title && TW_ARRAY_PUSH(&page->pictures, picture)
               ? TW_OK
               : tw_fail_memory(error);
}

void tw_page_add_warning(tw_page *page, const char *message)
{
    const char *copy = tw_arena_strdup(&page->arena, message);
    page->lost_a_warning |= !copy || !TW_ARRAY_PUSH(&page->warnings, copy);
}

static void put_text(writer *out, const char *text)
{
    const char *printable = tw_utf8_printable(&out->page->arena, text);
    out->out_of_memory |= !printable;
    if (printable)
        tw_write_xml_text(out->stream, printable);
}

static void put_element(writer *out, const char *open, const char *text, const char *close)
{
    fputs(open, out->stream);
    put_text(out, text);
    fputs(close, out->stream);
}

/* "measured_db" in dB is "Measured (dB)". */
static void put_heading(writer *out, const char *name, const char *unit)
{
    const char *suffix = strrchr(name, '_');
    bool names_unit = unit && suffix && strcasecmp(suffix + 1, unit) == 0;
    char *words = tw_arena_strndup(&out->page->arena, name,
                                   names_unit ? (size_t)(suffix - name) : strlen(name));
    out->out_of_memory |= !words;
    for (char *c = words; c && *c; c++)
        *c = (char)(*c == '_' ? ' ' : c == words ? toupper((unsigned char)*c) : *c);
    static const char *const symbols[] = {"DnT", "STC", "OITC"};
    for (size_t i = 0; words && i < TW_COUNT(symbols); i++)
        if (strncasecmp(words, symbols[i], strlen(symbols[i])) == 0)
            for (size_t j = 0; symbols[i][j]; j++)
                words[j] = symbols[i][j];
    put_text(out, words ? words : "");
    if (unit)
        put_element(out, " (", unit, ")");
}

static void put_audio_control(writer *out, const char *path)
{
    const char *absolute = tw_filename_absolute(&out->page->arena, path);
    const char *relative =
        absolute ? tw_filename_relative(&out->page->arena, out->folder, absolute) : NULL;
    out->out_of_memory |= !relative;
    fputs("<td><audio controls preload=\"none\" src=\"", out->stream);
    for (const unsigned char *c = (const unsigned char *)relative; c && *c; c++)
        fprintf(out->stream, isalnum(*c) || strchr("./_-", *c) ? "%c" : "%%%02X", *c);
    fputs("\"></audio></td>", out->stream);
}

static void put_cell(writer *out, const tw_column *column, tw_cell cell)
{
    if (cell.type == TW_CELL_NUMBER) {
        put_element(out, "<td class=\"number\">",
                    tw_digits_rounded(cell.number, column->decimals).text, "</td>");
        return;
    }
    const char *text = cell.type == TW_CELL_TEXT ? cell.text : "";
    bool is_verdict = strcmp(column->name, "verdict") == 0,
         is_word = strlen(text) <= LONGEST_WORD && !strchr(text, ' ');
    put_element(out, is_word ? "<td class=\"word " : "<td class=\"", is_verdict ? text : "", "\">");
    put_element(out, "", text, "</td>");
}

static bool is_shown(const tw_stored_table *table, size_t column, bool is_audio)
{
    if (table->schema.columns[column].role == TW_VOLATILE && !is_audio)
        return false;
    for (size_t row = 0; row < table->rows.count; row++)
        if (table->rows.items[row][column].type != TW_CELL_EMPTY)
            return true;
    return false;
}

static void put_table(writer *out, const tw_stored_table *table)
{
    const tw_schema *schema = &table->schema;
    bool is_audio = strcmp(schema->name, "audio") == 0;
    bool *shown = tw_arena_alloc(&out->page->arena, schema->column_count, sizeof *shown);
    out->out_of_memory |= !shown;
    if (!shown || table->rows.count == 0)
        return;
    fprintf(out->stream, "<section%s><h2>", is_audio ? " class=\"audio\"" : "");
    put_heading(out, schema->name, NULL);
    fputs("</h2><div class=\"scroll\"><table>\n<thead><tr>", out->stream);
    for (size_t i = 0; i < schema->column_count; i++) {
        shown[i] = is_shown(table, i, is_audio);
        if (!shown[i])
            continue;
        fputs(schema->columns[i].type == TW_CELL_NUMBER ? "<th class=\"number\">" : "<th>",
              out->stream);
        put_heading(out, schema->columns[i].name, schema->columns[i].unit);
        fputs("</th>", out->stream);
    }
    fputs("</tr></thead>\n", out->stream);
    for (size_t row = 0; row < table->rows.count; row++) {
        const tw_cell *cells = table->rows.items[row];
        fputs("<tr>", out->stream);
        for (size_t i = 0; i < schema->column_count; i++) {
            if (shown[i] && schema->columns[i].role == TW_VOLATILE && cells[i].type == TW_CELL_TEXT)
                put_audio_control(out, cells[i].text);
            else if (shown[i])
                put_cell(out, &schema->columns[i], cells[i]);
        }
        fputs("</tr>\n", out->stream);
    }
    fputs("</table></div></section>\n", out->stream);
}

/* Returns whether there was any verdict. */
static bool put_verdicts(writer *out, const tw_store *result)
{
    bool any = false;
    for (size_t i = 0; i < result->remarks.count; i++) {
        const tw_stored_remark *remark = &result->remarks.items[i];
        if (remark->kind == TW_REMARK_NOTE)
            continue;
        any = true;
        put_element(out,
                    remark->kind == TW_REMARK_PASSED
                        ? "<p class=\"verdict pass\"><strong>PASS</strong>: "
                        : "<p class=\"verdict fail\"><strong>FAIL</strong>: ",
                    remark->text, "</p>\n");
    }
    return any;
}

static void put_method(writer *out, const tw_store *result)
{
    put_element(out, "<h2>Method</h2>\n<p>", out->page->method, "</p>\n");
    for (size_t i = 0; i < result->remarks.count; i++)
        if (result->remarks.items[i].kind == TW_REMARK_NOTE)
            put_element(out, "<p>", result->remarks.items[i].text, "</p>\n");
    put_element(out, "<footer><p>Made by thruwall " TW_VERSION ": <code>", out->page->command_line,
                "</code></p>\n<p>");
    for (size_t i = 0; i < result->settings.count; i++) {
        tw_cell value = result->settings.items[i].value;
        put_element(out, i == 0 ? "Settings: " : ", ", result->settings.items[i].key, " ");
        put_text(out, value.type == TW_CELL_NUMBER
                          ? tw_digits_rounded(value.number, TW_AS_NEEDED).text
                      : value.type == TW_CELL_TEXT ? value.text
                                                   : "none");
    }
    fputs("</p></footer>\n", out->stream);
}

static void put_page(writer *out, const tw_store *result)
{
    const tw_page *page = out->page;
    put_element(out,
                "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n<title>",
                page->title, "</title>\n");
    fprintf(out->stream, "<style>%s</style></head><body>\n", style);
    put_element(out, "<h1>", page->title, "</h1>\n");
    if (!put_verdicts(out, result))
        fputs("<p>No requirement was set, so there is no verdict.</p>\n", out->stream);
    const tw_stored_table *requirements = tw_store_find(result, "requirements");
    if (requirements)
        put_table(out, requirements);
    for (size_t i = 0; i < page->warnings.count; i++)
        put_element(out, "<p class=\"warning\">Warning: ", page->warnings.items[i], "</p>\n");
    for (size_t i = 0; i < page->pictures.count; i++) {
        put_element(out, "<img alt=\"", page->pictures.items[i].title,
                    "\" src=\"data:image/svg+xml;base64,");
        fprintf(out->stream, "%s\">\n", page->pictures.items[i].base64);
    }
    for (size_t i = 0; i < result->tables.count; i++)
        if (&result->tables.items[i] != requirements)
            put_table(out, &result->tables.items[i]);
    put_method(out, result);
    fputs("</body></html>\n", out->stream);
}

static tw_status save_page(tw_page *page, const tw_store *result, const char *path,
                           const char *final_path, tw_run *run, tw_error *error)
{
    const char *folder = tw_filename_folder(&page->arena, final_path);
    writer out = {NULL, page, folder ? tw_filename_absolute(&page->arena, folder) : NULL,
                  page->lost_a_warning};
    if (!out.folder)
        return tw_fail_memory(error);
    tw_outfile *file = NULL;
    TW_TRY(tw_outfile_open(path, run, &file, error));
    out.stream = tw_outfile_stream(file);
    put_page(&out, result);
    tw_status status = out.out_of_memory ? tw_fail_memory(error) : tw_outfile_commit(file, error);
    tw_outfile_close(file);
    return status;
}

tw_status tw_save_page(tw_page *page, const tw_store *result, const char *path, tw_run *run,
                       tw_error *error)
{
    return save_page(page, result, path, path, run, error);
}

tw_status tw_stage_page(tw_page *page, const tw_store *result, tw_staged_file file, tw_error *error)
{
    return save_page(page, result, file.staged, file.path, NULL, error);
}
