/* Meshes as people export them: in one object, flipped, doubled and with faces missing. */
#include "support/shapes.h"
#include "support/test.h"

#include "base/random.h"

static const tw_bounds WALL = {{1, 0, 0}, {1.25, 4, 3}}, ROOM = {{0, 0, 0}, {4, 5, 2.5}};
static const tw_vec3 WEST = {-1, 1.3, 1.1}, EAST = {9, 1.9, 1.4}, WITHIN = {2, 2, 1};

static void expect(const tw_mesh *mesh, tw_vec3 from, tw_vec3 to, const char *layers)
{
    tw_geometry *g = geometry_of_mesh(mesh);
    assert_both_ways(g, from, to, layers);
    tw_geometry_destroy(g);
}

/* Seed 0 flips nothing, seed 1 everything, and the others about half. From 3 on they also shuffle
 * the triangles, so that their order gives nothing away. */
static void flip_some(tw_mesh *mesh, int seed)
{
    tw_random random = {(uint64_t)seed};
    for (size_t i = 0; seed > 0 && i < mesh->triangle_count; i++)
        if (seed == 1 || tw_random_bits(&random) & 1)
            flip_triangles(mesh, i, 1);
    for (size_t i = 1; seed >= 3 && i < mesh->triangle_count; i++) {
        tw_mesh_triangle moved = mesh->triangles[i],
                         *other = &mesh->triangles[tw_random_bits(&random) % (i + 1)];
        mesh->triangles[i] = *other;
        *other = moved;
    }
}

TEST_LOOP(welded_blocks_are_one_wall_however_they_are_wound_and_split, seed, 12)
{
    tw_mesh *mesh = new_mesh();
    for (int i = 0; i < 27; i++) {
        int x = i % 3, y = i / 3 % 3, z = i / 9;
        mesh_faces(mesh, BOX(1 + x / 8.0, y, z, 1.125 + x / 8.0, y + 1, z + 1), 0, ALL_FACES, 0,
                   seed >= 6 && i % 2);
    }
    flip_some(mesh, seed % 6);
    expect(mesh, WEST, EAST, "0:375");
    expect(mesh, POINT(0, 1, 1), POINT(2, 1, 1), "0:375");
    expect(mesh, POINT(0, 0, 0), POINT(2, 3, 2.5), "0:375");
}

TEST_LOOP(walls_that_overlap_at_shared_corners_stay_walls, seed, 6)
{
    tw_mesh *mesh = new_mesh();
    for (int i = 0; i < 2; i++) {
        mesh_box(mesh, BOX(3.75 * i, 0, 0, 0.25 + 3.75 * i, 4, 3), 0);
        mesh_box(mesh, BOX(0, 3.75 * i, 0, 4, 0.25 + 3.75 * i, 3), 0);
        mesh_box(mesh, BOX(0, 0, 2.75 * i, 4, 4, 0.25 + 2.75 * i), 0);
    }
    flip_some(mesh, seed);
    expect(mesh, WEST, EAST, "0:250 0:250");
    expect(mesh, WITHIN, POINT(2, 2, 9), "0:250");
}

TEST_LOOP(a_lattice_of_walls_that_abut_and_overlap_keeps_every_wall, seed, 3)
{
    tw_mesh *mesh = new_mesh();
    mesh_faces(mesh, BOX(0, 0, 0, 8, 8, 0), 0, FACE_LOW_Z, 0, false);
    for (int x = 0; x < 8; x += 2) {
        for (int y = 0; y < 8; y += 2) {
            mesh_box(mesh, BOX(x, y, 0, x + 2, y + 0.1, 3), 0);
            mesh_box(mesh, BOX(x, y, 0, x + 0.1, y + 2, 3), 0);
        }
    }
    flip_some(mesh, seed);
    for (int y = 0; y < 8; y += 2)
        expect(mesh, POINT(-1, y + 1, 1), POINT(9, y + 1.5, 2), "0:100 0:100 0:100 0:100");
}

TEST_LOOP(panels_that_meet_at_their_edges_leave_air_between_them, seed, 6)
{
    tw_mesh *mesh = new_mesh();
    for (int i = 0; i < 2; i++) {
        double low = i ? 2 : 0.875, high = low + 0.125;
        mesh_box(mesh, BOX(low, 1, 1, high, 2, 2), 0);
        mesh_box(mesh, BOX(1, low, 1, 2, high, 2), 0);
        mesh_box(mesh, BOX(1, 1, low, 2, 2, high), 0);
    }
    flip_some(mesh, seed);
    expect(mesh, WEST, EAST, "0:125 0:125");
}

