#include "options.h"

#include "study/scan/scan_file.h"

static const cli_option own_options[] = {{"output", VALUE_OUTPUT, "F.csv", "the file to write",
                                          .alias = "out", .letter = 'o', .required = true},
                                         {0}};

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    return tw_scan_merge((tw_words){args->operands.items, args->operands.count},
                         option_text(args, "output", NULL), context->run, sink, context->error);
}

const cli_command merge_command = {
    .name = "merge",
    .summary = "join the shards of `scan` or `wave`",
    .description =
        "Joins the shards of one scan, in any order, into exactly the file that one run\n"
        "would write. It refuses a missing, repeated, unfinished, changed or foreign one.",
    .examples = "merge shards/*.csv -o all.csv",
    .syntax = {.operands = "SHARD...",
               .min_operands = 1,
               .max_operands = ANY_NUMBER,
               .operand_kind = VALUE_INPUT,
               .options = {own_options, output_options}},
    .tables = TW_NAMES("file"),
    .run = run,
};
