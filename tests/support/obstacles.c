#include "support/obstacles.h"

#include "base/units.h"

#include <thruwall/thruwall.h>

#include <stdio.h>

tw_vec3 placed(placement place, tw_vec3 point)
{
    return tw_add(tw_turn(point, tw_radians(place.yaw_deg)), place.shift);
}

const char *opaque_boxes(const tw_bounds *boxes, size_t count, placement place)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++) {
        tw_vec3 centre = tw_lerp(boxes[i].min, boxes[i].max, 0.5);
        tw_vec3 shift = tw_sub(placed(place, centre), centre);
        tw_vec3 low = tw_add(boxes[i].min, shift), high = tw_add(boxes[i].max, shift);
        text = test_format("%s{name: box%zu, material: opaque, yaw_deg: %g,\n"
                           "  box: {min: [%.9f, %.9f, %.9f], max: [%.9f, %.9f, %.9f]}},\n  ",
                           text, i, place.yaw_deg, low.x, low.y, low.z, high.x, high.y, high.z);
    }
    return text;
}

const char *opaque_soup(const char *name, const tw_mesh *mesh, placement place)
{
    FILE *file = fopen(test_format("%s.obj", name), "w");
    ck_assert_ptr_nonnull(file);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (int k = 0; k < 3; k++) {
            tw_vec3 corner = placed(place, mesh->triangles[i].corners[k]);
            fprintf(file, "v %.6f %.6f %.6f\n", corner.x, corner.y, corner.z);
        }
        fprintf(file, "f %zu %zu %zu\n", 3 * i + 1, 3 * i + 2, 3 * i + 3);
    }
    ck_assert_int_eq(fclose(file), 0);
    return test_format("{name: %s, material: opaque, mesh: %s.obj, up: z},\n  ", name, name);
}

tw_mesh *mesh_of_boxes(const tw_bounds *boxes, size_t count)
{
    tw_mesh *mesh = new_mesh();
    for (size_t i = 0; i < count; i++)
        mesh_box(mesh, boxes[i], 0);
    return mesh;
}

edge_scene open_edge_scene(const char *solids, const char *rest, const char *override)
{
    write_scene("[-70, 0, 70]", "[-71, 0, 70]",
                test_format("settings: {paths: auto}\n"
                            "materials: [{name: opaque, loss_db: %g, absorption: 0},\n"
                            "  {name: leaf, loss_db: %g}, {name: cloth, loss_db: %g}]\n"
                            "solids: [%s]\n%s",
                            OPAQUE_DB, LEAF_DB, CLOTH_DB, solids, rest));
    edge_scene opened;
    opened.scene = open_query("scene.yaml", override, &opened.query);
    return opened;
}

void close_edge_scene(edge_scene *opened)
{
    close_query(opened->scene, &opened->query);
}

losses losses_between(const edge_scene *opened, tw_vec3 source, tw_vec3 listener)
{
    tw_trace_options options = tw_trace_defaults();
    options.time_s = opened->query.pose.time_s;
    options.source_at = (const double[]){source.x, source.y, source.z};
    options.listener_at = (const double[]){listener.x, listener.y, listener.z};
    losses found = {{NAN, NAN, NAN, NAN, NAN, NAN}}, failed = found;
    return tw_trace(opened->scene, opened->query.workspace, &options, found.db, TRACED_OCTAVES,
                    NULL, &test_error) == TW_OK
               ? found
               : failed;
}
