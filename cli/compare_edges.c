/* `compare wedge`, `compare door` and `compare screen`. */
#include "options.h"

#include "base/steps.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/units.h"
#include "study/diffraction/edge_comparison.h"

#define DOOR_CAP_DB 25.0

static const cli_option wedge_options[] = {
    {"source-at", VALUE_TEXT, "R,THETA,Z", "round the edge, by default 2,50,0", .alias = "source"},
    {"receiver", VALUE_TEXT, "R,THETA,Z", .help = "one place, where the default is a walk"},
    {"open-angle", VALUE_NUMBER, "DEG", "that air fills (default 360, a thin wall)",
     .low = TW_NARROWEST_WEDGE_DEG, .high = 360},
    {"edge", VALUE_TEXT, "Z1:Z2", .help = "its ends (default -inf:inf)"},
    {0}};

static const cli_option rectangle_options[] = {
    {"source-at", VALUE_TEXT, "X,Y,Z", "on one side of the plane y = 0", .alias = "source"},
    {"receiver", VALUE_TEXT, "X,Y,Z",
     .help = "one place on the other, where the default is a walk"},
    {"width", VALUE_NUMBER, "M", "centred on x = 0", .low = 1e-6, .high = 1e5},
    {"height", VALUE_NUMBER, "M", "upwards from z = 0", .low = 1e-6, .high = 1e5},
    {0}};

static const cli_option screen_options[] = {
    {"floor", VALUE_NONE, .help = "stand it on a rigid floor at z = 0"}, {0}};

static const cli_option shared_options[] = {
    {"cases", VALUE_INPUT, "F.csv", .help = "a geometry to each row, with f_hz or band_hz"},
    {"vary", VALUE_TEXT, "KEY=A:B:STEP", "move any column of a cases file; or f_hz=A:B",
     .alias = "sweep"},
    {"frequency", VALUE_NUMBER, "HZ", "one frequency, in place of bands", .low = 0.01, .high = 1e6},
    {"speed", VALUE_NUMBER, "M_S", "of sound (default 343)", .low = 10, .high = 10000},
    {"impulse", VALUE_OUTPUT, "OUT.wav", .help = "write BTM's impulse response of one geometry"},
    {"rate", VALUE_INTEGER, "HZ", "of that file (default 48000)", .low = TW_MIN_RATE_HZ,
     .high = TW_MAX_RATE_HZ},
    {"duration", VALUE_NUMBER, "S", "of that file", .low = 0.001, .high = 10},
    {"cap", VALUE_NUMBER, "DB", "cap both sides before scoring (default: 25 for a door)",
     .high = TW_MAX_LOSS_DB},
    {"tolerance", VALUE_TEXT, "DB",
     .help = "judge each model's worst error; or by band, as 1,177=3"},
    {"at-least", VALUE_NONE, .help = "more loss than BTM's passes"},
    {"rms", VALUE_NONE, .help = "judge the RMS error instead"},
    {"diffraction", VALUE_TEXT, "NAME", "judge only one",
     .choices = TW_NAMES("ka", "utd", "steam")},
    JUNIT_OPTION,
    JOBS_OPTION,
    {0}};

static tw_status read_numbers(const cli_arguments *args, const char *name, char separator,
                              double *numbers, size_t count, tw_error *error)
{
    const char *text = option_text(args, name, NULL);
    if (text && tw_parse_numbers(text, separator, numbers, count) != count)
        return tw_fail(error, "--%s needs %zu numbers with '%c' between them, not '%s'",
                       option_spelling(args, name), count, separator, text);
    return TW_OK;
}

static tw_status read_geometry(const cli_arguments *args, tw_obstacle obstacle, double *geometry,
                               tw_error *error)
{
    if (obstacle == TW_WEDGE) {
        double open_deg = geometry[TW_OPEN_ANGLE_AT] = option_number(args, "open-angle", 360);
        /* The built-in points keep their shares of the air. */
        geometry[TW_SOURCE_AT + 1] *= open_deg / 360;
        geometry[TW_RECEIVER_AT + 1] *= open_deg / 360;
        TW_TRY(read_numbers(args, "edge", ':', &geometry[TW_EDGE_ENDS_AT], 2, error));
    } else {
        geometry[TW_WIDTH_AT] = option_number(args, "width", geometry[TW_WIDTH_AT]);
        geometry[TW_HEIGHT_AT] = option_number(args, "height", geometry[TW_HEIGHT_AT]);
    }
    TW_TRY(read_numbers(args, "source-at", ',', &geometry[TW_SOURCE_AT], 3, error));
    return read_numbers(args, "receiver", ',', &geometry[TW_RECEIVER_AT], 3, error);
}

static tw_status make_cases(const cli_arguments *args, const cli_context *context,
                            tw_edge_cases *cases)
{
    tw_error *error = context->error;
    TW_TRY(refuse_together(args, "cases",
                           TW_NAMES("vary", "source-at", "receiver", "edge", "open-angle"), error));
    TW_TRY(refuse_together(args, "frequency", TW_NAMES("bands", "range"), error));
    TW_TRY(require_with(args, "impulse", TW_NAMES("rate", "duration"), error));
    tw_edge_request request = tw_edge_request_default(cases->obstacle);
    TW_TRY(read_geometry(args, cases->obstacle, request.geometry, error));
    TW_TRY(read_bands(args, TW_BANDS_THREE, &request.bands, error));
    if (tw_bands_are_three(request.bands))
        request.bands.kind = TW_BANDS_THREE_CENTRES;
    request.path = option_text(args, "cases", NULL);
    request.hz = option_number(args, "frequency", 0);

    char walk[TW_SWEEP_TEXT_SIZE];
    tw_edge_default_sweep(cases->obstacle, request.geometry, walk);
    bool stands_still = has_option(args, "receiver") || has_option(args, "impulse");
    request.sweep = option_text(args, "vary", stands_still ? NULL : walk);
    return tw_edge_cases_make(&request, context->run, cases, error);
}

