/* A line of a text file as a list of words, and back. A word with anything unusual in it stands in
 * double quotes, with \", \\ and \xHH. Outside quotes, a # that starts a word starts a comment. */
#ifndef TW_IO_WORDS_H
#define TW_IO_WORDS_H

#include "base/memory.h"

#include <stdio.h>

typedef struct tw_words {
    const char **items;
    size_t count;
} tw_words;

/* A NULL-terminated list of names. */
#define TW_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `separator` is ' ', for any run of spaces, or ',', which allows empty words. `*comment` gets the
 * rest of the line from the spaces before its #, or "". The caller adds the line to an error. */
tw_status tw_split_words(tw_arena *arena, const char *line, char separator, tw_words *words,
                         const char **comment, tw_error *error);

void tw_write_words(FILE *stream, tw_words words, char separator);

#endif
