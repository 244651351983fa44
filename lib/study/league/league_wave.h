/* The wave equation as a league's reference: one solve for all the points of its grid, and what a
 * reader must know of it. */
#ifndef TW_STUDY_LEAGUE_LEAGUE_WAVE_H
#define TW_STUDY_LEAGUE_LEAGUE_WAVE_H

#include "study/league/league_grid.h"
#include "study/league/league_request.h"

/* Fills `loss_db`, by point and then by band, and the plan. It marks the grid's points
 * that are in doubt, and those that have no answer at all are no longer in air. */
tw_status tw_league_solve(const tw_league_request *asked, const tw_pose *pose,
                          tw_wave_progress progress, tw_run *run, tw_league_grid *grid,
                          tw_wave_plan *plan, double *loss_db, tw_error *error);

void tw_league_wave_settings(const tw_league_request *request, const tw_league_grid *grid,
                             const tw_wave_plan *plan, tw_sink *sink);

/* Notes on the bands that were judged, on what the solver hears, and on each kind of doubt. */
void tw_league_wave_remarks(const tw_league_request *request, const tw_league_grid *grid,
                            const tw_wave_plan *plan, tw_sink *sink);

#endif
