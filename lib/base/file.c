#include "base/file.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef TW_ARRAY(char) byte_array;

static tw_status read_all(FILE *file, const char *path, byte_array *bytes, tw_error *error)
{
    enum { CHUNK = 64 * 1024 };
    size_t got;
    do {
        if (!TW_ARRAY_RESERVE(bytes, CHUNK + 1))
            return tw_fail_memory(error);
        got = fread(bytes->items + bytes->count, 1, CHUNK, file);
        bytes->count += got;
        if (bytes->count > TW_MAX_TEXT_BYTES)
            return tw_fail(error, "%s: the file is larger than the limit of %d MiB", path,
                           TW_MAX_TEXT_BYTES >> 20);
    } while (got == CHUNK);
    if (ferror(file))
        return tw_fail(error, "%s: cannot read it: %s", path, strerror(errno));
    bytes->items[bytes->count] = '\0';
    return TW_OK;
}

tw_status tw_open_input(const char *path, tw_run *run, FILE **file, tw_error *error)
{
    TW_TRY(tw_run_will_read(run, path, error));
    *file = fopen(path, "rbe");
    return *file ? TW_OK : tw_fail(error, "%s: cannot open it: %s", path, strerror(errno));
}

tw_status tw_read_file(const char *path, tw_run *run, char **text, size_t *length, tw_error *error)
{
    FILE *file;
    TW_TRY(tw_open_input(path, run, &file, error));
    byte_array bytes = {0};
    tw_status status = read_all(file, path, &bytes, error);
    fclose(file);
    if (status != TW_OK) {
        free(bytes.items);
        return status;
    }
    *text = bytes.items;
    *length = bytes.count;
    return TW_OK;
}

bool tw_file_exists(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && !S_ISDIR(info.st_mode);
}

size_t tw_file_prefix(const char *text, const char *marks)
{
    if (tw_file_exists(text))
        return strlen(text);
    char path[PATH_MAX];
    for (size_t length = 0; text[length] && length < sizeof path; length++) {
        path[length] = '\0';
        if (strchr(marks, text[length]) && tw_file_exists(path))
            return length;
        path[length] = text[length];
    }
    return 0;
}

bool tw_copy_permissions(int descriptor, const struct stat *old)
{
    mode_t mode = old->st_mode & (S_ISDIR(old->st_mode) ? ALLPERMS : ACCESSPERMS);
    bool has_mode = fchmod(descriptor, mode) == 0;
    return fchown(descriptor, old->st_uid, old->st_gid) == 0 && has_mode;
}

bool tw_sync(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL;
}

bool tw_errno_blames_path(int number)
{
    return number == ENOENT || number == ENOTDIR || number == EISDIR || number == ENAMETOOLONG ||
           number == ELOOP;
}

void tw_error_writing(tw_error *error, const char *path, int number)
{
    tw_error_set(error, "%s: cannot write it: %s", path,
                 number == ENOENT ? "its folder does not exist" : strerror(number));
}

tw_status tw_make_folder(const char *path, tw_error *error)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof partial)
        return tw_fail(error, "'%s' cannot be the name of a folder", path);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        snprintf(partial, sizeof partial, "%.*s", (int)end, path);
        int number = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (tw_file_exists(partial))
            return tw_fail(error, "%s: this is a file, where a folder is needed", partial);
        if (number != 0 && number != EEXIST)
            return tw_fail_writing(error, partial, number);
    }
    return TW_OK;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *where)
{
    (void)info, (void)kind, (void)where;
    return remove(path);
}

void tw_remove_folder(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
