/* The wave solver's threads. This suite is apart and brief, since `make tsan` runs it too. */
#include "support/shapes.h"
#include "support/test.h"

#include "wave/wave.h"

enum { LISTENERS = 70 }; /* more than one task's */

/* An oblique sheet runs through all the slabs and out into the absorbing layer, so that every kind
 * of cell lies on a seam. The pulse crosses each seam within the run. */
static tw_wave_result solve_with(int jobs)
{
    static const double absorption[TW_THIRDS] = {0};
    const tw_wave_face sheet = {{{-30, -0.2, -0.5}, {30, -0.2, -0.3}, {0, 20, 7}}, absorption};
    tw_vec3 listeners[LISTENERS];
    for (int i = 0; i < LISTENERS; i++)
        listeners[i] = POINT(0.05 * i - 1.7, 0.3, i % 2 ? 0.4 : -0.7);
    tw_wave_problem problem = {
        &sheet,
        1,
        {0, 0, 0},
        listeners,
        LISTENERS,
        343,
        .options = {.step_m = 0.2, .longest_s = 0.012, .impulse_rate_hz = 2000, .jobs = jobs}};
    tw_wave_plan plan;
    tw_wave_result result = {0};
    assert_ok(tw_bands_parse("octave", "250:250", &problem.options.bands, &test_error));
    assert_ok(tw_wave_make_plan(&problem, &plan, &test_error));
    assert_ok(tw_wave_solve(&problem, &plan, (tw_wave_progress){0}, &result, &test_error));
    return result;
}

TEST(any_number_of_threads_gives_the_same_bits)
{
    tw_wave_result alone = solve_with(1), shared = solve_with(5);
    ck_assert_uint_eq(shared.frames, alone.frames);
    ck_assert_mem_eq(shared.impulses, alone.impulses, alone.frames * LISTENERS * sizeof(float));
    for (int i = 0; i < LISTENERS; i++) {
        ck_assert_double_gt(alone.answers[i].spectrum.tau[0], 0);
        ck_assert_double_eq(shared.answers[i].spectrum.tau[0], alone.answers[i].spectrum.tau[0]);
    }
    tw_wave_result_free(&alone);
    tw_wave_result_free(&shared);
}
