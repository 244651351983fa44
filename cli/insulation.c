#include "options.h"

#include "study/insulation/insulation_ratings.h"

#include <stdlib.h>
#include <string.h>

/* The first options are in the order of tw_position_role. */
static const cli_option own_options[] = {
    {"source-room", VALUE_INPUT, "FILE", "levels with the source on, in its own room",
     .required = true, .repeats = true},
    {"receiving-room", VALUE_INPUT, "FILE", "levels with the source on, in the other room",
     .required = true, .repeats = true},
    {"background", VALUE_INPUT, "FILE", "levels in the receiving room with the source off",
     .repeats = true},
    {"t60", VALUE_INPUT, "FILE", "of the receiving room: a band table, or seconds",
     .required = true, .repeats = true},
    {"volume", VALUE_NUMBER, "M3", "of the receiving room", 0.1, 1e6, .required = true},
    {"area", VALUE_NUMBER, "M2", "of the partition", 0.01, 1e5, .required = true},
    {"calibration", VALUE_INPUT, "TONE.wav=DB", "calibrate the recordings named after it",
     .repeats = true},
    CHANNEL_OPTION,
    {"laboratory", VALUE_NONE, .help = "correct for a background within 15 dB, not 10"},
    {"require", VALUE_TEXT, "TEST", "judge dnt_w, r_w, astc or nic, as 'dnt_w+ctr>=45'",
     .repeats = true},
    JUNIT_OPTION,
    {0}};

/* In the order of the command line, since a calibration holds for what follows it. */
static tw_status read_positions(const cli_arguments *args, const cli_context *context,
                                tw_positions *positions)
{
    for (size_t i = 0; i < args->options.count; i++) {
        const given_option *given = &args->options.items[i];
        if (strcmp(given->option->name, "calibration") == 0)
            TW_TRY(tw_positions_calibrate(positions, given->text, context->run, context->error));
        for (tw_position_role role = 0; role < TW_POSITION_ROLES; role++)
            if (given->option == &own_options[role])
                TW_TRY(
                    tw_positions_add(positions, role, given->text, context->run, context->error));
    }
    return TW_OK;
}

static tw_status insulate(const cli_arguments *args, const cli_context *context,
                          tw_positions *positions, tw_requirements *requirements, tw_sink *sink)
{
    tw_bands bands;
    TW_TRY(read_bands(args, TW_BANDS_THIRD, &bands, context->error));
    TW_TRY(require_with(args, "background", TW_NAMES("laboratory"), context->error));
    TW_TRY(read_requirements(args, tw_insulation_ratings, requirements, context->error));
    TW_TRY(read_positions(args, context, positions));

    tw_two_rooms rooms = {.volume_m3 = option_number(args, "volume", 0),
                          .area_m2 = option_number(args, "area", 0),
                          .rule =
                              has_option(args, "laboratory") ? TW_RULE_LABORATORY : TW_RULE_FIELD};
    tw_insulation insulation;
    TW_TRY(tw_insulation_find(positions, &rooms, context->run, &insulation, context->error));
    tw_rated_insulation rated = tw_insulation_rate(&insulation);

    tw_figure figure;
    tw_figure_init(&figure, "Sound insulation between two rooms");
    tw_insulation_rating_panels(&rated, &figure);
    tw_insulation_levels_panel(&insulation, bands, &figure);
    TW_TRY(finish_plot(args, context, &figure, TW_OK));

    tw_insulation_report_bands(&insulation, bands, sink);
    tw_insulation_report_ratings(&rated, sink);
    tw_insulation_report_inputs(&insulation, bands, sink);
    tw_note covered = tw_insulation_coverage(&insulation);
    tw_requirements_judge(requirements, &(tw_rated){.name = "partition", .curves = rated.curves}, 1,
                          (tw_rated_input){covered.text, tw_run_unjudged(context->run)}, sink);
    return TW_OK;
}

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    tw_positions positions = tw_positions_none((int)option_number(args, "channel", 0));
    tw_requirements requirements = {0};
    tw_status status = insulate(args, context, &positions, &requirements, sink);
    free(requirements.items);
    tw_positions_free(&positions);
    return status;
}

const cli_command insulation_command = {
    .name = "insulation",
    .summary = "rate the sound insulation between two rooms, from recordings or levels",
    .description =
        "Gives D, DnT and R' in thirds, and DnT,w, R'w, ASTC and NIC. Each FILE is a\n"
        "recording, a band table whose rows or columns are positions, or TABLE:NAME for\n"
        "one of them. Repeat an option for more positions, which are averaged as energy.\n"
        "A band within 6 dB of the background is a limit of measurement, and a\n"
        "requirement that it decides is inconclusive.",
    .examples = "insulation --source-room l1.csv --receiving-room l2.csv --t60 t.csv \\\n"
                "    --volume 42 --area 11 --require 'dnt_w+ctr>=45' --html wall.html\n"
                "insulation --calibration tone.wav=94 --source-room a.wav \\\n"
                "    --receiving-room b.wav --background quiet.wav --t60 0.6 --volume 42 --area 11",
    .report_title = "Sound insulation between two rooms",
    .method = "Levels were averaged as energy over the positions, in thirds. D = L1 - L2, "
              "DnT = D + 10 log10(T / 0.5 s), and R' = D + 10 log10(S / A) with A = 0.16 V / T. "
              "DnT,w and R'w follow ISO 717-1. ASTC and NIC are the contour of ASTM E413 fitted "
              "to R' and to D. At a limit of measurement the receiving level is within 6 dB of "
              "the background, or near the noise of its recording, and the true insulation is "
              "the figure given or more.",
    .syntax = {.options = {own_options, band_options, plot_options, report_options,
                           output_options}},
    .tables = TW_NAMES("bands", "ratings", "levels", "positions", "requirements"),
    .run = run,
};
