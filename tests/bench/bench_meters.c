/* `measure` and `detect` as whole processes, start-up included. */
#include "bench/bench.h"

#include "base/random.h"
#include "io/audio.h"

#include <stdio.h>
#include <stdlib.h>

enum { RATE_HZ = 48000 };

/* Fills one second of a file. */
typedef void sound(tw_random *random, int second, float *samples);

static void write_sound(const char *path, sound *fill, int channels, int seconds)
{
    size_t frames = (size_t)seconds * RATE_HZ;
    float *samples = malloc(frames * channels * sizeof *samples);
    if (!samples)
        abort();
    tw_random random = {TW_DEFAULT_SEED};
    for (int second = 0; second < seconds; second++)
        fill(&random, second, samples + (size_t)second * RATE_HZ * channels);
    require(tw_audio_save(path, samples, frames, channels, RATE_HZ, NULL, &bench_error));
    free(samples);
}

static void dry_noise(tw_random *random, int second, float *samples)
{
    (void)second;
    for (int i = 0; i < RATE_HZ; i++)
        samples[i] = (float)tw_random_between(random, -0.2, 0.2);
}

static void wet_noise(tw_random *random, int second, float *samples)
{
    static float held;
    dry_noise(random, second, samples);
    for (int i = 0; i < RATE_HZ; i++)
        samples[i] = held += 0.04F * (samples[i] - held);
}

/* Once the detector is calibrated, a burst comes from the left every third second. */
static void bursts_in_noise(tw_random *random, int second, float *samples)
{
    enum { BURST_FRAMES = RATE_HZ / 25, LAG_FRAMES = 19 };
    for (int i = 0; i < 2 * RATE_HZ; i++)
        samples[i] = (float)tw_random_between(random, -0.01, 0.01);
    for (size_t i = 0; second > 5 && second % 3 == 0 && i < BURST_FRAMES; i++) {
        float burst = (float)tw_random_between(random, -0.1, 0.1);
        samples[2 * i] += burst;
        samples[2 * (i + LAG_FRAMES) + 1] += burst / 2;
    }
}

/* A distribution's scipy serves only its own Python, which may not be the first along PATH. */
static double time_scipy(void *user)
{
    const char *arguments[] = {"/usr/bin/python3", user, "dry.wav", "wet.wav", NULL};
    double spent_s = time_process(arguments);
    arguments[0] = "python3";
    return isnan(spent_s) ? time_process(arguments) : spent_s;
}

BENCH(measure_in_thirds)
{
    write_sound("dry.wav", dry_noise, 1, 60);
    write_sound("wet.wav", wet_noise, 1, 60);
    setenv("OPENBLAS_NUM_THREADS", "1", 1); /* idle threads would spin, and count against scipy */
#define MEASURE                                                                                    \
    build_path("thruwall"), "measure", "dry.wav", "wet.wav", "--bands=third", "--range=50:5000"
    const char *usual[] = {MEASURE, NULL}, *filters[] = {MEASURE, "--method=filters", NULL};
    char script[4096];
    snprintf(script, sizeof script, "%s", source_path("tests/bench/sosfilt.py"));
    contender contenders[] = {
        {.name = "thruwall measure", .time = time_process, .user = usual},
        {.name = "thruwall measure --method filters", .time = time_process, .user = filters},
        {"scipy sosfilt, order 6", time_scipy, script, .must = 10, .goal = 20}};
    run_race((race){"Two 60 s files in 21 thirds, whole process", "ms", 1e3, 3}, contenders,
             TW_COUNT(contenders));
}

static void race_detectors(const char *work, int seconds, int rounds)
{
    write_sound("capture.wav", bursts_in_noise, 2, seconds);
    const char *ours[] = {build_path("thruwall"), "detect", "capture.wav", NULL};
    const char *headless[] = {build_path("thruwall"), "detect", "capture.wav", "--hrtf=none", NULL};
    const char *aubio[] = {"aubioonset", "capture.wav", NULL};
    contender contenders[] = {
        {.name = "thruwall detect", .time = time_process, .user = ours},
        {.name = "thruwall detect --hrtf none", .time = time_process, .user = headless},
        {"aubioonset", time_process, aubio, .must = 1.5, .goal = 3}};
    run_race((race){work, "ms a second", 1e3 / seconds, rounds}, contenders, TW_COUNT(contenders));
}

/* At two lengths, since loading the HRTF costs the same at any. */
BENCH(detect_sudden_sounds)
{
    race_detectors("Onsets in 60 s of stereo, whole process", 60, 5);
    race_detectors("Onsets in 600 s of stereo, whole process", 600, 3);
}
