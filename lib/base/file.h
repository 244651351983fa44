/* Opening inputs, reading small files whole, and making folders. */
#ifndef TW_BASE_FILE_H
#define TW_BASE_FILE_H

#include "base/filename.h"
#include "base/run.h"

#include <stdio.h>

/* The most that a file which is read whole may hold. */
enum { TW_MAX_TEXT_BYTES = 64 << 20 };

/* Announces a file to the run, and opens it for reading. */
tw_status tw_open_input(const char *path, tw_run *run, FILE **file, tw_error *error);

/* Reads a file or a pipe. The caller frees `*text`, which has a NUL after its `*length` bytes. */
tw_status tw_read_file(const char *path, tw_run *run, char **text, size_t *length, tw_error *error);

/* True if something other than a folder has this path. */
bool tw_file_exists(const char *path);

/* The length of the file's path that starts a text such as FILE:NAME, where the path ends at one of
 * `marks` or with the text, and may hold marks itself. The whole text wins, and then the shortest
 * path. 0 if there is no such file. */
size_t tw_file_prefix(const char *text, const char *marks);

/* Creates a folder and any that are missing above it. */
tw_status tw_make_folder(const char *path, tw_error *error);

/* Removes a folder of our own making, with all that is in it. */
void tw_remove_folder(const char *path);

/* The error for a write that failed with this errno: a path that cannot be is bad input, and all
 * else is the environment's fault. */
void tw_error_writing(tw_error *error, const char *path, int number);
bool tw_errno_blames_path(int number);
#define tw_fail_writing(error, path, number)                                                       \
    (tw_error_writing(error, path, number),                                                        \
     tw_errno_blames_path(number) ? TW_BAD_INPUT : TW_BAD_ENVIRONMENT)

#endif