static tw_status read_scoring(const cli_arguments *args, tw_obstacle obstacle,
                              tw_tolerance *tolerance, tw_edge_scoring *scoring, tw_error *error)
{
    TW_TRY(require_with(args, "tolerance", TW_NAMES("at-least", "rms", "diffraction", "junit"),
                        error));
    TW_TRY(refuse_together(args, "rms", TW_NAMES("at-least"), error));
    int choice = 0,
        judged = tw_index_of(option_text(args, "diffraction", ""), tw_diffraction_names);
    if (judged == TW_BTM)
        return tw_fail(error, "btm is the reference; judge ka, utd or steam");
    *scoring = (tw_edge_scoring){
        .cap_db = option_number(args, "cap", obstacle == TW_DOOR ? DOOR_CAP_DB : INFINITY),
        .tolerance = has_option(args, "tolerance") ? tolerance : NULL,
        .by_rms = has_option(args, "rms"),
        .judged = judged};
    /* The row's choices leave BTM out, so they only check the name. */
    TW_TRY(read_choice(args, "diffraction", &choice, error));
    return read_tolerance(args, tolerance, error);
}

static tw_status compare(const cli_arguments *args, const cli_context *context,
                         tw_edge_comparison *comparison, tw_sink *sink)
{
    tw_tolerance tolerance;
    tw_edge_scoring scoring;
    TW_TRY(read_scoring(args, comparison->cases.obstacle, &tolerance, &scoring, context->error));
    TW_TRY(make_cases(args, context, &comparison->cases));
    TW_TRY(tw_edge_comparison_run(comparison, read_jobs(args), context->error));
    if (has_option(args, "impulse"))
        TW_TRY(tw_edge_impulse_save(
            &comparison->cases, (int)option_number(args, "rate", TW_DEFAULT_RATE_HZ),
            option_number(args, "duration", 0), option_text(args, "impulse", NULL), context->run,
            context->error));
    tw_figure figure;
    tw_edge_comparison_figure(comparison, &figure);
    TW_TRY(finish_plot(args, context, &figure, TW_OK));
    return tw_edge_comparison_report(comparison, &scoring, sink, context->error);
}

static tw_status run_for(tw_obstacle obstacle, const cli_arguments *args,
                         const cli_context *context, tw_sink *sink)
{
    tw_edge_comparison comparison = {
        .cases = {.obstacle = obstacle,
                  .on_floor = has_option(args, "floor"),
                  .speed_m_s = option_number(args, "speed", TW_SPEED_OF_SOUND_M_S)}};
    tw_status status = compare(args, context, &comparison, sink);
    tw_edge_comparison_free(&comparison);
    return status;
}

static tw_status run_wedge(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    return run_for(TW_WEDGE, args, context, sink);
}

static tw_status run_door(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    return run_for(TW_DOOR, args, context, sink);
}

static tw_status run_screen(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    return run_for(TW_SCREEN, args, context, sink);
}

static const char *const tables[] = {"cases", "summary", NULL};

const cli_command compare_wedge_command = {
    .name = "compare wedge",
    .summary = "the four models at one edge",
    .description =
        "Kurze-Anderson, UTD, Biot-Tolstoy-Medwin and Steam Audio's model at a rigid\n"
        "wedge. Its edge is the z axis, and air fills the angles from 0 to the open one.",
    .examples = "compare wedge --open-angle 270 --plot corner.png\n"
                "compare wedge --receiver 1.5,300,0 --vary f_hz=50:8000 --impulse edge.wav",
    .syntax = {.options = {wedge_options, shared_options, band_options, output_options,
                           plot_options}},
    .tables = tables,
    .run = run_wedge,
};

const cli_command compare_door_command = {
    .name = "compare door",
    .summary = "the four models through an opening in a wall",
    .description =
        "The diffraction models through an opening in a thin opaque wall, the plane\n"
        "y = 0. It is 0.9 by 2.1 m, with the source at 0,-2,1.5, unless options say more.",
    .examples = "compare door --plot walk.png\n"
                "compare door --width 1.6 --receiver 3,2,1.5 --bands third\n"
                "compare door --diffraction ka --tolerance 2 --rms",
    .syntax = {.options = {rectangle_options, shared_options, band_options, output_options,
                           plot_options}},
    .tables = tables,
    .run = run_door,
};

const cli_command compare_screen_command = {
    .name = "compare screen",
    .summary = "the four models round a barrier",
    .description = "The diffraction models round a thin opaque screen in the plane y = 0. It is\n"
                   "2 by 2 m, with the source at 0,-2,1.2, unless options say more.",
    .examples = "compare screen --floor --width 4.75 --vary rz=0.2:4:0.1 --plot barrier.png",
    .syntax = {.options = {rectangle_options, screen_options, shared_options, band_options,
                           output_options, plot_options}},
    .tables = tables,
    .run = run_screen,
};
