#include "support/shapes.h"
#include "support/test.h"

#include "base/random.h"

#include <glob.h>

enum { BOXES = 40, BUNDLES = 6 };

static tw_vec3 random_point(tw_random *random, double low, double high)
{
    double x = tw_random_between(random, low, high), y = tw_random_between(random, low, high);
    return POINT(x, y, tw_random_between(random, low, high));
}

/* The fractions of the line from `from` to `to` that are inside a box; empty if [0] >= [1]. */
static void slabs(tw_bounds box, double yaw_rad, tw_vec3 from, tw_vec3 to, double shares[2])
{
    tw_vec3 centre = tw_lerp(box.min, box.max, 0.5), half = tw_sub(box.max, centre);
    tw_vec3 p = tw_turn(tw_sub(from, centre), -yaw_rad), d = tw_turn(tw_sub(to, from), -yaw_rad);
    const double axes[3][3] = {{p.x, d.x, half.x}, {p.y, d.y, half.y}, {p.z, d.z, half.z}};
    shares[0] = 0, shares[1] = 1;
    for (int k = 0; k < 3; k++) {
        double a = (-axes[k][2] - axes[k][0]) / axes[k][1],
               b = (axes[k][2] - axes[k][0]) / axes[k][1];
        shares[0] = fmax(shares[0], fmin(a, b));
        shares[1] = fmin(shares[1], fmax(a, b));
    }
}

static size_t check_ray(const tw_ray *ray, const tw_bounds *boxes, const double *yaws, tw_vec3 from,
                        tw_vec3 to)
{
    size_t expected = 0;
    for (int b = 0; b < BOXES; b++) {
        double shares[2];
        slabs(boxes[b], yaws[b], from, to, shares);
        expected += shares[0] < shares[1];
        for (size_t k = 0; k < ray->count; k++) {
            const tw_crossing *c = &ray->crossings[k];
            if (c->tag.solid != b)
                continue;
            /* A ray within the nudge of an edge may be given the face round the corner. */
            assert_near(c->entry_m, shares[0] * tw_distance(from, to), 1e-3);
            assert_near(c->exit_m, shares[1] * tw_distance(from, to), 1e-3);
            ck_assert_uint_eq(c->flags, (shares[0] == 0 ? TW_CROSSING_STARTS_INSIDE : 0) |
                                            (shares[1] == 1 ? TW_CROSSING_ENDS_INSIDE : 0));
            ck_assert(tw_dot(c->entry_normal, ray->direction) < 0 &&
                      tw_dot(c->exit_normal, ray->direction) > 0 &&
                      (k == 0 || c[-1].entry_m <= c->entry_m));
        }
    }
    ck_assert_uint_eq(ray->count, expected);
    return expected;
}

TEST_LOOP(bundles_agree_with_trying_every_box, seed, 16)
{
    tw_random random = {(uint64_t)seed};
    tw_vec3 site = seed & 2 ? POINT(500e3, 500e3, 0) : POINT(0, 0, 0);
    tw_bounds boxes[BOXES];
    double yaws[BOXES];
    tw_geometry_builder *builder = tw_geometry_builder_create();
    for (int b = 0; b < BOXES; b++) {
        tw_vec3 min = tw_add(site, random_point(&random, 0, 6)), size = random_point(&random, 1, 4);
        size.x = tw_random_between(&random, 0.005, 0.45);
        boxes[b] = (tw_bounds){min, tw_add(min, size)};
        yaws[b] = tw_random_between(&random, 0, 7);
        const tw_tag tags[4] = {{b, b}};
        tw_mesh *mesh = new_mesh();
        mesh_faces(mesh, boxes[b], yaws[b], ALL_FACES, 0, false);
        flip_triangles(mesh, 0, (size_t)b % 13);
        assert_ok(seed & 1 ? tw_geometry_add_mesh(builder, mesh, tags, &test_error)
                           : tw_geometry_add_box(builder, boxes[b], yaws[b], tags[0], &test_error));
    }
    tw_geometry *g = NULL;
    assert_ok(tw_geometry_build(builder, &g, &test_error));
    size_t crossings = 0;
    for (int bundle = 0; bundle < BUNDLES; bundle++) {
        tw_vec3 from = bundle < 2 ? tw_lerp(boxes[bundle].min, boxes[bundle].max, 0.5)
                                  : tw_add(site, random_point(&random, -1, 8));
        tw_vec3 target = tw_add(site, random_point(&random, 0, 7)), ends[13];
        for (size_t i = 0; i < TW_COUNT(ends); i++)
            ends[i] = tw_along(target, random_point(&random, -1, 1), bundle % 2 ? 0.3 : 6);
        tw_ray *rays = NULL;
        assert_ok(tw_geometry_cast(g, test_caster(), from, ends, 13, NULL, &rays, &test_error));
        for (size_t i = 0; i < TW_COUNT(ends); i++)
            crossings += check_ray(&rays[i], boxes, yaws, from, ends[i]);
    }
    ck_assert_uint_gt(crossings, 50);
    tw_geometry_builder_destroy(builder);
    tw_geometry_destroy(g);
}

