#include "describe.h"

#include "base/text.h"

#include <string.h>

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
    tw_status status = offers_prepare(&arena, &error);
    if (status == TW_OK)
        writers[language]();
    if (status == TW_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = tw_fail_environment(&error, "cannot write the description");
    if (status != TW_OK)
        fprintf(stderr, "describe: %s\n", error.message);
    tw_arena_free(&arena);
    return (int)status;
}
