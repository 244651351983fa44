/* The options that several commands share, each list with the function that reads it. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "command.h"

#include "base/figure.h"
#include "material/library.h"
#include "study/common/require.h"
#include "study/common/verdict.h"

#include <stdint.h>

/* --format and --table. main.c reads them. */
extern const cli_option output_options[];

/* --plot. main.c makes sure that it can be drawn before the command runs. */
extern const cli_option plot_options[];

/* --html. main.c reads it. */
extern const cli_option report_options[];

/* Draws the figure for --plot and for the report if `so_far` is TW_OK, and frees it either way. */
tw_status finish_plot(const cli_arguments *args, const cli_context *context, tw_figure *figure,
                      tw_status so_far);

/* --bands and --range. */
extern const cli_option band_options[];
tw_status read_bands(const cli_arguments *args, tw_band_kind default_kind, tw_bands *bands,
                     tw_error *error);

/* Single options, for a command's own list. main.c reads --junit. */
// clang-format off
#define JUNIT_OPTION {"junit", VALUE_OUTPUT, "FILE", .help = "also write the verdicts as JUnit XML"}
#define JOBS_OPTION \
    {"jobs", VALUE_INTEGER, "N", "threads (default: the usable CPUs)", .low = 1, .high = 4096}
#define CHANNEL_OPTION \
    {"channel", VALUE_INTEGER, "N", "only this channel (default: the energy mean)", .low = 1, .high = 1024}
// clang-format on

int read_jobs(const cli_arguments *args);

/* --tolerance, --at-least and --junit. */
extern const cli_option judging_options[];
tw_status read_tolerance(const cli_arguments *args, tw_tolerance *tolerance, tw_error *error);

/* Each --require, which may name these ratings. Free the items whether or not this succeeds. */
tw_status read_requirements(const cli_arguments *args, const tw_named_rating *names,
                            tw_requirements *requirements, tw_error *error);

typedef TW_ARRAY(const tw_material *) named_materials;

/* All that the operands name, each a material or a file of them. Free the items either way. */
tw_status read_materials(const cli_arguments *args, const cli_context *context, tw_library *library,
                         named_materials *materials);

/* --seed. */
extern const cli_option seed_options[];
uint64_t read_seed(const cli_arguments *args);

#endif
