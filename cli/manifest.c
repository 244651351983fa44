#include "manifest.h"

#include "base/file.h"
#include "base/text.h"
#include "io/table/cell_text.h"

#include <string.h>
#include <strings.h>

static const char *const required_columns[] = {"name", "dry", "wet", NULL};
static const char *const unread_columns[] = {"note",   "notes",   "comment",     "comments",
                                             "remark", "remarks", "description", NULL};
static const char *const option_columns[] = {
    "placard", "background", "scale", "cap",   "method",    "from",     "to", "channel",
    "gain",    "span",       "bands", "range", "tolerance", "at_least", NULL};

/* One row on its way to a command line. */
typedef struct row_words {
    cli_manifest *manifest;
    size_t row;
    const char *items[TW_COUNT(option_columns) + 3];
    size_t count;
} row_words;

tw_status manifest_locate_error(const cli_manifest *manifest, size_t row, tw_status status,
                                tw_error *error)
{
    if (status != TW_OK)
        tw_error_prefix(error, "%s:%zu: ", manifest->table.path, manifest->table.rows[row].line);
    return status;
}

static tw_status check_columns(const tw_cases *table, tw_error *error)
{
    for (size_t i = 0; i < table->header->count; i++) {
        const char *key = table->keys[i];
        if (tw_index_of(key, unread_columns) >= 0)
            continue;
        if (tw_index_of(key, required_columns) < 0 && tw_index_of(key, option_columns) < 0) {
            tw_hint hint = {.typed = key};
            tw_hint_offer_all(&hint, option_columns);
            return tw_fail(error, "%s:%zu: unknown column '%s'%s", table->path, table->header->line,
                           table->header->cells[i], tw_hint_text(&hint));
        }
        if (tw_cases_column(table, key) != (int)i)
            return tw_fail(error, "%s:%zu: there are two columns '%s'", table->path,
                           table->header->line, key);
    }
    return TW_OK;
}

static const char *cell_of(const row_words *words, const char *key)
{
    const tw_cases *table = &words->manifest->table;
    int column = tw_cases_column(table, key);
    return column < 0 ? "" : tw_row_cell(&table->rows[words->row], column);
}

static tw_status add_word(row_words *words, const char *word, tw_error *error)
{
    assert(words->count < TW_COUNT(words->items));
    words->items[words->count++] = word;
    return word ? TW_OK : tw_fail_memory(error);
}

/* NULL only when memory runs out. A manifest never reads standard input. */
static const char *beside_manifest(cli_manifest *manifest, const char *path)
{
    const char *folder = tw_filename_folder(&manifest->arena, manifest->table.path);
    return folder
               ? tw_filename_join(&manifest->arena, folder, strcmp(path, "-") == 0 ? "./-" : path)
               : NULL;
}

/* A cell as the command line would have it: with a decimal point, and with a path from here. */
static const char *as_typed(cli_manifest *manifest, const char *key, const char *cell)
{
    double number;
    if (strcmp(key, "background") == 0)
        return beside_manifest(manifest, cell);
    if (tw_cell_number(cell, &number))
        return tw_arena_printf(&manifest->arena, "%.15g", number);
    bool is_file = strcmp(key, "placard") == 0 && strpbrk(cell, "./:");
    return is_file ? beside_manifest(manifest, cell) : cell;
}

static bool is_one_of(const char *cell, const char *const *words)
{
    while (*words && strcasecmp(cell, *words) != 0)
        words++;
    return *words != NULL;
}

static tw_status add_at_least(row_words *words, const cli_arguments *args, tw_error *error)
{
    const char *cell = cell_of(words, "at_least");
    if (*cell ? is_one_of(cell, TW_NAMES("yes", "true", "1")) : has_option(args, "at-least"))
        return add_word(words, "--at-least", error);
    if (*cell && !is_one_of(cell, TW_NAMES("no", "false", "0")))
        return tw_fail(error, "at_least should be yes or no, not '%s'", cell);
    return TW_OK;
}

static tw_status add_option(row_words *words, const cli_arguments *args, const char *key,
                            tw_error *error)
{
    if (strcmp(key, "at_least") == 0)
        return add_at_least(words, args, error);
    const char *cell = cell_of(words, key);
    if (!*cell && !has_option(args, key))
        return TW_OK;
    const char *value = *cell ? as_typed(words->manifest, key, cell) : option_text(args, key, NULL);
    if (!value)
        return tw_fail_memory(error);
    return add_word(words, tw_arena_printf(&words->manifest->arena, "--%s=%s", key, value), error);
}

static tw_status check_row(const row_words *words, const cli_arguments *args, tw_error *error)
{
    for (const char *const *key = required_columns; *key; key++)
        if (!*cell_of(words, *key))
            return tw_fail(error, "this row has no %s", *key);
    if (!*cell_of(words, "placard") && !has_option(args, "placard"))
        return tw_fail(error, "this row has no placard; give it one, or give --placard for all");
    const char *name = cell_of(words, "name");
    for (size_t i = 0; i < words->row; i++)
        if (strcmp(words->manifest->rows[i].name, name) == 0)
            return tw_fail(error, "line %zu has the name '%s' too; give each row its own",
                           words->manifest->table.rows[i].line, name);
    return TW_OK;
}

static tw_status read_row(const cli_syntax *syntax, const cli_arguments *args,
                          cli_manifest *manifest, size_t row, tw_error *error)
{
    row_words words = {.manifest = manifest, .row = row};
    TW_TRY(check_row(&words, args, error));
    manifest->rows[row].name = cell_of(&words, "name");
    for (const char *const *key = option_columns; *key; key++)
        TW_TRY(add_option(&words, args, *key, error));
    TW_TRY(add_word(&words, "--", error));
    TW_TRY(add_word(&words, beside_manifest(manifest, cell_of(&words, "dry")), error));
    TW_TRY(add_word(&words, beside_manifest(manifest, cell_of(&words, "wet")), error));
    return arguments_parse(syntax, words.count, words.items, &manifest->rows[row].args, error);
}

tw_status manifest_read(const cli_syntax *syntax, const cli_arguments *args,
                        const cli_context *context, cli_manifest *manifest)
{
    tw_error *error = context->error;
    TW_TRY(tw_cases_read(option_text(args, "manifest", NULL), required_columns, context->run,
                         &manifest->table, error));
    TW_TRY(check_columns(&manifest->table, error));
    manifest->rows =
        tw_arena_alloc(&manifest->arena, manifest->table.count, sizeof *manifest->rows);
    if (!manifest->rows)
        return tw_fail_memory(error);
    for (size_t i = 0; i < manifest->table.count; i++)
        TW_TRY(
            manifest_locate_error(manifest, i, read_row(syntax, args, manifest, i, error), error));
    return TW_OK;
}

void manifest_free(cli_manifest *manifest)
{
    for (size_t i = 0; manifest->rows && i < manifest->table.count; i++)
        arguments_free(&manifest->rows[i].args);
    tw_arena_free(&manifest->arena);
    tw_cases_free(&manifest->table);
}
