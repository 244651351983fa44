/* The parser of a golden: one pass, line by line. */
#include "study/golden/golden.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct parser {
    tw_golden *golden;
    size_t line;
    const char *above, *line_start; /* the user's pending lines lie between these */
    bool has_version;
    tw_golden_table *table; /* whose rows are being read */
    tw_error *error;
} parser;

/* Records a line that the program writes, and attaches the user's pending lines to it. */
static tw_status record_line(parser *in, tw_words cells, const char *comment, tw_golden_line *line)
{
    const char *above =
        tw_arena_strndup(&in->golden->arena, in->above, (size_t)(in->line_start - in->above));
    *line = (tw_golden_line){in->line, above, comment, cells};
    in->above = NULL;
    return above ? TW_OK : tw_fail_memory(in->error);
}

static tw_status read_version(parser *in, tw_words words)
{
    double version = 0;
    if (words.count != 1 || !tw_parse_number(words.items[0], &version) || version < 1)
        return tw_fail(in->error, "the format's version should be a number, such as 1");
    if (version > TW_GOLDEN_FORMAT)
        return tw_fail(
            in->error,
            "this golden is in format %g, but thruwall %s reads up to format %d; install "
            "a newer thruwall",
            version, TW_VERSION, TW_GOLDEN_FORMAT);
    in->has_version = true;
    return TW_OK;
}

static tw_status read_tolerances(parser *in, tw_words words)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strrchr(word, '=');
        const char *amount = equals ? equals + 1 : word;
        tw_golden_tolerance tolerance = {
            equals ? tw_arena_strndup(&in->golden->arena, word, (size_t)(equals - word)) : "dB",
            INFINITY, in->line};
        if (strcmp(amount, "any") != 0 &&
            (!tw_parse_number(amount, &tolerance.amount) || tolerance.amount < 0))
            return tw_fail(in->error,
                           "the tolerance '%s' should be like dB=0.01, error_db=0.05 or note=any",
                           word);
        if (!tolerance.target || !TW_ARRAY_PUSH(&in->golden->tolerances, tolerance))
            return tw_fail_memory(in->error);
    }
    return TW_OK;
}

static tw_golden_table *find_table(const tw_golden *golden, const char *name)
{
    for (size_t i = 0; i < golden->tables.count; i++)
        if (strcmp(golden->tables.items[i].name, name) == 0)
            return &golden->tables.items[i];
    return NULL;
}

static tw_status read_table_names(parser *in, tw_words words)
{
    for (size_t i = 0; i < words.count; i++) {
        if (find_table(in->golden, words.items[i]))
            return tw_fail(in->error, "the table '%s' is listed twice", words.items[i]);
        if (!TW_ARRAY_PUSH(&in->golden->tables, (tw_golden_table){.name = words.items[i]}))
            return tw_fail_memory(in->error);
    }
    return TW_OK;
}

static tw_status read_exit(parser *in, tw_words words, const char *comment)
{
    int status = tw_index_of(words.items[0], TW_NAMES("0", "1"));
    if (words.count != 1 || status < 0)
        return tw_fail(in->error, "the exit status should be 0 or 1");
    in->golden->exit_status = status;
    return record_line(in, words, comment, &in->golden->exit_line);
}

static tw_status read_directive(parser *in, const char *key, const char *rest)
{
    enum { VERSION, TOLERANCE, BEFORE, COMMAND, TABLES, EXIT };
    static const char *const keys[] = {"thruwall-golden", "tolerance", "before", "command",
                                       "tables",          "exit",      NULL};
    static_assert(TW_COUNT(keys) == EXIT + 2, "a key for each directive");
    tw_golden *golden = in->golden;
    tw_hint hint = {.typed = key};
    tw_hint_offer_all(&hint, keys);
    int index = tw_index_of(key, keys);
    if (index < 0)
        return tw_fail(in->error, "unknown key '%s'%s", key, tw_hint_text(&hint));
    tw_words words;
    const char *comment;
    TW_TRY(tw_split_words(&golden->arena, rest, ' ', &words, &comment, in->error));
    if (words.count == 0)
        return tw_fail(in->error, "'%s:' has no value", key);
    if (in->table && index != TOLERANCE)
        return tw_fail(in->error, "'%s:' belongs above the first table", key);
    if ((index == COMMAND && golden->command.count > 0) ||
        (index == EXIT && golden->exit_line.number > 0))
        return tw_fail(in->error, "'%s:' is repeated", key);

    switch (index) {
    case VERSION:
        return read_version(in, words);
    case TOLERANCE:
        return read_tolerances(in, words);
    case BEFORE:
        return TW_ARRAY_PUSH(&golden->before, words) ? TW_OK : tw_fail_memory(in->error);
    case COMMAND:
        golden->command = words;
        return TW_OK;
    case TABLES:
        return read_table_names(in, words);
    default:
        return read_exit(in, words, comment);
    }
}

