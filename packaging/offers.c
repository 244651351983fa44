/* What to offer at the Tab key. A value's placeholder says most of it, and a table the rest. */
#include "describe.h"

#include "base/bundled.h"
#include "base/file.h"
#include "detect/detector.h"
#include "diffraction/diffraction.h"
#include "dsp/signal.h"
#include "material/library.h"
#include "measure/measure.h"
#include "report/format.h"
#include "scene/settings.h"
#include "study/materials/engines.h"

#include <string.h>

/* All but BTM, which they are judged by. */
static const char *const judged_diffractions[] = {"ka", "utd", "steam", NULL};

/* The first row that fits counts. A NULL command stands for any. */
static const struct choice {
    const char *command, *option;
    const char *const *words;
} choices[] = {
    {NULL, "format", tw_format_names},
    {"rate", "bands", TW_NAMES("octave", "third")},
    {NULL, "bands", TW_NAMES("octave", "third", "three")},
    {NULL, "model", tw_model_names},
    {"compare wedge", "diffraction", judged_diffractions},
    {"compare door", "diffraction", judged_diffractions},
    {"compare screen", "diffraction", judged_diffractions},
    {NULL, "diffraction", tw_diffraction_names},
    {"measure", "method", tw_method_names},
    {NULL, "method", tw_detect_method_names},
    {NULL, "span", TW_NAMES("folded", "centre")},
    {NULL, "fit", TW_NAMES("lowpass")},
    {NULL, "export", tw_export_names},
};

static const char **scenes, **materials;

static bool is_for(const struct choice *choice, const cli_command *command,
                   const cli_option *option)
{
    return strcmp(choice->option, option->name) == 0 &&
           (!choice->command || strcmp(choice->command, command->name) == 0);
}

static bool is_used(const struct choice *choice)
{
    for (size_t i = 0; command_at(i); i++)
        for (size_t j = 0; option_at(&command_at(i)->syntax, j); j++)
            if (is_for(choice, command_at(i), option_at(&command_at(i)->syntax, j)))
                return true;
    return false;
}

static bool list_scenes(tw_arena *arena)
{
    size_t count = 0;
    while (tw_bundled_files[count].path)
        count++;
    const char **next = scenes = tw_arena_alloc(arena, count + 1, sizeof *scenes);
    for (size_t i = 0; scenes && i < count; i++) {
        const char *name = tw_filename_name(tw_bundled_files[i].path), *end = strstr(name, ".yaml");
        if (end && !(*next++ = tw_arena_strndup(arena, name, (size_t)(end - name))))
            return false;
    }
    return scenes != NULL;
}

static bool list_materials(tw_material_list list, tw_arena *arena)
{
    materials = tw_arena_alloc(arena, list.count + 1, sizeof *materials);
    for (size_t i = 0; materials && i < list.count; i++)
        if (!(materials[i] = tw_arena_printf(arena, "%s", list.items[i]->spec.name)))
            return false;
    return materials != NULL;
}

tw_status offers_prepare(tw_arena *arena, tw_error *error)
{
    for (size_t i = 0; i < TW_COUNT(choices); i++)
        if (!is_used(&choices[i]))
            return tw_fail(error, "%s lists values for --%s, which is no longer there", __FILE__,
                           choices[i].option);
    tw_library *library = NULL;
    TW_TRY(tw_library_create(&library, error));
    bool is_listed = list_scenes(arena) && list_materials(tw_library_list(library), arena);
    tw_library_destroy(library);
    return is_listed ? TW_OK : tw_fail_memory(error);
}

static offer offer_for_placeholder(const char *placeholder, value_kind kind)
{
    offer found = {.paths = kind == VALUE_INPUT || kind == VALUE_OUTPUT ? FILES : NO_PATHS};
    if (strstr(placeholder, "DIR"))
        found.paths = FOLDERS;
    else if (strstr(placeholder, "SCENE"))
        found.words = scenes;
    else if (strstr(placeholder, "KIND"))
        found.words = tw_signal_kinds;
    else if (strstr(placeholder, "MATERIAL") || strstr(placeholder, "NAME|FILE") ||
             strcmp(placeholder, "P") == 0 || strncmp(placeholder, "P=", 2) == 0)
        found.words = materials;
    return found;
}

offer offer_for_operands(const cli_command *command)
{
    const cli_syntax *syntax = &command->syntax;
    return offer_for_placeholder(syntax->operands ? syntax->operands : "", syntax->operand_kind);
}

offer offer_for_option(const cli_command *command, const cli_option *option)
{
    if (strcmp(option->name, "table") == 0)
        return (offer){.words = command->tables};
    for (size_t i = 0; i < TW_COUNT(choices); i++)
        if (is_for(&choices[i], command, option))
            return (offer){.words = choices[i].words};
    return offer_for_placeholder(option->placeholder, option->kind);
}
