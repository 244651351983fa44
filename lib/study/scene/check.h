/* `check`: for each listener with a placard, render what it hears and the same with nothing in the
 * way, measure the one against the other, and judge. Only the audio reaches the verdict. */
#ifndef TW_STUDY_SCENE_CHECK_H
#define TW_STUDY_SCENE_CHECK_H

#include "render/signals.h"
#include "study/common/placard_figure.h"

/* The audio is held in memory. */
#define TW_LONGEST_CHECK_S 60.0

typedef struct tw_check_job {
    tw_selection selection;
    tw_signals_options signals;
    double time_s;
    tw_bands bands;
    tw_tolerance tolerance;
    const char *folder; /* that keeps the audio, or NULL */
    int jobs;
} tw_check_job;

/* Yields the tables `bands`, `listeners`, `audio` and `sources`, and adds a panel for each listener
 * to the figure. */
tw_status tw_study_check(const tw_check_job *job, tw_run *run, tw_sink *sink, tw_figure *figure,
                         tw_error *error);

#endif
