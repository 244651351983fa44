/* Walls as layers. A loop of four runs with boxes and as a mesh, at the origin and 500 km away. */
#include "support/shapes.h"
#include "support/test.h"

static tw_vec3 at(int variant, double x, double y, double z)
{
    return variant & 2 ? POINT(x + 500e3, y - 500e3, z + 1e3) : POINT(x, y, z);
}

static tw_geometry *walls(int variant, const tw_bounds *boxes, const int *materials, size_t count)
{
    tw_bounds *moved = test_alloc(count, sizeof *moved);
    for (size_t i = 0; i < count; i++)
        moved[i] = (tw_bounds){tw_add(at(variant, 0, 0, 0), boxes[i].min),
                               tw_add(at(variant, 0, 0, 0), boxes[i].max)};
    return geometry_of_boxes(moved, materials, count, variant & 1);
}

static const tw_bounds PANES[] = {
    {{1, 0, 0}, {1.006, 4, 4}}, {{2, 0, 0}, {2.006, 4, 4}}, {{3, 0, 0}, {3.006, 4, 4}}};
static const tw_bounds WALL = {{1, 0, 0}, {1.25, 4, 4}};

TEST_LOOP(each_wall_is_a_layer_even_through_the_diagonals_of_its_faces, v, 4)
{
    static const char *const expected[] = {"0:6", "0:6 0:6", "0:6 0:6 0:6"};
    for (size_t count = 1; count <= 3; count++) {
        tw_geometry *g = walls(v, PANES, NULL, count);
        assert_both_ways(g, at(v, 0, 1.3, 2.1), at(v, 4, 1.7, 0.4), expected[count - 1]);
        assert_both_ways(g, at(v, 0, 2, 2), at(v, 4, 2, 2), expected[count - 1]);
        tw_geometry_destroy(g);
    }
}

TEST_LOOP(each_single_face_is_an_open_layer, v, 4)
{
    static const char *const expected[] = {"0:open", "0:open 0:open", "0:open 0:open 0:open"};
    tw_mesh *mesh = new_mesh();
    for (int i = 0; i < 3; i++) {
        mesh_faces(mesh, (tw_bounds){at(v, 1 + 0.1 * i, 0, 0), at(v, 1 + 0.1 * i, 4, 4)}, 0,
                   v & 1 && i > 0 ? FACE_HIGH_X : FACE_LOW_X, 0, false);
        tw_geometry *g = geometry_of_mesh(mesh);
        assert_both_ways(g, at(v, 0, 1.3, 2.1), at(v, 4, 1.7, 0.4), expected[i]);
        assert_both_ways(g, at(v, 0, 2, 2), at(v, 4, 2, 2), expected[i]);
        assert_both_ways(g, at(v, 0, 2, 2), at(v, 1, 2, 2), "");
        tw_geometry_destroy(g);
    }
}

TEST_LOOP(an_oblique_ray_does_not_thicken_a_wall, v, 4)
{
    tw_geometry *g = walls(v, &WALL, NULL, 1);
    assert_both_ways(g, at(v, 0, 0, 1), at(v, 2, 2 * sqrt(3), 1), "0:250");
    tw_geometry_destroy(g);
}

TEST_LOOP(a_ray_through_an_edge_or_a_corner_finds_the_true_thickness, v, 4)
{
    tw_geometry *g = walls(v, &WALL, NULL, 1);
    for (int i = 0; i < 9; i++) {
        int row = i / 3;
        double y = 2 * (i % 3), z = 2 * row, dy = (2 - y) / 4, dz = (2 - z) / 3;
        assert_both_ways(g, at(v, 0, y - dy, z - dz), at(v, 2, y + dy, z + dz), "0:250");
    }
    assert_both_ways(g, at(v, 0, 1, 1), at(v, 2, -1, 1), "");
    tw_geometry_destroy(g);
}

TEST_LOOP(a_seam_is_one_wall_along_it_and_across_it, v, 4)
{
    const tw_bounds quarters[] = {BOX(1, 0, 0, 1.25, 2, 2), BOX(1, 2, 0, 1.25, 4, 2),
                                  BOX(1, 0, 2, 1.25, 2, 4), BOX(1, 2, 2, 1.25, 4, 4)};
    tw_geometry *g = walls(v, quarters, NULL, 4);
    for (int i = 0; i < 3 * 2 * 5 * 5; i++) {
        int depth = i % 3, height = i / 3 % 2, across = i / 6 % 5, up = i / 30;
        tw_vec3 through = at(v, 1 + 0.125 * depth, 2, 1 + height);
        tw_vec3 direction = {1, 0.75 * (across - 2), 0.5 * (up - 2)};
        assert_both_ways(g, tw_sub(through, direction), tw_add(through, direction), "0:250");
    }
    tw_geometry_destroy(g);
}

