#include "study/league/league_wave.h"

#include "study/common/note.h"
#include "study/wave/reference.h"

#include <stdlib.h>
#include <string.h>

/* A note gives the places of this many points with one doubt. */
enum { NAMED_POINTS = 3 };

static void leave_out(tw_league_grid *grid, size_t index)
{
    grid->points[index].is_in_air = false;
    grid->in_air--;
    for (int axis = 0; axis < 3; axis++)
        if (index + grid->strides[axis] < grid->count)
            grid->points[index + grid->strides[axis]].sees_previous[axis] = false;
}

/* `losses` has one for each point that is in air. */
static tw_status adopt_losses(tw_league_grid *grid, const tw_reference_loss *losses, int bands,
                              double *loss_db, tw_error *error)
{
    for (size_t i = 0; i < grid->count; i++) {
        if (!grid->points[i].is_in_air)
            continue;
        const tw_reference_loss *loss = losses++;
        if (!loss->is_valid || strcmp(loss->status, "ok") != 0) {
            grid->points[i].doubt = loss->status;
            grid->in_doubt++;
        }
        if (!loss->is_valid)
            leave_out(grid, i);
        for (int band = 0; loss->is_valid && band < bands; band++)
            loss_db[i * bands + band] = tw_spectrum_loss_db(&loss->spectrum, band);
    }
    if (grid->in_air == 0)
        return tw_fail(error, "the wave equation has no answer at any point of the grid %s (%s)",
                       grid->text, losses[-1].status);
    return TW_OK;
}

/* A league has no dry run, so a long solve is announced before it starts. */
static tw_status plan_and_solve(const tw_reference_request *request, tw_wave_plan *plan,
                                tw_reference_loss *losses, tw_error *error)
{
    TW_TRY(tw_reference_plan(request, plan, error));
    tw_reference_warn_if_long(plan->effort, request->options.jobs, request->run);
    return tw_reference_solve(request, plan, losses, NULL, error);
}

tw_status tw_league_solve(const tw_league_request *asked, const tw_pose *pose,
                          tw_wave_progress progress, tw_run *run, tw_league_grid *grid,
                          tw_wave_plan *plan, double *loss_db, tw_error *error)
{
    assert(asked->wave && grid->in_air > 0);
    tw_vec3 *listeners = calloc(grid->in_air, sizeof *listeners);
    tw_reference_loss *losses = calloc(grid->in_air, sizeof *losses);
    tw_reference_request request = {*pose, listeners, 0, *asked->wave, progress, run};
    request.options.bands = asked->bands;
    request.options.jobs = asked->jobs;
    for (size_t i = 0; listeners && i < grid->count; i++)
        if (grid->points[i].is_in_air)
            listeners[request.listener_count++] = grid->points[i].at;

    if (progress.report)
        progress.report(progress.user, 0, 1);
    tw_status status =
        listeners && losses ? plan_and_solve(&request, plan, losses, error) : tw_fail_memory(error);
    if (status == TW_OK)
        status = adopt_losses(grid, losses, request.options.bands.count, loss_db, error);
    free(listeners);
    free(losses);
    return status;
}

void tw_league_wave_settings(const tw_league_request *request, const tw_league_grid *grid,
                             const tw_wave_plan *plan, tw_sink *sink)
{
    tw_sink_setting(sink, "reference", tw_text("wave"));
    tw_sink_setting(sink, "step_m", tw_number(plan->step_m));
    if (request->wave->window_s > 0)
        tw_sink_setting(sink, "window_s", tw_number(request->wave->window_s));
    tw_sink_setting(sink, "points_in_doubt", tw_number((double)grid->in_doubt));
}

/* Counts and names the points that share the doubt of the one at `first`. */
static void remark_on_doubt(const tw_league_grid *grid, size_t first, tw_sink *sink)
{
    const tw_league_point *example = &grid->points[first];
    tw_note places = {0};
    size_t count = 0;
    for (const tw_league_point *point = example; point < grid->points + grid->count; point++)
        if (point->doubt && strcmp(point->doubt, example->doubt) == 0 && ++count <= NAMED_POINTS)
            tw_note_add(&places, ", ", "(%g, %g, %g)", point->at.x, point->at.y, point->at.z);
    tw_sink_remark(sink, TW_REMARK_NOTE,
                   "the reference %s at %zu point%s, with the status %s: %s%s",
                   example->is_in_air ? "is scored, but in doubt," : "has no answer to score",
                   count, count == 1 ? "" : "s", example->doubt, places.text,
                   count > NAMED_POINTS ? " and so on" : "");
}

/* Whether no earlier point has the same doubt. Looking backwards finds one soonest. */
static bool is_first_with_doubt(const tw_league_grid *grid, size_t index)
{
    const char *doubt = grid->points[index].doubt;
    while (doubt && index-- > 0)
        if (grid->points[index].doubt && strcmp(grid->points[index].doubt, doubt) == 0)
            return false;
    return doubt != NULL;
}

void tw_league_wave_remarks(const tw_league_request *request, const tw_league_grid *grid,
                            const tw_wave_plan *plan, tw_sink *sink)
{
    tw_bands bands = request->bands;
    tw_note judged = {0};
    for (int band = 0; band < bands.count; band++)
        tw_note_add(&judged, band + 1 < bands.count ? ", " : " and ", "%g",
                    tw_band_nominal_hz(bands, band));
    tw_sink_remark(sink, TW_REMARK_NOTE,
                   "only the %s band%s at %s Hz %s judged; at a step of %.1f mm, the reference "
                   "may be about %.1f dB RMS out",
                   tw_bands_name(bands), bands.count == 1 ? "" : "s", judged.text,
                   bands.count == 1 ? "is" : "are", 1000 * plan->step_m, plan->error_db);
    if (!tw_bands_are_three(bands))
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "a model with three bands, such as game, is judged by its 177 Hz band up "
                       "to 315 Hz, and by its 705 Hz band from there to 1250 Hz");
    if (request->wave->window_s > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "the reference holds all that arrives within %g ms of the first sound",
                       1000 * request->wave->window_s);
    else
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "the reference holds reflections and reverberation, which no occlusion "
                       "model does; --window keeps only the first arrivals");
    for (size_t i = 0; i < grid->count; i++)
        if (is_first_with_doubt(grid, i))
            remark_on_doubt(grid, i, sink);
    if (request->tolerance && grid->in_doubt > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "judged_db leaves those points out, so an entry can fail but cannot pass; "
                       "give a --grid without them");
}
