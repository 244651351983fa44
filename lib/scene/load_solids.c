/* A scene's solids: boxes and meshes. */
#include "scene/loader.h"

#include "base/file.h"
#include "base/units.h"
#include "io/mesh_count.h"
#include "scene/fingerprint.h"
#include "scene/names.h"
#include "scene/objects.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define THICKEST_M 1000.0

static tw_status load_box_solid(tw_loader *loader, const tw_node *node, int solid,
                                tw_solid_fingerprint *fingerprint)
{
    tw_error *error = loader->error;
    TW_TRY(tw_expect_map(node, "a solid with a box",
                         TW_NAMES("name", "material", "box", "yaw_deg", "thickness"), 3, error));
    tw_tag tag = {.solid = solid};
    tw_bounds box;
    double yaw_deg = 0;
    TW_TRY(tw_load_material_index(loader, tw_node_get(node, "material"), &tag.material));
    TW_TRY(tw_load_box(loader, tw_node_get(node, "box"), &box));
    TW_TRY(tw_load_yaw(loader, node, &yaw_deg));
    TW_TRY_AT(node, error,
              tw_geometry_add_box(loader->builder, box, tw_radians(yaw_deg), tag, error));
    *fingerprint = tw_fingerprint_box(loader->scene, box, yaw_deg, tag);
    const char *name;
    TW_TRY(tw_field_text(node, "name", &name, error));
    return tw_list_box(loader->scene, name, box, tw_radians(yaw_deg), tag) ? TW_OK
                                                                           : tw_fail_memory(error);
}

/* Gives each of the mesh's materials one of ours: from `materials`, or else `material`. */
static tw_status tag_mesh(tw_loader *loader, const tw_node *node, const tw_mesh *mesh, int solid,
                          tw_tag *tags)
{
    tw_error *error = loader->error;
    const tw_node *by_name = tw_node_get(node, "materials"), *usual = tw_node_get(node, "material");
    if (by_name && by_name->kind != TW_NODE_MAP)
        return tw_fail_at(by_name, error,
                          "materials should map the mesh's names to ours, as {Glass: glass_6mm}");
    tw_named names = {mesh->material_names, mesh->material_count, sizeof *mesh->material_names};
    for (size_t i = 0, found; by_name && i < by_name->count; i++) {
        const tw_node *key = tw_node_key(by_name, i);
        TW_TRY_AT(key, error, tw_find_named(names, "mesh material", key->text, &found, error));
    }

    int usual_index = -1;
    if (usual)
        TW_TRY(tw_load_material_index(loader, usual, &usual_index));
    for (size_t i = 0; i < mesh->material_count; i++) {
        const tw_node *own = tw_node_get(by_name, mesh->material_names[i]);
        tags[i] = (tw_tag){solid, usual_index};
        if (own)
            TW_TRY(tw_load_material_index(loader, own, &tags[i].material));
        else if (!usual)
            return tw_fail_at(node, error,
                              "the mesh's faces of '%s' have no material; list that name under "
                              "`materials`, or give a `material` for the rest",
                              mesh->material_names[i]);
    }
    return TW_OK;
}

static tw_status check_total(uint64_t triangles, const tw_node *file, tw_error *error)
{
    if (triangles <= TW_MAX_TRIANGLES)
        return TW_OK;
    return tw_fail_at(file, error,
                      "%s takes the scene past the limit of %d million triangles: simplify its "
                      "meshes",
                      file->text, TW_MAX_TRIANGLES / 1000000);
}

tw_status tw_count_meshes(tw_loader *loader)
{
    const tw_node *solids;
    TW_TRY(tw_field_list(loader->root, "solids", SIZE_MAX, &solids, loader->error));
    uint64_t total = 0;
    for (size_t i = 0; i < solids->count; i++) {
        const tw_node *file = tw_node_get(&solids->items[i], "mesh");
        if (!file)
            continue;
        const char *path;
        uint64_t triangles = 0;
        TW_TRY(tw_load_filename(loader, file, "mesh", &path));
        if (tw_mesh_count(path, &triangles, NULL) != TW_OK)
            return TW_OK; /* reading it will name the fault */
        total += triangles;
        TW_TRY(check_total(total, file, loader->error));
    }
    return TW_OK;
}

