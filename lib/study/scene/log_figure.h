/* A render's log as a figure: loss against time for each of the first few sources, and where each
 * is heard from. Its memory does not grow with the length of the log. */
#ifndef TW_STUDY_SCENE_LOG_FIGURE_H
#define TW_STUDY_SCENE_LOG_FIGURE_H

#include "base/bands.h"
#include "base/figure.h"
#include "base/table.h"

/* A sink for the table `log`, which has these bands. End with tw_sink_destroy. */
tw_status tw_log_watcher_create(tw_bands bands, tw_sink **watcher, tw_error *error);

/* Starts the figure. */
void tw_log_figure(const tw_sink *watcher, const char *title, tw_figure *figure);

#endif
