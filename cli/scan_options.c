#include "scan_options.h"

#include "base/file.h"
#include "base/text.h"

#include <strings.h>

const cli_option place_options[] = {
    {"grid", VALUE_TEXT, "AXES", .help = "move the listener, as x=0:4:0.1,y=0:5:0.1,z=1.6"},
    {"pairs", VALUE_INPUT, "F.csv",
     .help = "or move both ends, by the columns sx, sy, sz, rx, ry, rz"},
    {0}};

static tw_status read_shard(const cli_arguments *args, tw_shard *shard, tw_error *error)
{
    const char *text = option_text(args, "shard", "1/1");
    double parts[2];
    if (tw_parse_numbers(text, '/', parts, 2) != 2 || parts[0] < 1 || parts[0] > parts[1] ||
        parts[1] > TW_MAX_SCAN_CASES || parts[0] != floor(parts[0]) || parts[1] != floor(parts[1]))
        return tw_fail(error, "--shard needs K/N with K from 1 to N, not '%s'", text);
    *shard = (tw_shard){(uint64_t)parts[0], (uint64_t)parts[1]};
    return TW_OK;
}

/* Shards must share these to be merged or resumed. A file of pairs is compared by its hash, not its
 * name. */
static tw_status read_shaping_options(const cli_arguments *args, const char *command,
                                      tw_arena *arena, tw_words *shaping, tw_error *error)
{
    static const char *const others[] = {"output", "shard", "resume", "jobs",    "format", "table",
                                         "plot",   "pairs", "memory", "impulse", NULL};
    shaping->items = tw_arena_alloc(arena, args->options.count + 1, sizeof *shaping->items);
    if (!shaping->items)
        return tw_fail_memory(error);
    if (command)
        shaping->items[shaping->count++] = command;
    for (size_t i = 0; i < args->options.count; i++) {
        const given_option *given = &args->options.items[i];
        if (tw_index_of(given->option->name, others) >= 0)
            continue;
        shaping->items[shaping->count] =
            tw_arena_printf(arena, "--%s%s%s", given->option->name, given->text ? "=" : "",
                            given->text ? given->text : "");
        if (!shaping->items[shaping->count++])
            return tw_fail_memory(error);
    }
    return TW_OK;
}

tw_status read_scan_file(const cli_arguments *args, const cli_context *context, const char *command,
                         tw_arena *arena, tw_scan_file *file)
{
    *file = (tw_scan_file){option_text(args, "output", NULL), .resume = has_option(args, "resume")};
    if (file->path && has_option(args, "format") &&
        strcasecmp(tw_filename_extension(file->path), "csv") != 0)
        tw_warn(context->run, "%s is CSV; --format shapes only what is printed", file->path);
    TW_TRY(read_shard(args, &file->shard, context->error));
    return read_shaping_options(args, command, arena, &file->arguments, context->error);
}

tw_scan read_scan(const cli_arguments *args, const cli_context *context, const cli_scene *scene)
{
    return (tw_scan){.request = {.scene = scene->request,
                                 .grid = option_text(args, "grid", NULL),
                                 .pairs = option_text(args, "pairs", NULL),
                                 .time_s = option_number(args, "time", 0),
                                 .bands = scene->bands},
                     .base = scene->selection,
                     .run = context->run};
}
