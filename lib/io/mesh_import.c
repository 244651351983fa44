#include "io/mesh_import.h"

#include "base/file.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    STL_COUNT_AT = 80,
    STL_HEADER_BYTES = 84,
    STL_TRIANGLE_BYTES = 50,
    LINE_BYTES = 1024,
    LEAST_OBJ_BYTES_A_TRIANGLE = 2
};

/* assimp opens every file through this, so that a glTF's buffers and an OBJ's materials are
 * announced as inputs too. */
typedef struct opener {
    struct aiFileIO io;
    tw_run *run;
    tw_status status;
    tw_error *error;
} opener;

typedef struct opened {
    struct aiFile file;
    FILE *stream;
    size_t size;
} opened;

tw_status tw_mesh_check_count(uint64_t triangles, tw_error *error)
{
    if (triangles <= TW_MAX_TRIANGLES)
        return TW_OK;
    return tw_fail(error, "it has more than the limit of %d million triangles: simplify it",
                   TW_MAX_TRIANGLES / 1000000);
}

static tw_status check_stl(FILE *stream, uint64_t size, tw_error *error)
{
    unsigned char header[STL_HEADER_BYTES];
    if (fread(header, sizeof header, 1, stream) != 1)
        return TW_OK;
    uint64_t count = 0;
    for (int i = 3; i >= 0; i--)
        count = count << 8 | header[STL_COUNT_AT + i];
    bool binary = size == STL_HEADER_BYTES + STL_TRIANGLE_BYTES * count;
    return binary ? tw_mesh_check_count(count, error) : TW_OK;
}

static uint64_t count_lines(FILE *stream)
{
    uint64_t lines = 0;
    for (int c, last = '\n'; (c = getc_unlocked(stream)) != EOF; last = c)
        lines += (last == '\n' || last == '\r') && c != '\n' && c != '\r';
    return lines;
}

/* assimp trusts a PLY header: it sets aside memory for whatever is declared, and makes up what is
 * missing from a file that was cut short. */
static tw_status check_ply(FILE *stream, uint64_t size, tw_error *error)
{
    char line[LINE_BYTES];
    uint64_t elements = 0;
    bool text = false;
    while (fgets(line, sizeof line, stream)) {
        text |= strncmp(line, "format ascii", strlen("format ascii")) == 0;
        if (strncmp(line, "end_header", strlen("end_header")) == 0) {
            if (elements > (text ? count_lines(stream) : size))
                return tw_fail(error,
                               "it is cut short of the %" PRIu64 " elements that its "
                               "header declares: export it again",
                               elements);
            return TW_OK;
        }
        if (strncmp(line, "element ", strlen("element ")) != 0)
            continue;
        const char *name = line + strlen("element ");
        uint64_t count = strtoull(name + strcspn(name, " "), NULL, 10);
        if (strncmp(name, "face ", strlen("face ")) == 0)
            TW_TRY(tw_mesh_check_count(count, error));
        elements += count < UINT32_MAX ? count : UINT32_MAX;
    }
    return tw_fail(error, "cannot read it as a mesh: its PLY header has no end");
}

/* A face of n corners is n - 2 triangles. */
static tw_status check_obj(FILE *stream, uint64_t size, tw_error *error)
{
    if (size <= (uint64_t)LEAST_OBJ_BYTES_A_TRIANGLE * TW_MAX_TRIANGLES)
        return TW_OK;
    uint64_t triangles = 0, corners = 0;
    bool in_face = false;
    for (int c, last = '\n'; triangles <= TW_MAX_TRIANGLES && (c = getc_unlocked(stream)) != EOF;
         last = c) {
        if (last == '\n')
            in_face = c == 'f', corners = 0;
        else if (c == '#')
            in_face = false;
        else if (in_face && last <= ' ' && c > ' ')
            triangles += ++corners > 2;
    }
    return tw_mesh_check_count(triangles, error);
}

/* Refuses what it can before assimp has spent minutes and gigabytes on it. */
static tw_status check_file(const char *path, tw_error *error)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return tw_fail(error, "cannot open it: %s", strerror(errno));
    if (!S_ISREG(info.st_mode))
        return tw_fail(error, "a mesh must be an ordinary file, not a folder, a pipe or a device");
    if (info.st_size == 0)
        return tw_fail(error, "the file is empty: export it again");
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return tw_fail(error, "cannot open it: %s", strerror(errno));
    const char *extension = tw_path_extension(path);
    uint64_t size = (uint64_t)info.st_size;
    tw_status status = strcasecmp(extension, "stl") == 0   ? check_stl(stream, size, error)
                       : strcasecmp(extension, "ply") == 0 ? check_ply(stream, size, error)
                       : strcasecmp(extension, "obj") == 0 ? check_obj(stream, size, error)
                                                           : TW_OK;
    fclose(stream);
    return status;
}

static size_t read_bytes(struct aiFile *file, char *into, size_t size, size_t count)
{
    return fread(into, size, count, ((opened *)file)->stream);
}

static size_t tell(struct aiFile *file)
{
    return (size_t)ftello(((opened *)file)->stream);
}

static size_t size_of(struct aiFile *file)
{
    return ((opened *)file)->size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseeko(((opened *)file)->stream, (off_t)offset, whence) == 0 ? aiReturn_SUCCESS
                                                                        : aiReturn_FAILURE;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *path, const char *mode)
{
    opener *o = (opener *)io;
    struct stat info;
    if (o->status != TW_OK || mode[0] != 'r' || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return NULL;
    o->status = tw_run_will_read(o->run, path, o->error);
    FILE *stream = o->status == TW_OK ? fopen(path, "rbe") : NULL;
    if (!stream)
        return NULL;
    opened *file = malloc(sizeof *file);
    if (!file) {
        o->status = tw_fail_memory(o->error);
        fclose(stream);
        return NULL;
    }
    *file = (opened){
        {.ReadProc = read_bytes, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek},
        stream,
        (size_t)info.st_size};
    return &file->file;
}

static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    fclose(((opened *)file)->stream);
    free(file);
}

static tw_status import(const char *path, opener *o, const struct aiScene **scene, tw_error *error)
{
    struct aiPropertyStore *options = aiCreatePropertyStore();
    /* Versions of assimp differ in whether they turn an FBX file upright. `up` alone does that. */
    aiSetImportPropertyInteger(options, "AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION", 1);
    /* Otherwise a file with no faces is given some, to show its nodes as bones. */
    aiSetImportPropertyInteger(options, "IMPORT_NO_SKELETON_MESHES", 1);
    *scene = aiImportFileExWithProperties(
        path, aiProcess_ValidateDataStructure | aiProcess_Triangulate, &o->io, options);
    aiReleasePropertyStore(options);
    if (o->status != TW_OK) {
        aiReleaseImport(*scene);
        return o->status;
    }
    if (!*scene)
        return tw_fail(error,
                       "cannot read it as a mesh (assimp says \"%.*s\"): export it again as "
                       "OBJ, glTF, FBX, STL or PLY",
                       (int)strcspn(aiGetErrorString(), "\r\n"), aiGetErrorString());
    return TW_OK;
}

tw_status tw_mesh_import(const char *path, tw_run *run, const struct aiScene **scene,
                         tw_error *error)
{
    TW_TRY(check_file(path, error));
    opener o = {{.OpenProc = open_file, .CloseProc = close_file}, run, TW_OK, error};
    /* assimp keeps its last error in a global. */
    static pthread_mutex_t one_import = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_import);
    tw_status status = import(path, &o, scene, error);
    pthread_mutex_unlock(&one_import);
    return status;
}
