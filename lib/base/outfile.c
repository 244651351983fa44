#include "base/outfile.h"

#include "base/file.h"
#include "base/temporary_files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The kernel takes a long file several times faster in large pieces than in stdio's 4 kB. */
enum { BUFFER_BYTES = 256 << 10 };

/* As many as the kernel follows in one path. */
enum { MAX_LINKS = 40 };

typedef enum placement {
    IN_PLACE,  /* a stream, or a file that has been committed */
    NAMELESS,  /* in the target's folder, but without a name as yet */
    TEMPORARY, /* under its temporary name */
    ADOPTED    /* the same, but the file is the caller's */
} placement;

struct tw_outfile {
    const char *path;   /* as the user gave it */
    const char *target; /* with links followed, so that they survive */
    const char *folder; /* the target's */
    const char *temporary;
    placement placement;
    FILE *stream; /* NULL once it is synced */
    char *buffer; /* the stream's, or NULL */
    tw_arena arena;
};

static tw_status fail_with_errno(const tw_outfile *out, tw_error *error)
{
    int number = errno ? errno : EIO;
    return tw_fail_writing(error, out->path, number);
}

/* Follows a chain of links to one in /proc, such as /proc/PID/fd/1. Such a "magic link" stands for
 * an open file, and not for the name that it shows. Returns NULL if the chain has none. */
