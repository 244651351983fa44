/* The edges that are found in boxes and soups. The expected ones are counted by hand. */
#include "geometry/edges/obstacles.h"
#include "support/obstacles.h"

typedef struct census {
    size_t edges, knives;
    double length_m, turn_m; /* the second is the integral of the turn along the edges */
} census;

static census census_of(const char *solids)
{
    edge_scene opened = open_edge_scene(solids, "", NULL);
    const tw_obstacles *obstacles = opened.scene->obstacles;
    census found = {obstacles->fixed_count, 0, 0, 0};
    for (const tw_edge *edge = obstacles->edges.items; edge < obstacles->edges.items + found.edges;
         edge++) {
        found.knives += tw_is_knife(edge);
        found.length_m += edge->length_m;
        found.turn_m += edge->length_m * (edge->open_rad - TW_PI);
    }
    close_edge_scene(&opened);
    return found;
}

/* Each edge may be short of its corners by a few millimetres. */
static void assert_square_edges(const char *solids, size_t edges, double length_m)
{
    census found = census_of(solids);
    ck_assert_uint_eq(found.edges, edges);
    assert_near(found.length_m, length_m, 0.005 * (double)edges);
    assert_near(found.turn_m / found.length_m, TW_PI / 2, 1e-3);
}

static const placement placements[] = {
    {0, {0, 0, 0}}, {30, {3.7, -1.9, 0.6}}, {-71, {1000, -1000, 30}}};

/* Ways to draw one block of 2 by 3 by 1 m. */
static const struct {
    size_t count;
    tw_bounds boxes[3];
} blocks[] = {
    {1, {{{0, 0, 0}, {2, 3, 1}}}},
    {2, {{{0, 0, 0}, {0.8, 3, 1}}, {{0.8, 0, 0}, {2, 3, 1}}}},                     /* abutting */
    {2, {{{0, 0, 0}, {2, 2, 1}}, {{0, 1, 0}, {2, 3, 1}}}},                         /* overlapping */
    {2, {{{0, 0, 0}, {2, 3, 0.4}}, {{0, 0, 0.4}, {2, 3, 1}}}},                     /* stacked */
    {2, {{{0, 0, 0}, {2, 3, 1}}, {{0.5, 0.5, 0.2}, {1.5, 2.5, 0.8}}}},             /* one buried */
    {2, {{{0, 0, 0}, {2, 3, 1}}, {{0, 0, 0}, {2, 3, 1}}}},                         /* drawn twice */
    {3, {{{0, 0, 0}, {1, 3, 1}}, {{1, 0, 0}, {2, 1, 1}}, {{1, 1, 0}, {2, 3, 1}}}}, /* a T */
};

TEST_LOOP(a_block_has_twelve_edges_however_it_is_drawn, i, TW_COUNT(blocks))
{
    tw_mesh *mesh = mesh_of_boxes(blocks[i].boxes, blocks[i].count);
    for (size_t k = 0; k < TW_COUNT(placements); k++) {
        assert_square_edges(opaque_boxes(blocks[i].boxes, blocks[i].count, placements[k]), 12, 24);
        assert_square_edges(opaque_soup("block", mesh, placements[k]), 12, 24);
    }
}

TEST(winding_changes_nothing)
{
    tw_mesh *mesh = mesh_of_boxes(blocks[0].boxes, 1);
    flip_triangles(mesh, 0, 5);
    assert_square_edges(opaque_soup("some", mesh, ASKEW), 12, 24);
    flip_triangles(mesh, 5, 7);
    assert_square_edges(opaque_soup("all", mesh, ASKEW), 12, 24);
}

TEST(t_junctions_change_nothing)
{
    tw_mesh *mesh = new_mesh();
    mesh_faces(mesh, BOX(0, 0, 0, 2, 3, 1), 0, ALL_FACES & ~FACE_HIGH_Z, 0, false);
    mesh_faces(mesh, BOX(0, 0, 0, 0.7, 3, 1), 0, FACE_HIGH_Z, 0, false);
    mesh_faces(mesh, BOX(0.7, 0, 0, 2, 1.1, 1), 0, FACE_HIGH_Z, 0, true);
    mesh_faces(mesh, BOX(0.7, 1.1, 0, 2, 3, 1), 0, FACE_HIGH_Z, 0, false);
    assert_square_edges(opaque_soup("block", mesh, ASKEW), 12, 24);
}

/* The upper box keeps its top and its uprights. Its foot is a concave corner. */
TEST(a_box_on_another_has_no_edges_at_its_foot)
{
    const tw_bounds boxes[] = {BOX(0, 0, 0, 3, 3, 1), BOX(1, 1, 1, 2, 2, 2)};
    assert_square_edges(opaque_boxes(boxes, 2, ASKEW), 12 + 8, 28 + 8);
}

/* What is inside the other box is cut from each of the bar's four long edges. */
TEST(an_edge_stops_where_it_enters_a_solid)
{
    const tw_bounds boxes[] = {BOX(0, 0, 0, 2, 2, 2), BOX(-1, 0.5, 0.5, 3, 1.5, 1.5)};
    assert_square_edges(opaque_boxes(boxes, 2, ASKEW), 12 + 16, 24 + 16);
    assert_square_edges(opaque_soup("both", mesh_of_boxes(boxes, 2), ASKEW), 12 + 16, 24 + 16);
}

