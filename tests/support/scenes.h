/* Small scenes for tests to write and trace. */
#ifndef TESTS_SUPPORT_SCENES_H
#define TESTS_SUPPORT_SCENES_H

#include "propagation/query.h"
#include "support/command.h"
#include "support/csv.h"

/* Writes scene.yaml: the source `s` and the listener `l` at these positions, and then `rest`. */
void write_scene(const char *source_at, const char *listener_at, const char *rest);

/* `thruwall trace scene.yaml` with these options, which must succeed. */
csv trace_scene(const char *options);

/* Loads a scene, with one override or NULL, and makes a query of its first source and listener at
 * time 0. */
tw_scene *open_query(const char *path, const char *override, tw_query *query);
void close_query(tw_scene *scene, tw_query *query);

/* Fails the test unless the table has rows, and each has this value in the column. */
#define assert_column(table, column, expected, tolerance)                                          \
    check_column(table, column, expected, tolerance, __FILE__, __LINE__)

void check_column(csv table, const char *column, double expected, double tolerance,
                  const char *file, int line);

#endif
