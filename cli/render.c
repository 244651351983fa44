#include "options.h"
#include "scene_options.h"

#include "study/render.h"

static const cli_option own_options[] = {
    {"output", VALUE_OUTPUT, "OUT.wav", "the file to write", .letter = 'o', .required = true},
    {"open", VALUE_OUTPUT, "FILE", .help = "also write the same with nothing in the way"},
    {"no-distance", VALUE_NONE, .help = "leave out 1/r and the time of flight"},
    {"binaural", VALUE_NONE, .help = "write both ears, for headphones"},
    {"hrtf", VALUE_INPUT, "FILE",
     .help = "the head, as a SOFA file (default: KEMAR); implies --binaural"},
    {"duration", VALUE_NUMBER, "S", "loop the signals for this long (default: play once)",
     .low = 0.001, .high = 1e7},
    {0}};

static tw_status render_scene(const cli_arguments *args, const cli_context *context,
                              const cli_scene *scene, tw_sink *sink)
{
    tw_render_job job = {.selection = scene->selection,
                         .signals = read_dry_options(args),
                         .no_distance = has_option(args, "no-distance"),
                         .binaural = has_option(args, "binaural") || has_option(args, "hrtf"),
                         .hrtf_path = option_text(args, "hrtf", NULL),
                         .path = option_text(args, "output", NULL),
                         .open_path = option_text(args, "open", NULL),
                         .bands = scene->bands};
    if (job.selection.listener_count > 1)
        tw_warn(context->run,
                "rendering '%s', the first of %zu listeners; --listener picks another",
                job.selection.listeners->name, job.selection.listener_count);
    job.selection.listener_count = 1;
    return tw_study_render(&job, context->run, sink, context->error);
}

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    return with_scene(args, context, sink, render_scene);
}

const cli_command render_command = {
    .name = "render",
    .summary = "write what a listener hears to a WAV file",
    .description =
        "Plays every source's dry signal through the model's filters, for one listener,\n"
        "and writes 32-bit float WAV at the signal's rate: mono, or stereo with --binaural.",
    .examples = "render booth --listener stud_wall -o wall.wav --open open.wav\n"
                "render drawer --model game --duration 3 -o drawer.wav\n"
                "render drawer --binaural -o ears.wav",
    .syntax = {"SCENE",
               1,
               1,
               VALUE_INPUT,
               {own_options, dry_options, seed_options, scene_options, band_options,
                output_options}},
    .tables = (const char *const[]){"log", "files", NULL},
    .run = run,
};