static const char *find_magic_link(tw_arena *arena, const char *path)
{
    for (int i = 0; path && i < MAX_LINKS; i++) {
        const char *next = tw_filename_link_target(arena, path);
        const char *folder = next ? tw_filename_folder(arena, path) : NULL;
        struct statfs system;
        if (folder && statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
            return path;
        path = next;
    }
    return NULL;
}

bool tw_path_is_stream(const char *path)
{
    tw_arena arena = {0};
    struct stat info;
    bool is_stream = stat(path, &info) == 0 && !S_ISDIR(info.st_mode) &&
                     (!S_ISREG(info.st_mode) || find_magic_link(&arena, path));
    tw_arena_free(&arena);
    return is_stream;
}

static bool is_same_file(const char *path, int descriptor)
{
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* Opening a descriptor's link anew would give an offset of its own, and the two writers would
 * overwrite each other. So one of this process is duplicated. */
static int open_in_place(tw_outfile *out, const struct stat *info)
{
    const char *link = find_magic_link(&out->arena, out->path);
    int own = link ? (int)strtol(tw_filename_name(link), NULL, 10) : -1;
    if (!link || !is_same_file(link, own))
        return open(out->path,
                    O_WRONLY | O_NOCTTY | O_CLOEXEC | (S_ISREG(info->st_mode) ? O_APPEND : 0));
    if ((fcntl(own, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return -1;
    }
    fflush(stdout); /* what is printed already comes first */
    return fcntl(own, F_DUPFD_CLOEXEC, 0);
}

static int open_beside_target(tw_outfile *out)
{
    tw_temporary_register(out->temporary);
    /* A nameless file is given its name through /proc. */
    bool can_name = access("/proc/self/fd", X_OK) == 0;
    int descriptor = can_name ? open(out->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
    if (descriptor >= 0) {
        out->placement = NAMELESS;
        return descriptor;
    }
    descriptor = open(out->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        out->placement = TEMPORARY;
    return descriptor;
}

/* Opens the file that will replace the target, unless the target may not be written. */
static int open_replacement(tw_outfile *out)
{
    struct stat old;
    bool exists = stat(out->path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    if (exists ? access(out->path, W_OK) != 0 : errno != ENOENT)
        return -1;
    int descriptor = out->placement == ADOPTED ? open(out->temporary, O_WRONLY | O_CLOEXEC)
                                               : open_beside_target(out);
    if (descriptor >= 0 && exists)
        tw_copy_permissions(descriptor, &old);
    return descriptor;
}

static tw_status attach_stream(tw_outfile *out, int descriptor, tw_error *error)
{
    if (descriptor < 0)
        return fail_with_errno(out, error);
    out->stream = fdopen(descriptor, "wb");
    if (!out->stream) {
        close(descriptor);
        return tw_fail_memory(error);
    }
    out->buffer = out->placement == IN_PLACE ? NULL : malloc(BUFFER_BYTES);
    if (out->buffer)
        setvbuf(out->stream, out->buffer, _IOFBF, BUFFER_BYTES);
    return TW_OK;
}

static tw_status open_stream(tw_outfile *out, const char *path, const char *written,
                             tw_error *error)
{
    out->path = tw_arena_strdup(&out->arena, path);
    out->target = tw_filename_absolute(&out->arena, path);
    out->folder = out->target ? tw_filename_folder(&out->arena, out->target) : NULL;
    if (!out->path || !out->folder)
        return tw_fail_memory(error);
    out->temporary = written ? tw_arena_strdup(&out->arena, written)
                             : tw_temporary_name(&out->arena, out->folder);
    if (!out->temporary)
        return tw_fail_memory(error);
    out->placement = written ? ADOPTED : IN_PLACE;

    struct stat info;
    bool is_stream = tw_path_is_stream(path) && stat(path, &info) == 0;
    if (is_stream && written)
        return tw_fail(error, "%s: this is no plain file, so %s cannot replace it", path, written);
    return attach_stream(out, is_stream ? open_in_place(out, &info) : open_replacement(out), error);
}

static tw_status create(const char *path, const char *written, tw_outfile **out, tw_error *error)
{
    tw_outfile *opened = calloc(1, sizeof *opened);
    if (!opened)
        return tw_fail_memory(error);
    tw_status status = open_stream(opened, path, written, error);
    if (status != TW_OK) {
        tw_outfile_close(opened);
        return status;
    }
    *out = opened;
    return TW_OK;
}

tw_status tw_outfile_open(const char *path, tw_run *run, tw_outfile **out, tw_error *error)
{
    if (!*tw_filename_name(path))
        return tw_fail(error, "'%s' cannot be the name of an output file", path);
    TW_TRY(tw_run_will_write(run, path, error));
    return create(path, NULL, out, error);
}

tw_status tw_outfile_adopt(const char *path, const char *written, tw_outfile **out, tw_error *error)
{
    return create(path, written, out, error);
}

tw_status tw_outfile_probe(const char *path, tw_error *error)
{
    struct stat info;
    if (stat(path, &info) == 0 && S_ISFIFO(info.st_mode))
        return TW_OK; /* its reader would take the probe for the whole output */
    tw_outfile *out = NULL;
    tw_status status = tw_outfile_open(path, NULL, &out, error);
    tw_outfile_close(out);
    return status;
}

tw_status tw_outfile_make_exclusive(tw_outfile *out, tw_error *error)
{
    int descriptor = fileno(out->stream);
    struct stat info;
    if (out->placement != IN_PLACE || fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode))
        return TW_OK;
    if (info.st_size > 0 || (fcntl(descriptor, F_GETFL) & O_APPEND) ||
        !is_same_file(out->target, descriptor))
        return tw_fail(error, "%s: this output cannot be added to an open file; name a file",
                       out->path);
    fclose(out->stream);
    out->stream = NULL;
    return attach_stream(out, open_replacement(out), error);
}

const char *tw_outfile_path(const tw_outfile *out)
{
    return out->path;
}

FILE *tw_outfile_stream(const tw_outfile *out)
{
    return out->stream;
}

/* Without the fsync, a rename may reach the disk before the contents do, and a power cut would
 * leave an empty file in place of the old one. */
static bool sync_and_close(tw_outfile *out)
{
    FILE *stream = out->stream;
    if (fflush(stream) != 0 || ferror(stream))
        return false;
    if (out->placement != IN_PLACE && !tw_sync(fileno(stream)))
        return false;
    if (out->placement == NAMELESS) {
        char nameless[32];
        snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", fileno(stream));
        if (linkat(AT_FDCWD, nameless, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW) != 0)
            return false;
        out->placement = TEMPORARY;
    }
    out->stream = NULL;
    return fclose(stream) == 0;
}

tw_status tw_outfile_sync(tw_outfile *out, tw_error *error)
{
    if (out->stream && !sync_and_close(out))
        return fail_with_errno(out, error);
    free(out->buffer);
    out->buffer = NULL;
    return TW_OK;
}

static tw_status rename_all(tw_outfile *const *outs, size_t count, tw_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!outs[i] || outs[i]->placement == IN_PLACE)
            continue;
        if (rename(outs[i]->temporary, outs[i]->target) != 0)
            return fail_with_errno(outs[i], error);
        outs[i]->placement = IN_PLACE;
    }
    return TW_OK;
}

tw_status tw_outfile_commit(tw_outfile *out, tw_error *error)
{
    TW_TRY(tw_outfile_sync(out, error));
    return rename_all(&out, 1, error);
}

tw_status tw_outfile_commit_all(tw_outfile *const *outs, size_t count, tw_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (outs[i])
            TW_TRY(tw_outfile_sync(outs[i], error));
    sigset_t mask = tw_defer_signals();
    tw_status status = rename_all(outs, count, error);
    tw_resume_signals(&mask);
    return status;
}

void tw_outfile_close(tw_outfile *out)
{
    if (!out)
        return;
    if (out->stream)
        fclose(out->stream);
    if (out->placement == TEMPORARY)
        unlink(out->temporary);
    tw_temporary_unregister(out->temporary);
    free(out->buffer);
    tw_arena_free(&out->arena);
    free(out);
}

tw_status tw_save_bytes(const char *path, const void *bytes, size_t length, tw_run *run,
                        tw_error *error)
{
    tw_outfile *out = NULL;
    TW_TRY(tw_outfile_open(path, run, &out, error));
    fwrite(bytes, 1, length, out->stream);
    tw_status status = tw_outfile_commit(out, error);
    tw_outfile_close(out);
    return status;
}