TEST(thousands_of_crossings_fit_and_too_many_are_an_error)
{
    enum { SHEETS = 3000 };
    tw_bounds *sheets = test_alloc(SHEETS, sizeof *sheets);
    for (int i = 0; i < SHEETS; i++)
        sheets[i] = BOX(i, 0, 0, i + 0.5, 2, 2);
    tw_geometry *g = geometry_of_boxes(sheets, NULL, SHEETS, false);
    tw_vec3 from = {-1, 1, 1}, ends[TW_MAX_RAYS + 1];
    for (size_t i = 0; i < TW_COUNT(ends); i++)
        ends[i] = POINT(SHEETS, 1, 1);
    tw_ray *rays = NULL;
    assert_bad_input(tw_geometry_cast(g, test_caster(), from, ends, 256, NULL, &rays, &test_error),
                     "more than 65536");
    assert_bad_input(tw_geometry_cast(g, test_caster(), from, ends, 257, NULL, &rays, &test_error),
                     "too many");
    assert_ok(tw_geometry_cast(g, test_caster(), from, ends, 13, NULL, &rays, &test_error));
    ck_assert_uint_eq(rays[12].count, SHEETS);
    for (int i = 0; i < SHEETS; i++)
        assert_near(rays[12].crossings[i].entry_m, i + 1, 1e-9);

    glob_t threads;
    ck_assert_int_eq(glob("/proc/self/task/*", 0, NULL, &threads), 0);
    ck_assert_uint_eq(threads.gl_pathc, 1);
    globfree(&threads);
    tw_geometry_destroy(g);
}

TEST(an_empty_geometry_blocks_nothing_and_bad_shapes_are_refused)
{
    tw_geometry_builder *b = tw_geometry_builder_create();
    const tw_tag tags[4] = {{0}};
    assert_bad_input(tw_geometry_add_box(b, BOX(0, 0, 0, 0, 1, 1), 0, tags[0], &test_error),
                     "exceed");
    assert_bad_input(tw_geometry_add_box(b, BOX(0, 0, 0, NAN, 1, 1), 0, tags[0], &test_error),
                     "within");
    tw_mesh *specks = new_mesh();
    specks->triangle_count = 2;
    assert_bad_input(tw_geometry_add_mesh(b, specks, tags, &test_error), "has an area");
    tw_geometry *g = NULL;
    assert_ok(tw_geometry_build(b, &g, &test_error));
    tw_bounds bounds;
    ck_assert(!tw_geometry_bounds(g, &bounds));
    assert_both_ways(g, POINT(0, 0, 0), POINT(1, 1, 1), "");
    tw_geometry_builder_destroy(b);
    tw_geometry_destroy(g);
}

/* A floor in two pieces that meet at x = 2, and a wall that stands on it. */
static tw_geometry *floor_and_wall(bool as_mesh)
{
    const tw_bounds boxes[] = {BOX(0, 0, -0.2, 2, 4, 0), BOX(2, 0, -0.2, 4, 4, 0),
                               BOX(3, 0, 0, 3.1, 4, 3)};
    return geometry_of_boxes(boxes, (const int[]){1, 1, 2}, 3, as_mesh);
}

