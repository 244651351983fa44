/* The commands as the arms of a `case`, for bash.in. */
#include "describe.h"

#include <string.h>

static void print_completion(completion values)
{
    static const char *const actions[] = {
        [NO_PATHS] = "", [FILES] = "file", [FOLDERS] = "directory"};
    printf("paths='%s' words='", actions[values.paths]);
    print_words(values.words);
    puts("' ;;");
}

static void print_family(const char *first, int length)
{
    printf("    '%.*s') paths='' words='", length, first);
    print_second_words(first);
    puts("' ;;");
}

static void print_command(const cli_command *command)
{
    const cli_option *option;
    printf("    '%s') options='--help", command->name);
    for (size_t i = 0; (option = option_at(&command->syntax, i)); i++)
        printf(" --%s", option->name);
    fputs("' ", stdout);
    print_completion(completion_of_operands(command));

    for (size_t i = 0; (option = option_at(&command->syntax, i)); i++) {
        if (option->kind == VALUE_NONE)
            continue;
        printf("    '%s --%s'", command->name, option->name);
        if (option->alias)
            printf(" | '%s --%s'", command->name, option->alias);
        if (option->letter)
            printf(" | '%s -%c'", command->name, option->letter);
        fputs(") ", stdout);
        print_completion(completion_of_option(command, option));
    }
}

void describe_for_bash(void)
{
    fputs("    '') paths='' words='help", stdout);
    for (size_t i = 0; command_at(i); i++)
        if (new_first_word(i) > 0)
            printf(" %.*s", new_first_word(i), command_at(i)->name);
    puts("' ;;");

    for (size_t i = 0; command_at(i); i++) {
        const char *name = command_at(i)->name;
        if (strchr(name, ' ') && new_first_word(i) > 0)
            print_family(name, new_first_word(i));
        print_command(command_at(i));
    }
}
