/* Keeps the code under test inside the working folder. The linker sends each call that takes a path
 * through fence.c (see FENCED in make/fuzz.mk). While the fence is up, a path that leads out of the
 * folder does not exist, nothing can be written, and no program can be run. */
#ifndef TESTS_FUZZ_FENCE_H
#define TESTS_FUZZ_FENCE_H

/* `folder` is the absolute path of the working folder. */
void fence_raise(const char *folder);
void fence_lower(void);

/* Until it is lowered, files in the folder may be written. For an output that a target names. */
void fence_allow_writing(void);

/* libFuzzer saves a failing input while the fence is up, under a path that starts with `prefix`. */
void fence_allow_findings(const char *prefix);

#endif
