/* Atomic output: a file appears whole or not at all. It is written beside its target, synced, and
 * renamed over it on commit, so until then an older file keeps its name and contents. Where the
 * file system has O_TMPFILE the new file has no name meanwhile, and even a killed process leaves no
 * trace.
 *
 *     the path names                        what is written
 *     a file, or nothing yet                a new file, with the old one's mode and owner
 *     a symbolic link                       the same, where the link leads; the link stays
 *     a device or a FIFO                    that, as the bytes come
 *     a descriptor, as /dev/stdout does     that, after what it has been given already
 *
 * The last two are streams: nothing is renamed, and nothing can be taken back. */
#ifndef TW_BASE_OUTFILE_H
#define TW_BASE_OUTFILE_H

#include "base/run.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct tw_outfile tw_outfile;

bool tw_path_is_stream(const char *path);

/* Refuses a path that is one of the run's inputs. */
tw_status tw_outfile_open(const char *path, tw_run *run, tw_outfile **out, tw_error *error);

/* For contents that the caller has put in the file `written`, which must lie beside the target. A
 * commit renames that file, and nothing removes it. `path` must not be a stream. */
tw_status tw_outfile_adopt(const char *path, const char *written, tw_outfile **out,
                           tw_error *error);

/* Fails as opening would, and changes nothing. For an output that comes after a long job. */
tw_status tw_outfile_probe(const char *path, tw_error *error);

/* For a binary format, which cannot share a file with other output. Call it before writing. If the
 * path names a descriptor of a file, that file must be empty, and is replaced like any other. */
tw_status tw_outfile_make_exclusive(tw_outfile *out, tw_error *error);

const char *tw_outfile_path(const tw_outfile *out);

/* Write to this stream, or to its descriptor. Errors on the stream are reported by the commit. */
FILE *tw_outfile_stream(const tw_outfile *out);

/* Ends the writing and waits for the disk, so that a commit has only to rename. It is optional. */
tw_status tw_outfile_sync(tw_outfile *out, tw_error *error);

/* Gives the file its name. */
tw_status tw_outfile_commit(tw_outfile *out, tw_error *error);

/* For files that belong together: syncs them all before it renames any, and puts off signals until
 * all are renamed. Skips any that is NULL. */
tw_status tw_outfile_commit_all(tw_outfile *const *outs, size_t count, tw_error *error);

/* Frees `out`, and drops what was written if it was not committed. Accepts NULL. */
void tw_outfile_close(tw_outfile *out);

/* All of the above, for contents that are already in memory. */
tw_status tw_save_bytes(const char *path, const void *bytes, size_t length, tw_run *run,
                        tw_error *error);

#endif
