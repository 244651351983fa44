#include "base/program.h"

#include "base/file.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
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

/* A host that ignores SIGCHLD, or reaps every child, would take the program's exit status, and then
 * half of its output would pass for the whole. So the program is a grandchild: a supervisor process
 * starts it, waits for it, and leaves the status here, in shared memory. */
typedef struct launch {
    const char *path;
    char *const *arguments, *const *variables;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int number; /* 0 or an errno */
    int wait_status;
} launch;

/* Runs in the host's memory, so it allocates nothing and takes no lock. Its signal dispositions
 * and its descriptors are copies. */
static _Noreturn void supervise(launch *job)
{
    signal(SIGCHLD, SIG_DFL);
    pid_t child = 0;
    int number = posix_spawn(&child, job->path, &job->actions, &job->attributes, job->arguments,
                             job->variables);
    close_range(0, UINT_MAX, 0); /* or the host's pipes would stay open until the program ends */
    if (number == 0 && waitpid(child, &job->wait_status, 0) < 0)
        number = errno;
    job->number = number;
    _exit(0);
}

/* vfork() copies no page tables, which would stall a large host's audio. It suspends its thread,
 * and no handler of the host's may run in the supervisor. So this is a thread of its own, with
 * every signal blocked, and the caller's goes on handling them. */
static void *run_supervisor(void *job)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t supervisor = vfork();
    if (supervisor == 0)
        supervise(job);
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (supervisor < 0)
        ((launch *)job)->number = errno;
    else
        waitpid(supervisor, NULL, 0); /* unless the host has reaped it */
    return NULL;
}

/* Gives the program its three streams, and no blocked signal. Returns 0 or an errno. */
static int prepare(launch *job, const tw_program *program)
{
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&job->attributes, &none);
    int number = posix_spawnattr_setflags(&job->attributes, POSIX_SPAWN_SETSIGMASK);
    FILE *streams[] = {program->input, program->output, program->complaints};
    for (size_t i = 0; i < TW_COUNT(streams) && number == 0; i++)
        number = posix_spawn_file_actions_adddup2(&job->actions, fileno(streams[i]), (int)i);
    return number;
}

/* Returns 0 or an errno. */
static int spawn_and_wait(tw_program *program, const char *const *arguments, char *const *variables)
{
    launch *job =
        mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (job == MAP_FAILED)
        return errno;
    /* posix_spawn changes no argument, whatever its type says. */
    union {
        const char *const *given;
        char *const *taken;
    } words = {arguments};
    /* ECHILD stays if the supervisor is killed. */
    *job = (launch){program->path, words.taken, variables, .number = ECHILD};
    posix_spawn_file_actions_init(&job->actions);
    posix_spawnattr_init(&job->attributes);

    pthread_t thread;
    int number = prepare(job, program);
    if (number == 0)
        number = pthread_create(&thread, NULL, run_supervisor, job);
    if (number == 0) {
        pthread_join(thread, NULL);
        number = job->number;
        program->wait_status = job->wait_status;
    }
    posix_spawnattr_destroy(&job->attributes);
    posix_spawn_file_actions_destroy(&job->actions);
    munmap(job, sizeof *job);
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
