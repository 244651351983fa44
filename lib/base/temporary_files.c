#include "base/temporary_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SLOTS = 512, LISTING_BYTES = 2048 };

/* Another thread may still be putting files into a folder that is being emptied. */
enum { ATTEMPTS = 4 };

/* A handler's wait is limited, since it may hold a lock that the awaited thread needs. */
enum { MAX_WAIT_MS = 5000 };

/* Lock-free, since a signal handler reads it and could interrupt the holder of a lock. */
static _Atomic(const char *) listed[SLOTS];
static atomic_bool is_removing;

/* The calls of tw_defer_signals that are in force: of all threads, and of this one. */
static atomic_int deferrals;
static _Thread_local int own_deferrals;

/* The process id alone would not do: containers repeat it, and a killed run leaves its name. */
char *tw_temporary_name(tw_arena *arena, const char *folder)
{
    static atomic_uint serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return tw_arena_printf(arena, "%s/.thruwall-%ld-%u-%lx.tmp", folder, (long)getpid(),
                           atomic_fetch_add(&serial, 1), (unsigned long)now.tv_nsec);
}

static void replace(const char *from, const char *to)
{
    for (size_t i = 0; i < SLOTS; i++) {
        const char *expected = from;
        if (listed[i] == from && atomic_compare_exchange_strong(&listed[i], &expected, to))
            break;
    }
}

void tw_temporary_register(const char *path)
{
    replace(NULL, path);
}

void tw_temporary_unregister(const char *path)
{
    replace(path, NULL);
    /* A signal handler on another thread may be reading the path, which the caller is about to
     * free. The process is then ending, so this thread only has to wait. */
    while (is_removing && own_deferrals == 0)
        pause();
}

sigset_t tw_defer_signals(void)
{
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    deferrals++;
    if (is_removing && own_deferrals == 0) {
        /* Too late to begin: another thread is ending the process. */
        deferrals--;
        for (;;)
            pause();
    }
    own_deferrals++;
    return mask;
}

void tw_resume_signals(const sigset_t *mask)
{
    own_deferrals--;
    deferrals--;
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

/* Removes a file or a tree with system calls alone, since opendir and nftw allocate and so are not
 * async-signal-safe. Links are not followed. */
static void remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return;
    for (int i = 0; i < ATTEMPTS && unlinkat(parent, name, AT_REMOVEDIR) != 0; i++) {
        int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder < 0)
            return;
        alignas(struct dirent64) char listing[LISTING_BYTES];
        for (ssize_t length; (length = getdents64(folder, listing, sizeof listing)) > 0;) {
            for (ssize_t at = 0; at < length;) {
                const struct dirent64 *entry = (const void *)(listing + at);
                if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                    remove_at(folder, entry->d_name);
                at += entry->d_reclen;
            }
        }
        close(folder);
    }
}

void tw_temporary_remove_all(void)
{
    is_removing = true;
    for (int ms = 0; deferrals > own_deferrals && ms < MAX_WAIT_MS; ms++)
        poll(NULL, 0, 1); /* a millisecond's sleep that is safe in a signal handler */
    for (size_t i = 0; i < SLOTS; i++) {
        const char *path = listed[i];
        if (path)
            remove_at(AT_FDCWD, path);
    }
}
