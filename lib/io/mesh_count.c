#include "io/mesh_count.h"

#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { LINE_BYTES = 1024, CHUNK_BYTES = 16 << 10, OVERLAP_BYTES = 64 };
enum { STL_COUNT_AT = 80, STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };
enum { GLB_JSON_AT = 20, GLTF_TRIANGLES = 4, GLTF_STRIP = 5, GLTF_FAN = 6 };

#define STL_FACET_END "dfacet" /* the end of "endfacet": memchr stops less often at d than at e */
#define FBX_CORNERS "PolygonVertexIndex"
#define GLTF_DATA ";base64,"

tw_status tw_mesh_check_count(uint64_t triangles, tw_error *error)
{
    if (triangles <= TW_MAX_TRIANGLES)
        return TW_OK;
    return tw_fail(error, "it has more than the limit of %d million triangles: simplify it",
                   TW_MAX_TRIANGLES / 1000000);
}

static uint64_t little_endian_32(const void *at)
{
    const unsigned char *bytes = at;
    uint64_t number = 0;
    for (int i = 3; i >= 0; i--)
        number = number << 8 | bytes[i];
    return number;
}

/* Finds each `keyword` in the file, and adds up the triangles that they stand for. The file is read
 * in overlapping chunks, so that a keyword is found even across the end of one. `triangles_at` is
 * given the bytes that follow it: at least OVERLAP_BYTES / 2 of them, and then a NUL. */
static uint64_t sum_over_keywords(FILE *stream, const char *keyword,
                                  uint64_t (*triangles_at)(const char *after))
{
    assert(strlen(keyword) >= 2 && strlen(keyword) <= OVERLAP_BYTES / 2);
    char chunk[CHUNK_BYTES + OVERLAP_BYTES + 1] = "";
    size_t length = strlen(keyword), held = fread(chunk, 1, OVERLAP_BYTES, stream);
    uint64_t sum = 0;
    while (held > 0 && sum <= TW_MAX_TRIANGLES) {
        held += fread(chunk + held, 1, CHUNK_BYTES + OVERLAP_BYTES - held, stream);
        memset(chunk + held, 0, sizeof chunk - held);
        const char *at = chunk, *end = chunk + CHUNK_BYTES;
        for (; (at = memchr(at, keyword[0], (size_t)(end - at))); at++)
            if (at[1] == keyword[1] && memcmp(at, keyword, length) == 0)
                sum += triangles_at(at + length);
        held = held > CHUNK_BYTES ? held - CHUNK_BYTES : 0;
        memmove(chunk, chunk + CHUNK_BYTES, held);
    }
    return sum;
}

static uint64_t one_triangle(const char *after)
{
    (void)after;
    return 1;
}

/* Binary STL is known by its size, which its header predicts. Anything else is counted as text. */
static uint64_t count_stl(FILE *stream, uint64_t size)
{
    char header[STL_HEADER_BYTES] = "";
    uint64_t declared =
        fread(header, sizeof header, 1, stream) == 1 ? little_endian_32(header + STL_COUNT_AT) : 0;
    if (size == STL_HEADER_BYTES + STL_TRIANGLE_BYTES * declared)
        return declared;
    return fseek(stream, 0, SEEK_SET) == 0 ? sum_over_keywords(stream, STL_FACET_END, one_triangle)
                                           : 0;
}

/* The array of corners declares its length, as ": *N" in text and as 'i' and 32 bits in binary.
 * It has at most three corners to a triangle. */
static uint64_t fbx_triangles(const char *after)
{
    if (strncmp(after, ": *", strlen(": *")) == 0)
        return (uint32_t)strtoul(after + strlen(": *"), NULL, 10) / 3;
    return after[0] == 'i' ? little_endian_32(after + 1) / 3 : 0;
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
static tw_status count_ply(FILE *stream, uint64_t size, uint64_t *triangles, tw_error *error)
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
            *triangles = count;
        TW_TRY(tw_mesh_check_count(*triangles, error));
        elements += count < UINT32_MAX ? count : UINT32_MAX;
    }
    return tw_fail(error, "cannot read it as a mesh: its PLY header has no end");
}

/* A face of n corners is n - 2 triangles. */
static uint64_t count_obj(FILE *stream)
{
    uint64_t triangles = 0;
    char *line = NULL;
    size_t capacity = 0;
    while (triangles <= TW_MAX_TRIANGLES && getline(&line, &capacity, stream) > 0) {
        if (line[0] != 'f')
            continue;
        uint64_t corners = 0;
        for (const char *c = line + 1; *c && *c != '#' && *c != '\r' && *c != '\\'; c++)
            corners += (c[-1] <= ' ') & (c[0] > ' ');
        triangles += corners > 2 ? corners - 2 : 0;
    }
    free(line);
    return triangles;
}

