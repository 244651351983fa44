#include "base/run.h"

#include "base/filename.h"
#include "base/memory.h"
#include "base/text.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Beyond this many, more warnings would only bury the first. */
enum { MAX_WARNINGS = 40 };

typedef struct known_file {
    const char *path; /* absolute, with links resolved */
    bool exists, is_output;
    struct stat info;
} known_file;

struct tw_run {
    tw_warning_handler *handler;
    void *user;
    pthread_mutex_t lock;
    TW_ARRAY(const char *) warnings;
    tw_error unjudged; /* its message is empty if all the input was read */
    TW_ARRAY(known_file) files;
    tw_arena arena;
};

tw_run *tw_run_create(tw_warning_handler *handler, void *user)
{
    tw_run *run = malloc(sizeof *run);
    if (run)
        *run = (tw_run){.handler = handler, .user = user, .lock = PTHREAD_MUTEX_INITIALIZER};
    return run;
}

void tw_run_destroy(tw_run *run)
{
    if (!run)
        return;
    free(run->warnings.items);
    free(run->files.items);
    tw_arena_free(&run->arena);
    free(run);
}

static void pass_on_if_new(tw_run *run, const char *message)
{
    if (run->warnings.count > MAX_WARNINGS)
        return;
    for (size_t i = 0; i < run->warnings.count; i++)
        if (strcmp(run->warnings.items[i], message) == 0)
            return;
    if (run->warnings.count == MAX_WARNINGS)
        message = "further warnings are not shown";
    run->handler(run->user, message);
    const char *copy = tw_arena_strdup(&run->arena, message);
    (void)(copy && TW_ARRAY_PUSH(&run->warnings, copy)); /* at worst a warning is repeated */
}

static void __attribute__((format(printf, 3, 0)))
warn(tw_run *run, bool is_unjudged, const char *format, va_list arguments)
{
    if (!run)
        return;
    tw_error warning;
    tw_vsnprintf(warning.message, sizeof warning.message, format, arguments);
    pthread_mutex_lock(&run->lock);
    if (is_unjudged && !*run->unjudged.message)
        run->unjudged = warning;
    if (run->handler)
        pass_on_if_new(run, warning.message);
    pthread_mutex_unlock(&run->lock);
}

void tw_warn(tw_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(run, false, format, arguments);
    va_end(arguments);
}

void tw_warn_unjudged(tw_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(run, true, format, arguments);
    va_end(arguments);
}

const char *tw_run_unjudged(tw_run *run)
{
    if (!run)
        return NULL;
    pthread_mutex_lock(&run->lock);
    bool has_any = *run->unjudged.message;
    pthread_mutex_unlock(&run->lock);
    return has_any ? run->unjudged.message : NULL;
}

static bool same_file(const known_file *a, const known_file *b)
{
    if (a->exists && b->exists && a->info.st_dev == b->info.st_dev &&
        a->info.st_ino == b->info.st_ino)
        return true;
    return strcmp(a->path, b->path) == 0;
}

static bool has_changed(const struct stat *before, const struct stat *now)
{
    return before->st_size != now->st_size || before->st_mtim.tv_sec != now->st_mtim.tv_sec ||
           before->st_mtim.tv_nsec != now->st_mtim.tv_nsec;
}

static tw_status add_file(tw_run *run, const char *path, bool is_output, tw_error *error)
{
    struct stat info = {0};
    bool exists = stat(path, &info) == 0;
    if (exists && !S_ISREG(info.st_mode))
        return TW_OK; /* a pipe or a device has no contents to lose */

    known_file file = {tw_filename_absolute(&run->arena, path), exists, is_output, info};
    if (!file.path)
        return tw_fail_memory(error);
    for (size_t i = 0; i < run->files.count; i++) {
        const known_file *other = &run->files.items[i];
        if (!same_file(&file, other))
            continue;
        if (!is_output && !other->is_output)
            return has_changed(&other->info, &info)
                       ? tw_fail(error, "%s: it changed while this job was using it", path)
                       : TW_OK;
        return tw_fail(error, "%s: %s; choose another name for the output", path,
                       is_output && other->is_output ? "two outputs have this name"
                                                     : "an output would overwrite this input");
    }
    return TW_ARRAY_PUSH(&run->files, file) ? TW_OK : tw_fail_memory(error);
}

static tw_status announce(tw_run *run, const char *path, bool is_output, tw_error *error)
{
    if (!run)
        return TW_OK;
    pthread_mutex_lock(&run->lock);
    tw_status status = add_file(run, path, is_output, error);
    pthread_mutex_unlock(&run->lock);
    return status;
}

tw_status tw_run_will_read(tw_run *run, const char *path, tw_error *error)
{
    return announce(run, path, false, error);
}

tw_status tw_run_will_write(tw_run *run, const char *path, tw_error *error)
{
    return announce(run, path, true, error);
}

const char *tw_run_input(tw_run *run, size_t index)
{
    if (!run)
        return NULL;
    const char *path = NULL;
    pthread_mutex_lock(&run->lock);
    for (size_t i = 0; i < run->files.count && !path; i++)
        if (!run->files.items[i].is_output && run->files.items[i].exists && index-- == 0)
            path = run->files.items[i].path;
    pthread_mutex_unlock(&run->lock);
    return path;
}