TEST(each_end_of_a_thin_wall_is_one_thick_edge)
{
    census found = census_of(opaque_boxes(&BOX(0, 0, 0, 0.05, 3, 2), 1, ASKEW));
    ck_assert_uint_eq(found.edges, 4);
    ck_assert_uint_eq(found.knives, 4);
    assert_near(found.length_m, 10, 0.02);
}

TEST(a_reveal_is_a_thick_edge_unless_a_pane_stands_in_it)
{
    const tw_bounds boxes[] = {BOX(0, 0, 0, 0.2, 1, 3), BOX(0, 2, 0, 0.2, 3, 3),
                               BOX(0, 1, 0, 0.2, 2, 1), BOX(0, 1, 2, 0.2, 2, 3),
                               BOX(0.1, 1, 1, 0.106, 2, 2)};
    ck_assert_uint_eq(census_of(opaque_boxes(boxes, 4, ASKEW)).knives, 4 + 4);
    ck_assert_uint_eq(census_of(opaque_boxes(boxes, 5, ASKEW)).knives, 4);
}

TEST(a_sheet_has_a_knife_edge_on_each_side_and_none_on_its_diagonal)
{
    tw_mesh *mesh = new_mesh();
    mesh_faces(mesh, BOX(0, 0, 0, 1, 3, 2), 0, FACE_LOW_X, 0, false);
    census found = census_of(opaque_soup("sheet", mesh, ASKEW));
    ck_assert_uint_eq(found.edges, 4);
    assert_near(found.length_m, 10, 0.02);
    assert_near(found.turn_m, 10 * TW_PI, 0.1);
}

static tw_mesh *column(int sides, double radius_m, double height_m)
{
    tw_mesh *mesh = new_mesh();
    const tw_vec3 foot = {0, 0, 0}, top = {0, 0, height_m};
    for (int i = 0; i < sides; i++) {
        tw_vec3 a = tw_turn(POINT(radius_m, 0, 0), 2 * TW_PI * i / sides);
        tw_vec3 b = tw_turn(POINT(radius_m, 0, 0), 2 * TW_PI * (i + 1) / sides);
        const tw_vec3 triangles[4][3] = {{a, b, tw_add(b, top)},
                                         {a, tw_add(b, top), tw_add(a, top)},
                                         {foot, b, a},
                                         {top, tw_add(a, top), tw_add(b, top)}};
        for (int k = 0; k < 12; k++)
            mesh->triangles[mesh->triangle_count + k / 3].corners[k % 3] = triangles[k / 3][k % 3];
        mesh->triangle_count += 4;
    }
    return mesh;
}

