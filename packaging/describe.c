#include "describe.h"

#include "base/bundled.h"
#include "base/filename.h"
#include "base/text.h"
#include "material/library.h"

#include <string.h>

/* The names of what is built into the library, each list ending with NULL. */
static const char **scenes, **materials;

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

static tw_status list_bundled(tw_arena *arena, tw_error *error)
{
    tw_library *library = NULL;
    TW_TRY(tw_library_create(&library, error));
    bool is_listed = list_scenes(arena) && list_materials(tw_library_list(library), arena);
    tw_library_destroy(library);
    return is_listed ? TW_OK : tw_fail_memory(error);
}

/* The row gives any fixed values, and its placeholder says whether it takes a bundled name. */
static completion completion_of(const char *placeholder, value_kind kind,
                                const char *const *choices)
{
    completion found = {choices, kind == VALUE_INPUT || kind == VALUE_OUTPUT ? FILES : NO_PATHS};
    if (strstr(placeholder, "DIR"))
        found.paths = FOLDERS;
    else if (strstr(placeholder, "SCENE"))
        found.words = scenes;
    else if (strstr(placeholder, "MATERIAL") || strstr(placeholder, "NAME|FILE") ||
             strcmp(placeholder, "P") == 0 || strncmp(placeholder, "P=", 2) == 0)
        found.words = materials;
    return found;
}

completion completion_of_operands(const cli_command *command)
{
    const cli_syntax *syntax = &command->syntax;
    return completion_of(syntax->operands ? syntax->operands : "", syntax->operand_kind,
                         syntax->operand_choices);
}

completion completion_of_option(const cli_command *command, const cli_option *option)
{
    bool picks_table = strcmp(option->name, "table") == 0;
    return completion_of(option->placeholder, option->kind,
                         picks_table ? command->tables : option->choices);
}

bool same_first_word(const char *name, const char *other)
{
    return strncmp(name, other, strcspn(other, " ") + 1) == 0;
}

int new_first_word(size_t index)
{
    const char *name = command_at(index)->name;
    for (size_t i = 0; i < index; i++)
        if (same_first_word(command_at(i)->name, name))
            return 0;
    return (int)strcspn(name, " ");
}

void print_words(const char *const *words)
{
    for (; words && *words; words++)
        printf(" %s", *words);
}

void print_second_words(const char *name)
{
    for (size_t i = 0; command_at(i); i++)
        if (same_first_word(command_at(i)->name, name))
            fputs(command_at(i)->name + strcspn(name, " "), stdout);
}

int main(int argc, char **argv)
{
    static const char *const languages[] = {"man", "bash", "zsh", NULL};
    static void (*const writers[])(void) = {describe_for_man, describe_for_bash, describe_for_zsh};
    int language = argc == 2 ? tw_index_of(argv[1], languages) : -1;
    if (language < 0) {
        fputs("Usage: describe man|bash|zsh\n", stderr);
        return TW_BAD_INPUT;
    }

    tw_arena arena = {0};
    tw_error error;
    tw_status status = list_bundled(&arena, &error);
    if (status == TW_OK)
        writers[language]();
    if (status == TW_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = tw_fail_environment(&error, "cannot write the description");
    if (status != TW_OK)
        fprintf(stderr, "describe: %s\n", error.message);
    tw_arena_free(&arena);
    return (int)status;
}
