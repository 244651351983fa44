/* A line on the terminal that says how far a long job has come. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress_line {
    double started_s, shown_s;
    bool is_shown;
    const char *stage; /* named before the bar, or NULL */
    bool in_percent;   /* the work is not counted in cases */
} progress_line;

progress_line progress_start(void);
void progress_show(void *user, uint64_t done, uint64_t total);
/* For a job in stages. Each begins with a `done` of 0, and is timed by itself. */
void progress_show_stage(void *user, const char *stage, uint64_t done, uint64_t total);
void progress_clear(progress_line *line);

#endif
