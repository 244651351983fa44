#include "base/outfile.h"

#include "base/file.h"
#include "base/temporary_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel takes a long file several times faster in large pieces than in stdio's 4 kB. */
enum { BUFFER_BYTES = 256 << 10 };

typedef enum placement {
    IN_PLACE, /* a device, a pipe, or a file that has been committed */
    NAMELESS, /* in the target's folder, but without a name as yet */
    TEMPORARY /* under its temporary name */
} placement;

struct tw_outfile {
    const char *path;   /* as the user gave it */
    const char *target; /* with links followed, so that they survive */
    char temporary[PATH_MAX];
    placement placement;
    FILE *stream;
    char *buffer; /* the stream's, or NULL */
    tw_arena arena;
};

static int open_beside_target(tw_outfile *out, const char *folder)
{
    static atomic_uint serial;
    snprintf(out->temporary, sizeof out->temporary, "%s/.thruwall-%ld-%u.tmp", folder,
             (long)getpid(), atomic_fetch_add(&serial, 1));
    tw_temporary_register(out->temporary);

    /* A nameless file is given its name through /proc. */
    bool can_name = access("/proc/self/fd", X_OK) == 0;
    int descriptor = can_name ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
    if (descriptor >= 0) {
        out->placement = NAMELESS;
        return descriptor;
    }
    descriptor = open(out->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        out->placement = TEMPORARY;
    return descriptor;
}

static tw_status open_stream(tw_outfile *out, const char *path, tw_error *error)
{
    out->path = tw_arena_strdup(&out->arena, path);
    out->target = tw_filename_absolute(&out->arena, path);
    const char *folder = out->target ? tw_filename_folder(&out->arena, out->target) : NULL;
    if (!out->path || !folder)
        return tw_fail_memory(error);

    struct stat old;
    bool exists = stat(path, &old) == 0;
    int descriptor = -1;
    if (exists && !S_ISREG(old.st_mode))
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else if (!exists || access(path, W_OK) == 0)
        descriptor = open_beside_target(out, folder);
    if (descriptor < 0) {
        int number = errno;
        return tw_fail_writing(error, path, number);
    }
    if (exists && S_ISREG(old.st_mode))
        fchmod(descriptor, old.st_mode & 0777);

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

tw_status tw_outfile_open(const char *path, tw_run *run, tw_outfile **out, tw_error *error)
{
    if (!*tw_filename_name(path))
        return tw_fail(error, "'%s' cannot be the name of an output file", path);
    TW_TRY(tw_run_will_write(run, path, error));
    tw_outfile *opened = calloc(1, sizeof *opened);
    if (!opened)
        return tw_fail_memory(error);
    tw_status status = open_stream(opened, path, error);
    if (status != TW_OK) {
        tw_outfile_close(opened);
        return status;
    }
    *out = opened;
    return TW_OK;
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

const char *tw_outfile_path(const tw_outfile *out)
{
    return out->path;
}

FILE *tw_outfile_stream(const tw_outfile *out)
{
    return out->stream;
}

static bool move_into_place(tw_outfile *out)
{
    if (out->placement == NAMELESS) {
        char nameless[32];
        snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", fileno(out->stream));
        if (linkat(AT_FDCWD, nameless, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW) != 0)
            return false;
        out->placement = TEMPORARY;
    }
    /* Network file systems report a full disk only on closing. */
    FILE *stream = out->stream;
    out->stream = NULL;
    if (fclose(stream) != 0)
        return false;
    if (out->placement == TEMPORARY && rename(out->temporary, out->target) != 0)
        return false;
    out->placement = IN_PLACE;
    return true;
}

tw_status tw_outfile_commit(tw_outfile *out, tw_error *error)
{
    assert(out->stream);
    if (fflush(out->stream) == 0 && !ferror(out->stream) && move_into_place(out))
        return TW_OK;
    int number = errno ? errno : EIO;
    return tw_fail_writing(error, out->path, number);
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
