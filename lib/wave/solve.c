/* Carrying out a plan: each run, and from its recordings the losses and the impulse responses. */

#include "base/workers.h"
#include "wave/response.h"

#include <stdlib.h>
#include <string.h>

enum { LISTENERS_PER_TASK = 64 };

typedef struct solution {
    const tw_wave_problem *problem;
    const tw_wave_plan *plan;
    tw_wave_result *result;
    tw_wave_recording recordings[TW_WAVE_MAX_RUNS];
    size_t run; /* that is being read */
} solution;

static tw_status measure_listeners(void *user, size_t task, tw_error *error)
{
    const solution *job = user;
    const tw_wave_problem *problem = job->problem;
    const tw_wave_run *run = &job->plan->runs[job->run];
    const tw_wave_recording *recording = &job->recordings[job->run];
    size_t end = tw_min_size((task + 1) * LISTENERS_PER_TASK, problem->listener_count);
    tw_wave_response response;
    tw_status status = tw_response_start(&response, problem, run, recording, error);
    for (size_t i = task * LISTENERS_PER_TASK; i < end && status == TW_OK; i++) {
        tw_wave_answer *answer = &job->result->answers[i];
        /* Free field has no level at the source itself. */
        double distance_m =
            tw_max(tw_distance(problem->source, problem->listeners[i]), run->grid.step_m / 2);
        tw_response_take(&response, i);
        for (int third = run->first_third; third < run->end_third; third++)
            answer->spectrum.tau[third] =
                tw_response_energy(&response, third) * distance_m * distance_m;
        if (answer->outcome == TW_WAVE_SETTLED)
            answer->outcome = recording->outcomes[i];
    }
    tw_response_free(&response);
    return status;
}

/* Impulse responses. */

/* A Butterworth low-pass filter of even order, at s = j f / f_c. */
static double complex butterworth(double complex s, int order)
{
    double complex gain = 1;
    for (int pole = 1; pole < order; pole += 2)
        gain /= s * s + 2 * sin(TW_PI * pole / (2 * order)) * s + 1;
    return gain;
}

static double lower_edge_hz(int third)
{
    return tw_band_low_hz(tw_bands_all(TW_BANDS_THIRD), 0) * pow(10, third / 10.0);
}

/* Rises from 0 to 1 over the third of an octave round a third's lower edge. */
static double crossover(double frequency_hz, int third)
{
    double at = 10 * log10(frequency_hz / lower_edge_hz(third));
    return (1 + sin(TW_PI * tw_clamp(at, -0.5, 0.5))) / 2;
}

/* A run's share of the response. The outer filters are causal, so that nothing comes before the
 * first arrival, and each takes 0.1 dB at the edge of the bands. */
static double complex share_of_run(const tw_wave_plan *plan, size_t index, double frequency_hz)
{
    const tw_wave_run *run = &plan->runs[index];
    double low_hz = lower_edge_hz(plan->runs[plan->run_count - 1].first_third) / 1.6;
    double high_hz = lower_edge_hz(plan->runs[0].end_third) * 1.17;
    double above = index + 1 < plan->run_count ? crossover(frequency_hz, run->first_third) : 1;
    double beyond = index > 0 ? crossover(frequency_hz, run->end_third) : 0;
    if (above == beyond || frequency_hz > 2 * high_hz)
        return 0;
    return (above - beyond) * butterworth(low_hz / (I * frequency_hz), 4) *
           butterworth(I * frequency_hz / high_hz, 12);
}

static tw_status add_to_bins(const solution *job, size_t run, size_t listener, tw_fft *fft,
                             tw_error *error)
{
    tw_wave_response response;
    tw_status status = tw_response_start(&response, job->problem, &job->plan->runs[run],
                                         &job->recordings[run], error);
    if (status == TW_OK)
        tw_response_take(&response, listener);
    for (size_t bin = 1; status == TW_OK && bin < fft->size / 2; bin++) {
        double hz = (double)bin * job->problem->options.impulse_rate_hz / (double)fft->size;
        double complex share = share_of_run(job->plan, run, hz);
        if (share != 0)
            fft->bins[bin] += share * tw_response_at(&response, hz);
    }
    tw_response_free(&response);
    return status;
}

