#include "progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>

#define EVERY_S 0.5
#define CLEAR_LINE "\r\033[K"
enum { BAR_WIDTH = 24 };

progress_line progress_start(void)
{
    double now_s = tw_clock_s();
    return (progress_line){.started_s = now_s, .shown_s = now_s};
}

void progress_show(void *user, uint64_t done, uint64_t total)
{
    progress_line *line = user;
    double now_s = tw_clock_s(), share = (double)done / (double)total;
    if (done == total)
        progress_clear(line);
    if (done == 0 || done == total || now_s - line->shown_s < EVERY_S)
        return;
    long left_s = (long)((now_s - line->started_s) * (1 - share) / share + 1);
    fputs(CLEAR_LINE, stderr);
    if (line->stage)
        fprintf(stderr, "%s ", line->stage);
    fprintf(stderr, "[%-*.*s] ", BAR_WIDTH, (int)(share * BAR_WIDTH), "########################");
    if (line->in_percent)
        fprintf(stderr, "%d%%", (int)(100 * share));
    else
        fprintf(stderr, "%" PRIu64 " of %" PRIu64 " cases", done, total);
    fprintf(stderr, ", %ld:%02ld:%02ld left", left_s / 3600, left_s / 60 % 60, left_s % 60);
    line->shown_s = now_s;
    line->is_shown = true;
}

void progress_show_stage(void *user, const char *stage, uint64_t done, uint64_t total)
{
    progress_line *line = user;
    line->stage = stage;
    if (done == 0)
        line->started_s = line->shown_s = tw_clock_s();
    else
        progress_show(line, done, total);
}

void progress_clear(progress_line *line)
{
    if (line->is_shown)
        fputs(CLEAR_LINE, stderr);
    line->is_shown = false;
}
