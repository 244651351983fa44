#include "options.h"

#include "base/steps.h"
#include "material/library.h"
#include "study/detection/trial.h"

static const cli_option own_options[] = {
    {"full", VALUE_NONE,
     .help = "60 s of calibration, 300 s with no event, and five of each event"},
    {"method", VALUE_TEXT, "NAME", .help = "only whitened or classic (default: both)"},
    {"seeds", VALUE_INTEGER, "N", "pool this many seeds, from --seed up", .low = 1, .high = 1000},
    {"hrtf", VALUE_INPUT, "FILE", .help = "the head, as a SOFA file (default: KEMAR)"},
    {"ambience", VALUE_INPUT, "FILE|KIND", .help = "pink (default), white, or a recording"},
    {"event", VALUE_INPUT, "FILE|KIND", "in place of chirp and burst", .repeats = true},
    {"azimuths", VALUE_TEXT, "A,B,...", .help = "of the events (default 60,-60,120,-120)"},
    {"snrs", VALUE_TEXT, "A,B,...", .help = "in dB at the ears (default 12,6,0,-6)"},
    {"material", VALUE_INPUT, "P", .help = "a wall that the events come through"},
    {"turn", VALUE_NUMBER, "DEG_S", "swing the head 45 degrees each way, at up to this speed",
     .high = 1000},
    {"rate", VALUE_INTEGER, "HZ", "default 48000", .low = TW_MIN_RATE_HZ, .high = TW_MAX_RATE_HZ},
    JOBS_OPTION,
    {0}};

static tw_status read_list(const cli_arguments *args, const char *name, const char *usual,
                           double largest, double *numbers, size_t *count, tw_error *error)
{
    *count = tw_parse_numbers(option_text(args, name, usual), ',', numbers, TW_MAX_CHOICES);
    bool is_valid = *count > 0;
    for (size_t i = 0; i < *count; i++)
        is_valid &= fabs(numbers[i]) <= largest;
    return is_valid ? TW_OK
                    : tw_fail(error, "--%s needs up to %d numbers within %g of 0, such as %s", name,
                              TW_MAX_CHOICES, largest, usual);
}

static tw_status read_protocol(const cli_arguments *args, tw_protocol *protocol, tw_error *error)
{
    bool is_full = has_option(args, "full");
    *protocol = (tw_protocol){.rate_hz = (int)option_number(args, "rate", TW_DEFAULT_RATE_HZ),
                              .calibrate_s = is_full ? 60 : TW_USUAL_CALIBRATION_S,
                              .quiet_s = is_full ? 300 : 30,
                              .ambience = option_text(args, "ambience", "pink"),
                              .turn_deg_s = option_number(args, "turn", 0),
                              .signals = {"chirp", "burst"},
                              .signal_count = has_option(args, "event") ? 0 : 2,
                              .repeats = is_full ? 5 : 1};
    for (const char *event; has_option(args, "event") &&
                            (event = option_nth(args, "event", protocol->signal_count));) {
        if (protocol->signal_count == TW_MAX_CHOICES)
            return tw_fail(error, "--event may be given up to %d times", TW_MAX_CHOICES);
        protocol->signals[protocol->signal_count++] = event;
    }
    TW_TRY(read_list(args, "azimuths", "60,-60,120,-120", 360, protocol->azimuths_deg,
                     &protocol->azimuth_count, error));
    return read_list(args, "snrs", "12,6,0,-6", 100, protocol->snrs_db, &protocol->snr_count,
                     error);
}

static tw_status run_trial(const cli_arguments *args, const cli_context *context, tw_hrtf **hrtf,
                           tw_library **library, tw_sink *sink)
{
    tw_error *error = context->error;
    int method = TW_DETECT_WHITENED;
    TW_TRY(read_choice(args, "method", tw_detect_method_names, &method, error));
    tw_trial trial = {.method = (tw_detect_method)method,
                      .with_classic = !has_option(args, "method"),
                      .seed = read_seed(args),
                      .seeds = (size_t)option_number(args, "seeds", 1),
                      .jobs = read_jobs(args)};
    TW_TRY(read_protocol(args, &trial.protocol, error));
    if (has_option(args, "material")) {
        TW_TRY(tw_library_create(library, error));
        TW_TRY(tw_library_placard(*library, option_text(args, "material", NULL), context->run,
                                  &trial.protocol.wall, error));
    }
    TW_TRY(tw_hrtf_open(option_text(args, "hrtf", NULL), trial.protocol.rate_hz, context->run, hrtf,
                        error));
    trial.protocol.hrtf = *hrtf;
    return tw_study_trial(&trial, context->run, sink, error);
}

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    tw_hrtf *hrtf = NULL;
    tw_library *library = NULL;
    tw_status status = run_trial(args, context, &hrtf, &library, sink);
    tw_library_destroy(library);
    tw_hrtf_close(hrtf);
    return status;
}

const cli_command trial_command = {
    .name = "trial",
    .summary = "score the detector on a rendered protocol",
    .description =
        "Renders short sounds from known sides in an ambience, and scores the detector\n"
        "on the audio: what it finds, on which side, how soon, how well it extracts it,\n"
        "and its false alarms. Without --full it takes 30 s with no event and one of each.",
    .examples = "trial\n"
                "trial --full --seeds 4\n"
                "trial --method whitened --material door_hollow --azimuths 15,-15 --turn 30",
    .syntax = {.options = {own_options, seed_options, output_options}},
    .tables = TW_NAMES("snr", "signals", "azimuths", "classic", "false_alarms", "events"),
    .run = run,
};
