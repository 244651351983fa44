#include "process.h"

#include "base/error.h"
#include "base/temporary_files.h"
#include "io/mesh.h"

#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A thread reserves about 64 MiB of address space, and so does each of malloc's arenas. With many
 * CPUs they would use up a cap (RLIMIT_AS) before any work is done, so their number is limited. */
#define CAP_BYTES_PER_THREAD ((rlim_t)256 << 20)
#define CAP_BYTES_PER_ARENA ((rlim_t)512 << 20)

static _Atomic(const char *) interrupt_advice = "";

void advise_if_interrupted(const char *advice)
{
    interrupt_advice = advice;
}

static void write_stderr(const char *text)
{
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

/* Raises the signal again with its default action, so that a shell's loop or make stops too. A
 * reader that has seen enough, such as head, is no fault and gets no message. */
static void end_by_signal(int number)
{
    tw_temporary_remove_all();
    if (number != SIGPIPE) {
        write_stderr(isatty(STDERR_FILENO) ? "\ninterrupted" : "interrupted");
        write_stderr(interrupt_advice);
        write_stderr("\n");
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* A crash within assimp is the fault of its file. Any other is ours, and stays a crash. */
static void end_by_crash(int number)
{
    const char *mesh = tw_mesh_being_read();
    tw_temporary_remove_all();
    if (mesh) {
        write_stderr(mesh);
        write_stderr(": it is corrupt, and assimp crashed on it: export it again\n");
        _exit(TW_BAD_INPUT);
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* Leaves a signal that the parent ignores, or that a sanitizer handles. */
static void catch_signal(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler}, inherited;
    sigfillset(&action.sa_mask);
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

static void catch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE},
                     crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE};
    for (size_t i = 0; i < TW_COUNT(endings); i++)
        catch_signal(endings[i], end_by_signal);
    for (size_t i = 0; i < TW_COUNT(crashes); i++)
        catch_signal(crashes[i], end_by_crash);
    /* A size limit on files should be an error like a full disk, not a silent death. */
    signal(SIGXFSZ, SIG_IGN);
}

/* How many shares fit in the cap on address space, which `ulimit -v` or a cluster may have set. */
static int shares_of_cap(rlim_t share_bytes)
{
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur / share_bytes >= INT_MAX)
        return INT_MAX;
    return cap.rlim_cur < share_bytes ? 1 : (int)(cap.rlim_cur / share_bytes);
}

int jobs_that_fit(int wanted)
{
    int max_jobs = shares_of_cap(CAP_BYTES_PER_THREAD);
    return wanted < max_jobs ? wanted : max_jobs;
}

void prepare_process(void)
{
    catch_signals();
    int arenas = shares_of_cap(CAP_BYTES_PER_ARENA);
    if (arenas < INT_MAX)
        mallopt(M_ARENA_MAX, arenas);
}