static tw_status read_title(parser *in, char *line)
{
    char *end = strchr(line, ']');
    const char *rest = end ? end + 1 + strspn(end + 1, " \t") : "?";
    if (*rest && *rest != '#')
        return tw_fail(in->error, "a table's title should be like [bands]");
    *end = '\0';
    in->table = find_table(in->golden, line + 1);
    if (!in->table)
        return tw_fail(in->error, "the table '%s' is not listed after 'tables:'", line + 1);
    if (in->table->title.number > 0)
        return tw_fail(in->error, "the table '%s' is repeated", line + 1);
    return record_line(in, (tw_words){0}, end + 1, &in->table->title);
}

static tw_status read_row(parser *in, const char *line)
{
    tw_golden_table *table = in->table;
    if (!table)
        return tw_fail(in->error, "this should be a line like 'command: check booth', or a comment "
                                  "that starts with #");
    tw_words cells;
    const char *comment;
    TW_TRY(tw_split_words(&in->golden->arena, line, ',', &cells, &comment, in->error));
    if (table->header.number == 0)
        return record_line(in, cells, comment, &table->header);
    if (cells.count != table->header.cells.count)
        return tw_fail(in->error, "this row has %zu cells, but its header on line %zu has %zu",
                       cells.count, table->header.number, table->header.cells.count);
    tw_golden_line row;
    TW_TRY(record_line(in, cells, comment, &row));
    return TW_ARRAY_PUSH(&table->rows, row) ? TW_OK : tw_fail_memory(in->error);
}

static tw_status read_line(parser *in, char *line)
{
    line += strspn(line, " \t");
    if (!*line || *line == '#')
        return TW_OK;
    if (strspn(line, "<=>") >= strlen("<<<<<<<"))
        return tw_fail(in->error, "a merge conflict was left here; keep either side, and then run "
                                  "`thruwall golden accept`");
    size_t key_length = strspn(line, "abcdefghijklmnopqrstuvwxyz-");
    bool is_directive = key_length > 0 && line[key_length] == ':';
    if (is_directive)
        line[key_length] = '\0';
    if (!in->has_version && strcmp(line, "thruwall-golden") != 0)
        return tw_fail(in->error, "a golden starts with 'thruwall-golden: %d'", TW_GOLDEN_FORMAT);
    if (is_directive)
        return read_directive(in, line, line + key_length + 1);
    return *line == '[' ? read_title(in, line) : read_row(in, line);
}

/* Copies the text without a byte-order mark or carriage returns, and ends its last line. */
static char *normalise_lines(tw_arena *arena, const char *text)
{
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    char *plain = tw_arena_alloc(arena, strlen(text) + 2, 1), *end = plain;
    for (; plain && *text; text++)
        if (*text != '\r' || text[1] != '\n')
            *end++ = (char)(*text == '\r' ? '\n' : *text);
    if (end > plain && end[-1] != '\n')
        *end = '\n';
    return plain;
}

tw_status tw_golden_parse(const char *path, const char *text, tw_golden *golden, tw_error *error)
{
    golden->path = tw_arena_strdup(&golden->arena, path);
    const char *plain = normalise_lines(&golden->arena, text);
    if (!golden->path || !plain)
        return tw_fail_memory(error);

    parser in = {golden, .above = plain, .line_start = plain, .error = error};
    while (*in.line_start) {
        size_t length = strcspn(in.line_start, "\n");
        char *line = tw_arena_strndup(&golden->arena, in.line_start, length);
        in.line++;
        tw_status status = line ? read_line(&in, line) : tw_fail_memory(error);
        if (status != TW_OK) {
            tw_error_prefix(error, "%s:%zu: ", path, in.line);
            return status;
        }
        in.line_start += length + 1;
        in.above = in.above ? in.above : in.line_start;
    }
    golden->below = in.above;
    const char *missing = golden->command.count == 0      ? "command"
                          : golden->tables.count == 0     ? "tables"
                          : golden->exit_line.number == 0 ? "exit"
                                                          : NULL;
    if (missing)
        return tw_fail(error, "%s: it has no '%s:' line; restore the file, or add the case again",
                       path, missing);
    return TW_OK;
}

tw_status tw_golden_read(const char *path, tw_run *run, tw_golden *golden, tw_error *error)
{
    char *text;
    size_t length;
    TW_TRY(tw_read_file(path, run, &text, &length, error));
    tw_status status = strlen(text) == length
                           ? tw_golden_parse(path, text, golden, error)
                           : tw_fail(error, "%s: this is not UTF-8 text; save it as UTF-8", path);
    free(text);
    return status;
}

void tw_golden_free(tw_golden *golden)
{
    for (size_t i = 0; i < golden->tables.count; i++)
        free(golden->tables.items[i].rows.items);
    free(golden->before.items);
    free(golden->tolerances.items);
    free(golden->tables.items);
    tw_arena_free(&golden->arena);
}
