#include "manifest.h"
#include "options.h"

#include "base/file.h"
#include "base/units.h"
#include "material/library.h"
#include "measure/windows.h"
#include "study/materials/materials.h"
#include "study/measurement/timeline.h"

extern const cli_command measure_command;

static const cli_option own_options[] = {
    {"placard", VALUE_INPUT, "P", .help = "judge by this material, FILE, FILE:NAME or flat loss"},
    {"scale", VALUE_NUMBER, "X", "multiply the placard's loss, as a game would", .high = 10},
    {"cap", VALUE_NUMBER, "DB", "then hold it at this loss or less", .high = TW_MAX_LOSS_DB},
    {"method", VALUE_TEXT, "NAME", .choices = tw_method_names, .first_is_default = true},
    {"from", VALUE_NUMBER, "S", "start at this time of WET", .high = 1e9},
    {"to", VALUE_NUMBER, "S", "end at this time of WET", .low = 0.01, .high = 1e9},
    CHANNEL_OPTION,
    {"gain", VALUE_NUMBER, "DB", "a gain known to be in WET, to take out", .low = -300,
     .high = 300},
    {"background", VALUE_INPUT, "FILE", .help = "what WET holds with the source off"},
    {"span", VALUE_TEXT, "SPAN", "whether each of three bands is two octaves wide or one",
     .choices = TW_NAMES("folded", "centre")},
    {"window", VALUE_NUMBER, "S", "give loss against time, in windows this long",
     .low = TW_MIN_WINDOW_S, .high = TW_MAX_WINDOW_S},
    {"against", VALUE_INPUT, "LOG.csv", .help = "judge each window by a render's --log"},
    {"source", VALUE_TEXT, "NAME", .help = "the source to take from a log that has several"},
    {"manifest", VALUE_INPUT, "FILE", .help = "judge each row: name, dry, wet, placard, options"},
    {0}};

/* A lab's placard holds over both octaves that are folded into one of three bands. A game's filter
 * meets its placard only round each band's centre, away from the crossovers. */
static tw_status read_span(const cli_arguments *args, const tw_loss_log *log,
                           tw_measurement_request *request, tw_error *error)
{
    enum { FOLDED, CENTRE }; /* in the order of the choices of --span */
    if (!tw_bands_are_three(request->options.bands))
        return has_option(args, "span") ? tw_fail(error, "--span needs --bands three") : TW_OK;
    bool is_from_lab = request->placard && request->scale == 1 && isinf(request->cap_db);
    int span = is_from_lab || (log && !tw_bands_are_three(log->bands)) ? FOLDED : CENTRE;
    TW_TRY(read_choice(args, "span", &span, error));
    request->options.bands.kind = span == FOLDED ? TW_BANDS_THREE : TW_BANDS_THREE_CENTRES;
    return TW_OK;
}

static tw_status read_placard(const cli_arguments *args, const cli_context *context,
                              tw_library **library, tw_measurement_request *request)
{
    const char *placard = option_text(args, "placard", NULL);
    if (!placard && !has_option(args, "against"))
        TW_TRY(require_with(args, "placard", TW_NAMES("tolerance", "at-least", "junit"),
                            context->error));
    if (!placard)
        return require_with(args, "placard", TW_NAMES("scale", "cap"), context->error);
    if (!request->wet_path)
        return tw_fail(context->error, "--placard judges a loss, which needs two files: DRY WET");
    if (!*library)
        TW_TRY(tw_library_create(library, context->error));
    return tw_library_placard(*library, placard, context->run, &request->placard, context->error);
}

/* The log gives the bands too, unless they were asked for. */
static tw_status read_log(const cli_arguments *args, const cli_context *context, tw_loss_log *log,
                          tw_measurement_request *request)
{
    TW_TRY(refuse_together(args, "against", TW_NAMES("placard"), context->error));
    TW_TRY(tw_loss_log_read(option_text(args, "against", NULL), option_text(args, "source", NULL),
                            context->run, log, context->error));
    if (has_option(args, "bands") || has_option(args, "range"))
        return read_bands(args, log->bands.kind, &request->options.bands, context->error);
    request->options.bands = log->bands;
    return TW_OK;
}

