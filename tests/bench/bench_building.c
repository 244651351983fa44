/* What a query costs in a building of 1,000 rooms, as a ratio to one of 10, in CPU time. Each room
 * has a door to the next and one to a corridor that runs past them all. */
#include "bench/bench.h"

#include <thruwall/thruwall.h>

#include <stdio.h>
#include <stdlib.h>

enum { QUERIES = 2000, ROOM_M = 4 };

static void write_building(FILE *file, int rooms)
{
    int end = rooms * ROOM_M;
    fprintf(file,
            "thruwall: 1\nsources: [{name: s, position: [0, 0, 0]}]\n"
            "listeners: [{name: l, position: [0, 0, 0]}]\n"
            "rooms:\n- {name: corridor, box: {min: [0, -2, 0], max: [%d, 0, 2.5]}}\n",
            end);
    for (int i = 0; i < rooms; i++)
        fprintf(file, "- {name: r%d, box: {min: [%d, 0, 0], max: [%d, 4, 2.5]}}\n", i, i * ROOM_M,
                (i + 1) * ROOM_M);
    fprintf(file,
            "solids:\n- {name: long, material: brick_95mm, box: {min: [0, -0.05, 0], max: [%d, "
            "0.05, 2.5]}}\n",
            end);
    for (int i = 1; i < rooms; i++)
        fprintf(file,
                "- {name: w%d, material: stud_wood_insulated, box: {min: [%g, 0, 0], max: [%g, 4, "
                "2.5]}}\n",
                i, i * ROOM_M - 0.06, i * ROOM_M + 0.06);
    fputs("doorways:\n", file);
    const char *door = "width_m: 0.9, height_m: 2.1, door: {material: door_hollow, angle_deg: 30}";
    for (int i = 0; i < rooms; i++) {
        fprintf(file,
                "- {name: c%d, between: [corridor, r%d], centre: [%d, 0, 1.05], yaw_deg: 90, %s}\n",
                i, i, i * ROOM_M + 2, door);
        if (i > 0)
            fprintf(file, "- {name: d%d, between: [r%d, r%d], centre: [%d, 3, 1.05], %s}\n", i,
                    i - 1, i, i * ROOM_M, door);
    }
}

typedef struct building {
    int rooms;
    bool from_corridor;
    tw_scene *scene;
    tw_workspace *workspace;
} building;

static building open_building(int rooms, bool from_corridor)
{
    FILE *file = fopen("building.yaml", "w");
    if (!file)
        abort();
    write_building(file, rooms - 1);
    fclose(file);
    building made = {rooms, from_corridor, NULL, NULL};
    require(tw_scene_open("building.yaml", NULL, &made.scene, &bench_error));
    require(tw_workspace_create(&made.workspace, &bench_error));
    return made;
}

/* From a room to the next but one, or from the corridor to a room. */
static double time_query(void *user)
{
    const building *in = user;
    double start_s = cpu_s();
    for (int i = 0; i < QUERIES; i++) {
        double x = ROOM_M * (1 + i * 7 % (in->rooms - 5)) + 0.5 + i % 30 * 0.1, loss_db[6];
        tw_trace_options options = tw_trace_defaults();
        options.source_at = (const double[]){x, in->from_corridor ? -1 : 1.5, 1.2};
        options.listener_at = (const double[]){x + 2 * ROOM_M, 2, 1.6};
        require(tw_trace(in->scene, in->workspace, &options, loss_db, 6, NULL, &bench_error));
    }
    return (cpu_s() - start_s) / QUERIES;
}

static void race_buildings(const char *work, bool from_corridor)
{
    building sizes[] = {open_building(10, from_corridor), open_building(1000, from_corridor)};
    contender contenders[] = {{.name = "10 rooms", .time = time_query, .user = &sizes[0]},
                              {.name = "1,000 rooms", .time = time_query, .user = &sizes[1]}};
    run_race((race){work, "us", 1e6, 3}, contenders, TW_COUNT(contenders));
    for (size_t i = 0; i < TW_COUNT(sizes); i++) {
        tw_workspace_destroy(sizes[i].workspace);
        tw_scene_close(sizes[i].scene);
    }
}

BENCH(doorways_in_a_large_building)
{
    race_buildings("A query through doorways, from a room", false);
    race_buildings("A query through doorways, from a corridor", true);
}
