/* Running one command for a person: its output, its warnings, and the files that report on it. */
#ifndef CLI_INVOKE_H
#define CLI_INVOKE_H

#include "command.h"

/* Yields the exit status. `words` are the command line, less the program's name. */
int invoke(const cli_command *command, const cli_arguments *args, size_t count,
           const char *const *words, tw_error *error);

void print_message(const char *prefix, const char *message);

#endif
