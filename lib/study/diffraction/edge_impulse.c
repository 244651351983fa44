#include "study/diffraction/edge_comparison.h"

#include "diffraction/btm.h"
#include "io/audio.h"

#define USUAL_TAIL_S 0.25
#define LONGEST_S 10.0

static tw_status save(const tw_edge_cases *cases, int rate_hz, double duration_s, const char *path,
                      tw_run *run, tw_arena *arena, tw_error *error)
{
    size_t geometries = cases->list.items[cases->list.count - 1].place + 1;
    if (geometries > 1)
        return tw_fail(error, "an impulse response is of one geometry, and there are %zu",
                       geometries);
    tw_components paths;
    tw_edge_case_paths(cases, cases->list.items, &paths);
    if (duration_s == 0)
        duration_s = paths.direct_m / cases->speed_m_s + USUAL_TAIL_S;
    if (duration_s > LONGEST_S || duration_s <= paths.direct_m / cases->speed_m_s)
        return tw_fail(error,
                       "the sound arrives after %.3g s, and the response would last %.3g s of "
                       "at most %g",
                       paths.direct_m / cases->speed_m_s, duration_s, LONGEST_S);

    size_t frames = (size_t)llround(duration_s * rate_hz);
    double *pressure = tw_arena_alloc(arena, frames, sizeof *pressure);
    float *samples = tw_arena_alloc(arena, frames, sizeof *samples);
    if (!pressure || !samples)
        return tw_fail_memory(error);
    tw_btm_impulse(&paths, rate_hz / cases->speed_m_s, pressure, frames);
    for (size_t i = 0; i < frames; i++)
        samples[i] = (float)pressure[i];
    return tw_audio_save(path, samples, frames, 1, rate_hz, run, error);
}

tw_status tw_edge_impulse_save(const tw_edge_cases *cases, int rate_hz, double duration_s,
                               const char *path, tw_run *run, tw_error *error)
{
    tw_arena arena = {0};
    tw_status status = save(cases, rate_hz, duration_s, path, run, &arena, error);
    tw_arena_free(&arena);
    return status;
}
