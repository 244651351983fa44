#include "options.h"
#include "replay.h"

#include <stdlib.h>
#include <string.h>

static const cli_option add_options[] = {
    {"before", VALUE_TEXT, "COMMAND", "a command that makes an input, such as a render",
     .repeats = true},
    {"tolerance", VALUE_TEXT, "[WHAT=]X", "for dB (default 0.01), another unit, or a column",
     .repeats = true},
    {0}};
static const cli_option check_options[] = {JUNIT_OPTION, JOBS_OPTION, {0}};
static const cli_option accept_options[] = {JOBS_OPTION, {0}};

static tw_goldens_job read_job(const cli_arguments *args)
{
    return (tw_goldens_job){args->operands.items[0],
                            {args->operands.items + 1, args->operands.count - 1},
                            replay_golden,
                            read_jobs(args)};
}

static tw_status read_plan(const cli_arguments *args, tw_arena *arena, written_files *written,
                           tw_golden_plan *plan, tw_error *error)
{
    const char *folder = args->operands.items[0], *text, *comment;
    tw_words *before = tw_arena_alloc(arena, args->options.count, sizeof *before);
    const char **tolerances = tw_arena_alloc(arena, args->options.count, sizeof *tolerances);
    if (!before || !tolerances)
        return tw_fail_memory(error);
    *plan = (tw_golden_plan){.before = before,
                             .command = {args->operands.items + 2, args->operands.count - 2},
                             .tolerances.items = tolerances};
    while ((text = option_nth(args, "tolerance", plan->tolerances.count)))
        tolerances[plan->tolerances.count++] = text;
    while ((text = option_nth(args, "before", plan->before_count))) {
        tw_words *words = &before[plan->before_count++];
        TW_TRY(tw_split_words(arena, text, ' ', words, &comment, error));
        TW_TRY(make_portable(arena, folder, written, words, NULL, error));
    }
    return make_portable(arena, folder, written, &plan->command, &plan->table, error);
}

static tw_status run_add(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    tw_arena arena = {0};
    written_files written = {0};
    tw_golden_plan plan;
    tw_goldens_job job = read_job(args);
    tw_status status = read_plan(args, &arena, &written, &plan, context->error);
    if (status == TW_OK)
        status = tw_goldens_add(&job, &plan, context->run, sink, context->error);
    free(written.items);
    tw_arena_free(&arena);
    return status;
}

static tw_status run_check(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    tw_goldens_job job = read_job(args);
    return tw_goldens_check(&job, context->run, sink, context->error);
}

static tw_status run_accept(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    tw_goldens_job job = read_job(args);
    return tw_goldens_accept(&job, context->run, sink, context->error);
}

const cli_command golden_add_command = {
    .name = "golden add",
    .summary = "record a command and the numbers that it gives",
    .description =
        "Runs `thruwall ARGS` and records its tables and exit status in DIR/NAME.golden.\n"
        "With --table among the ARGS, only that table is recorded. The options below go\n"
        "before the --.",
    .examples = "golden add golden booth -- check booth --model game\n"
                "golden add golden door --tolerance 0.1 -- measure open.wav shut.wav",
    .syntax = {.operands = "DIR NAME -- ARGS...",
               .min_operands = 3,
               .max_operands = ANY_NUMBER,
               .operand_kind = VALUE_TEXT,
               .options = {add_options, output_options}},
    .tables = TW_NAMES("added"),
    .run = run_add,
};

const cli_command golden_check_command = {
    .name = "golden check",
    .summary = "rerun recorded commands, and fail if a number has moved",
    .description = "Reruns the named cases, or all in DIR, and lists each value that has moved by\n"
                   "more than its tolerance. It writes nothing into DIR.",
    .examples = "golden check golden --junit goldens.xml",
    .syntax = {.operands = "DIR [CASE...]",
               .min_operands = 1,
               .max_operands = ANY_NUMBER,
               .operand_kind = VALUE_TEXT,
               .options = {check_options, output_options}},
    .tables = TW_NAMES("changes"),
    .run = run_check,
};

const cli_command golden_accept_command = {
    .name = "golden accept",
    .summary = "record today's numbers in place of the old ones",
    .description =
        "Reruns the named cases, or all in DIR, and records what they give. Comments and\n"
        "tolerances stay.",
    .examples = "golden accept golden booth",
    .syntax = {.operands = "DIR [CASE...]",
               .min_operands = 1,
               .max_operands = ANY_NUMBER,
               .operand_kind = VALUE_TEXT,
               .options = {accept_options, output_options}},
    .tables = TW_NAMES("changes"),
    .run = run_accept,
};
