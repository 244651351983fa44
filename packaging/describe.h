/* `describe` runs during the build. It writes the table of commands in the language of the man
 * page or of a shell, for the template of the same name in this folder. */
#ifndef PACKAGING_DESCRIBE_H
#define PACKAGING_DESCRIBE_H

#include "command.h"

/* What a shell may offer for an operand or for an option's value. */
typedef struct offer {
    const char *const *words; /* NULL after the last; or NULL for none */
    enum { NO_PATHS, FILES, FOLDERS } paths;
} offer;

offer offer_for_operands(const cli_command *command);
offer offer_for_option(const cli_command *command, const cli_option *option);

/* Call it before those two. It reads the bundled scenes and materials. */
tw_status offers_prepare(tw_arena *arena, tw_error *error);

bool same_first_word(const char *name, const char *other);

/* The length of a command's first word, if no command before it starts with that word; or 0. */
int new_first_word(size_t index);

/* Each after a space: `words`, if any; the second words in the family of the command `name`. */
void print_words(const char *const *words);
void print_second_words(const char *name);

void describe_for_man(void);
void describe_for_bash(void);
void describe_for_zsh(void);

#endif
