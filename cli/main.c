/* From a command line to an exit status. */
#include "invoke.h"
#include "process.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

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
        status = invoke(command, &args, count, words, error);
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
    prepare_process();

    tw_error error = {""};
    int status = dispatch((size_t)argc - 1, (const char *const *)argv + 1, &error);
    if (status <= EXIT_OUT_OF_TOLERANCE && (fflush(stdout) != 0 || ferror(stdout)))
        status = tw_fail_environment(&error, "cannot write the results: %s", strerror(errno));
    if (status > EXIT_OUT_OF_TOLERANCE)
        print_message("", error.message);
    return status;
}
