/* Running the commands that a golden records. They run inside this process, never through a shell.
 * Their inputs are found from the golden's folder, and their outputs go to a temporary one. */
#ifndef CLI_REPLAY_H
#define CLI_REPLAY_H

#include "command.h"

#include "study/golden/goldens.h"

tw_golden_runner replay_golden;

/* The names of the files that earlier commands of a golden have written. */
typedef TW_ARRAY(const char *) written_files;

/* Turns a command as it was typed into one as a golden in `folder` records it. `table` gets the
 * value of its --table, and is NULL for a command that only makes inputs. */
tw_status make_portable(tw_arena *arena, const char *folder, written_files *written,
                        tw_words *words, const char **table, tw_error *error);

#endif
