#include "base/filename.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *tw_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

const char *tw_filename_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *tw_filename_extension(const char *path)
{
    const char *dot = strrchr(tw_filename_name(path), '.');
    return dot ? dot + 1 : "";
}

char *tw_filename_folder(tw_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return tw_arena_strdup(arena, ".");
    return tw_arena_strndup(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

char *tw_filename_join(tw_arena *arena, const char *folder, const char *path)
{
    if (path[0] == '/' || !folder || !folder[0] || strcmp(folder, ".") == 0)
        return tw_arena_strdup(arena, path);
    return tw_arena_printf(arena, "%s%s%s", folder, *tw_filename_name(folder) ? "/" : "", path);
}

char *tw_filename_link_target(tw_arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target - 1);
    if (length < 0)
        return NULL;
    target[length] = '\0';
    const char *folder = tw_filename_folder(arena, path);
    return folder ? tw_filename_join(arena, folder, target) : NULL;
}

char *tw_filename_absolute(tw_arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return tw_arena_strdup(arena, resolved);
    /* A loop of links is ELOOP, so this ends. */
    const char *target = errno == ENOENT ? tw_filename_link_target(arena, path) : NULL;
    if (target)
        return tw_filename_absolute(arena, target);
    if (strcmp(path, ".") == 0 || strlen(path) >= PATH_MAX)
        return tw_arena_strdup(arena, path);
    const char *folder = tw_filename_folder(arena, path);
    folder = folder ? tw_filename_absolute(arena, folder) : NULL;
    return folder ? tw_filename_join(arena, folder, tw_filename_name(path)) : NULL;
}

char *tw_filename_relative(tw_arena *arena, const char *folder, const char *path)
{
    const char *up = "";
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    while (up && length > 0 && (strncmp(folder, path, length) != 0 || path[length] != '/')) {
        up = tw_arena_printf(arena, "../%s", up);
        do
            length--;
        while (length > 0 && folder[length] != '/');
    }
    return up ? tw_arena_printf(arena, "%s%s", *up ? up : "./", path + length + 1) : NULL;
}
