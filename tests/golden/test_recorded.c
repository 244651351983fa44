/* The goldens of golden/: the program gives the numbers that it last gave. */
#include "support/command.h"

#include <stdio.h>

TEST(no_golden_has_moved)
{
    cli_outcome outcome = thruwall("golden check '%s'", source_path("golden"));
    if (outcome.status != 0) {
        fputs(outcome.out, stderr); /* the table of changes is too long for a failure's message */
        ck_abort_msg("exit status %d: %.1500s", outcome.status, outcome.err);
    }
}
