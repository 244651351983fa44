/* The manifest of `measure`: a table in which each row stands for one command line. An option that
 * a row leaves empty is taken from the real command line. */
#ifndef CLI_MANIFEST_H
#define CLI_MANIFEST_H

#include "command.h"

#include "io/table/cases.h"

typedef struct manifest_row {
    const char *name;
    cli_arguments args; /* DRY, WET and a placard at least, with paths as seen from here */
} manifest_row;

/* Starts as {0}, and must be freed whether or not it could be read. */
typedef struct cli_manifest {
    tw_cases table;
    manifest_row *rows; /* one for each of the table's */
    tw_arena arena;
} cli_manifest;

/* Reads the file of --manifest. */
tw_status manifest_read(const cli_syntax *syntax, const cli_arguments *args,
                        const cli_context *context, cli_manifest *manifest);
void manifest_free(cli_manifest *manifest);

/* Returns `status`. If that is a failure, puts the row's file and line before the message. */
tw_status manifest_locate_error(const cli_manifest *manifest, size_t row, tw_status status,
                                tw_error *error);

#endif
