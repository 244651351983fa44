/* From what the user typed to a band table: the file, its sheet, one specimen, and the suffixes
 * that settle how its numbers are meant. */
#include "io/table/band_table.h"

#include "base/file.h"
#include "base/text.h"
#include "io/table/band_axis.h"
#include "io/table/band_reader.h"
#include "io/table/workbook.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct reading {
    tw_band_reader reader;
    char *choice; /* what is left of SHEET:NAME, or NULL */
    char *bytes;
    tw_workbook book;
    tw_delimited grid;
} reading;

bool tw_band_table_exists(const char *argument)
{
    return tw_file_prefix(argument, ":") > 0;
}

static void take_suffixes(reading *in)
{
    while (in->choice) {
        char *colon = strrchr(in->choice, ':');
        const char *last = colon ? colon + 1 : in->choice;
        if (strcmp(last, TW_AS_GAINS) == 0)
            in->reader.as_gains = true;
        else if (strcmp(last, TW_ZERO_IS_GAP) == 0)
            in->reader.zero_is_gap = true;
        else
            return;
        if (colon)
            *colon = '\0';
        else
            in->choice = NULL;
    }
}

/* A sheet's name holds no colon, and workbooks do not tell its letters' cases apart. */
static const tw_sheet *take_named_sheet(reading *in)
{
    size_t length = in->choice ? strcspn(in->choice, ":") : 0;
    for (size_t i = 0; in->choice && i < in->book.sheets.count; i++) {
        const tw_sheet *sheet = &in->book.sheets.items[i];
        if (strlen(sheet->name) == length && strncasecmp(sheet->name, in->choice, length) == 0) {
            strsep(&in->choice, ":");
            return sheet;
        }
    }
    return NULL;
}

static tw_status split_sheet(reading *in, const tw_sheet *sheet)
{
    return tw_delimited_parse(in->reader.table->path, sheet->csv, strlen(sheet->csv), NULL,
                              &in->grid, in->reader.error);
}

static tw_status find_only_sheet(reading *in, const tw_sheet **found)
{
    const char *path = in->reader.table->path, *others = "";
    tw_error *error = in->reader.error;
    for (size_t i = 0; i < in->book.sheets.count; i++) {
        const tw_sheet *sheet = &in->book.sheets.items[i];
        TW_TRY(split_sheet(in, sheet));
        if (tw_find_band_axis(&in->grid).where == TW_BANDS_NOWHERE)
            continue;
        if (*found)
            others = tw_arena_printf(&in->book.arena, "%s, '%s'", others, sheet->name);
        else
            *found = sheet;
        if (!others)
            return tw_fail_memory(error);
    }
    if (!*found)
        return tw_fail(error,
                       "%s: found no bands on any sheet; one row or one column must hold their "
                       "centres in Hz, such as 125, 250, 500",
                       path);
    if (*others)
        return tw_fail(error, "%s: several sheets hold bands ('%s'%s); pick one, as in '%s:%s'",
                       path, (*found)->name, others, path, (*found)->name);
    return TW_OK;
}

static tw_status read_workbook(reading *in, size_t length)
{
    tw_band_reader *r = &in->reader;
    TW_TRY(tw_workbook_parse(r->table->path, in->bytes, length, &in->book, r->error));
    const tw_sheet *sheet = take_named_sheet(in);
    if (sheet)
        r->file_name = sheet->name;
    else
        TW_TRY(find_only_sheet(in, &sheet));
    r->table->path = tw_arena_printf(&r->table->arena, "%s:%s", r->table->path, sheet->name);
    if (!r->table->path)
        return tw_fail_memory(r->error);
    TW_TRY(split_sheet(in, sheet));
    return tw_reader_read_grid(r, &in->grid);
}

static tw_status keep_only(tw_band_table *table, const char *name, tw_error *error)
{
    tw_hint hint = {.typed = name};
    for (size_t i = 0; i < table->rows.count; i++) {
        if (strcmp(table->rows.items[i].name, name) == 0) {
            table->rows.items[0] = table->rows.items[i];
            table->rows.count = 1;
            tw_index_free(&table->places);
            return TW_OK;
        }
        tw_hint_offer(&hint, table->rows.items[i].name);
    }
    return tw_fail(error, "%s: it holds no specimen '%s'%s", table->path, name,
                   tw_hint_text(&hint));
}

static tw_status read_table(reading *in, const char *argument)
{
    tw_band_reader *r = &in->reader;
    char *path = tw_arena_strdup(&r->table->arena, argument);
    if (!path)
        return tw_fail_memory(r->error);
    size_t end = tw_file_prefix(path, ":"), length;
    if (end > 0 && path[end] == ':') {
        path[end] = '\0';
        in->choice = path + end + 1;
    }
    take_suffixes(in);
    TW_TRY(tw_reader_start(r, path));
    TW_TRY(tw_read_file(path, r->run, &in->bytes, &length, r->error));
    TW_TRY(tw_is_workbook(in->bytes, length) ? read_workbook(in, length)
                                             : tw_reader_read_text(r, in->bytes, length));
    return in->choice ? keep_only(r->table, in->choice, r->error) : TW_OK;
}

tw_status tw_band_table_read(const char *argument, tw_run *run, tw_band_table *table,
                             tw_error *error)
{
    reading in = {.reader = {.table = table, .run = run, .error = error}};
    tw_status status = read_table(&in, argument);
    free(in.bytes);
    tw_workbook_free(&in.book);
    tw_delimited_free(&in.grid);
    return status;
}
