/* One edge's BTM wave, at a frequency and as an impulse response. Each peer's driver, in peers/,
 * reads the same cases from a file, times itself, and leaves its answers to be checked. */
#include "bench/bench.h"

#include "base/memory.h"
#include "base/random.h"
#include "diffraction/btm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CASES = 200, RATE_HZ = 48000, MAX_FRAMES = 4096, PASSES = 10 };

/* RoomAcoustiCpp's, which is fixed. */
#define SPEED_M_S 343.5

typedef struct edge_case {
    tw_wedge wedge;
    double hz;
    double complex pressure; /* ours, of the edge alone, where free field is 1 / r */
} edge_case;

static edge_case cases[CASES];

/* Edges of 1 to 3 m on wedges of 10 to 120 degrees, with both ends 0.5 to 4 m away and the receiver
 * in the shadow. Frequencies are spread evenly over the octaves from 63 Hz. */
static void write_cases(double highest_hz)
{
    tw_random random = {TW_DEFAULT_SEED};
    FILE *file = fopen("wedges.txt", "w");
    if (!file)
        abort();
    for (edge_case *one = cases; one < cases + CASES; one++) {
        tw_wedge *wedge = &one->wedge;
        wedge->z2 = tw_random_between(&random, 1, 3);
        wedge->open_angle = tw_radians(tw_random_between(&random, 240, 350));
        double shadow = wedge->open_angle - TW_PI;
        wedge->source.theta = tw_random_between(&random, 0.05, 0.45) * shadow;
        wedge->receiver.theta = TW_PI + tw_random_between(&random, 0.46, 0.95) * shadow;
        tw_polar *ends[] = {&wedge->source, &wedge->receiver};
        for (size_t i = 0; i < TW_COUNT(ends); i++) {
            ends[i]->r = tw_random_between(&random, 0.5, 4);
            ends[i]->z = tw_random_between(&random, 0.05, 0.95) * wedge->z2;
            fprintf(file, "%.17g %.17g %.17g ", ends[i]->r, ends[i]->theta, ends[i]->z);
        }
        one->hz = 63 * pow(highest_hz / 63, tw_random_between(&random, 0, 1));
        fprintf(file, "%.17g %.17g %.17g\n", wedge->z2, wedge->open_angle, one->hz);
    }
    fclose(file);
}

static void check_answers(double tolerance_db)
{
    FILE *file = fopen("answers.txt", "r");
    if (!file)
        return;
    double worst_db = 0;
    for (const edge_case *one = cases; one < cases + CASES; one++) {
        char line[128], *rest = line;
        double re = fgets(line, sizeof line, file) ? strtod(line, &rest) : NAN;
        double theirs = isnan(re) ? NAN : hypot(re, strtod(rest, NULL));
        double apart_db = fabs(20 * log10(theirs / cabs(one->pressure)));
        if (!(apart_db <= tolerance_db))
            require(tw_fail(&bench_error, "in case %td the peer's answer is %g dB from ours",
                            one - cases + 1, apart_db));
        worst_db = fmax(worst_db, apart_db);
    }
    fclose(file);
    report_figure("  the largest difference in the answers", worst_db, "dB", tolerance_db);
}

static double time_frequency(void *user)
{
    (void)user;
    double start_s = cpu_s();
    for (int i = 0; i < PASSES * CASES; i++) {
        edge_case *one = &cases[i % CASES];
        tw_components paths;
        tw_components_of_wedge(&one->wedge, &paths);
        one->pressure =
            tw_pressure(&paths, tw_btm_waves, 2 * TW_PI * one->hz / SPEED_M_S) / paths.direct_m;
    }
    return (cpu_s() - start_s) / (PASSES * CASES);
}

BENCH(btm_at_one_frequency)
{
    write_cases(8000);
    const char *octave[] = {"octave-cli",
                            "--quiet",
                            "--norc",
                            "--no-history",
                            source_path("tests/bench/peers/edtoolbox_btm.m"),
                            NULL};
    contender contenders[] = {
        {.name = "thruwall", .time = time_frequency},
        {"EDtoolbox in Octave", getenv("EDTOOLBOX_DIR") ? ask_process : NULL, octave, 100, 300}};
    run_race((race){"BTM, one edge and frequency", "us", 1e6, 3}, contenders, TW_COUNT(contenders));
    check_answers(0.01);
}

static void respond(const tw_wedge *wedge, double *samples)
{
    tw_components paths;
    tw_components_of_wedge(wedge, &paths);
    memset(samples, 0, MAX_FRAMES * sizeof *samples);
    tw_btm_impulse(&paths, RATE_HZ / SPEED_M_S, samples, MAX_FRAMES);
}

static double time_impulse(void *samples)
{
    double start_s = cpu_s();
    for (int i = 0; i < PASSES * CASES; i++)
        respond(&cases[i % CASES].wedge, samples);
    return (cpu_s() - start_s) / (PASSES * CASES);
}

/* The peer sorts arrivals into whole samples, which is good only at low frequencies. */
BENCH(btm_impulse_response)
{
    static double samples[MAX_FRAMES];
    write_cases(1000);
    const char *driver[] = {build_path("roomacousticpp-btm"), NULL};
    contender contenders[] = {
        {.name = "thruwall", .time = time_impulse, .user = samples},
        {"RoomAcoustiCpp", getenv("ROOMACOUSTICPP_DIR") ? ask_process : NULL, driver, 1, 3}};
    run_race((race){"BTM, one edge's impulse response at 48 kHz", "us", 1e6, 7}, contenders,
             TW_COUNT(contenders));
    for (edge_case *one = cases; one < cases + CASES; one++) {
        respond(&one->wedge, samples);
        double complex turn = cexp(-2 * I * TW_PI * one->hz / RATE_HZ);
        for (size_t i = MAX_FRAMES; i-- > 0;)
            one->pressure = one->pressure * turn + samples[i];
    }
    check_answers(0.1);
}
