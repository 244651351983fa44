/* The commands as roff, for man.in. */
#include "describe.h"

#include <string.h>

/* Prints up to the end of the line, and returns what follows it. Hyphens and quotes are kept as
 * ASCII, so that they can be searched for and pasted. */
static const char *print_text(const char *text)
{
    static const char special[] = "\\-'`^~\"";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(ha", "\\(ti", "\\(dq"};
    if (*text == '.')
        fputs("\\&", stdout);
    for (; *text && *text != '\n'; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(*text);
    }
    return text + (*text == '\n');
}

static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_text(text);
    fputs(after, stdout);
}

static void print_option(const cli_option *option)
{
    print_between("\\fB\\-\\-", option->name, "\\fR");
    if (option->placeholder)
        print_between(" \\fI", option->placeholder, "\\fR");
}

static void print_usage(const cli_command *command)
{
    print_between("\\fBthruwall ", command->name, "\\fR");
    if (command->syntax.operands)
        print_between(" \\fI", command->syntax.operands, "\\fR");
    const cli_option *option;
    for (size_t i = 0; (option = option_at(&command->syntax, i)); i++) {
        if (option->required) {
            putchar(' ');
            print_option(option);
        }
    }
    puts(" [\\fIOPTION\\fR...]");
}

/* An indented line is part of a table or a formula, and keeps its shape. */
static void print_description(const char *text)
{
    puts(".PP");
    while (*text) {
        bool is_shaped = *text == ' ';
        fputs(is_shaped ? ".nf\n" : *text == '\n' ? ".PP" : "", stdout);
        text = print_text(text);
        puts(is_shaped ? "\n.fi" : "");
    }
}

static void print_command(const cli_command *command)
{
    print_between(".SS ", command->name, "\n");
    print_usage(command);
    print_description(command->description);

    const cli_option *option;
    for (size_t i = 0; (option = option_at(&command->syntax, i)); i++) {
        puts(i == 1 ? ".PD 0\n.TP 22" : ".TP 22");
        if (option->letter)
            printf("\\fB\\-%c\\fR, ", option->letter);
        print_option(option);
        print_between("\n", help_of(option).text, "\n");
    }

    fputs(".PD\n.PP\nTables:", stdout);
    for (const char *const *table = command->tables; *table; table++)
        print_between(" \\fB", *table, table[1] ? "\\fR," : "\\fR.\n");

    puts(".PP\nExamples:\n.RS 2\n.EX");
    for (const char *line = command->examples; *line;) {
        fputs(*line == ' ' ? "" : "thruwall ", stdout);
        line = print_text(line);
        putchar('\n');
    }
    puts(".EE\n.RE");
}

void describe_for_man(void)
{
    for (const command_group *group = command_groups; group->title; group++) {
        print_between(".SS ", group->title, "\n.PD 0\n");
        for (const cli_command *const *member = group->commands; *member; member++) {
            print_between(".TP 17\n\\fB", (*member)->name, "\\fR\n");
            print_between("", (*member)->summary, "\n");
        }
        puts(".PD");
    }
    puts(".SH COMMANDS");
    for (size_t i = 0; command_at(i); i++)
        print_command(command_at(i));
}
