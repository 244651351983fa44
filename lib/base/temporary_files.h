/* Temporary files and folders that a signal should not leave behind. The library only lists them:
 * signals belong to the program. Any thread may use this. */
#ifndef TW_BASE_TEMPORARY_FILES_H
#define TW_BASE_TEMPORARY_FILES_H

/* The path must last until it is dropped. The list is short, and what does not fit is left out. */
void tw_temporary_register(const char *path);

/* Accepts a path that is not listed. */
void tw_temporary_unregister(const char *path);

/* Removes all that is listed. Safe in a signal handler, and the process must then end. */
void tw_temporary_remove_all(void);

#endif
