#include "io/table/workbook.h"

#include "base/file.h"
#include "base/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ZIP_START "PK\3\4"

/* Each sheet starts with the line "\f 1 - Name". No cell can hold a form feed, as XML has none. */
#define SHEET_MARK "\f"
#define BEFORE_NAME " - "

bool tw_is_workbook(const char *bytes, size_t length)
{
    return length >= strlen(ZIP_START) && memcmp(bytes, ZIP_START, strlen(ZIP_START)) == 0;
}

static tw_status split_sheets(char *text, tw_workbook *book, tw_error *error)
{
    for (char *part; (part = strsep(&text, SHEET_MARK));) {
        const char *name = strstr(strsep(&part, "\n"), BEFORE_NAME);
        if (name && part &&
            !TW_ARRAY_PUSH(&book->sheets, (tw_sheet){name + strlen(BEFORE_NAME), part}))
            return tw_fail_memory(error);
    }
    return TW_OK;
}

static tw_status read_sheets(const char *path, FILE *output, tw_workbook *book, tw_error *error)
{
    struct stat about;
    if (fstat(fileno(output), &about) != 0 || about.st_size > TW_MAX_TEXT_BYTES)
        return tw_fail(error, "%s: its sheets are too large to read; save the table's as CSV",
                       path);
    size_t length = (size_t)about.st_size;
    char *text = tw_arena_alloc(&book->arena, length + 1, 1);
    if (!text || fread(text, 1, length, output) != length)
        return tw_fail_memory(error);
    return split_sheets(text, book, error);
}

static tw_status convert(tw_program *converter, const char *last_argument, const char *path,
                         const char *bytes, size_t length, tw_workbook *book, tw_error *error)
{
    /* Cell formats are ignored because they would round the numbers, and because xlsx2csv mistakes
     * a format such as `0.0 "dB"` for that of a date. */
    const char *const arguments[] = {
        "xlsx2csv",   "/dev/stdin", "--all", "--sheetdelimiter", "\\f", "--ignore-formats", "float",
        "percentage", "date",       "time",  last_argument,      NULL};
    if (!tw_program_find(converter, arguments[0]))
        return tw_fail_environment(error,
                                   "%s: workbooks need xlsx2csv, which is not on the PATH; install "
                                   "it with 'sudo apt install xlsx2csv', or save the sheet as CSV",
                                   path);
    TW_TRY(tw_program_open(converter, error));
    fwrite(bytes, 1, length, converter->input);
    TW_TRY(tw_program_run(converter, arguments, error));
    if (converter->wait_status != 0)
        return tw_fail(error,
                       "%s: this is a damaged workbook, or not an xlsx one; save it again as xlsx "
                       "or CSV (xlsx2csv: %s)",
                       path, converter->reason);
    return read_sheets(path, converter->output, book, error);
}

/* From 0.8, xlsx2csv drops hidden rows unless it is asked for them. Before that it kept them, and
 * refuses the option. */
tw_status tw_workbook_parse(const char *path, const char *bytes, size_t length, tw_workbook *book,
                            tw_error *error)
{
    for (const char *option = "--include-hidden-rows";; option = NULL) {
        /* Otherwise xlsx2csv writes in the locale's encoding, which may lack characters of a name.
         */
        tw_program converter = {.variable = (char[]){"PYTHONIOENCODING=utf-8"}};
        tw_status status = convert(&converter, option, path, bytes, length, book, error);
        bool refuses_option = status != TW_OK && option && strstr(converter.reason, option);
        tw_program_close(&converter);
        if (!refuses_option)
            return status;
    }
}

void tw_workbook_free(tw_workbook *book)
{
    free(book->sheets.items);
    tw_arena_free(&book->arena);
    *book = (tw_workbook){0};
}
