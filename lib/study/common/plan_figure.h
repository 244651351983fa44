/* A scene from above. */
#ifndef TW_STUDY_COMMON_PLAN_FIGURE_H
#define TW_STUDY_COMMON_PLAN_FIGURE_H

#include "base/figure.h"
#include "scene/scene.h"

/* Adds a panel: the solids at the heights of the first source and the first listener, and each
 * pair's rays and doorway paths, coloured by their loss in the middle band. */
tw_status tw_plan_panel(tw_figure *figure, const tw_selection *selection, double time_s,
                        tw_error *error);

/* Adds each pair's reflections to the latest panel. */
tw_status tw_plan_reflections(tw_figure *figure, const tw_selection *selection, double time_s,
                              tw_error *error);

/* Adds the solids, openings and doors to the latest panel, at the heights of a pose's two ends. */
void tw_plan_outline(tw_figure *figure, const tw_pose *pose);

#endif
