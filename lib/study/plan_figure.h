/* A scene from above. */
#ifndef TW_STUDY_PLAN_FIGURE_H
#define TW_STUDY_PLAN_FIGURE_H

#include "base/figure.h"
#include "scene/scene.h"

/* Adds a panel: the solids, cut at the heights of the first source and the first listener, and each
 * pair's rays, coloured by their layers' loss in the middle band. */
tw_status tw_plan_panel(tw_figure *figure, const tw_selection *selection, double time_s,
                        tw_error *error);

#endif
