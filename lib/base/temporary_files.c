#include "base/temporary_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS = 512, LISTING_BYTES = 2048 };

/* Another thread may still be putting files into a folder that is being emptied. */
enum { ATTEMPTS = 4 };

/* Lock-free, since a signal handler reads it and could interrupt the holder of a lock. */
static _Atomic(const char *) listed[SLOTS];
static atomic_bool is_removing;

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
    while (is_removing)
        pause();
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
    for (size_t i = 0; i < SLOTS; i++) {
        const char *path = listed[i];
        if (path)
            remove_at(AT_FDCWD, path);
    }
}