TEST_LOOP(doubled_faces_count_once, variant, 4)
{
    for (int sheet = 0; sheet < 2; sheet++) {
        tw_mesh *mesh = new_mesh();
        mesh_faces(mesh, WALL, 0, sheet ? FACE_LOW_X : ALL_FACES, 0, false);
        flip_some(mesh, variant & 1);
        mesh_faces(mesh, WALL, 0, sheet ? FACE_LOW_X : ALL_FACES, 0, variant & 2);
        expect(mesh, WEST, EAST, sheet ? "0:open" : "0:250");
    }
}

TEST_LOOP(a_wall_with_a_face_missing_is_one_layer, index, 6 * 3)
{
    unsigned missing = 1U << index % 6;
    tw_mesh *mesh = new_mesh();
    mesh_faces(mesh, WALL, 0, ALL_FACES & ~missing, 0, false);
    flip_some(mesh, index / 6);
    expect(mesh, WEST, EAST, missing <= FACE_HIGH_X ? "0:open" : "0:250");
}

TEST_LOOP(welded_walls_without_tops_or_bottoms_are_one_across_their_seam, seed, 4)
{
    tw_mesh *mesh = new_mesh();
    for (int i = 0; i < 2; i++)
        mesh_faces(mesh, BOX(1, 2 * i, 0, 1.25, 2 * i + 2, 3), 0,
                   ALL_FACES & ~(FACE_LOW_Z | FACE_HIGH_Z), 0, false);
    flip_some(mesh, seed);
    expect(mesh, POINT(0, 1, 1), POINT(2.25, 3, 1), "0:250");
    expect(mesh, POINT(0, 2, 1), POINT(2.25, 2, 1), "0:250");
}

TEST_LOOP(a_room_of_one_skin_is_sheets_round_air, variant, 6)
{
    tw_mesh *mesh = new_mesh();
    mesh_faces(mesh, ROOM, 0, variant < 2 ? ALL_FACES & ~FACE_HIGH_Z : ALL_FACES, 0, false);
    flip_some(mesh, variant == 3 ? 2 : variant > 0);
    if (variant >= 4)
        mesh_faces(mesh, ROOM, 0, ALL_FACES, 0, variant == 5);
    expect(mesh, WITHIN, POINT(3, 4, 2), "");
    expect(mesh, WITHIN, EAST, "0:open");
    expect(mesh, WITHIN, POINT(-2, -2, 1), "0:open");
    expect(mesh, WEST, EAST, "0:open 0:open");
}

TEST(a_thick_skin_that_faces_outward_is_a_block_unless_it_has_a_partition)
{
    tw_mesh *mesh = new_mesh();
    mesh_box(mesh, ROOM, 0);
    expect(mesh, WEST, EAST, "0:4000");
    mesh_faces(mesh, BOX(4, 0, 0, 8, 5, 2.5), 0, ALL_FACES & ~FACE_LOW_X, 0, false);
    expect(mesh, WEST, EAST, "0:open 0:open 0:open");
}

TEST_LOOP(inner_and_outer_skins_are_a_hollow_shell, index, 12)
{
    tw_mesh *mesh = new_mesh();
    tw_bounds inner = index < 6 ? ROOM : BOX(1.5, 1.25, 0.75, 2.25, 2.25, 1.5);
    tw_vec3 skin = {0.02, 0.02, 0.02};
    mesh_box(mesh, inner, 0);
    flip_some(mesh, index % 2);
    mesh_box(mesh, (tw_bounds){tw_sub(inner.min, skin), tw_add(inner.max, skin)}, 0);
    flip_some(mesh, index / 2 % 3);
    mesh_box(mesh, BOX(1.6, 1.3, 0.8, 1.7, 2.2, 1.4), 1);
    expect(mesh, WEST, EAST, "0:20 1:100 0:20");
    expect(mesh, WITHIN, EAST, "0:20");
    expect(mesh, WITHIN, POINT(2.1, 2.1, 1.2), "");
}

TEST(a_wall_painted_on_one_side_is_of_its_main_material)
{
    tw_mesh *mesh = new_mesh();
    mesh_faces(mesh, WALL, 0, FACE_LOW_X, 1, false);
    mesh_faces(mesh, WALL, 0, ALL_FACES & ~FACE_LOW_X, 2, false);
    expect(mesh, WEST, EAST, "2:250");
}

TEST(a_bent_sheet_is_two_layers_across_its_corner)
{
    tw_mesh *mesh = new_mesh();
    mesh_faces(mesh, ROOM, 0, FACE_LOW_X | FACE_LOW_Z, 0, false);
    expect(mesh, POINT(-1, 1, 1.2), POINT(1.2, 1, -1), "0:open 0:open");
}
