/* What the steps of one job share: where warnings go, and which files it has read and will write.
 * Any thread may use it, and every function accepts NULL for no run. */
#ifndef TW_BASE_RUN_H
#define TW_BASE_RUN_H

#include "base/error.h"

#include <stddef.h>

typedef struct tw_run tw_run;
typedef void tw_warning_handler(void *user, const char *message);

tw_run *tw_run_create(tw_warning_handler *handler, void *user);
void tw_run_destroy(tw_run *run);

/* Hands a warning to the handler, unless the same message has been given before. */
void tw_warn(tw_run *run, const char *format, ...) TW_PRINTF(2);

/* The same, for input that looks like data and was left out or may be misread. No verdict on that
 * input may then pass: tw_run_unjudged gives the first such warning, or NULL. */
void tw_warn_unjudged(tw_run *run, const char *format, ...) TW_PRINTF(2);
const char *tw_run_unjudged(tw_run *run);

/* Readers and writers announce each file. Whichever comes second fails if an output is also an
 * input, under any name, if two outputs are one file, or if an input has changed since it was first
 * read. */
tw_status tw_run_will_read(tw_run *run, const char *path, tw_error *error);
tw_status tw_run_will_write(tw_run *run, const char *path, tw_error *error);

/* The absolute path of each file that has been read, in order, and then NULL. */
const char *tw_run_input(tw_run *run, size_t index);

#endif
