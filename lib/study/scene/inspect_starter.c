#include "study/scene/inspect_starter.h"

#include "base/digits.h"
#include "base/filename.h"
#include "base/outfile.h"
#include "base/temporary_files.h"
#include "base/utf8.h"
#include "study/scene/inspect_shape.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistr.h>

#define STAND_IN_MATERIAL "brick_203mm"

/* Guessing. The mesh is built as a geometry, and again after each guess that changes it. */

typedef struct trial {
    tw_starter *starter;
    tw_tag *tags;
    tw_face_reading *readings;
    tw_caster *caster;
    tw_geometry *geometry;
    tw_bounds bounds;
    tw_shape shape;
    tw_run *run;
    tw_error *error;
} trial;

static tw_status rebuild(trial *t)
{
    tw_geometry_destroy(t->geometry);
    t->geometry = NULL;
    tw_geometry_builder *builder = tw_geometry_builder_create();
    if (!builder)
        return tw_fail_memory(t->error);
    tw_status status = tw_geometry_add_mesh_as(builder, &t->starter->mesh, t->tags,
                                               t->starter->as_room, t->readings, t->error);
    if (status == TW_OK)
        status = tw_geometry_build(builder, &t->geometry, t->error);
    tw_geometry_builder_destroy(builder);
    TW_TRY(status);
    tw_geometry_bounds(t->geometry, &t->bounds);
    return tw_measure_shape(t->geometry, t->caster, t->bounds, &t->shape, t->error);
}

static void transform(tw_mesh *mesh, tw_up_axis up, double scale)
{
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (int k = 0; k < 3; k++) {
            tw_vec3 p = tw_scale(mesh->triangles[i].corners[k], scale);
            mesh->triangles[i].corners[k] = up == TW_UP_Y ? (tw_vec3){p.x, -p.z, p.y} : p;
        }
    }
}

static tw_status guess_up_and_scale(trial *t)
{
    tw_starter *starter = t->starter;
    bool turns = !starter->knows_up && tw_seems_y_up(&t->shape);
    if (turns) {
        starter->up = TW_UP_Y;
        tw_warn(t->run,
                "%s: by its shape its up axis is y, so the scene has `up: y`; if that is wrong, "
                "give --up z",
                starter->path);
    }
    const tw_projection *vertical = turns ? &t->shape.y : &t->shape.z;
    const tw_length_unit *unit = starter->scale == 0 ? tw_likely_unit(vertical) : NULL;
    if (starter->scale == 0)
        starter->scale = unit ? unit->metres : 1;
    if (unit)
        tw_warn(t->run,
                "%s: it is %.0f units high, which may be %s, so the scene has `scale: %g`; if that "
                "is wrong, give --scale",
                starter->path, vertical->depth_m, unit->name, unit->metres);
    if (!turns && !unit)
        return TW_OK;
    transform(&starter->mesh, turns ? TW_UP_Y : TW_UP_Z, unit ? unit->metres : 1);
    return rebuild(t);
}

static tw_status guess_room(trial *t)
{
    const tw_mesh *mesh = &t->starter->mesh;
    tw_bounds block = TW_NO_BOUNDS;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3 && t->readings[i].as == TW_READ_AS_BLOCK; k++)
            tw_bounds_add(&block, mesh->triangles[i].corners[k]);
    if (!tw_seems_filled_room(&t->shape, block))
        return TW_OK;
    t->starter->as_room = true;
    tw_warn(t->run,
            "%s: it is drawn as a solid block of a room's size, so the scene has `as: room`; if it "
            "is solid, remove that",
            t->starter->path);
    return rebuild(t);
}

static tw_status guess(trial *t)
{
    TW_TRY(rebuild(t));
    TW_TRY(guess_up_and_scale(t));
    TW_TRY(guess_room(t));
    return tw_find_standing_places(t->geometry, t->caster, t->bounds, &t->starter->source,
                                   &t->starter->listener, t->error);
}

/* glTF has y up by its standard, and assimp turns the others so. */
static bool is_y_up_format(const char *path)
{
    static const char *const formats[] = {"gltf", "glb", "dae", "ifc"};
    for (size_t i = 0; i < TW_COUNT(formats); i++)
        if (strcasecmp(tw_filename_extension(path), formats[i]) == 0)
            return true;
    return false;
}

tw_status tw_starter_make(tw_starter *starter, tw_run *run, tw_error *error)
{
    if (!starter->knows_up && is_y_up_format(starter->path)) {
        starter->knows_up = true;
        starter->up = TW_UP_Y;
    }
    /* Without the run: its warnings may not hold at the final scale, and loading gives the rest. */
    tw_mesh *mesh = &starter->mesh;
    TW_TRY(tw_mesh_read(starter->path, starter->up, starter->scale > 0 ? starter->scale : 1, NULL,
                        mesh, error));
    trial t = {starter,
               calloc(mesh->material_count, sizeof *t.tags),
               calloc(mesh->triangle_count, sizeof *t.readings),
               tw_caster_create(),
               .run = run,
               .error = error};
    tw_status status = t.tags && t.readings && t.caster ? guess(&t) : tw_fail_memory(error);
    if (status == TW_BAD_INPUT)
        tw_error_prefix(error, "%s: ", starter->path);
    tw_geometry_destroy(t.geometry);
    tw_caster_destroy(t.caster);
    free(t.readings);
    free(t.tags);
    return status;
}

