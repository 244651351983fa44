#include "io/words.h"

#include "base/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* `*at` stands on the opening quote, and is left after the closing one. */
static tw_status read_quoted(const char **at, char *word, tw_error *error)
{
    const char *c = *at + 1;
    for (; *c != '"'; c++) {
        if (!*c)
            return tw_fail(error, "a quote is not closed");
        if (*c != '\\') {
            *word++ = *c;
        } else if (c[1] == '"' || c[1] == '\\') {
            *word++ = *++c;
        } else if (c[1] == 'x' && isxdigit((unsigned char)c[2]) && isxdigit((unsigned char)c[3])) {
            *word++ = (char)strtol((const char[]){c[2], c[3], '\0'}, NULL, 16);
            c += 3;
        } else {
            return tw_fail(error, "a backslash in quotes must start \\\", \\\\ or \\xHH");
        }
    }
    *at = c + 1;
    return TW_OK;
}

/* Up to the separator or a comment, less the blanks before either. */
static void read_plain(const char **at, char separator, char *word)
{
    const char *c = *at;
    for (;;) {
        size_t blanks = strspn(c, BLANKS);
        bool may_comment = blanks > 0 || c == *at;
        if (!c[blanks] || c[blanks] == separator || (blanks > 0 && separator == ' ') ||
            (c[blanks] == '#' && may_comment))
            break;
        c += blanks + 1;
    }
    memcpy(word, *at, (size_t)(c - *at));
    *at = c;
}

tw_status tw_split_words(tw_arena *arena, const char *line, char separator, tw_words *words,
                         const char **comment, tw_error *error)
{
    assert(separator == ' ' || separator == ',');
    size_t max_words = 1;
    for (const char *c = line; *c; c++)
        max_words += *c == separator || *c == '\t';
    *words = (tw_words){tw_arena_alloc(arena, max_words, sizeof *words->items), 0};
    char *word = tw_arena_alloc(arena, strlen(line) + max_words, 1);
    if (!words->items || !word)
        return tw_fail_memory(error);

    for (const char *at = line, *next = line + strspn(line, BLANKS);;) {
        bool at_end = !*next || *next == '#';
        if (!at_end || separator == ',') {
            at = at_end ? at : next;
            if (*next == '"')
                TW_TRY(read_quoted(&at, word, error));
            else
                read_plain(&at, separator, word);
            words->items[words->count++] = word;
            word += strlen(word) + 1;
        }
        next = at + strspn(at, BLANKS);
        if (!*next || *next == '#') {
            *comment = *next ? at : "";
            return TW_OK;
        }
        if (separator == ',' ? *next != ',' : next == at)
            return tw_fail(error, "there is text straight after a closing quote");
        if (separator == ',') {
            at = next + 1;
            next = at + strspn(at, BLANKS);
        }
    }
}

static bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == 0x7f;
}

static bool needs_quotes(const char *word, char separator, bool starts_line)
{
    size_t length = strlen(word);
    if (length == 0)
        return separator == ' ' || starts_line;
    for (const char *c = word; *c; c++)
        if (is_control(*c) || *c == separator || strchr("\"#", *c))
            return true;
    /* Whoever reads the file may tell other kinds of line by how they start. */
    bool looks_special = starts_line && (strchr("[<=>", word[0]) || strchr(word, ':'));
    return looks_special || word[0] == ' ' || word[length - 1] == ' ' || !tw_utf8_is_valid(word);
}

static void write_quoted(FILE *stream, const char *word)
{
    bool is_utf8 = tw_utf8_is_valid(word);
    fputc('"', stream);
    for (const char *c = word; *c; c++) {
        if (is_control(*c) || (!is_utf8 && (unsigned char)*c > 0x7f))
            fprintf(stream, "\\x%02x", (unsigned char)*c);
        else
            fprintf(stream, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    }
    fputc('"', stream);
}

void tw_write_words(FILE *stream, tw_words words, char separator)
{
    for (size_t i = 0; i < words.count; i++) {
        if (i > 0)
            fputc(separator, stream);
        if (needs_quotes(words.items[i], separator, i == 0))
            write_quoted(stream, words.items[i]);
        else
            fputs(words.items[i], stream);
    }
}
