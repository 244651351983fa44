#include "options.h"

#include "base/file.h"
#include "study/measurement/decay.h"

static const cli_option own_options[] = {
    {"sweep-file", VALUE_INPUT, "DRY", "FILE is a recording of this sine sweep", .alias = "sweep"},
    {"interrupted", VALUE_NONE, .help = "FILE is noise that is switched off, once or more"},
    CHANNEL_OPTION,
    {0}};

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    tw_decay_request request = {.path = args->operands.items[0],
                                .sweep_path = option_text(args, "sweep-file", NULL),
                                .options = {.channel = (int)option_number(args, "channel", 0),
                                            .is_interrupted = has_option(args, "interrupted")}};
    TW_TRY(refuse_together(args, "sweep-file", TW_NAMES("interrupted"), context->error));
    TW_TRY(read_bands(args, TW_BANDS_OCTAVE, &request.options.bands, context->error));
    tw_decays decays;
    TW_TRY(tw_decay_run(&request, context->run, &decays, context->error));

    tw_figure figure;
    tw_figure_init(&figure, tw_filename_name(request.path));
    tw_decay_panels(&decays, &figure);
    TW_TRY(finish_plot(args, context, &figure, TW_OK));
    tw_decay_report(&request, &decays, sink);
    return TW_OK;
}

const cli_command decay_command = {
    .name = "decay",
    .summary = "measure reverberation times: EDT, T20 and T30",
    .description = "FILE is an impulse response, unless --sweep-file or --interrupted is given.\n"
                   "The noise floor is taken out. A time that cannot be trusted is left empty,\n"
                   "and a note says why. `insulation --t60` takes the CSV, and uses its T20.",
    .examples = "decay clap.wav --plot clap.svg\n"
                "decay hall.wav --sweep-file sweep.wav --range 63:8000\n"
                "decay bursts.wav --interrupted --bands third --format csv",
    .report_title = "Reverberation time",
    .method = "Times follow ISO 3382. They are least-squares lines through the decay curve, from 0 "
              "to -10 dB (EDT), -5 to -25 dB (T20) and -5 to -35 dB (T30), extended to 60 dB. Band "
              "filters ran backwards in time. The noise floor was found by Lundeby's method and "
              "taken out, and a time is given only if its range ends 10 dB above it.",
    .syntax = {.operands = "FILE",
               .min_operands = 1,
               .max_operands = 1,
               .operand_kind = VALUE_INPUT,
               .options = {own_options, band_options, plot_options, output_options,
                           report_options}},
    .tables = TW_NAMES("bands", "curves"),
    .run = run,
};
