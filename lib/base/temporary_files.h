/* A registry of the temporary files and folders to remove if a signal ends the process. The library
 * only keeps the list, because signal handlers belong to the program. Any thread may use it. */
#ifndef TW_BASE_TEMPORARY_FILES_H
#define TW_BASE_TEMPORARY_FILES_H

/* The path must last until it is unregistered. The list has a fixed size, and a path that does not
 * fit is left out. */
void tw_temporary_register(const char *path);

/* Accepts a path that is not listed. */
void tw_temporary_unregister(const char *path);

/* Removes all that is listed. Safe in a signal handler, and the process must then end. */
void tw_temporary_remove_all(void);

#endif