TEST(a_round_column_has_a_few_upright_edges_that_make_one_whole_turn)
{
    enum { SIDES = 32, HEIGHT_M = 6 };
    edge_scene opened =
        open_edge_scene(opaque_soup("column", column(SIDES, 0.25, HEIGHT_M), ASKEW), "", NULL);
    const tw_edges *edges = &opened.scene->obstacles->edges;
    double turn_rad = 0;
    int uprights = 0;
    for (const tw_edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (fabs(edge->along.z) > 0.99) {
            assert_near(edge->length_m, HEIGHT_M, 0.01);
            turn_rad += edge->open_rad - TW_PI;
            uprights++;
        }
    assert_near(turn_rad, 2 * TW_PI, 0.01);
    ck_assert_int_le(uprights, SIDES / 3);
    close_edge_scene(&opened);
}

TEST(slender_rods_that_stand_free_are_left_out)
{
    const tw_bounds boxes[] = {BOX(0, 0, 0, 2, 3, 1), BOX(0.5, 1, 1, 0.53, 1.03, 2),
                               BOX(4, 0, 0, 4.04, 0.04, 2)};
    assert_square_edges(opaque_boxes(boxes, 3, ASKEW), 12, 24);
}

TEST(a_tiny_thing_on_a_table_casts_no_shadow)
{
    const tw_bounds boxes[] = {BOX(-1, -1, 0, 1, 1, 0.75), BOX(0, 0, 0.75, 0.06, 0.06, 0.81)};
    double loss_db[2];
    for (size_t i = 0; i < 2; i++) {
        edge_scene opened = open_edge_scene(opaque_boxes(boxes, i + 1, IN_PLACE), "", NULL);
        loss_db[i] =
            losses_between(&opened, POINT(-0.5, 0.03, 0.78), POINT(3, 0.03, 0.8)).db[AT_500];
        close_edge_scene(&opened);
    }
    assert_near(loss_db[1], loss_db[0], 1);
}

/* Leaks. Each scene is airtight, so nothing may be louder than one layer of its walls. */

static void assert_airtight(const char *solids, placement place, const tw_vec3 *inside,
                            size_t inside_count)
{
    static const tw_vec3 outside[] = {{-1.5, 1.4, 1.3}, {-0.6, -2, 0.4}, {-0.3, 2.6, 2.2},
                                      {-2, 5, 4},       {-0.4, 1, 1},    {-3, -3, -2}};
    edge_scene opened = open_edge_scene(solids, "", NULL);
    for (size_t i = 0; i < inside_count * TW_COUNT(outside); i++) {
        tw_vec3 a = placed(place, inside[i % inside_count]);
        tw_vec3 b = placed(place, outside[i / inside_count]);
        ck_assert_double_ge(losses_between(&opened, a, b).db[AT_125], OPAQUE_DB - 1);
        ck_assert_double_ge(losses_between(&opened, b, a).db[AT_125], OPAQUE_DB - 1);
    }
    close_edge_scene(&opened);
}

static const tw_vec3 indoors[] = {{2, 1.5, 1.2}, {0.4, 0.3, 0.2}, {0.5, 2.8, 2.3}, {3.5, 0.5, 2}};

/* A wall at x = 0 with a hole of 1 by 1 m, and room for what fills that. */
#define HOLED_WALL                                                                                 \
    BOX(0, -50, -50, 0.24, 1, 50), BOX(0, 2, -50, 0.24, 50, 50), BOX(0, 1, -50, 0.24, 2, 1),       \
        BOX(0, 1, 2, 0.24, 2, 50)

/* The wall's own rim is 50 m away, and sound does come round that. */
#define BACK_OF_THE_WORLD                                                                          \
    BOX(0, -51, -51, 51, -50, 51), BOX(0, 50, -51, 51, 51, 51), BOX(0, -50, -51, 51, 50, -50),     \
        BOX(0, -50, 50, 51, 50, 51), BOX(50, -50, -50, 51, 50, 50)

TEST_LOOP(a_pane_in_a_reveal_does_not_leak, i, TW_COUNT(placements))
{
    const tw_bounds boxes[] = {HOLED_WALL, BACK_OF_THE_WORLD, BOX(0.1, 1, 1, 0.106, 2, 2)};
    assert_airtight(opaque_boxes(boxes, TW_COUNT(boxes), placements[i]), placements[i], indoors,
                    TW_COUNT(indoors));
}

TEST_LOOP(a_slender_frame_that_seals_is_kept, i, TW_COUNT(placements))
{
    const tw_bounds boxes[] = {HOLED_WALL,
                               BACK_OF_THE_WORLD,
                               BOX(0.08, 1, 1, 0.12, 1.04, 2),
                               BOX(0.08, 1.96, 1, 0.12, 2, 2),
                               BOX(0.08, 1.04, 1, 0.12, 1.96, 1.04),
                               BOX(0.08, 1.04, 1.96, 0.12, 1.96, 2),
                               BOX(0.097, 1.04, 1.04, 0.103, 1.96, 1.96)};
    assert_airtight(opaque_boxes(boxes, TW_COUNT(boxes), placements[i]), placements[i], indoors,
                    TW_COUNT(indoors));
}

/* Six slabs that abut, and a cupboard against two of them. */
static const tw_bounds room[] = {
    {{-0.1, -0.1, -0.1}, {4.1, 3.1, 0}}, {{-0.1, -0.1, 2.5}, {4.1, 3.1, 2.6}},
    {{-0.1, -0.1, 0}, {0, 3.1, 2.5}},    {{4, -0.1, 0}, {4.1, 3.1, 2.5}},
    {{0, -0.1, 0}, {4, 0, 2.5}},         {{0, 3, 0}, {4, 3.1, 2.5}},
    {{0, 1, 0}, {0.6, 2, 1.8}}};

TEST_LOOP(a_sealed_room_passes_nothing_but_its_walls, i, TW_COUNT(placements))
{
    assert_airtight(opaque_boxes(room, TW_COUNT(room), placements[i]), placements[i], indoors,
                    TW_COUNT(indoors));
    assert_airtight(opaque_soup("room", mesh_of_boxes(room, TW_COUNT(room)), placements[i]),
                    placements[i], indoors, TW_COUNT(indoors));
}

static const double hairlines_m[] = {1e-5, 1e-4, 1e-3};

TEST_LOOP(hairline_gaps_in_a_mesh_do_not_leak, i, TW_COUNT(hairlines_m))
{
    tw_mesh *mesh = new_mesh();
    for (size_t k = 0; k < TW_COUNT(room); k++)
        mesh_box(mesh, tw_bounds_widened(room[k], -hairlines_m[i] / 2), 0);
    assert_airtight(opaque_soup("room", mesh, ASKEW), ASKEW, indoors, TW_COUNT(indoors));
}

/* It touches nothing but the panes' rims, over a small share of its area. */
TEST(a_glazing_bar_between_two_panes_is_kept)
{
    const tw_bounds boxes[] = {HOLED_WALL, BACK_OF_THE_WORLD, BOX(0.08, 1.48, 1, 0.12, 1.52, 2),
                               BOX(0.085, 1, 1, 0.089, 1.48, 2), BOX(0.085, 1.52, 1, 0.089, 2, 2)};
    assert_airtight(opaque_boxes(boxes, TW_COUNT(boxes), ASKEW), ASKEW, indoors, TW_COUNT(indoors));
}
