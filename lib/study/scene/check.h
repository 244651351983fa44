/* `check`: a virtual measurement of insertion loss. Each listener with a placard is rendered twice,
 * in the scene and with nothing in the way. Only the audio reaches the verdict, so the check covers
 * the filters and the measurement as well as the model.
 *
 *               +-> render in the scene --> heard --+
 *     signals --+                                   +--> loss by band --> verdict on the placard
 *               +-> render in free field -> open ---+
 */
#ifndef TW_STUDY_SCENE_CHECK_H
#define TW_STUDY_SCENE_CHECK_H

#include "io/outfolder.h"
#include "render/signals.h"
#include "study/common/loss_figures.h"

/* A check is limited in length because its audio is held in memory. */
#define TW_LONGEST_CHECK_S 60.0

typedef struct tw_check_job {
    tw_selection selection;
    tw_signals_options signals;
    double time_s;
    tw_bands bands;
    tw_tolerance tolerance;
    tw_outfolder *folder; /* in which to keep the audio, or NULL */
    int jobs;
} tw_check_job;

/* Writes the tables `bands`, `listeners`, `audio` and `sources`, and adds a panel for each listener
 * to the figure. */
tw_status tw_study_check(const tw_check_job *job, tw_run *run, tw_sink *sink, tw_figure *figure,
                         tw_error *error);

#endif
