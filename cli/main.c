/* From a command line to an exit status: the one place that prints messages. */
#include "command.h"

#include "base/outfile.h"
#include "base/text.h"
#include "base/utf8.h"
#include "report/format.h"
#include "report/gnuplot.h"
#include "report/junit.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Messages quote users' files, which must not be able to steer the terminal. */
static void print_message(const char *prefix, const char *message)
{
    tw_arena arena = {0};
    const char *printable = tw_utf8_printable(&arena, message);
    fprintf(stderr, "%s%s\n", prefix, printable ? printable : "out of memory");
    tw_arena_free(&arena);
}

static void print_warning(void *user, const char *message)
{
    (void)user;
    print_message("warning: ", message);
}

static tw_status open_output(const cli_command *command, const cli_arguments *args, tw_sink **sink,
                             tw_error *error)
{
    const char *no_colour = getenv("NO_COLOR");
    tw_format_options options = {.stream = stdout,
                                 .remarks = stderr,
                                 .command = command->name,
                                 .table = option_text(args, "table", NULL),
                                 .colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour)};
    TW_TRY(tw_format_parse(option_text(args, "format", "text"), &options.format, error));
    if (options.table && tw_index_of(options.table, command->tables) < 0) {
        tw_hint hint = {.typed = options.table};
        tw_hint_offer_all(&hint, command->tables);
        return tw_fail(error, "%s has no table '%s'%s", command->name, options.table,
                       tw_hint_text(&hint));
    }
    return tw_format_sink_create(&options, sink, error);
}

/* The results are held, since JUnit begins with their counts. */
static tw_status run_with_junit(const cli_command *command, const cli_arguments *args,
                                const cli_context *context, tw_sink *sink)
{
    const char *path = option_text(args, "junit", NULL);
    TW_TRY(tw_outfile_probe(path, context->error));
    tw_store result;
    tw_store_init(&result);
    tw_status status = command->run(args, context, &result.sink);
    if (status == TW_OK)
        status = tw_sink_finish(&result.sink, context->error);
    if (status == TW_OK)
        status = tw_save_junit(&result, command->name, path, context->run, context->error);
    if (status == TW_OK)
        tw_store_replay(&result, sink);
    tw_store_free(&result);
    return status;
}

static tw_status run_command(const cli_command *command, const cli_arguments *args,
                             const cli_context *context, tw_sink *sink)
{
    const char *plot = option_text(args, "plot", NULL);
    if (plot) {
        TW_TRY(tw_plot_check(plot, context->error));
        TW_TRY(tw_outfile_probe(plot, context->error));
    }
    TW_TRY(has_option(args, "junit") ? run_with_junit(command, args, context, sink)
                                     : command->run(args, context, sink));
    return tw_sink_finish(sink, context->error);
}

static int run_and_print(const cli_command *command, const cli_arguments *args, tw_error *error)
{
    cli_context context = {.run = tw_run_create(print_warning, NULL), .error = error};
    tw_sink *sink = NULL;
    tw_status status =
        context.run ? open_output(command, args, &sink, error) : tw_fail_memory(error);
    if (status == TW_OK)
        status = run_command(command, args, &context, sink);
    bool out_of_tolerance = status == TW_OK && sink->out_of_tolerance;
    tw_sink_destroy(sink);
    tw_run_destroy(context.run);
    return out_of_tolerance ? EXIT_OUT_OF_TOLERANCE : (int)status;
}

static int dispatch(size_t count, const char *const *words, tw_error *error)
{
    static const char *const help_words[] = {"help", "--help", "-h", NULL};
    static const char *const version_words[] = {"version", "--version", NULL};
    if (tw_index_of(words[0], version_words) >= 0) {
        printf("thruwall %s\n", tw_version());
        return TW_OK;
    }
    bool wants_help = tw_index_of(words[0], help_words) >= 0;
    words += wants_help;
    count -= wants_help;
    if (count == 0 || (is_family(words[0]) &&
                       (count == 1 ? wants_help : tw_index_of(words[1], help_words) >= 0))) {
        print_overview(stdout, count > 0 ? words[0] : NULL);
        return TW_OK;
    }

    const cli_command *command = NULL;
    size_t used = 0;
    TW_TRY(command_find(count, words, &command, &used, error));
    cli_arguments args = {.wants_help = true};
    int status = TW_OK;
    if (!wants_help)
        status = arguments_parse(&command->syntax, count - used, words + used, &args, error);
    if (status != TW_OK) {
        tw_error cause = *error;
        tw_error_set(error, "thruwall %s: %s; see `thruwall %s --help`", command->name,
                     cause.message, command->name);
    } else if (args.wants_help) {
        print_help(stdout, command);
    } else {
        status = run_and_print(command, &args, error);
    }
    arguments_free(&args);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr, NULL);
        return TW_BAD_INPUT;
    }
    /* A size limit on files should be an error like a full disk, not a silent death. */
    signal(SIGXFSZ, SIG_IGN);

    tw_error error = {""};
    int status = dispatch((size_t)argc - 1, (const char *const *)argv + 1, &error);
    if (status <= EXIT_OUT_OF_TOLERANCE && (fflush(stdout) != 0 || ferror(stdout)))
        status = tw_fail_environment(&error, "cannot write the results: %s", strerror(errno));
    if (status > EXIT_OUT_OF_TOLERANCE)
        print_message("", error.message);
    return status;
}
