#include "io/mesh_import.h"

#include "io/mesh_count.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static _Thread_local const char *volatile being_read;

const char *tw_mesh_being_read(void)
{
    return being_read;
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
    if (!*scene && strstr(aiGetErrorString(), "bad_alloc"))
        return tw_fail_memory(error);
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
    uint64_t triangles = 0;
    TW_TRY(tw_mesh_count(path, &triangles, error));
    TW_TRY(tw_mesh_check_count(triangles, error));
    opener o = {{.OpenProc = open_file, .CloseProc = close_file}, run, TW_OK, error};
    /* assimp keeps its last error in a global. */
    static pthread_mutex_t one_import = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_import);
    being_read = path;
    tw_status status = import(path, &o, scene, error);
    being_read = NULL;
    pthread_mutex_unlock(&one_import);
    return status;
}