static tw_status add_mesh(tw_loader *loader, const tw_node *node, const tw_mesh *mesh, int solid,
                          tw_tag *tags, tw_face_reading *readings)
{
    loader->triangles += mesh->triangle_count;
    TW_TRY(check_total(loader->triangles, tw_node_get(node, "mesh"), loader->error));
    TW_TRY(tag_mesh(loader, node, mesh, solid, tags));
    TW_TRY_AT(node, loader->error,
              tw_geometry_add_mesh_as(loader->builder, mesh, tags, false, readings, loader->error));
    return tw_list_mesh(loader->scene, mesh, tags, tw_node_get(node, "materials"), readings)
               ? TW_OK
               : tw_fail_memory(loader->error);
}

static tw_status load_mesh_solid(tw_loader *loader, const tw_node *node, int solid,
                                 tw_solid_fingerprint *fingerprint)
{
    tw_error *error = loader->error;
    TW_TRY(tw_expect_map(
        node, "a solid with a mesh",
        TW_NAMES("name", "mesh", "material", "materials", "up", "scale", "thickness"), 2, error));
    const tw_node *file = tw_node_get(node, "mesh");
    const char *path;
    int up = TW_UP_Z;
    double scale = 1;
    TW_TRY(tw_load_filename(loader, file, "mesh", &path));
    TW_TRY(tw_field_choice(node, "up", TW_NAMES("z", "y"), &up, error));
    TW_TRY(tw_field_number(node, "scale", 1e-9, 1e9, &scale, error));

    tw_mesh mesh;
    TW_TRY_AT(file, error, tw_mesh_read(path, (tw_up_axis)up, scale, loader->run, &mesh, error));
    const char *format = tw_filename_extension(path);
    if (!tw_node_get(node, "up") && (!strcasecmp(format, "gltf") || !strcasecmp(format, "glb")))
        tw_warn(loader->run, "%s is read with z up, but glTF usually has y up; say which with `up`",
                path);
    if (loader->coordinates != TW_COORDINATES_Z_UP && !tw_node_get(node, "scale"))
        tw_warn(loader->run,
                "%s is read in metres and right-handed axes, as `frame` does not apply to meshes; "
                "give its `scale` to confirm",
                path);
    tw_tag *tags = calloc(mesh.material_count, sizeof *tags);
    tw_face_reading *readings = calloc(mesh.triangle_count, sizeof *readings);
    tw_status status = tags && readings ? add_mesh(loader, node, &mesh, solid, tags, readings)
                                        : tw_fail_memory(error);
    if (status == TW_OK)
        *fingerprint = tw_fingerprint_mesh(loader->scene, &mesh, tags);
    free(readings);
    free(tags);
    tw_mesh_free(&mesh);
    return status;
}

static tw_status read_thickness(const tw_node *node, tw_solid *solid, tw_error *error)
{
    solid->has_thickness = node != NULL;
    if (!node || (node->kind == TW_NODE_SCALAR && strcmp(node->text, "reference") == 0))
        return TW_OK;
    return tw_node_number(node, "thickness, unless it is `reference`,", TW_THINNEST_BOX_M,
                          THICKEST_M, &solid->thickness_m, error);
}

tw_status tw_load_solid(tw_loader *loader, const tw_node *node)
{
    int index = (int)loader->scene->solids.count;
    tw_solid solid = {0};
    TW_TRY(tw_node_get(node, "mesh") ? load_mesh_solid(loader, node, index, &solid.fingerprint)
                                     : load_box_solid(loader, node, index, &solid.fingerprint));
    TW_TRY(tw_field_text(node, "name", &solid.name, loader->error));
    TW_TRY(read_thickness(tw_node_get(node, "thickness"), &solid, loader->error));
    return TW_ARRAY_PUSH(&loader->scene->solids, solid) ? TW_OK : tw_fail_memory(loader->error);
}
