/* A folder of results that is replaced as a whole. Its files are written in a hidden staging
 * folder, so until the commit an earlier run's results stay as they are.
 *
 * A manifest in the folder, in the format of `sha256sum`, lists what a command last wrote there. A
 * commit removes the files that still match it, and nothing else: any other file is the user's. One
 * that has a new result's name is moved to a subfolder, with a warning.
 *
 * If the folder holds nothing but results, it is exchanged with the staging folder in one atomic
 * rename. Otherwise, and for the working folder or a mount point, all the old files are moved out
 * before any new one is moved in, while signals are put off. Even a SIGKILL then leaves files of
 * one run only. The file that was added last goes first and comes last, so it marks a whole set. */
#ifndef TW_IO_OUTFOLDER_H
#define TW_IO_OUTFOLDER_H

#include "base/run.h"

typedef struct tw_outfolder tw_outfolder;

/* Makes the folder if need be. Each `command` has a manifest of its own, so two may share one. */
tw_status tw_outfolder_open(const char *path, const char *command, tw_run *run,
                            tw_outfolder **folder, tw_error *error);

typedef struct tw_staged_file {
    const char *path;   /* where it will be, to show to the user */
    const char *staged; /* where to write it, through a tw_outfile and with no run */
} tw_staged_file;

/* Announces a result to the run. The paths last as long as the folder. */
tw_status tw_outfolder_add(tw_outfolder *folder, const char *name, tw_staged_file *file,
                           tw_error *error);

/* Every file that was added must have been written. Later commits add to the first one's set. */
tw_status tw_outfolder_commit(tw_outfolder *folder, tw_error *error);

/* Frees `folder`, and drops what was not committed. Accepts NULL. */
void tw_outfolder_close(tw_outfolder *folder);

#endif
