/* Atomic output: a file appears whole or not at all. It is written beside its target and renamed
 * over it on commit, so until then an older file keeps its name and contents. Where the file system
 * has O_TMPFILE the new file has no name meanwhile, and even a killed process leaves no trace. */
#ifndef TW_BASE_OUTFILE_H
#define TW_BASE_OUTFILE_H

#include "base/run.h"

#include <stdio.h>

typedef struct tw_outfile tw_outfile;

/* Refuses a path that is one of the run's inputs. A device or a pipe is written directly. */
tw_status tw_outfile_open(const char *path, tw_run *run, tw_outfile **out, tw_error *error);

/* Fails as opening would, and changes nothing. For an output that comes after a long job. */
tw_status tw_outfile_probe(const char *path, tw_error *error);

const char *tw_outfile_path(const tw_outfile *out);

/* Write to this stream, or to its descriptor. Errors on the stream are reported by the commit. */
FILE *tw_outfile_stream(const tw_outfile *out);

/* Gives the file its name. */
tw_status tw_outfile_commit(tw_outfile *out, tw_error *error);

/* Frees `out`, and drops what was written if it was not committed. Accepts NULL. */
void tw_outfile_close(tw_outfile *out);

/* All of the above, for contents that are already in memory. */
tw_status tw_save_bytes(const char *path, const void *bytes, size_t length, tw_run *run,
                        tw_error *error);

#endif
