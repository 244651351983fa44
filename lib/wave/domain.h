/* Where the solver works: the box of air that matters, turned to the scene's main axes, and grids
 * that are fitted to it. */
#ifndef TW_WAVE_DOMAIN_H
#define TW_WAVE_DOMAIN_H

#include "wave/grid.h"

/* Its boxes are in its own axes: the scene's, turned by `yaw_rad` about the source. */
typedef struct tw_wave_domain {
    double yaw_rad;
    tw_bounds matter; /* the ends, and the edges and faces within their reach */
    tw_bounds air;    /* infinite on each side at which the source's air is not shut in */
    double margin_m;  /* from the matter to the absorbing layer */
    double left_out_m;
    bool folds_faces;
    /* Of the source's air, from a survey on a coarse grid. */
    double volume_m3, farthest_m;
    double open_m2;              /* through which it leaves the domain */
    double wall_m2, admitted_m2; /* its faces, and the same times their admittance */
    double all_faces_m2;         /* with those that it does not touch */
} tw_wave_domain;

tw_status tw_wave_find_domain(const tw_wave_problem *problem, tw_wave_domain *domain,
                              tw_error *error);

/* The box that a grid of this step has to cover. */
tw_bounds tw_wave_domain_box(const tw_wave_domain *domain, double step_m);

/* The cells of such a grid, which may be far too many to make. */
double tw_wave_domain_cells(const tw_wave_domain *domain, double step_m);

tw_wave_grid tw_wave_fit_grid(const tw_wave_problem *problem, const tw_wave_domain *domain,
                              double step_m);

#endif