void tw_starter_free(tw_starter *starter)
{
    tw_mesh_free(&starter->mesh);
    tw_arena_free(&starter->arena);
}

/* Writing. */

/* Control characters, YAML's line breaks, the marks that reorder a line on a terminal, and
 * noncharacters. */
static bool needs_escape(ucs4_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xfeff || c == 0xfffe || c == 0xffff;
}

/* A double-quoted scalar of YAML, on one line. NULL only when memory runs out. */
static const char *quoted(tw_arena *arena, const char *text)
{
    enum { LONGEST_ESCAPE = sizeof "\\u0000" };
    const uint8_t *next = (const uint8_t *)tw_utf8_sanitized(arena, text);
    char *inner = next ? tw_arena_alloc(arena, u8_strlen(next) + 1, LONGEST_ESCAPE) : NULL;
    if (!inner)
        return NULL;
    ucs4_t c;
    for (char *end = inner; (next = u8_next(&c, next));) {
        if (needs_escape(c))
            end += snprintf(end, LONGEST_ESCAPE, "\\u%04X", (unsigned)c);
        else if (c == '"' || c == '\\')
            end += snprintf(end, LONGEST_ESCAPE, "\\%c", (int)c);
        else
            end += u8_uctomb((uint8_t *)end, c, LONGEST_ESCAPE);
    }
    return tw_arena_printf(arena, "\"%s\"", inner);
}

/* Only the folder is resolved: a link's own name tells the format, and where its materials are. */
static const char *mesh_path(tw_starter *starter, const char *seen_from)
{
    tw_arena *arena = &starter->arena;
    const char *folder = tw_filename_folder(arena, starter->path);
    folder = folder ? tw_filename_absolute(arena, folder) : NULL;
    const char *path =
        folder ? tw_filename_join(arena, folder, tw_filename_name(starter->path)) : NULL;
    if (!path || !seen_from)
        return path;
    seen_from = tw_filename_absolute(arena, seen_from);
    return seen_from ? tw_filename_relative(arena, seen_from, path) : NULL;
}

/* Returns false when memory runs out. */
static bool write_materials(FILE *stream, tw_starter *starter)
{
    const char *heading =
        "    materials:  # uncomment each, and choose from `thruwall materials`\n";
    for (size_t i = 0; i < starter->mesh.material_count; i++) {
        const char *name = starter->mesh.material_names[i], *key = quoted(&starter->arena, name);
        if (!key)
            return false;
        if (!*name)
            continue;
        fprintf(stream, "%s      # %s%s\n", heading, key,
                tw_utf8_is_valid(name) ? ": " STAND_IN_MATERIAL
                                       : " is not UTF-8: rename it in the mesh to map it");
        heading = "";
    }
    return true;
}

static void write_end(FILE *stream, const char *name, tw_vec3 at)
{
    fprintf(stream, "%ss:\n  - {name: %s, position: [%s, %s, %s]}\n", name, name,
            tw_digits_rounded(at.x, 2).text, tw_digits_rounded(at.y, 2).text,
            tw_digits_rounded(at.z, 2).text);
}

tw_status tw_starter_text(tw_starter *starter, const char *folder, const char **text,
                          tw_error *error)
{
    const char *path = mesh_path(starter, folder);
    if (path && !tw_utf8_is_valid(path))
        return tw_fail(error, "%s: a scene cannot name a path that is not UTF-8; rename it", path);
    path = path ? quoted(&starter->arena, path) : NULL;
    char *buffer = NULL;
    size_t length;
    FILE *stream = path ? open_memstream(&buffer, &length) : NULL;
    if (!stream)
        return tw_fail_memory(error);
    fprintf(stream,
            "thruwall: %d\nsolids:\n  - name: model\n    mesh: %s\n    up: %s\n    scale: %.15g\n%s"
            "    material: " STAND_IN_MATERIAL "  # a stand-in, for all that is not mapped\n",
            TW_SCENE_FORMAT, path, starter->up == TW_UP_Y ? "y" : "z", starter->scale,
            starter->as_room ? "    as: room\n" : "");
    bool is_whole = write_materials(stream, starter);
    write_end(stream, "source", starter->source);
    write_end(stream, "listener", starter->listener);
    is_whole &= !ferror(stream);
    is_whole &= fclose(stream) == 0;
    *text = is_whole ? tw_arena_strdup(&starter->arena, buffer) : NULL;
    free(buffer);
    return *text ? TW_OK : tw_fail_memory(error);
}

tw_status tw_starter_load(tw_starter *starter, tw_run *run, tw_scene **scene, tw_error *error)
{
    const char *text, *path = tw_temporary_name(&starter->arena, tw_temporary_folder());
    if (!path)
        return tw_fail_memory(error);
    TW_TRY(tw_starter_text(starter, NULL, &text, error));
    tw_temporary_register(path);
    tw_status status = tw_save_bytes(path, text, strlen(text), NULL, error);
    if (status == TW_OK)
        status = tw_scene_load(&(tw_scene_request){.path = path}, run, scene, error);
    if (status == TW_OK)
        (*scene)->name = starter->path;
    remove(path);
    tw_temporary_unregister(path);
    return status;
}
