#include "options.h"
#include "scene_options.h"

#include "study/scene/probe.h"

#include <string.h>

#define DEFAULT_STEP_S 0.25

static const cli_option own_options[] = {
    {"walk", VALUE_NONE, .help = "go on from --time while the listener or a door moves"},
    {"step", VALUE_NUMBER, "S", "time between the stops of a walk (default 0.25)", .low = 0.001,
     .high = 1e9},
    {"follow", VALUE_NONE, .help = "probe a walk as a game would: few rays, averaged and held"},
    {0}};

static tw_status report(const cli_arguments *args, const cli_context *context,
                        const tw_spaces *spaces, tw_sink *sink)
{
    if (has_option(args, "plot")) {
        tw_figure figure;
        tw_figure_init(&figure, spaces->selection.scene->name);
        tw_status status = tw_spaces_figure(spaces, context->run, &figure, context->error);
        TW_TRY(finish_plot(args, context, &figure, status));
    }
    tw_spaces_report(spaces, sink);
    return TW_OK;
}

/* Every command that reads a scene takes these, so that one set of options serves a whole script.
 */
static void warn_of_ignored(const cli_arguments *args, tw_run *run)
{
    static const char *const ignored[] = {"source",      "model",    "paths",
                                          "diffraction", "soundmap", NULL};
    for (const char *const *name = ignored; *name; name++)
        if (has_option(args, *name))
            tw_warn(run,
                    "probe ignores --%s: a space is the same whatever the source and the model",
                    *name);
    if (has_option(args, "jobs"))
        tw_warn(run, "probe ignores --jobs: it runs on one thread");
}

static tw_status probe_scene(const cli_arguments *args, const cli_context *context,
                             const cli_scene *scene, tw_sink *sink)
{
    tw_spaces_options options = {
        .time_s = option_number(args, "time", 0),
        .step_s = has_option(args, "walk") ? option_number(args, "step", DEFAULT_STEP_S) : 0,
        .follows = has_option(args, "follow")};
    TW_TRY(read_bands(args, TW_BANDS_OCTAVE, &options.bands, context->error));
    tw_spaces spaces;
    tw_status status =
        tw_spaces_probe(&scene->selection, &options, context->run, &spaces, context->error);
    if (status == TW_OK)
        status = report(args, context, &spaces, sink);
    tw_spaces_free(&spaces);
    return status;
}

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    TW_TRY(require_with(args, "walk", TW_NAMES("step", "follow"), context->error));
    if (has_option(args, "follow") && strcmp(option_text(args, "table", ""), "materials") == 0)
        return tw_fail(context->error, "--follow keeps no materials; leave it out for that table");
    warn_of_ignored(args, context->run);
    return with_scene(args, context, sink, probe_scene);
}

const cli_command probe_command = {
    .name = "probe",
    .summary = "find the size, surfaces and decay of the space round a listener",
    .description = "Casts rays from each listener, and reports the area, volume and surface that\n"
                   "are in sight, with Eyring's decay time (t60_s) and Sabine's. No room need be\n"
                   "declared. The table `materials` lists what the rays hit. --plot draws the\n"
                   "level fan of rays on the plan, and the decay. The space is the same whatever\n"
                   "the source and the model, so it warns that it ignores --source, --model,\n"
                   "--paths, --diffraction and --soundmap, as it does --jobs.",
    .examples = "probe shed --table materials\n"
                "probe hall --set solids.curtain=null --plot hall.png\n"
                "probe house --listener walker --walk --plot walk.png",
    .syntax = {.operands = "SCENE",
               .min_operands = 1,
               .max_operands = 1,
               .operand_kind = VALUE_INPUT,
               .options = {own_options, time_options, scene_options, band_options, output_options,
                           plot_options}},
    .tables = TW_NAMES("space", "materials"),
    .run = run,
};