TEST(a_seam_between_a_box_and_a_mesh_in_float_is_one_wall)
{
    tw_mesh *mesh = new_mesh();
    mesh_box(mesh, BOX(1, 1.1F, 0, 1.25, 4, 4), 0);
    const tw_tag tags[4] = {{1, 0}};
    tw_geometry_builder *builder = tw_geometry_builder_create();
    tw_geometry *g = NULL;
    assert_ok(tw_geometry_add_mesh(builder, mesh, tags, &test_error));
    assert_ok(
        tw_geometry_add_box(builder, BOX(1, 0, 0, 1.25, 1.1, 4), 0, (tw_tag){0}, &test_error));
    assert_ok(tw_geometry_build(builder, &g, &test_error));
    assert_both_ways(g, POINT(0, 1.1, 1), POINT(2, 1.1, 1), "0:250");
    assert_both_ways(g, POINT(0, 1, 1), POINT(2.2, 1.2, 1), "0:250");
    tw_geometry_builder_destroy(builder);
    tw_geometry_destroy(g);
}

TEST_LOOP(a_ray_along_the_floor_or_the_ceiling_meets_only_the_wall, v, 4)
{
    const tw_bounds room[] = {WALL, BOX(-1, 0, -0.2, 5, 4, 0), BOX(-1, 0, 4, 5, 4, 4.2)};
    tw_geometry *g = walls(v, room, (const int[]){0, 1, 1}, 3);
    for (int z = 0; z <= 4; z += 4) {
        assert_both_ways(g, at(v, 0, 1, z), at(v, 3, 2, z), "0:250");
        assert_both_ways(g, at(v, 2, 1, z), at(v, 3, 2, z), "");
    }
    tw_geometry_destroy(g);
}

TEST_LOOP(pieces_of_one_material_merge_whatever_lies_among_them, v, 4)
{
    const tw_bounds pieces[] = {BOX(1, 0, 0, 1.1, 4, 4),     BOX(1.1, 0, 0, 1.2, 4, 4),
                                BOX(1.05, 1, 1, 1.08, 3, 3), BOX(1.15, 0.5, 0, 1.3, 5, 5),
                                BOX(1.3, 0, 0, 1.32, 4, 4),  BOX(1.321, 0, 0, 1.331, 4, 4)};
    tw_geometry *g = walls(v, pieces, (const int[]){0, 0, 1, 0, 2, 2}, 6);
    ck_assert_str_eq(layers_between(g, at(v, 0, 2, 2), at(v, 2, 2.2, 2)), "0:300 1:30 2:20 2:10");
    ck_assert_str_eq(layers_between(g, at(v, 2, 2.2, 2), at(v, 0, 2, 2)), "2:10 2:20 0:300 1:30");
    tw_geometry_destroy(g);
}

TEST_LOOP(an_end_inside_keeps_the_layer_and_an_end_on_the_surface_is_outside, v, 4)
{
    tw_geometry *g = walls(v, &WALL, NULL, 1);
    tw_vec3 inside = at(v, 1.1, 2, 2), before = at(v, 0, 1, 1), behind = at(v, 3, 1, 3);
    tw_vec3 front = at(v, 1, 2, 1), back = at(v, 1.25, 3, 1);
    ck_assert_str_eq(layers_between(g, before, inside), "0:100>");
    ck_assert_str_eq(layers_between(g, inside, before), "<0:100");
    ck_assert_str_eq(layers_between(g, inside, at(v, 1.1, 2.5, 2)), "<0:500>");
    assert_both_ways(g, before, front, "");
    assert_both_ways(g, behind, back, "");
    assert_both_ways(g, before, back, "0:250");
    assert_both_ways(g, front, back, "0:250");
    assert_both_ways(g, front, at(v, 1, 3, 3), "");
    assert_both_ways(g, inside, inside, "");
    assert_both_ways(g, front, front, "");
    tw_geometry_destroy(g);
}
