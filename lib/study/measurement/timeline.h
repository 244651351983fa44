/* `measure --window`: loss against time from two files, judged by a placard or a render's log. */
#ifndef TW_STUDY_MEASUREMENT_TIMELINE_H
#define TW_STUDY_MEASUREMENT_TIMELINE_H

#include "study/measurement/loss_log.h"
#include "study/measurement/measurement.h"

typedef struct tw_timeline_request {
    const tw_measurement_request *measurement; /* with a wet path */
    double window_s;                           /* or 0 for one that suits the bands */
    const tw_loss_log *log; /* on the dry recording's clock, in place of a placard; or NULL */
} tw_timeline_request;

/* Writes the table `windows` as it reads, notes and, with something to judge by, a verdict. Adds a
 * panel for each band to the figure, which the caller has started. */
tw_status tw_study_timeline(const tw_timeline_request *request, tw_run *run, tw_sink *sink,
                            tw_figure *figure, tw_error *error);

#endif
