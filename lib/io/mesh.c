/* Flattening assimp's tree of nodes. Its own PreTransformVertices would merge the objects, and
 * round them to float far from the origin. */
#include "io/mesh_count.h"
#include "io/mesh_import.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <string.h>

/* From here on, a float's steps are a millimetre or more. */
#define COARSE_M 8192.0

#define FBX_UNIT_M 0.01

typedef struct transform {
    tw_vec3 x, y, z, origin; /* where the axes and the origin go */
} transform;

typedef struct flattener {
    const struct aiScene *scene;
    tw_mesh *mesh;
    uint32_t *materials; /* for each of assimp's, 1 + its place in the mesh, or 0 */
    bool coarse;
} flattener;

static tw_vec3 map_direction(const transform *t, tw_vec3 v)
{
    return tw_along(tw_along(tw_scale(t->x, v.x), t->y, v.y), t->z, v.z);
}

static transform descend(const transform *parent, const struct aiMatrix4x4 *m)
{
    return (transform){
        map_direction(parent, (tw_vec3){m->a1, m->b1, m->c1}),
        map_direction(parent, (tw_vec3){m->a2, m->b2, m->c2}),
        map_direction(parent, (tw_vec3){m->a3, m->b3, m->c3}),
        tw_add(parent->origin, map_direction(parent, (tw_vec3){m->a4, m->b4, m->c4})),
    };
}

/* `sizes` has the triangles of each of assimp's meshes, which any number of nodes may use. */
static void count_node(const struct aiNode *node, const size_t *sizes, uint64_t *triangles,
                       size_t *objects)
{
    *objects += node->mNumMeshes > 0;
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        *triangles += sizes[node->mMeshes[i]];
    for (unsigned i = 0; i < node->mNumChildren; i++)
        count_node(node->mChildren[i], sizes, triangles, objects);
}

static tw_status make_room(flattener *f, tw_error *error)
{
    const struct aiScene *scene = f->scene;
    tw_arena *arena = &f->mesh->arena;
    size_t *sizes = tw_arena_alloc(arena, scene->mNumMeshes, sizeof *sizes), objects = 0;
    if (!sizes)
        return tw_fail_memory(error);
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        for (unsigned k = 0; k < scene->mMeshes[i]->mNumFaces; k++)
            sizes[i] += scene->mMeshes[i]->mFaces[k].mNumIndices == 3;
    uint64_t triangles = 0;
    if (scene->mRootNode)
        count_node(scene->mRootNode, sizes, &triangles, &objects);
    if (triangles == 0)
        return tw_fail(error, "it has no faces: export surfaces, not only points or lines");
    TW_TRY(tw_mesh_check_count(triangles, error));

    f->mesh->triangles = tw_arena_alloc(arena, triangles, sizeof(tw_mesh_triangle));
    f->mesh->object_names = tw_arena_alloc(arena, objects, sizeof(char *));
    f->mesh->material_names = tw_arena_alloc(arena, scene->mNumMaterials + 1, sizeof(char *));
    f->materials = tw_arena_alloc(arena, scene->mNumMaterials + 1, sizeof *f->materials);
    if (!f->mesh->triangles || !f->mesh->object_names || !f->mesh->material_names || !f->materials)
        return tw_fail_memory(error);
    return TW_OK;
}

/* False when memory runs out. */
static bool list_material(flattener *f, unsigned index)
{
    tw_mesh *mesh = f->mesh;
    struct aiString name = {0};
    if (index < f->scene->mNumMaterials)
        aiGetMaterialString(f->scene->mMaterials[index], AI_MATKEY_NAME, &name);
    const char *text = strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 ? "" : name.data;
    uint32_t place = 0;
    while (place < mesh->material_count && strcmp(mesh->material_names[place], text) != 0)
        place++;
    if (place == mesh->material_count)
        mesh->material_names[mesh->material_count++] = tw_arena_strdup(&mesh->arena, text);
    f->materials[index] = place + 1;
    return mesh->material_names[place] != NULL;
}