static tw_status make_impulse(void *user, size_t listener, tw_error *error)
{
    const solution *job = user;
    tw_wave_result *result = job->result;
    tw_fft *fft = tw_fft_create(tw_power_of_two(2 * result->frames));
    tw_status status = fft ? TW_OK : tw_fail_memory(error);
    for (size_t run = 0; run < job->plan->run_count && status == TW_OK; run++)
        status = add_to_bins(job, run, listener, fft, error);
    if (status == TW_OK)
        tw_fft_inverse(fft);
    for (size_t frame = 0; frame < result->frames && status == TW_OK; frame++)
        result->impulses[frame * job->problem->listener_count + listener] =
            (float)(fft->samples[frame] / (double)fft->size);
    tw_fft_destroy(fft);
    return status;
}

static tw_status make_impulses(solution *job, tw_error *error)
{
    const tw_wave_problem *problem = job->problem;
    tw_wave_result *result = job->result;
    result->frames =
        (size_t)(tw_max(result->duration_s, TW_WAKE_S) * problem->options.impulse_rate_hz);
    result->impulses = calloc(result->frames, problem->listener_count * sizeof(float));
    if (!result->impulses)
        return tw_fail_memory(error);
    return tw_run_tasks(problem->options.jobs, problem->listener_count, make_impulse, job, error);
}

static double expected_updates(const tw_wave_problem *problem, const tw_wave_run *run)
{
    return run->air_cells * run->duration_s / tw_grid_step_s(&run->grid, problem->speed_m_s);
}

static tw_status solve_runs(solution *job, tw_wave_progress progress, tw_error *error)
{
    const tw_wave_problem *problem = job->problem;
    size_t tasks = (problem->listener_count + LISTENERS_PER_TASK - 1) / LISTENERS_PER_TASK;
    for (job->run = 0; job->run < job->plan->run_count; job->run++) {
        double later_updates = 0;
        for (size_t later = job->run + 1; later < job->plan->run_count; later++)
            later_updates += expected_updates(problem, &job->plan->runs[later]);
        TW_TRY(tw_wave_record(problem, &job->plan->runs[job->run], progress, later_updates,
                              &job->recordings[job->run], job->result, error));
        TW_TRY(tw_run_tasks(problem->options.jobs, tasks, measure_listeners, job, error));
        if (problem->options.impulse_rate_hz == 0)
            tw_wave_recording_free(&job->recordings[job->run]);
    }
    return problem->options.impulse_rate_hz > 0 ? make_impulses(job, error) : TW_OK;
}

tw_status tw_wave_solve(const tw_wave_problem *problem, const tw_wave_plan *plan,
                        tw_wave_progress progress, tw_wave_result *result, tw_error *error)
{
    assert(problem->listener_count > 0 && plan->run_count > 0);
    result->answers = calloc(problem->listener_count, sizeof *result->answers);
    if (!result->answers)
        return tw_fail_memory(error);
    for (size_t i = 0; i < problem->listener_count; i++)
        result->answers[i].spectrum = tw_spectrum_flat(tw_bands_all(TW_BANDS_THIRD), 0);
    solution job = {problem, plan, result, .run = 0};
    tw_status status = solve_runs(&job, progress, error);
    for (size_t run = 0; run < plan->run_count; run++)
        tw_wave_recording_free(&job.recordings[run]);
    for (tw_wave_answer *answer = result->answers;
         answer < result->answers + problem->listener_count; answer++)
        answer->spectrum = tw_spectrum_fold(&answer->spectrum, problem->options.bands);
    return status;
}

void tw_wave_result_free(tw_wave_result *result)
{
    free(result->answers);
    free(result->impulses);
    *result = (tw_wave_result){0};
}
