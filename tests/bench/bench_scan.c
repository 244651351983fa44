/* What `scan` adds to its queries, and how it grows with threads and cases. */
#include "bench/bench.h"

#include "base/clock.h"
#include "propagation/models/model.h"

#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 100, MILLION = 1000000 };

/* Listeners from x to x + 0.99 m, and from y to y + 1 m. */
typedef struct grid {
    const char *scene;
    double x, y;
    int cases;
} grid;

static const grid behind_plywood = {"plywood", 2, -0.5, 100000};

static cost scan(grid over, const char *jobs)
{
    int rows = over.cases / COLUMNS;
    char axes[128];
    snprintf(axes, sizeof axes, "x=%g:%g:0.01,y=%g:%.9g:%.9g", over.x, over.x + 0.99, over.y,
             over.y + 1 - 1.0 / rows, 1.0 / rows);
    cost spent = run_program((const char *[]){build_path("thruwall"), "scan", over.scene, "--grid",
                                              axes, "--jobs", jobs, "-o", "cases.csv", NULL});
    if (remove("cases.csv") != 0)
        abort();
    return spent;
}

static double time_scan(void *user)
{
    const grid *over = user;
    return scan(*over, "1").cpu_s / over->cases;
}

static double time_queries(void *user)
{
    const grid *over = user;
    tw_scene *scene;
    tw_query query = {0};
    require(tw_scene_open(over->scene, NULL, &scene, &bench_error));
    require(tw_workspace_create(&query.workspace, &bench_error));
    query.pose = tw_scene_pose(scene, scene->sources.items, scene->listeners.items, 0);
    int rows = over->cases / COLUMNS;
    double start_s = cpu_s();
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            query.pose.listener_at.x = over->x + 0.01 * column;
            query.pose.listener_at.y = over->y + (double)row / rows;
            tw_answer answer;
            require(tw_propagate(&query, &answer, &bench_error));
        }
    }
    double spent_s = cpu_s() - start_s;
    tw_workspace_destroy(query.workspace);
    tw_scene_close(scene);
    return spent_s / over->cases;
}

static void race_queries(const char *work, grid over)
{
    contender contenders[] = {{.name = "scan -o, whole process", .time = time_scan, .user = &over},
                              {"the bare queries", time_queries, &over, .must = 0.7}};
    run_race((race){work, "us a case", 1e6, 9}, contenders, TW_COUNT(contenders));
}

BENCH(scan_beside_its_queries)
{
    race_queries("A scan behind four sheets of plywood", behind_plywood);
    race_queries("A scan in plain view of the source", (grid){"two_rooms", 5, 1, 100000});
    race_queries("A scan through a doorway", (grid){"two_rooms", 1, 1, 50000});
}

/* By the clock on the wall, so it needs two idle cores. */
static double time_threads(void *jobs)
{
    double start_s = tw_clock_s();
    scan(behind_plywood, jobs);
    return (tw_clock_s() - start_s) / behind_plywood.cases;
}

BENCH(scan_on_two_threads)
{
    char one[] = "1", two[] = "2";
    contender contenders[] = {{.name = "two threads", .time = time_threads, .user = two},
                              {.name = "one thread", .time = time_threads, .user = one}};
    run_race((race){"A scan, in elapsed time", "us a case", 1e6, 5}, contenders,
             TW_COUNT(contenders));
}

/* Its CSV takes 1.1 GB of the temporary folder. */
BENCH(scan_of_ten_million_cases)
{
    grid few = behind_plywood, many = behind_plywood;
    many.cases = 10 * MILLION;
    cost small = scan(few, "2"), large = scan(many, "2");
    report_figure("A scan of ten million cases, peak memory", large.peak_mb, "MB", 32);
    report_figure("  over that of 100,000 cases", large.peak_mb / small.peak_mb, "times", 1.25);
    report_figure("  CPU time a case, over that of 100,000",
                  large.cpu_s / many.cases / (small.cpu_s / few.cases), "times", 1.25);
}
