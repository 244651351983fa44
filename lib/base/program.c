#include "base/program.h"

#include "base/file.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool tw_program_find(tw_program *program, const char *name)
{
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/usr/local/bin:/usr/bin"; *folders;) {
        size_t length = strcspn(folders, ":");
        snprintf(program->path, sizeof program->path, "%.*s/%s", (int)length, folders, name);
        if (length > 0 && tw_file_exists(program->path) && access(program->path, X_OK) == 0)
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

static tw_status fail_to_run(const tw_program *program, int number, tw_error *error)
{
    return tw_fail_environment(error, "cannot run %s: %s", program->path, strerror(number));
}

tw_status tw_program_open(tw_program *program, tw_error *error)
{
    FILE **streams[] = {&program->input, &program->output, &program->complaints};
    for (size_t i = 0; i < TW_COUNT(streams); i++) {
        int descriptor = memfd_create("thruwall", MFD_CLOEXEC);
        *streams[i] = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
        if (*streams[i])
            continue;
        int number = errno;
        if (descriptor >= 0)
            close(descriptor);
        return fail_to_run(program, number, error);
    }
    return TW_OK;
}

/* The caller frees the list alone. NULL only when memory runs out. */
static char **environment_with(char *variable)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    if (!variables)
        return NULL;
    variables[0] = variable;
    for (size_t i = 0; i < count; i++)
        variables[i + (variable != NULL)] = environ[i];
    return variables;
}

/* Returns 0 or an errno. */
static int spawn_and_wait(tw_program *program, const char *const *arguments, char *const *variables)
{
    FILE *streams[] = {program->input, program->output, program->complaints};
    posix_spawn_file_actions_t actions;
    int number = posix_spawn_file_actions_init(&actions);
    if (number != 0)
        return number;
    for (size_t i = 0; i < TW_COUNT(streams) && number == 0; i++)
        number = posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), (int)i);
    /* posix_spawn changes no argument, whatever its type says. */
    union {
        const char *const *given;
        char *const *taken;
    } words = {arguments};
    pid_t child = 0;
    if (number == 0)
        number = posix_spawn(&child, program->path, &actions, NULL, words.taken, variables);
    posix_spawn_file_actions_destroy(&actions);
    while (number == 0 && waitpid(child, &program->wait_status, 0) < 0)
        number = errno == EINTR ? 0 : errno;
    return number;
}

static void find_reason(tw_program *program)
{
    bool killed = WIFSIGNALED(program->wait_status);
    snprintf(program->reason, sizeof program->reason, "%s",
             killed ? strsignal(WTERMSIG(program->wait_status)) : "it gave no reason");
    char line[sizeof program->reason];
    fseek(program->complaints, 0, SEEK_SET);
    while (!killed && fgets(line, sizeof line, program->complaints)) {
        const char *text = line + strspn(line, " \t\n");
        if (*text)
            snprintf(program->reason, sizeof program->reason, "%.*s", (int)strcspn(text, "\n"),
                     text);
    }
}

tw_status tw_program_run(tw_program *program, const char *const *arguments, tw_error *error)
{
    assert(program->input && program->output && program->complaints);
    FILE *input = program->input;
    if (fflush(input) != 0 || ferror(input) || lseek(fileno(input), 0, SEEK_SET) != 0)
        return fail_to_run(program, errno, error);
    char **variables = environment_with(program->variable);
    if (!variables)
        return tw_fail_memory(error);
    int number = spawn_and_wait(program, arguments, variables);
    free(variables);
    if (number != 0)
        return fail_to_run(program, number, error);
    find_reason(program);
    fseek(program->output, 0, SEEK_SET);
    return TW_OK;
}

void tw_program_close(tw_program *program)
{
    FILE *streams[] = {program->input, program->output, program->complaints};
    for (size_t i = 0; i < TW_COUNT(streams); i++)
        if (streams[i])
            fclose(streams[i]);
}
