#include "base/workers.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_THREADS = 256 };

typedef struct queue {
    tw_task *task;
    void *user;
    pthread_mutex_t lock;
    size_t next, end; /* a failure lowers `end` to its own index */
    tw_status status;
    tw_error *error;
} queue;

int tw_usable_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

double tw_usable_bytes(void)
{
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        bytes = fmin(bytes, (double)limit.rlim_cur);
    char line[32];
    FILE *group = fopen("/sys/fs/cgroup/memory.max", "re");
    if (group && fgets(line, sizeof line, group) && strtod(line, NULL) > 0)
        bytes = fmin(bytes, strtod(line, NULL));
    if (group)
        fclose(group);
    return 0.8 * bytes;
}

static void *work(void *argument)
{
    queue *tasks = argument;
    pthread_mutex_lock(&tasks->lock);
    while (tasks->next < tasks->end) {
        size_t index = tasks->next++;
        pthread_mutex_unlock(&tasks->lock);
        tw_error error;
        tw_status status = tasks->task(tasks->user, index, &error);
        pthread_mutex_lock(&tasks->lock);
        if (status != TW_OK && index < tasks->end) {
            tasks->end = index;
            tasks->status = status;
            if (tasks->error)
                *tasks->error = error;
        }
    }
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

tw_status tw_run_tasks(int jobs, size_t count, tw_task *task, void *user, tw_error *error)
{
    queue tasks = {task, user, PTHREAD_MUTEX_INITIALIZER, 0, count, TW_OK, error};
    pthread_t threads[MAX_THREADS];
    int started = 0;
    /* A thread that cannot start only makes the work slower. */
    while (started + 1 < jobs && (size_t)started + 1 < count && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, work, &tasks) == 0)
        started++;
    work(&tasks);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return tasks.status;
}
