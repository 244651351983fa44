/* The table of commands, grouped by task. */
#include "command.h"

#include "base/text.h"

#include <string.h>

extern const cli_command check_command, materials_command, measure_command, render_command,
    signal_command, trace_command;

#define COMMANDS(...) ((const cli_command *const[]){__VA_ARGS__, NULL})

const command_group command_groups[] = {
    {"Scenes", COMMANDS(&check_command, &trace_command, &render_command)},
    {"Audio and lab data", COMMANDS(&signal_command, &measure_command, &materials_command)},
    {0},
};

tw_status command_find(const char *name, const cli_command **found, tw_error *error)
{
    tw_hint hint = {.typed = name};
    for (const command_group *group = command_groups; group->title; group++) {
        for (const cli_command *const *member = group->commands; *member; member++) {
            if (strcmp(name, (*member)->name) == 0) {
                *found = *member;
                return TW_OK;
            }
            tw_hint_offer(&hint, (*member)->name);
        }
    }
    return tw_fail(error, "unknown command '%s'%s", name, tw_hint_text(&hint));
}
