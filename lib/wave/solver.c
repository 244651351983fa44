#include "wave/solver.h"

#include "base/clock.h"
#include "wave/corrections.h"
#include "wave/field.h"

#include <stdlib.h>

/* Within so many cells of the source, the grid's own near field is no longer negligible. */
enum { NEAR_CELLS = 3 };

/* The energy is checked each time that the run has grown by this factor. */
#define CHECK_GROWTH 1.06

typedef struct simulation {
    const tw_wave_problem *problem;
    const tw_wave_run *run;
    tw_stencils stencils;
    tw_wave_field field;
    tw_point_taps *listeners;
    double sweep_s, shortest_s;
    tw_wave_recording *recording;
} simulation;

double tw_wave_shortest_s(const tw_wave_problem *problem, const tw_wave_grid *grid,
                          double farthest_m)
{
    double at[3], squared = 0;
    tw_grid_coordinates(grid, problem->source, at);
    for (int axis = 0; axis < 3; axis++)
        squared += pow(tw_max(at[axis], grid->cells[axis] - at[axis]) - tw_grid_border(grid), 2);
    double pulse_s = 2 * TW_PULSE_CENTRE_STEP * tw_grid_step_s(grid, problem->speed_m_s);
    if (problem->options.window_s > 0)
        return pulse_s + farthest_m / problem->speed_m_s + problem->options.window_s +
               TW_WAKE_S / 2;
    double echo_m = 2 * sqrt(squared) * grid->step_m;
    return pulse_s +
           tw_max(farthest_m / problem->speed_m_s + TW_WAKE_S, echo_m / problem->speed_m_s);
}

/* The voxels are freed before the pressures are allocated, which nearly halves the peak. */
static tw_status prepare(simulation *job, tw_error *error)
{
    const tw_wave_problem *problem = job->problem;
    const tw_wave_grid *grid = &job->run->grid;
    tw_voxels voxels = {0};
    tw_status status = tw_voxelise(problem, job->run, &voxels, error);
    if (status == TW_OK)
        status = tw_correct_voxels(&voxels, error);
    if (status == TW_OK) {
        tw_field_place_source(&job->field, &voxels, problem->source);
        for (size_t i = 0; i < problem->listener_count; i++)
            tw_find_taps(&voxels, voxels.ends[i + 1], problem->listeners[i], &job->listeners[i],
                         NULL);
        job->shortest_s = tw_wave_shortest_s(problem, grid, voxels.farthest_links * grid->step_m);
        status = tw_stencils_compile(&voxels, &job->stencils, error);
    }
    tw_voxels_free(&voxels);
    TW_TRY(status);
    return tw_field_start(&job->field, &job->stencils, problem->options.jobs, error);
}

/* The pulse is strongest in the highest band, so its leaky integral is judged too, which is
 * strongest in the lowest. */
static bool has_died_away(const simulation *job, size_t listener)
{
    const tw_wave_recording *recording = job->recording;
    double lowest_hz = tw_third_nominal_hz(job->run->first_third);
    double keep = exp(-2 * TW_PI * lowest_hz * job->sweep_s);
    double integral = 0, all[2] = {0}, late[2] = {0};
    for (size_t frame = 0; frame < recording->frames; frame++) {
        double sample = recording->samples.items[frame * job->problem->listener_count + listener];
        integral = keep * integral + sample;
        const double energies[] = {sample * sample, integral * integral};
        for (int i = 0; i < 2; i++) {
            all[i] += energies[i];
            late[i] += 4 * frame >= 3 * recording->frames ? energies[i] : 0;
        }
    }
    double share = tw_wave_tail_share(&job->problem->options);
    return late[0] <= share * all[0] && late[1] <= share * all[1];
}

static bool is_heard_out(const simulation *job, size_t listener)
{
    return (double)job->recording->frames * job->sweep_s >= job->shortest_s &&
           (job->problem->options.window_s > 0 || has_died_away(job, listener));
}

static tw_status record_frame(const simulation *job, tw_error *error)
{
    tw_wave_recording *recording = job->recording;
    for (size_t i = 0; i < job->problem->listener_count; i++) {
        float sample = tw_field_read(&job->field, &job->listeners[i]);
        if (!isfinite(sample))
            return tw_fail_environment(error, "the wave solver became unstable; try another step");
        if (!TW_ARRAY_PUSH(&recording->samples, sample))
            return tw_fail_memory(error);
    }
    recording->frames++;
    return TW_OK;
}

static tw_status step_until_heard_out(simulation *job, tw_wave_progress progress,
                                      double later_updates, tw_wave_result *result, tw_error *error)
{
    const tw_wave_problem *problem = job->problem;
    double sweep_updates = (double)job->stencils.volume_count * TW_STEPS_PER_SWEEP;
    double check_s = job->shortest_s, longest_s = tw_wave_longest_s(&problem->options), time_s = 0;
    bool is_any_reached = false;
    for (size_t i = 0; i < problem->listener_count; i++)
        is_any_reached |= job->listeners[i].count > 0;

    TW_TRY(record_frame(job, error));
    while (is_any_reached && time_s < longest_s) {
        tw_field_sweep(&job->field);
        TW_TRY(record_frame(job, error));
        time_s += job->sweep_s;
        result->updates += sweep_updates;
        result->duration_s = tw_max(result->duration_s, time_s);
        if (time_s >= check_s) {
            size_t done = 0;
            while (done < problem->listener_count && is_heard_out(job, done))
                done++;
            if (done == problem->listener_count)
                break;
            check_s = time_s * CHECK_GROWTH;
        }
        double left_s = tw_max(job->run->duration_s, check_s) - time_s;
        if (progress.report)
            progress.report(progress.user, (uint64_t)result->updates,
                            (uint64_t)(result->updates + left_s / job->sweep_s * sweep_updates +
                                       later_updates));
    }
    return TW_OK;
}

static tw_wave_outcome outcome_of(const simulation *job, size_t listener)
{
    if (job->listeners[listener].count == 0)
        return TW_WAVE_UNREACHED;
    if (!is_heard_out(job, listener))
        return TW_WAVE_RINGING;
    double distance_m = tw_distance(job->problem->source, job->problem->listeners[listener]);
    return distance_m < NEAR_CELLS * job->run->grid.step_m ? TW_WAVE_TOO_NEAR : TW_WAVE_SETTLED;
}

tw_status tw_wave_record(const tw_wave_problem *problem, const tw_wave_run *run,
                         tw_wave_progress progress, double later_updates,
                         tw_wave_recording *recording, tw_wave_result *result, tw_error *error)
{
    simulation job = {problem, run, .recording = recording};
    job.sweep_s = TW_STEPS_PER_SWEEP * tw_grid_step_s(&run->grid, problem->speed_m_s);
    job.listeners = calloc(problem->listener_count, sizeof *job.listeners);
    recording->outcomes = calloc(problem->listener_count, sizeof *recording->outcomes);
    tw_status status =
        job.listeners && recording->outcomes ? prepare(&job, error) : tw_fail_memory(error);
    double start_s = tw_clock_s();
    if (status == TW_OK)
        status = step_until_heard_out(&job, progress, later_updates, result, error);
    result->stepping_s += tw_clock_s() - start_s;
    for (size_t i = 0; status == TW_OK && i < problem->listener_count; i++)
        recording->outcomes[i] = outcome_of(&job, i);
    free(job.listeners);
    tw_field_free(&job.field);
    tw_stencils_free(&job.stencils);
    return status;
}

void tw_wave_recording_free(tw_wave_recording *recording)
{
    free(recording->samples.items);
    free(recording->outcomes);
    *recording = (tw_wave_recording){0};
}
