/* `describe` runs during the build. It writes the table of commands in the language of the man
 * page or of a shell, for the template of the same name in this folder. */
#ifndef PACKAGING_DESCRIBE_H
#define PACKAGING_DESCRIBE_H

#include "command.h"

/* What the Tab key completes an operand or an option's value to. */
typedef struct completion {
    const char *const *words; /* NULL after the last; or NULL for none */
    enum { NO_PATHS, FILES, FOLDERS } paths;
} completion;

completion completion_of_operands(const cli_command *command);
completion completion_of_option(const cli_command *command, const cli_option *option);

bool same_first_word(const char *name, const char *other);

/* The length of a command's first word, if no command before it starts with that word; or 0. */
int new_first_word(size_t index);

/* These print each word after a space. `words` may be NULL. */
void print_words(const char *const *words);
/* The second words in the family of the command `name`: "add check accept" for "golden add". */
void print_second_words(const char *name);

void describe_for_man(void);
void describe_for_bash(void);
void describe_for_zsh(void);

#endif
