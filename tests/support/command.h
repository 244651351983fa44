/* Running the built command as a user would, in the test's own folder. */
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

#include "support/test.h"

typedef struct cli_outcome {
    int status;
    const char *out, *err;
    long peak_kib; /* of resident memory */
} cli_outcome;

/* Runs thruwall without a shell. The line is split at spaces, except inside single quotes. */
cli_outcome thruwall(const char *format, ...) TW_PRINTF(1);

/* Runs a line of sh, in which `tw` is thruwall and takes the shell's place. */
cli_outcome run_shell(const char *format, ...) TW_PRINTF(1);

/* Any other program, found on PATH. */
cli_outcome run_program(const char *const *words);

/* The same, and fails the test unless the command exits with 0. Returns its stdout. */
#define thruwall_ok(...) check_exit(thruwall(__VA_ARGS__), 0, "", __FILE__, __LINE__)

/* Fails the test unless it exits with `status` and has `words` on stderr. Returns its stdout. */
#define assert_exit(outcome, status, words) check_exit(outcome, status, words, __FILE__, __LINE__)

/* The commands that `thruwall --help` lists, and then NULL. */
const char *const *command_names(void);

const char *check_exit(cli_outcome outcome, int status, const char *words, const char *file,
                       int line);

#endif
