/* What a query costs in a building of 1,000 rooms, as a ratio to one of 10, in CPU time. Each room
 * has a door to the next and one to a corridor that runs past them all. */
#include <thruwall/thruwall.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { QUERIES = 20000, ROOM_M = 4 };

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

static void require(tw_status status, const tw_error *error)
{
    if (status != TW_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(status);
    }
}

/* From a room to the next but one, or from the corridor to a room. */
static double query_us(int rooms, int from_corridor)
{
    char path[64];
    FILE *file = tmpfile();
    if (!file)
        exit(TW_BAD_ENVIRONMENT);
    write_building(file, rooms - 1);
    fflush(file);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    tw_error error;
    tw_scene *scene = NULL;
    tw_workspace *workspace = NULL;
    require(tw_scene_open(path, NULL, &scene, &error), &error);
    require(tw_workspace_create(&workspace, &error), &error);
    fclose(file);

    clock_t start = clock();
    for (int i = 0; i < QUERIES; i++) {
        double x = ROOM_M * (1 + i * 7 % (rooms - 5)) + 0.5 + i % 30 * 0.1, loss_db[6];
        tw_trace_options options = tw_trace_defaults();
        options.source_at = (const double[]){x, from_corridor ? -1 : 1.5, 1.2};
        options.listener_at = (const double[]){x + 2 * ROOM_M, 2, 1.6};
        require(tw_trace(scene, workspace, &options, loss_db, 6, NULL, &error), &error);
    }
    double us = 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / QUERIES;
    tw_workspace_destroy(workspace);
    tw_scene_free(scene);
    return us;
}

int main(void)
{
    for (int from_corridor = 0; from_corridor < 2; from_corridor++) {
        double small_us = query_us(10, from_corridor), large_us = query_us(1000, from_corridor);
        printf("query from %s: %.1f us in 10 rooms, %.1f us in 1,000; ratio %.2f\n",
               from_corridor ? "the corridor" : "a room", small_us, large_us, large_us / small_us);
    }
    return 0;
}