typedef struct gltf_text {
    FILE *stream;
    size_t matched; /* of GLTF_DATA */
} gltf_text;

/* Feeds jansson, and leaves out embedded buffers, which are nearly all of a large file. */
static size_t read_gltf_text(void *buffer, size_t size, void *user)
{
    gltf_text *text = user;
    size_t count = 0;
    for (int c; count < size && (c = getc_unlocked(text->stream)) != EOF;) {
        while (text->matched == strlen(GLTF_DATA) && c != '"' && c != EOF)
            c = getc_unlocked(text->stream);
        text->matched = c != '\0' && c == GLTF_DATA[text->matched] ? text->matched + 1 : 0;
        ((char *)buffer)[count++] = (char)c;
    }
    return count;
}

/* The item of one of the file's lists that `index` names, or NULL. */
static json_t *gltf_item(const json_t *root, const char *list, const json_t *index)
{
    return json_is_integer(index)
               ? json_array_get(json_object_get(root, list), (size_t)json_integer_value(index))
               : NULL;
}

static uint64_t gltf_mesh_triangles(const json_t *root, const json_t *mesh)
{
    const json_t *primitives = json_object_get(mesh, "primitives");
    uint64_t triangles = 0;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *part = json_array_get(primitives, i), *mode = json_object_get(part, "mode"),
                     *accessor = json_object_get(part, "indices");
        if (!accessor)
            accessor = json_object_get(json_object_get(part, "attributes"), "POSITION");
        uint32_t corners = (uint32_t)json_integer_value(
            json_object_get(gltf_item(root, "accessors", accessor), "count"));
        json_int_t kind = mode ? json_integer_value(mode) : GLTF_TRIANGLES;
        if (kind == GLTF_TRIANGLES)
            triangles += corners / 3;
        else if ((kind == GLTF_STRIP || kind == GLTF_FAN) && corners > 2)
            triangles += corners - 2;
    }
    return triangles;
}

/* Walks the scene's nodes, breadth first. Each is emptied once seen, so that a cycle ends. */
static uint64_t count_gltf(FILE *stream, long json_at)
{
    gltf_text text = {stream, 0};
    json_t *root = fseek(stream, json_at, SEEK_SET) == 0
                       ? json_load_callback(read_gltf_text, &text, JSON_DISABLE_EOF_CHECK, NULL)
                       : NULL;
    size_t scene = (size_t)json_integer_value(json_object_get(root, "scene"));
    json_t *waiting =
        json_copy(json_object_get(json_array_get(json_object_get(root, "scenes"), scene), "nodes"));
    uint64_t triangles = 0;
    for (size_t i = 0; i < json_array_size(waiting) && triangles <= TW_MAX_TRIANGLES; i++) {
        json_t *node = gltf_item(root, "nodes", json_array_get(waiting, i));
        triangles +=
            gltf_mesh_triangles(root, gltf_item(root, "meshes", json_object_get(node, "mesh")));
        json_array_extend(waiting, json_object_get(node, "children"));
        json_object_clear(node);
    }
    json_decref(waiting);
    json_decref(root);
    return triangles;
}

static tw_status count_stream(FILE *stream, const char *format, uint64_t size, uint64_t *triangles,
                              tw_error *error)
{
    if (strcasecmp(format, "ply") == 0)
        return count_ply(stream, size, triangles, error);
    *triangles = strcasecmp(format, "stl") == 0    ? count_stl(stream, size)
                 : strcasecmp(format, "obj") == 0  ? count_obj(stream)
                 : strcasecmp(format, "gltf") == 0 ? count_gltf(stream, 0)
                 : strcasecmp(format, "glb") == 0  ? count_gltf(stream, GLB_JSON_AT)
                 : strcasecmp(format, "fbx") == 0
                     ? sum_over_keywords(stream, FBX_CORNERS, fbx_triangles)
                     : 0;
    return TW_OK;
}

tw_status tw_mesh_count(const char *path, uint64_t *triangles, tw_error *error)
{
    *triangles = 0;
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
    tw_status status =
        count_stream(stream, tw_filename_extension(path), (uint64_t)info.st_size, triangles, error);
    fclose(stream);
    return status;
}