static tw_status measure_whole(const cli_arguments *args, const cli_context *context,
                               const tw_measurement_request *request, tw_sink *sink)
{
    tw_measurement measurement;
    TW_TRY(tw_measurement_run(request, context->run, &measurement, context->error));
    tw_figure figure;
    tw_measurement_figure(&measurement, &figure);
    TW_TRY(finish_plot(args, context, &figure, TW_OK));
    tw_measurement_report(&measurement, sink);
    tw_placard_sources((tw_material_list){&request->placard, request->placard != NULL}, sink);
    return TW_OK;
}

static tw_status measure_in_windows(const cli_arguments *args, const cli_context *context,
                                    const tw_measurement_request *request, const tw_loss_log *log,
                                    tw_sink *sink)
{
    if (!request->wet_path)
        return tw_fail(context->error, "--%s follows a loss, which needs two files: DRY WET",
                       log ? "against" : "window");
    tw_timeline_request timeline = {request, option_number(args, "window", 0), log};
    tw_figure figure;
    tw_figure_init(&figure, tw_filename_name(request->wet_path));
    tw_status status = tw_study_timeline(&timeline, context->run, sink, &figure, context->error);
    return finish_plot(args, context, &figure, status);
}

/* `log` is where to keep that of --against, and NULL without it. */
static tw_status read_request(const cli_arguments *args, const cli_context *context,
                              tw_library **library, tw_loss_log *log,
                              tw_measurement_request *request)
{
    int method = TW_METHOD_AUTO;
    TW_TRY(read_choice(args, "method", &method, context->error));
    *request = (tw_measurement_request){
        .dry_path = args->operands.items[0],
        .wet_path = args->operands.count > 1 ? args->operands.items[1] : NULL,
        .background_path = option_text(args, "background", NULL),
        .options = {.method = (tw_method)method,
                    .from_s = option_number(args, "from", 0),
                    .to_s = option_number(args, "to", 0),
                    .channel = (int)option_number(args, "channel", 0)},
        .gain_db = option_number(args, "gain", 0),
        .scale = option_number(args, "scale", 1),
        .cap_db = option_number(args, "cap", INFINITY)};
    TW_TRY(require_with(args, "against", TW_NAMES("source"), context->error));
    TW_TRY(refuse_together(args, "background", TW_NAMES("window", "against"), context->error));
    TW_TRY(log ? read_log(args, context, log, request)
               : read_bands(args, TW_BANDS_OCTAVE, &request->options.bands, context->error));
    TW_TRY(read_placard(args, context, library, request));
    TW_TRY(read_tolerance(args, &request->tolerance, context->error));
    return read_span(args, log, request, context->error);
}

static tw_status measure_one(const cli_arguments *args, const cli_context *context,
                             tw_library **library, tw_loss_log *log, tw_sink *sink)
{
    if (args->operands.count == 0)
        return tw_fail(context->error, "too few arguments; it needs DRY [WET], or --manifest FILE");
    tw_measurement_request request;
    TW_TRY(read_request(args, context, library, log, &request));
    return log || has_option(args, "window")
               ? measure_in_windows(args, context, &request, log, sink)
               : measure_whole(args, context, &request, sink);
}

