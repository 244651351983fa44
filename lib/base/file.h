/* Paths, folders and reading small files whole. */
#ifndef TW_BASE_FILE_H
#define TW_BASE_FILE_H

#include "base/memory.h"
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

/* What follows the last slash, and what follows the last dot of that (or ""). */
const char *tw_path_name(const char *path);
const char *tw_path_extension(const char *path);

/* TMPDIR, or /tmp. */
const char *tw_temporary_folder(void);

/* These return NULL only when memory runs out. */

/* The folder that holds `path`: "." for a bare name. */
char *tw_path_folder(tw_arena *arena, const char *path);

/* `path` as seen from `folder`: itself if it is absolute, or if `folder` is NULL or ".". */
char *tw_path_join(tw_arena *arena, const char *folder, const char *path);

/* With links and dots resolved, as far as the path exists. */
char *tw_path_absolute(tw_arena *arena, const char *path);

/* The way from one absolute path, a folder, to another. It starts with "./" or "../". */
char *tw_path_relative(tw_arena *arena, const char *folder, const char *path);

#endif
