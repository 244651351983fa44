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

void check_column(csv table, const char *column, double expected, double tolerance,
                  const char *file, int line)
{
    check_near(table.rows > 0, 1, 0, "whether there are rows", file, line);
    for (size_t row = 0; row < table.rows; row++)
        check_near(csv_number(table, row, column), expected, tolerance,
                   test_format("%s in row %zu", column, row), file, line);
}
