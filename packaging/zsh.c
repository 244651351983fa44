/* The commands as the arms of a `case`, for zsh.in. */
#include "describe.h"

#include <string.h>

/* Prints part of a single-quoted word, safe from both the shell and _arguments. */
static void print_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf(strchr("\\[]:", *text) ? "\\%c" : "%c", *text);
    }
}

static void print_completion(const char *placeholder, completion values)
{
    static const char *const actions[] = {
        [NO_PATHS] = "none", [FILES] = "files", [FOLDERS] = "folders"};
    putchar(':');
    print_text(placeholder);
    if (!values.words && values.paths == NO_PATHS) {
        fputs(": ", stdout);
        return;
    }
    printf(": _thruwall_values %s", actions[values.paths]);
    print_words(values.words);
}

typedef enum spelling { BY_NAME, BY_ALIAS, BY_LETTER } spelling;

/* One spec for _arguments. A leading ! makes zsh understand an alias without listing it, a * lets
 * an option repeat, and a list in brackets names the spellings that it rules out. */
static void print_option(const cli_command *command, const cli_option *option, spelling spelt)
{
    bool has_value = option->kind != VALUE_NONE;
    fputs(spelt == BY_ALIAS ? "        '!" : "        '", stdout);
    if (option->repeats) {
        putchar('*');
    } else if (option->letter || option->alias) {
        printf("(--%s", option->name);
        if (option->alias)
            printf(" --%s", option->alias);
        if (option->letter)
            printf(" -%c", option->letter);
        putchar(')');
    }
    if (spelt == BY_LETTER)
        printf("-%c[", option->letter);
    else
        printf("--%s%s[", spelt == BY_ALIAS ? option->alias : option->name, has_value ? "=" : "");
    print_text(help_of(option).text);
    putchar(']');
    if (has_value)
        print_completion(option->placeholder, completion_of_option(command, option));
    puts("'");
}

static void print_command(const cli_command *command)
{
    printf("    '%s') specs=(\n", command->name);
    const cli_option *option;
    for (size_t i = 0; (option = option_at(&command->syntax, i)); i++) {
        print_option(command, option, BY_NAME);
        if (option->alias)
            print_option(command, option, BY_ALIAS);
        if (option->letter)
            print_option(command, option, BY_LETTER);
    }
    if (command->syntax.operands) {
        printf("        '%s", command->syntax.max_operands > 1 ? "*" : "1");
        print_completion(command->syntax.operands, completion_of_operands(command));
        puts("'");
    }
    puts("    ) ;;");
}

static void print_summary(const char *word, const char *summary)
{
    printf("        '%s:", word);
    print_text(summary);
    puts("'");
}

static void print_family(const char *first, int length)
{
    printf("    '%.*s') names=(\n", length, first);
    for (size_t i = 0; command_at(i); i++)
        if (same_first_word(command_at(i)->name, first))
            print_summary(command_at(i)->name + length + 1, command_at(i)->summary);
    puts("    ) ;;");
}

/* A family is summed up by its second words. */
static void print_first_words(void)
{
    puts("    '') names=(");
    for (size_t i = 0; command_at(i); i++) {
        const char *name = command_at(i)->name;
        int length = new_first_word(i);
        if (!strchr(name, ' ')) {
            print_summary(name, command_at(i)->summary);
        } else if (length > 0) {
            printf("        '%.*s:then one of", length, name);
            print_second_words(name);
            puts("'");
        }
    }
    puts("    ) ;;");
}

void describe_for_zsh(void)
{
    print_first_words();
    for (size_t i = 0; command_at(i); i++) {
        const char *name = command_at(i)->name;
        if (strchr(name, ' ') && new_first_word(i) > 0)
            print_family(name, new_first_word(i));
        print_command(command_at(i));
    }
}
