/* File names: taking them apart, joining them, and making them absolute or relative. */
#ifndef TW_BASE_FILENAME_H
#define TW_BASE_FILENAME_H

#include "base/memory.h"

/* What follows the last slash, and what follows the last dot of that (or ""). */
const char *tw_filename_name(const char *path);
const char *tw_filename_extension(const char *path);

/* TMPDIR, or /tmp. */
const char *tw_temporary_folder(void);

/* Where a symbolic link leads in one step, as a path from the working folder. NULL for anything
 * else, and when memory runs out. */
char *tw_filename_link_target(tw_arena *arena, const char *path);

/* These return NULL only when memory runs out. */

/* The folder that holds `path`: "." for a bare name. */
char *tw_filename_folder(tw_arena *arena, const char *path);

/* `path` as seen from `folder`: itself if it is absolute, or if `folder` is NULL or ".". */
char *tw_filename_join(tw_arena *arena, const char *folder, const char *path);

/* With links and dots resolved, as far as the path exists. A dangling link gives the name that
 * it leads to. */
char *tw_filename_absolute(tw_arena *arena, const char *path);

/* The absolute `path`, relative to the absolute `folder`. It starts with "./" or "../". */
char *tw_filename_relative(tw_arena *arena, const char *folder, const char *path);

#endif
