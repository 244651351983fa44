/* The options of the commands that write a table of cases, in shards if need be. */
#ifndef CLI_SCAN_OPTIONS_H
#define CLI_SCAN_OPTIONS_H

#include "scene_options.h"

#include "study/scan/scan_file.h"

/* --grid and --pairs. */
extern const cli_option place_options[];

// clang-format off
#define CASES_OUTPUT_OPTION \
    {"output", VALUE_OUTPUT, "F.csv", "save the cases, with F.csv.json beside them", \
     .alias = "out", .letter = 'o', .takes_rows = true}
// clang-format on

/* A scan that is yet to be planned, from --grid, --pairs and --time. */
tw_scan read_scan(const cli_arguments *args, const cli_context *context, const cli_scene *scene);

/* Reads --output, --shard and --resume, and lists the options that shape the rows. Any command but
 * `scan` gives its name, which heads that list, so that its shards never merge with a scan's. */
tw_status read_scan_file(const cli_arguments *args, const cli_context *context, const char *command,
                         tw_arena *arena, tw_scan_file *file);

#endif
