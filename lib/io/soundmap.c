/* The soundmap file has four parts:
 *
 *     thruwall-soundmap 1     a line with the version of the format
 *     {"source": ...}         a line of JSON: the header
 *     values                  TW_NODE_VALUES little-endian floats for each node
 *     checksum                the SHA-256 of all the above, in hexadecimal
 */
#include "io/soundmap.h"

#include "base/file.h"
#include "base/outfile.h"
#include "base/units.h"
#include "io/digest.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "thruwall-soundmap "
#define PNG_MAGIC "\x89PNG"
#define BAKE_AGAIN "copy it again as a binary file, or bake it again"

enum {
    LONGEST_HEADER = 16 << 20,
    NODE_BYTES = TW_NODE_VALUES * sizeof(float),
    DIGEST_BYTES = 2 * SHA256_DIGEST_SIZE,
    FINGERPRINT_DIGITS = 16
};

const char *const tw_scene_part_names[TW_SCENE_PARTS] = {"solids", "rooms", "doorways", "screens",
                                                         "materials"};
static const char *const axis_names[] = {"x", "y", "z"};

double tw_soundmap_nodes(const tw_soundmap *map)
{
    double nodes = 1;
    for (size_t i = 0; i < TW_COUNT(map->axes); i++)
        nodes *= (double)map->axes[i].count;
    for (size_t i = 0; i < map->door_count; i++)
        nodes *= (double)map->doors[i].count;
    return nodes;
}

/* Reading. */

static tw_status check_version(const char *line, tw_error *error)
{
    if (strncmp(line, PNG_MAGIC, strlen(PNG_MAGIC)) == 0)
        return tw_fail(error, "an image needs a place; give it to its source as `soundmap: {image: "
                              "FILE, box: {min: [x, y, z], max: [x, y, z]}}`");
    if (!strstr(line, MAGIC))
        return tw_fail(error, "this is not a soundmap; `thruwall scan --bake` makes one");
    long version = strtol(strstr(line, MAGIC) + strlen(MAGIC), NULL, 10);
    if (version > TW_SOUNDMAP_FORMAT)
        return tw_fail(error,
                       "this soundmap is in format %ld, but thruwall %s reads up to format %d; "
                       "install a newer thruwall",
                       version, TW_VERSION, TW_SOUNDMAP_FORMAT);
    return version < 1 ? tw_fail(error, "the soundmap's first line is damaged; " BAKE_AGAIN)
                       : TW_OK;
}

/* `*length` leaves out the digest at the end. */
static tw_status read_checked(FILE *file, tw_arena *arena, char **bytes, size_t *length,
                              tw_error *error)
{
    char line[64] = "";
    struct stat info;
    if (fstat(fileno(file), &info) != 0 || !S_ISREG(info.st_mode))
        return tw_fail(error, "a soundmap must be a plain file, not a folder or a pipe");
    TW_TRY(check_version(fgets(line, sizeof line, file) ? line : "", error));
    size_t size = (size_t)info.st_size;
    if (size > (size_t)TW_MAX_SOUNDMAP_NODES * NODE_BYTES + LONGEST_HEADER)
        return tw_fail(error, "the file is larger than any soundmap; " BAKE_AGAIN);
    *bytes = tw_arena_alloc(arena, size + 1, 1);
    if (!*bytes)
        return tw_fail_memory(error);
    rewind(file);
    if (fread(*bytes, 1, size, file) != size)
        return tw_fail(error, "cannot read it: %s", ferror(file) ? strerror(errno) : "it shrank");

    *length = size > DIGEST_BYTES ? size - DIGEST_BYTES : 0;
    tw_digest digest = tw_digest_start();
    tw_digest_add(&digest, *bytes, *length);
    if (strcmp(tw_digest_read(digest).text, *bytes + *length) != 0)
        return tw_fail(error, "the soundmap is damaged or cut short, as its checksum is "
                              "wrong; " BAKE_AGAIN);
    return TW_OK;
}

static tw_status read_axes(json_t *grid, tw_soundmap *map, tw_error *error)
{
    for (size_t i = 0; i < TW_COUNT(map->axes); i++) {
        tw_steps *axis = &map->axes[i];
        json_int_t count;
        if (json_unpack(json_object_get(grid, axis_names[i]), "{s:F, s:F, s:I}", "first",
                        &axis->first, "step", &axis->step, "count", &count) != 0 ||
            count < 1 || (count > 1 && axis->step <= 0))
            return tw_fail(error, "the grid's %s needs a `first`, and a `step` and `count` above 0",
                           axis_names[i]);
        axis->count = (uint64_t)count;
    }
    return TW_OK;
}

