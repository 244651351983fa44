/* Whole commands, from files to files. */
#include "bench/bench.h"

#include <stdio.h>

typedef struct command {
    const char *arguments[16];
} command;

/* `thruwall` and what follows it. */
#define THRUWALL(...) (&(command){{build_path("thruwall"), __VA_ARGS__}})

/* Each run writes a new file, so that none pays for dropping the last. */
static double time_writing(void *user)
{
    command *run = user;
    double spent_s = time_process(run->arguments);
    remove("out.wav");
    return spent_s;
}

static void race_long_file(const char *work, const char *model, double must, double goal,
                           double goal_over_copy)
{
    static const char bands[] = "acrossover=split=800 8000[l][m][h];[l]volume=0.3[a];"
                                "[m]volume=0.1[b];[h]volume=0.03[c];[a][b][c]amix=3:normalize=0";
    command ffmpeg = {{"ffmpeg", "-nostdin", "-loglevel", "error", "-i", "in.wav",
                       "-filter_complex_threads", "1", "-filter_complex", bands, "-c:a",
                       "pcm_f32le", "out.wav"}};
    command sox = {{"sox", "-V1", "in.wav", "out.wav"}};
    contender contenders[] = {
        {.name = "thruwall",
         .time = time_writing,
         .user = THRUWALL("render", "booth", "--listener", "stud_wall", "--model", model,
                          "--signal", "in.wav", "-o", "out.wav")},
        {"ffmpeg acrossover, volume and amix", time_writing, &ffmpeg, must, goal},
        {"sox copy", time_writing, &sox, 0, goal_over_copy}};
    run_race((race){work, "s", 1, 3}, contenders, TW_COUNT(contenders));
}

BENCH(render_a_long_file)
{
    run_program(THRUWALL("signal", "white", "--duration", "600", "-o", "in.wav")->arguments);
    race_long_file("render, game, 600 s", "game", 4, 0, 1);
    race_long_file("render, physical, 600 s", "physical", 2.5, 4, 0);
}

BENCH(render_reverb_and_reflections)
{
#define WALK "render", "house", "--duration", "4", "-o", "out.wav"
    contender contenders[] = {
        {.name = "plain", .time = time_writing, .user = THRUWALL(WALK)},
        {.name = "--reverb", .time = time_writing, .user = THRUWALL(WALK, "--reverb")},
        {.name = "--reflections", .time = time_writing, .user = THRUWALL(WALK, "--reflections")}};
    run_race((race){"render, a walk of 4 s through the house", "s", 1, 2}, contenders,
             TW_COUNT(contenders));
}

BENCH(check_the_booth)
{
    report_figure("check booth", time_process(THRUWALL("check", "booth")->arguments), "s", 1);
}