TEST_LOOP(a_point_sees_the_air_or_the_solid_that_it_is_in, as_mesh, 2)
{
    tw_geometry *g = floor_and_wall(as_mesh);
    const tw_vec3 points[] = {{1, 1, 1}, {1, 1, -0.1}, {3.5, 1, 1}, {1, 1, 0}};
    const tw_ignored wall = {(const int[]){2}, 1};
    bool seen[4];
    assert_ok(
        tw_geometry_sees(g, test_caster(), POINT(1, 2, 1), points, 4, NULL, seen, &test_error));
    ck_assert(seen[0] && !seen[1] && !seen[2] && seen[3]);
    assert_ok(
        tw_geometry_sees(g, test_caster(), POINT(1, 2, 1), points, 4, &wall, seen, &test_error));
    ck_assert(seen[0] && !seen[1] && seen[2]);
    assert_ok(
        tw_geometry_sees(g, test_caster(), POINT(1, 2, -0.1), points, 4, NULL, seen, &test_error));
    ck_assert(!seen[0] && seen[1] && !seen[2]);
    tw_geometry_destroy(g);
}

TEST_LOOP(a_point_knows_its_solid_and_its_nearest_exit, index, 2 * 8)
{
    static const struct {
        tw_vec3 point;
        int solid; /* 0 for none */
        tw_nearest_exit nearest;
    } cases[] = {
        {{1, 1, 1}, 0, {false, {0, 0, 0}, 0}},
        {{1, 1, 0}, 0, {true, {0, 0, 1}, 0}},
        {{1, 1, -0.05}, 1, {true, {0, 0, 1}, 0.05}},
        {{1, 1, -0.1}, 1, {true, {0, 0, 1}, 0.1}},
        {{2, 1, -0.15}, 1, {true, {0, 0, -1}, 0.05}},
        {{1.99, 1, -0.05}, 1, {true, {0, 0, 1}, 0.05}},
        {{3.02, 1, 0.01}, 2, {true, {-1, 0, 0}, 0.02}},
        {{3.1, 1, 1}, 0, {true, {1, 0, 0}, 0}},
    };
    tw_geometry *g = floor_and_wall(index % 2);
    const __typeof__(cases[0]) *c = &cases[index / 2];
    bool inside = false;
    tw_tag tag = {0};
    tw_nearest_exit nearest;
    assert_ok(tw_geometry_solid_at(g, test_caster(), c->point, NULL, &inside, &tag, &test_error));
    ck_assert_int_eq(inside ? tag.solid : 0, c->solid);
    assert_ok(tw_geometry_nearest_exit(g, test_caster(), c->point, NULL, &nearest, &test_error));
    ck_assert_int_eq(nearest.found, c->nearest.found);
    assert_near(tw_distance(nearest.normal, c->nearest.normal), 0, 1e-9);
    assert_near(nearest.distance_m, c->nearest.distance_m, 1e-9);
    tw_geometry_destroy(g);
}

static void add_length(void *lengths_m, tw_vec3 from, tw_vec3 to, tw_tag tag)
{
    ((double *)lengths_m)[tag.solid] += tw_distance(from, to);
}

TEST_LOOP(a_section_is_the_outline_at_that_height, as_mesh, 2)
{
    tw_geometry *g = floor_and_wall(as_mesh);
    double lengths_m[3] = {0};
    tw_geometry_section(g, 1, add_length, lengths_m);
    assert_near(lengths_m[1], 0, 0);
    assert_near(lengths_m[2], 8.2, 1e-9);
    tw_bounds bounds;
    ck_assert(tw_geometry_bounds(g, &bounds));
    assert_near(tw_distance(bounds.min, POINT(0, 0, -0.2)), 0, 1e-12);
    assert_near(tw_distance(bounds.max, POINT(4, 4, 3)), 0, 1e-12);
    tw_geometry_destroy(g);
}