static tw_status read_door(json_t *item, tw_arena *arena, tw_door_states *door, tw_error *error)
{
    const char *name;
    json_t *list;
    if (json_unpack(item, "{s:s, s:o}", "name", &name, "angles_deg", &list) != 0 ||
        json_array_size(list) == 0)
        return tw_fail(error, "each door needs a `name` and a list of `angles_deg`");
    double *angles_deg = tw_arena_alloc(arena, json_array_size(list), sizeof *angles_deg);
    *door = (tw_door_states){tw_arena_strdup(arena, name), 0, angles_deg, json_array_size(list)};
    if (!angles_deg || !door->name)
        return tw_fail_memory(error);
    for (size_t i = 0; i < door->count; i++)
        if (json_unpack(json_array_get(list, i), "F", &angles_deg[i]) != 0 ||
            (i > 0 && angles_deg[i] <= angles_deg[i - 1]))
            return tw_fail(error, "the angles of door '%s' should be rising numbers", name);
    return TW_OK;
}

static tw_status read_fingerprints(json_t *fingerprints, tw_soundmap *map, tw_error *error)
{
    for (size_t i = 0; i < TW_SCENE_PARTS; i++) {
        const char *text = json_string_value(json_object_get(fingerprints, tw_scene_part_names[i]));
        if (!text || strspn(text, "0123456789abcdef") != FINGERPRINT_DIGITS)
            return tw_fail(error, "the fingerprint of the %s should be %d hexadecimal digits",
                           tw_scene_part_names[i], FINGERPRINT_DIGITS);
        map->fingerprints[i] = strtoull(text, NULL, 16);
    }
    return TW_OK;
}

static tw_status read_header(json_t *header, tw_arena *arena, tw_soundmap *map, tw_error *error)
{
    json_t *grid, *doors, *fingerprints;
    json_error_t problem;
    if (json_unpack_ex(header, &problem, 0, "{s:s, s:[FFF!], s:s, s:s, s:o, s:o, s:o}", "source",
                       &map->source, "position", &map->source_at.x, &map->source_at.y,
                       &map->source_at.z, "model", &map->model, "diffraction", &map->diffraction,
                       "grid", &grid, "doors", &doors, "fingerprints", &fingerprints) != 0)
        return tw_fail(error, "%s", problem.text);
    if (!json_is_array(doors))
        return tw_fail(error, "`doors` should be a list");
    map->source = tw_arena_strdup(arena, map->source);
    map->model = tw_arena_strdup(arena, map->model);
    map->diffraction = tw_arena_strdup(arena, map->diffraction);
    map->door_count = json_array_size(doors);
    map->doors = tw_arena_alloc(arena, map->door_count + 1, sizeof *map->doors);
    if (!map->source || !map->model || !map->diffraction || !map->doors)
        return tw_fail_memory(error);
    for (size_t i = 0; i < map->door_count; i++)
        TW_TRY(read_door(json_array_get(doors, i), arena, &map->doors[i], error));
    TW_TRY(read_axes(grid, map, error));
    return read_fingerprints(fingerprints, map, error);
}

/* The values move to the start of the file's own bytes, where they are aligned. */
static tw_status read_values(void *bytes, size_t start, size_t length, tw_soundmap *map,
                             tw_error *error)
{
    double nodes = tw_soundmap_nodes(map);
    if (nodes * NODE_BYTES != (double)(length - start))
        return tw_fail(error, "the header promises %.0f nodes of %d bytes, but %zu bytes follow",
                       nodes, NODE_BYTES, length - start);
    float *values = bytes;
    for (size_t i = 0; i < (size_t)nodes * TW_NODE_VALUES; i++) {
        uint32_t word;
        memcpy(&word, (const char *)bytes + start + i * sizeof word, sizeof word);
        word = le32toh(word);
        memcpy(&values[i], &word, sizeof word);
        if (!(fabsf(values[i]) <= TW_MAX_LOSS_DB))
            return tw_fail(error, "node %zu holds %g, which is not a number within %g of 0",
                           i / TW_NODE_VALUES + 1, values[i], TW_MAX_LOSS_DB);
    }
    map->values = values;
    return TW_OK;
}