/* Every row is read before any is measured, so that a mistake in the last shows at once. */
static tw_status measure_rows(const cli_manifest *manifest, const cli_context *context,
                              tw_library **library, tw_capture *captures)
{
    for (size_t i = 0; i < manifest->table.count; i++) {
        captures[i].name = manifest->rows[i].name;
        tw_status status =
            read_request(&manifest->rows[i].args, context, library, NULL, &captures[i].request);
        TW_TRY(manifest_locate_error(manifest, i, status, context->error));
    }
    for (size_t i = 0; i < manifest->table.count; i++) {
        tw_status status = tw_measurement_run(&captures[i].request, context->run,
                                              &captures[i].measurement, context->error);
        TW_TRY(manifest_locate_error(manifest, i, status, context->error));
    }
    return TW_OK;
}

static tw_status measure_manifest(const cli_arguments *args, const cli_context *context,
                                  tw_library **library, cli_manifest *manifest, tw_sink *sink)
{
    if (args->operands.count > 0)
        return tw_fail(context->error,
                       "unexpected argument '%s'; the manifest names the recordings",
                       args->operands.items[0]);
    TW_TRY(
        refuse_together(args, "manifest", TW_NAMES("window", "against", "source"), context->error));
    TW_TRY(manifest_read(&measure_command.syntax, args, context, manifest));
    size_t count = manifest->table.count;
    tw_capture *captures = tw_arena_alloc(&manifest->arena, count, sizeof *captures);
    const tw_material **placards =
        tw_arena_alloc(&manifest->arena, count, sizeof(const tw_material *));
    if (!captures || !placards)
        return tw_fail_memory(context->error);
    TW_TRY(measure_rows(manifest, context, library, captures));

    const char *title = tw_filename_name(manifest->table.path);
    tw_figure figure;
    tw_captures_figure(captures, count, title, &figure);
    TW_TRY(finish_plot(args, context, &figure, TW_OK));
    tw_sink_setting(sink, "manifest", tw_text(title));
    tw_captures_report(captures, count, sink);
    for (size_t i = 0; i < count; i++)
        placards[i] = captures[i].request.placard;
    tw_placard_sources((tw_material_list){placards, count}, sink);
    return TW_OK;
}

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    tw_library *library = NULL;
    tw_loss_log log = {0};
    cli_manifest manifest = {0};
    tw_status status =
        has_option(args, "manifest")
            ? measure_manifest(args, context, &library, &manifest, sink)
            : measure_one(args, context, &library, has_option(args, "against") ? &log : NULL, sink);
    manifest_free(&manifest);
    tw_loss_log_free(&log);
    tw_library_destroy(library);
    return status;
}

const cli_command measure_command = {
    .name = "measure",
    .summary = "measure the band loss between two recordings, or the levels of one",
    .description =
        "Gives how much weaker WET is than DRY in each band, and with --placard a verdict.\n"
        "They may differ in latency, length, rate and channels, and one may be - for\n"
        "standard input. For a game engine, DRY is its own unoccluded capture. A band that\n"
        "cannot be trusted is flagged and never passes. With one file, gives band levels\n"
        "in dB re a mean square of 1. With --window or --against, gives loss against time.\n"
        "With --manifest, a table names the recordings, and all of them get one verdict.",
    .examples = "measure dry.wav wet.wav --placard glass_6mm --plot glass.svg\n"
                "measure open.wav shut.wav --placard lab.csv --bands three --scale 0.5 --cap 30\n"
                "measure open.wav walk.wav --against walk.csv --plot walk.svg\n"
                "measure --manifest captures.csv --junit walls.xml\n"
                "measure room.flac --bands third --range 50:10000",
    .report_title = "Measurement",
    .method = "Losses and levels were measured from the recordings alone, in the base-10 bands of "
              "IEC 61260-1. A loss is how much weaker the wet recording is than the dry one, once "
              "they are aligned, and an error is that less the placard's. A band that cannot be "
              "trusted has a note, and never passes.",
    .syntax = {.operands = "DRY [WET]",
               .max_operands = 2,
               .operand_kind = VALUE_INPUT,
               .options = {own_options, band_options, judging_options, plot_options, output_options,
                           report_options}},
    .tables = TW_NAMES("bands", "windows", "sources"),
    .run = run,
};
