/* A scene from above, and in section. */
#ifndef TW_STUDY_COMMON_PLAN_FIGURE_H
#define TW_STUDY_COMMON_PLAN_FIGURE_H

#include "base/figure.h"
#include "scene/scene.h"

/* Adds a panel: the solids at the heights of the first source and the first listener, and each
 * pair's rays and paths, coloured by their loss in the middle band. */
tw_status tw_plan_panel(tw_figure *figure, const tw_selection *selection, double time_s,
                        tw_error *error);

/* Adds each pair's reflections to the latest panel. */
tw_status tw_plan_reflections(tw_figure *figure, const tw_selection *selection, double time_s,
                              tw_error *error);

/* Adds the solids, openings and doors to the latest panel, at the heights of a pose's two ends. */
void tw_plan_outline(tw_figure *figure, const tw_pose *pose);

/* The plane where one coordinate has one value. */
typedef struct tw_cut {
    char axis; /* 'x', 'y' or 'z' */
    double at_m;
} tw_cut;

/* A plan and a lengthwise section, both through the first listener. Returns their count. */
size_t tw_usual_cuts(const tw_selection *selection, double time_s, tw_cut cuts[2]);

/* Adds a panel for one of the cuts: the solids and open surfaces that it meets, the declared rooms
 * and doorways, the lines of the other cuts, and every end, however far from the plane. */
void tw_cut_panel(tw_figure *figure, const tw_selection *selection, double time_s,
                  const tw_cut *cuts, size_t count, size_t index);

#endif