static tw_status add_faces(flattener *f, const struct aiMesh *source, const transform *t,
                           tw_error *error)
{
    tw_mesh *mesh = f->mesh;
    unsigned material = f->scene->mNumMaterials > 0 ? source->mMaterialIndex : 0;
    /* A mirror turns the winding round, and the front must stay the front. */
    bool mirrored = tw_dot(t->x, tw_cross(t->y, t->z)) < 0;
    for (unsigned i = 0; i < source->mNumFaces; i++) {
        if (source->mFaces[i].mNumIndices != 3)
            continue;
        if (!f->materials[material] && !list_material(f, material))
            return tw_fail_memory(error);
        tw_mesh_triangle *triangle = &mesh->triangles[mesh->triangle_count++];
        triangle->object = (uint32_t)mesh->object_count - 1;
        triangle->material = f->materials[material] - 1;
        for (int k = 0; k < 3; k++) {
            struct aiVector3D v =
                source->mVertices[source->mFaces[i].mIndices[mirrored ? 2 - k : k]];
            tw_vec3 offset = map_direction(t, (tw_vec3){v.x, v.y, v.z});
            triangle->corners[k] = tw_add(t->origin, offset);
            if (!isfinite(tw_dot(triangle->corners[k], triangle->corners[k])))
                return tw_fail(error,
                               "object '%s' has a corner that is not a finite number: "
                               "mend its vertices or its transform",
                               mesh->object_names[triangle->object]);
            f->coarse |= tw_dot(offset, offset) > COARSE_M * COARSE_M;
        }
    }
    return TW_OK;
}

static tw_status add_node(flattener *f, const struct aiNode *node, const transform *parent,
                          tw_error *error)
{
    transform t = descend(parent, &node->mTransformation);
    if (node->mNumMeshes > 0) {
        const char *name = tw_arena_strdup(&f->mesh->arena, node->mName.data);
        if (!name)
            return tw_fail_memory(error);
        f->mesh->object_names[f->mesh->object_count++] = name;
    }
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        TW_TRY(add_faces(f, f->scene->mMeshes[node->mMeshes[i]], &t, error));
    for (unsigned i = 0; i < node->mNumChildren; i++)
        TW_TRY(add_node(f, node->mChildren[i], &t, error));
    return TW_OK;
}

/* The unit that an FBX file declares, or 0. */
static double declared_unit_m(const struct aiMetadata *data)
{
    for (unsigned i = 0; data && i < data->mNumProperties; i++) {
        if (strcmp(data->mKeys[i].data, "UnitScaleFactor") != 0)
            continue;
        if (data->mValues[i].mType == AI_FLOAT)
            return FBX_UNIT_M * *(const float *)data->mValues[i].mData;
        if (data->mValues[i].mType == AI_DOUBLE)
            return FBX_UNIT_M * *(const double *)data->mValues[i].mData;
    }
    return 0;
}

static tw_status flatten(const char *path, tw_up_axis up, double scale, tw_run *run, flattener *f,
                         tw_error *error)
{
    transform root = {{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}, {0, 0, 0}};
    if (up == TW_UP_Y) {
        root.y = (tw_vec3){0, 0, scale};
        root.z = (tw_vec3){0, -scale, 0};
    }
    TW_TRY(make_room(f, error));
    TW_TRY(add_node(f, f->scene->mRootNode, &root, error));
    if (f->coarse)
        tw_warn(run,
                "%s: vertices more than %.0f m from their object's origin are read only to a "
                "millimetre or worse: check the scale, or place the object with a transform",
                path, COARSE_M);
    double unit_m = declared_unit_m(f->scene->mMetaData);
    if (scale == 1 && isfinite(unit_m) && unit_m > 0 && fabs(unit_m - 1) > 1e-6)
        tw_warn(run,
                "%s: it declares units of %g m, and is read in metres: if the file is right, "
                "give it 'scale: %g'",
                path, unit_m, unit_m);
    return TW_OK;
}

tw_status tw_mesh_read(const char *path, tw_up_axis up, double scale, tw_run *run, tw_mesh *mesh,
                       tw_error *error)
{
    *mesh = (tw_mesh){0};
    if (!(scale > 0 && isfinite(scale)))
        return tw_fail(error, "%s: its scale must be a number above 0", path);
    TW_TRY(tw_run_will_read(run, path, error));
    flattener f = {.mesh = mesh};
    tw_status status = tw_mesh_import(path, run, &f.scene, error);
    if (status == TW_OK) {
        status = flatten(path, up, scale, run, &f, error);
        aiReleaseImport(f.scene);
    }
    if (status != TW_OK) {
        tw_error_prefix(error, "%s: ", path);
        tw_mesh_free(mesh);
    }
    return status;
}

void tw_mesh_free(tw_mesh *mesh)
{
    tw_arena_free(&mesh->arena);
    *mesh = (tw_mesh){0};
}
