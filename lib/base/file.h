/* Opening inputs, reading small files whole, making folders, and the steps that writers share. */
#ifndef TW_BASE_FILE_H
#define TW_BASE_FILE_H

#include "base/filename.h"
#include "base/run.h"

#include <stdio.h>
#include <sys/stat.h>

/* The size limit of a file that is read whole. */
enum { TW_MAX_TEXT_BYTES = 64 << 20 };

/* Announces a file to the run, and opens it for reading. */
tw_status tw_open_input(const char *path, tw_run *run, FILE **file, tw_error *error);

/* Reads a file or a pipe. The caller frees `*text`, which has a NUL after its `*length` bytes. */
tw_status tw_read_file(const char *path, tw_run *run, char **text, size_t *length, tw_error *error);

/* True if something other than a folder has this path. */
bool tw_file_exists(const char *path);

/* Finds where the file name ends in an argument such as FILE:NAME, and returns its length. The name
 * may itself hold any of the `marks` that can end it, so the file system decides: the whole text is
 * tried first, and then each prefix that ends at a mark, from the shortest up. Returns 0 if none of
 * them is a file. */
size_t tw_file_prefix(const char *text, const char *marks);

/* Creates a folder and any that are missing above it. */
tw_status tw_make_folder(const char *path, tw_error *error);

/* Removes a folder of our own making, with all that is in it. */
void tw_remove_folder(const char *path);

/* Gives an open file or folder the mode and the owner of the one that it will replace, as far as
 * this user may. Returns whether it got both. */
bool tw_copy_permissions(int descriptor, const struct stat *old);

/* fsync, which counts as done on a file system that has none. Sets errno if it returns false. */
bool tw_sync(int descriptor);

/* The error for a write that failed with the errno `number`. An impossible path is bad input, and
 * anything else, such as a full disk, is the fault of the environment. */
void tw_error_writing(tw_error *error, const char *path, int number);
bool tw_errno_blames_path(int number);
#define tw_fail_writing(error, path, number)                                                       \
    (tw_error_writing(error, path, number),                                                        \
     tw_errno_blames_path(number) ? TW_BAD_INPUT : TW_BAD_ENVIRONMENT)

#endif
