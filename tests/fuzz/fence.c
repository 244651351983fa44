#include "fuzz/fence.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <mysofa.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *home; /* NULL while the fence is down */
static bool may_write;
static const char *findings;

void fence_raise(const char *folder)
{
    home = folder;
    may_write = false;
}

void fence_lower(void)
{
    home = NULL;
}

void fence_allow_writing(void)
{
    may_write = true;
}

void fence_allow_findings(const char *prefix)
{
    findings = prefix;
}

static bool is_finding(const char *path)
{
    return findings && strncmp(path, findings, strlen(findings)) == 0 &&
           !strchr(path + strlen(findings), '/');
}

/* The folder holds no links, so a path's text tells where it leads. */
static bool is_inside(const char *path)
{
    size_t length = strlen(home);
    if (strncmp(path, home, length) == 0 && (path[length] == '/' || path[length] == '\0'))
        return !strstr(path + length, "..");
    return path[0] != '/' && !strstr(path, "..");
}

static bool lets_through(const char *path, bool writes)
{
    if (!home || (writes && is_finding(path)) || (is_inside(path) && (may_write || !writes)))
        return true;
    errno = ENOENT;
    return false;
}

/* The linker chooses these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(fopen);
WRAPPED(open);
WRAPPED(mkstemp);
WRAPPED(stat);
WRAPPED(json_load_file);
WRAPPED(mysofa_load);
WRAPPED(posix_spawn);

FILE *__wrap_fopen(const char *path, const char *mode)
{
    return lets_through(path, strpbrk(mode, "wa+")) ? __real_fopen(path, mode) : NULL;
}

int __wrap_open(const char *path, int flags, ...)
{
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    bool writes = creates || (flags & O_ACCMODE) != O_RDONLY;
    return lets_through(path, writes) ? __real_open(path, flags, mode) : -1;
}

int __wrap_mkstemp(char *pattern)
{
    return lets_through(pattern, true) ? __real_mkstemp(pattern) : -1;
}

int __wrap_stat(const char *path, struct stat *info)
{
    return lets_through(path, false) ? __real_stat(path, info) : -1;
}

json_t *__wrap_json_load_file(const char *path, size_t flags, json_error_t *error)
{
    return __real_json_load_file(lets_through(path, false) ? path : "", flags, error);
}

struct MYSOFA_HRTF *__wrap_mysofa_load(const char *path, int *code)
{
    return __real_mysofa_load(!home || (path && is_inside(path)) ? path : "", code);
}

int __wrap_posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const arguments[],
                       char *const variables[])
{
    return home ? EPERM
                : __real_posix_spawn(child, path, actions, attributes, arguments, variables);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
