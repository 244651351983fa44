/* Running another program, without a shell. Its three standard streams are files in memory (memfd)
 * and not pipes, so neither side can block on the other, and no SIGPIPE comes if the program
 * dies. It works whatever the host does with SIGCHLD, and changes none of the host's signals. */
#ifndef TW_BASE_PROGRAM_H
#define TW_BASE_PROGRAM_H

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* Starts as {0}. Find it, open it, write its input, run it, read its output, and close it. */
typedef struct tw_program {
    char path[PATH_MAX];
    char *variable; /* "NAME=value" to put before our own environment, or NULL */
    FILE *input, *output, *complaints;
    int wait_status;  /* 0 if it succeeded */
    char reason[256]; /* for a failure: a signal's name, or the last line of its errors */
} tw_program;

/* Looks along PATH. */
bool tw_program_find(tw_program *program, const char *name);

tw_status tw_program_open(tw_program *program, tw_error *error);

/* `arguments` start with its name and end with NULL. Fails only if it cannot be run. */
tw_status tw_program_run(tw_program *program, const char *const *arguments, tw_error *error);

void tw_program_close(tw_program *program);

#endif
