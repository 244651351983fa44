/* A parallel for: independent tasks, which threads take from a shared counter. */
#ifndef TW_BASE_WORKERS_H
#define TW_BASE_WORKERS_H

#include "base/error.h"

#include <stddef.h>

/* The CPUs that this process may use. */
int tw_usable_cpus(void);

/* The memory that it may take: most of the machine's, unless it or its container has a limit. */
double tw_usable_bytes(void);

typedef tw_status tw_task(void *user, size_t index, tw_error *error);

/* Runs task 0 to count - 1 on up to `jobs` threads, the caller's among them. After a failure no
 * more are started, and the lowest index that failed is reported, whatever `jobs` is. */
tw_status tw_run_tasks(int jobs, size_t count, tw_task *task, void *user, tw_error *error);

#endif
