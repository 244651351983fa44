#include "scene/loader.h"

#include "base/file.h"
#include "material/predict.h"

#include <math.h>

#define CENTIMETRES_IN_METRE 100.0

/* Subtracted from 0, so that no -0 comes to turn an azimuth of 180 into -180. */
static double opposite(double value)
{
    return 0 - value;
}

tw_vec3 tw_point_from_coordinates(tw_coordinates coordinates, tw_vec3 point)
{
    if (coordinates == TW_COORDINATES_UNREAL)
        return (tw_vec3){point.x / CENTIMETRES_IN_METRE, opposite(point.y) / CENTIMETRES_IN_METRE,
                         point.z / CENTIMETRES_IN_METRE};
    return coordinates == TW_COORDINATES_UNITY ? (tw_vec3){point.z, opposite(point.x), point.y}
                                               : point;
}

double tw_yaw_from_coordinates(tw_coordinates coordinates, double yaw_deg)
{
    return coordinates == TW_COORDINATES_Z_UP ? yaw_deg : opposite(yaw_deg);
}

tw_status tw_load_filename(tw_loader *loader, const tw_node *node, const char *name,
                           const char **path)
{
    TW_TRY(tw_node_text(node, name, path, loader->error));
    *path = tw_filename_join(&loader->scene->arena, loader->folder, *path);
    return *path ? TW_OK : tw_fail_memory(loader->error);
}

tw_status tw_load_audio_filename(tw_loader *loader, const tw_node *node, const char *name,
                                 const char **path)
{
    TW_TRY(tw_load_filename(loader, node, name, path));
    if (!tw_file_exists(*path))
        return tw_fail_at(node, loader->error,
                          "there is no audio file %s; paths are relative to the scene file", *path);
    return tw_run_will_read(loader->run, *path, loader->error);
}

tw_status tw_load_box(tw_loader *loader, const tw_node *node, tw_bounds *box)
{
    tw_error *error = loader->error;
    TW_TRY(tw_expect_map(node, "a box", TW_NAMES("min", "max"), 2, error));
    TW_TRY(tw_node_point(tw_node_get(node, "min"), "min", TW_FARTHEST_M, &box->min, error));
    TW_TRY(tw_node_point(tw_node_get(node, "max"), "max", TW_FARTHEST_M, &box->max, error));
    tw_vec3 size = tw_sub(box->max, box->min);
    const char *flat_axis = size.x <= 0 ? "x" : size.y <= 0 ? "y" : size.z <= 0 ? "z" : NULL;
    if (flat_axis)
        return tw_fail_at(node, error, "a box's max must be above its min, and in %s it is not",
                          flat_axis);
    /* An axis that is turned round swaps its ends. */
    tw_vec3 a = tw_point_from_coordinates(loader->coordinates, box->min),
            b = tw_point_from_coordinates(loader->coordinates, box->max);
    *box = (tw_bounds){{a.x, fmin(a.y, b.y), a.z}, {b.x, fmax(a.y, b.y), b.z}};
    return TW_OK;
}

tw_status tw_load_yaw(tw_loader *loader, const tw_node *map, double *yaw_deg)
{
    double written_deg = 0;
    TW_TRY(tw_field_number(map, "yaw_deg", -TW_LARGEST_ANGLE_DEG, TW_LARGEST_ANGLE_DEG,
                           &written_deg, loader->error));
    *yaw_deg = tw_yaw_from_coordinates(loader->coordinates, written_deg);
    return TW_OK;
}

tw_status tw_load_material_index(tw_loader *loader, const tw_node *node, int *index)
{
    tw_scene *scene = loader->scene;
    const char *name;
    const tw_material *material;
    TW_TRY(tw_node_text(node, "material", &name, loader->error));
    TW_TRY_AT(node, loader->error, tw_library_find(scene->library, name, &material, loader->error));
    tw_warn_if_ideal(material, loader->run);

    size_t place = scene->materials.count;
    if (!tw_index_find(&loader->material_indices, material->spec.name, &place) &&
        !(tw_index_add(&loader->material_indices, material->spec.name, place) &&
          TW_ARRAY_PUSH(&scene->materials, material)))
        return tw_fail_memory(loader->error);
    *index = (int)place;
    return TW_OK;
}