static tw_status read_map(FILE *file, tw_arena *arena, tw_soundmap *map, tw_error *error)
{
    char *bytes;
    size_t length;
    TW_TRY(read_checked(file, arena, &bytes, &length, error));
    const char *line = memchr(bytes, '\n', length);
    const char *end = line ? memchr(line + 1, '\n', length - (size_t)(line + 1 - bytes)) : NULL;
    if (!end)
        return tw_fail(error, "the soundmap has no header on its second line");
    json_error_t problem;
    json_t *header = json_loadb(line, (size_t)(end - line), JSON_REJECT_DUPLICATES, &problem);
    tw_status status =
        header ? read_header(header, arena, map, error) : tw_fail(error, "%s", problem.text);
    json_decref(header);
    if (status != TW_OK)
        tw_error_prefix(error, "in the header: ");
    TW_TRY(status);
    return read_values(bytes, (size_t)(end + 1 - bytes), length, map, error);
}

tw_status tw_soundmap_read(const char *path, tw_run *run, tw_arena *arena, tw_soundmap *map,
                           tw_error *error)
{
    *map = (tw_soundmap){.name = path};
    FILE *file;
    TW_TRY(tw_open_input(path, run, &file, error));
    tw_status status = read_map(file, arena, map, error);
    fclose(file);
    if (status != TW_OK)
        tw_error_prefix(error, "%s: ", path);
    return status;
}

/* Writing. Jansson returns NULL when memory runs out, and fails when it is given NULL as a value,
 * so one test at the end is enough. */

static json_t *door_json(const tw_door_states *door)
{
    json_t *angles = json_array();
    int failed = 0;
    for (size_t i = 0; i < door->count; i++)
        failed |= json_array_append_new(angles, json_real(door->angles_deg[i]));
    return json_pack("{s:s, s:o}", "name", failed ? NULL : door->name, "angles_deg", angles);
}

static char *header_text(const tw_soundmap *map)
{
    json_t *grid = json_object(), *doors = json_array(), *fingerprints = json_object();
    int failed = 0;
    for (size_t i = 0; i < TW_COUNT(map->axes); i++)
        failed |= json_object_set_new(grid, axis_names[i],
                                      json_pack("{s:f, s:f, s:I}", "first", map->axes[i].first,
                                                "step", map->axes[i].step, "count",
                                                (json_int_t)map->axes[i].count));
    for (size_t i = 0; i < map->door_count; i++)
        failed |= json_array_append_new(doors, door_json(&map->doors[i]));
    for (size_t i = 0; i < TW_SCENE_PARTS; i++)
        failed |= json_object_set_new(fingerprints, tw_scene_part_names[i],
                                      json_sprintf("%016" PRIx64, map->fingerprints[i]));
    json_t *header =
        json_pack("{s:s, s:s, s:[fff], s:s, s:s, s:o, s:o, s:o}", "version", TW_VERSION, "source",
                  map->source, "position", map->source_at.x, map->source_at.y, map->source_at.z,
                  "model", map->model, "diffraction", map->diffraction, "grid", grid, "doors",
                  doors, "fingerprints", fingerprints);
    char *text = failed ? NULL : json_dumps(header, JSON_REAL_PRECISION(15));
    json_decref(header);
    return text;
}

static void put(FILE *stream, tw_digest *digest, const void *bytes, size_t length)
{
    fwrite(bytes, 1, length, stream);
    tw_digest_add(digest, bytes, length);
}

static void put_map(FILE *stream, const char *header, const tw_soundmap *map)
{
    tw_digest digest = tw_digest_start();
    char line[64];
    put(stream, &digest, line, snprintf(line, sizeof line, MAGIC "%d\n", TW_SOUNDMAP_FORMAT));
    put(stream, &digest, header, strlen(header));
    put(stream, &digest, "\n", 1);
    for (size_t node = 0, nodes = (size_t)tw_soundmap_nodes(map); node < nodes; node++) {
        uint32_t words[TW_NODE_VALUES];
        memcpy(words, &map->values[node * TW_NODE_VALUES], sizeof words);
        for (size_t i = 0; i < TW_NODE_VALUES; i++)
            words[i] = htole32(words[i]);
        put(stream, &digest, words, sizeof words);
    }
    fputs(tw_digest_read(digest).text, stream);
}

tw_status tw_soundmap_write(const char *path, const tw_soundmap *map, tw_run *run, tw_error *error)
{
    assert(!map->is_image);
    char *header = header_text(map);
    tw_outfile *out = NULL;
    tw_status status = header ? tw_outfile_open(path, run, &out, error) : tw_fail_memory(error);
    if (status == TW_OK)
        status = tw_outfile_make_exclusive(out, error);
    if (status == TW_OK) {
        put_map(tw_outfile_stream(out), header, map);
        status = tw_outfile_commit(out, error);
    }
    tw_outfile_close(out);
    free(header);
    return status;
}
