#include "support/scenes.h"

void write_scene(const char *source_at, const char *listener_at, const char *rest)
{
    write_file("scene.yaml", test_format("thruwall: 1\n"
                                         "sources: [{name: s, position: %s}]\n"
                                         "listeners: [{name: l, position: %s}]\n"
                                         "%s\n",
                                         source_at, listener_at, rest));
}

csv trace_scene(const char *options)
{
    return csv_of(thruwall_ok("trace scene.yaml --format csv %s", options));
}

tw_scene *open_query(const char *path, const char *override, tw_query *query)
{
    tw_scene_request request = {path, &override, .override_count = override != NULL};
    tw_scene *scene;
    assert_ok(tw_scene_load(&request, NULL, &scene, &test_error));
    *query =
        (tw_query){.pose = tw_scene_pose(scene, scene->sources.items, scene->listeners.items, 0)};
    assert_ok(tw_workspace_create(&query->workspace, &test_error));
    return scene;
}

void close_query(tw_scene *scene, tw_query *query)
{
    tw_workspace_destroy(query->workspace);
    tw_scene_close(scene);
}

void check_column(csv table, const char *column, double expected, double tolerance,
                  const char *file, int line)
{
    check_near(table.rows > 0, 1, 0, "whether there are rows", file, line);
    for (size_t row = 0; row < table.rows; row++)
        check_near(csv_number(table, row, column), expected, tolerance,
                   test_format("%s in row %zu", column, row), file, line);
}
