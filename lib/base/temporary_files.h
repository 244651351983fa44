/* A registry of the temporary files and folders to remove if a signal ends the process. The library
 * only keeps the list, because signal handlers belong to the program. Any thread may use it. */
#ifndef TW_BASE_TEMPORARY_FILES_H
#define TW_BASE_TEMPORARY_FILES_H

#include "base/memory.h"

#include <signal.h>

/* A hidden name in `folder` that nothing else has. NULL only when memory runs out. */
char *tw_temporary_name(tw_arena *arena, const char *folder);

/* The path must last until it is unregistered. The list has a fixed size, and a path that does not
 * fit is left out. */
void tw_temporary_register(const char *path);

/* Accepts a path that is not listed. */
void tw_temporary_unregister(const char *path);

/* These enclose a few renames that must not be left half done. A signal to this thread is blocked
 * meanwhile, and tw_temporary_remove_all waits on any other. The pairs may nest. */
sigset_t tw_defer_signals(void);
void tw_resume_signals(const sigset_t *mask);

/* Removes all that is listed. Safe in a signal handler, and the process must then end. */
void tw_temporary_remove_all(void);

#endif
