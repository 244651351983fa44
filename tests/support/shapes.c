#include "support/shapes.h"

#include "support/test.h"

enum { MESH_ROOM = 4096, MATERIALS = 4 };

tw_mesh *new_mesh(void)
{
    tw_mesh *mesh = test_alloc(1, sizeof *mesh);
    mesh->triangles = test_alloc(MESH_ROOM, sizeof *mesh->triangles);
    mesh->object_count = 1;
    mesh->material_count = MATERIALS;
    return mesh;
}

static tw_vec3 corner_of(tw_bounds box, double yaw_rad, int bits)
{
    tw_vec3 corner = {bits & 1 ? box.max.x : box.min.x, bits & 2 ? box.max.y : box.min.y,
                      bits & 4 ? box.max.z : box.min.z};
    tw_vec3 centre = tw_lerp(box.min, box.max, 0.5);
    return yaw_rad == 0 ? corner : tw_add(centre, tw_turn(tw_sub(corner, centre), yaw_rad));
}

void mesh_faces(tw_mesh *mesh, tw_bounds box, double yaw_rad, unsigned faces, uint32_t material,
                bool other_diagonal)
{
    static const int quads[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    ck_assert_uint_le(mesh->triangle_count + 12, MESH_ROOM);
    for (int half = 0; half < 12; half++) {
        if (!(faces >> (half / 2) & 1))
            continue;
        tw_mesh_triangle *triangle = &mesh->triangles[mesh->triangle_count++];
        triangle->material = material;
        for (int k = 0; k < 3; k++)
            triangle->corners[k] =
                corner_of(box, yaw_rad, quads[half / 2][(2 * half + k + other_diagonal) % 4]);
    }
}

void mesh_box(tw_mesh *mesh, tw_bounds box, uint32_t material)
{
    mesh_faces(mesh, box, 0, ALL_FACES, material, false);
}

void flip_triangles(tw_mesh *mesh, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        tw_vec3 *corners = mesh->triangles[i].corners, swapped = corners[1];
        corners[1] = corners[2];
        corners[2] = swapped;
    }
}

static tw_geometry *finish(tw_geometry_builder *builder)
{
    tw_geometry *geometry = NULL;
    assert_ok(tw_geometry_build(builder, &geometry, &test_error));
    tw_geometry_builder_destroy(builder);
    return geometry;
}

tw_geometry *geometry_of_mesh(const tw_mesh *mesh)
{
    static const tw_tag tags[MATERIALS] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}};
    tw_geometry_builder *builder = tw_geometry_builder_create();
    assert_ok(tw_geometry_add_mesh(builder, mesh, tags, &test_error));
    return finish(builder);
}

tw_geometry *geometry_of_boxes(const tw_bounds *boxes, const int *materials, size_t count,
                               bool as_mesh)
{
    if (as_mesh) {
        tw_mesh *mesh = new_mesh();
        for (size_t i = 0; i < count; i++)
            mesh_box(mesh, boxes[i], materials ? (uint32_t)materials[i] : 0);
        return geometry_of_mesh(mesh);
    }
    tw_geometry_builder *builder = tw_geometry_builder_create();
    for (size_t i = 0; i < count; i++) {
        int material = materials ? materials[i] : 0;
        assert_ok(
            tw_geometry_add_box(builder, boxes[i], 0, (tw_tag){material, material}, &test_error));
    }
    return finish(builder);
}

tw_caster *test_caster(void)
{
    static tw_caster *caster;
    if (!caster)
        caster = tw_caster_create();
    return caster;
}

const char *layers_between(const tw_geometry *geometry, tw_vec3 from, tw_vec3 to)
{
    tw_ray *ray = NULL;
    assert_ok(tw_geometry_cast(geometry, test_caster(), from, &to, 1, NULL, &ray, &test_error));
    tw_layer *layers = test_alloc(ray->count + 1, sizeof *layers);
    const char *text = "";
    for (size_t i = 0, count = tw_find_layers(ray, layers); i < count; i++)
        text = test_format(
            "%s%s%s%d:%s%s", text, i ? " " : "", layers[i].starts_inside ? "<" : "",
            layers[i].tag.material,
            layers[i].open ? "open" : test_format("%g", round(layers[i].thickness_m * 1e6) / 1000),
            layers[i].ends_inside ? ">" : "");
    return text;
}
