#include "support/scenes.h"

#include "base/random.h"
#include "base/units.h"
#include "propagation/rays/surfaces.h"
#include "scene/posed.h"
#include "support/allocations.h"

#include <string.h>

#define ROOMS                                                                                      \
    "rooms:\n- {name: a, box: {min: [-5, -2, 0], max: [0, 2, 3]}}\n"                               \
    "- {name: b, box: {min: [0, -2, 0], max: [5, 2, 3]}}\n"
#define WALL "{name: wall, material: brick_95mm, box: {min: [-0.1, -2, 0], max: [0.1, 2, 3]}"
#define FLOOR "{name: floor, material: concrete_200mm, box: {min: [-5, -2, -0.2], max: [5, 2, 0]}}"
#define DOORWAY "{name: d, between: [a, b], centre: [0, 0, 1], width_m: 1, height_m: 2"
#define MESH "{name: wall, material: brick_95mm, mesh: wall.obj}"

/* The same wall as a mesh, with its faces outwards; the last is its top. */
#define WALL_CORNERS                                                                               \
    "v -0.1 -2 0\nv -0.1 -2 3\nv -0.1 2 0\nv -0.1 2 3\nv 0.1 -2 0\nv 0.1 -2 3\nv 0.1 2 0\nv 0.1 "  \
    "2 3\n"
#define WALL_SIDES "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\n"
#define WALL_TOP "f 2 6 8 4\n"

typedef struct fixture {
    tw_scene *scene;
    tw_query query;
    tw_posed_scene *posed;
} fixture;

static fixture pose_scene(const char *solids, const char *rest, const char *override)
{
    write_scene("[-2, 0, 1]", "[2, 0, 1]", test_format(ROOMS "solids: [%s]\n%s\n", solids, rest));
    fixture made;
    made.scene = open_query("scene.yaml", override, &made.query);
    assert_ok(tw_posed_create(&made.query.pose, &made.posed, &test_error));
    return made;
}

static void release(fixture *made)
{
    tw_posed_destroy(made->posed);
    close_query(made->scene, &made->query);
}

static tw_vec3 area_vector(const tw_posed_triangle *triangle)
{
    const tw_vec3 *at = triangle->corners;
    return tw_scale(tw_cross(tw_sub(at[1], at[0]), tw_sub(at[2], at[0])), 0.5);
}

/* By the divergence theorem, about a point that lies in no face's plane. */
typedef struct measures {
    double volume_m3, area_m2, sheet_m2;
    tw_vec3 gap_m2; /* 0 for a closed surface */
} measures;

static measures measure(const fixture *made, const char *solid)
{
    measures sums = {0};
    for (size_t i = 0; i < made->posed->triangles.count; i++) {
        const tw_posed_triangle *triangle = &made->posed->triangles.items[i];
        if (strcmp(made->scene->solids.items[triangle->tag.solid].name, solid) != 0)
            continue;
        tw_vec3 area = area_vector(triangle);
        assert_near(tw_distance(area, tw_scale(triangle->normal, tw_length(area))), 0, 1e-9);
        sums.volume_m3 += tw_dot(tw_sub(triangle->corners[0], (tw_vec3){7, 8, 9}), area) / 3;
        sums.area_m2 += tw_length(area);
        sums.sheet_m2 += triangle->is_sheet ? tw_length(area) : 0;
        sums.gap_m2 = tw_add(sums.gap_m2, area);
    }
    return sums;
}

static void assert_solid(const fixture *made, const char *solid, double volume_m3, double area_m2)
{
    measures sums = measure(made, solid);
    assert_near(sums.volume_m3, volume_m3, 1e-6);
    assert_near(sums.area_m2, area_m2, 1e-6);
    assert_near(sums.sheet_m2, 0, 0);
    assert_near(tw_length(sums.gap_m2), 0, 1e-9);
}

/* The whole wall has 2.4 m3 and 26.8 m2. */
TEST_LOOP(a_wall_loses_its_opening_and_gains_reveals, is_mesh, 2)
{
    write_file("wall.obj", WALL_CORNERS WALL_SIDES WALL_TOP);
    fixture made =
        pose_scene(is_mesh ? MESH ", " FLOOR : WALL "}, " FLOOR, "doorways: [" DOORWAY "}]", NULL);
    assert_solid(&made, "wall", 2.4 - 0.4, 26.8 - 2 * 2 + 2 * 2 * 0.2);
    assert_solid(&made, "floor", 8, 85.6);
    release(&made);
}

TEST_LOOP(a_window_has_four_reveals_at_any_angle, i, 4)
{
    fixture made = pose_scene(test_format(WALL ", yaw_deg: %d}", 17 * i),
                              test_format("doorways: [" DOORWAY ", yaw_deg: %d}]", 17 * i),
                              "doorways.d.centre=[0,0,1.5]");
    assert_solid(&made, "wall", 2.4 - 0.4, 26.8 - 2 * 2 + 6 * 0.2);
    release(&made);
}

TEST_LOOP(openings_that_overlap_or_touch_are_one, i, 3)
{
    double width_m = 1 + 0.5 * i;
    fixture made = pose_scene(WALL "}",
                              test_format("doorways: [" DOORWAY
                                          "}, {name: e, between: [a, b], centre: [0, %g, 1], "
                                          "width_m: 1, height_m: 2}]",
                                          width_m - 1),
                              NULL);
    assert_solid(&made, "wall", 2.4 - 0.4 * width_m, 26.8 - 4 * width_m + 2 * 2 * 0.2);
    release(&made);
}

TEST(a_solid_that_juts_into_the_opening_is_notched_on_every_side)
{
    fixture made = pose_scene(
        WALL
        "}, {name: beam, material: brick_95mm, box: {min: [-1, 0.4, 1.9], max: [1, 0.6, 2.1]}}",
        "doorways: [" DOORWAY "}]", NULL);
    /* The cut is 0.1 mm deeper than the wall at each face, and adds the notch's two ends. */
    assert_solid(&made, "beam", 0.08 - 0.2002 * 0.01, 1.68 + 2 * 0.01);
    release(&made);
}

TEST(a_sheet_gets_a_hole_and_no_reveal_and_a_floor_stays_whole)
{
    write_file("wall.obj", "v 0 -2 0\nv 0 2 0\nv 0 2 3\nv 0 -2 3\nf 1 2 3 4\n");
    write_file("floor.obj", "v -5 -2 0\nv 5 -2 0\nv 5 2 0\nv -5 2 0\nf 1 2 3 4\n");
    fixture made = pose_scene(MESH ", {name: floor, material: brick_95mm, mesh: floor.obj}",
                              "doorways: [" DOORWAY "}]", NULL);
    assert_near(measure(&made, "wall").area_m2, 10, 1e-9);
    assert_near(measure(&made, "wall").sheet_m2, 10, 1e-9);
    assert_near(measure(&made, "floor").sheet_m2, 40, 1e-9);
    release(&made);
}

#define DOOR "doorways: [" DOORWAY ", door: {material: plywood_19mm, angle_deg: {0: 30, 1: 90}}}]\n"
#define SCREEN                                                                                     \
    "screens: [{name: panel, material: plywood_19mm, centre: [-3, 1, 1.1], width_m: 1.5, "         \
    "height_m: 2, yaw_deg: 25}]\n"

TEST(a_leaf_turns_in_place_and_allocates_nothing)
{
    fixture made = pose_scene(WALL "}", DOOR SCREEN, NULL);
    assert_near(measure(&made, "panel").sheet_m2, 3, 1e-9);
    assert_near(measure(&made, "panel").area_m2, 3, 1e-9);
    assert_near(measure(&made, "d").sheet_m2, 2, 1e-9);
    assert_near(fabs(measure(&made, "d").gap_m2.y), 2 * sin(tw_radians(30)), 1e-9);
    ck_assert_uint_eq(made.posed->triangles.count, made.posed->fixed_count + 2);

    made.query.pose.time_s = 1;
    size_t before = allocations_so_far();
    tw_posed_move_doors(made.posed, &made.query.pose);
    size_t after = allocations_so_far();
    ck_assert_uint_eq(after, before);
    assert_near(fabs(measure(&made, "d").gap_m2.y), 2, 1e-9);
    release(&made);
}

static bool is_in_matter(const fixture *made, tw_vec3 point)
{
    bool inside;
    tw_tag tag;
    assert_ok(tw_posed_solid_at(made->posed, made->query.workspace->caster, point, &inside, &tag,
                                &test_error));
    return inside;
}

TEST(an_opening_and_a_screen_hold_no_matter)
{
    fixture made = pose_scene(WALL "}", DOOR SCREEN, NULL);
    ck_assert(is_in_matter(&made, (tw_vec3){0.05, 0.51, 1}));
    ck_assert(is_in_matter(&made, (tw_vec3){0.05, 0, 2.01}));
    ck_assert(!is_in_matter(&made, (tw_vec3){0.05, 0.49, 1}));
    ck_assert(!is_in_matter(&made, (tw_vec3){0.05, 0.5, 1}));
    ck_assert(!is_in_matter(&made, (tw_vec3){-3, 1, 1}));
    release(&made);
}

TEST(what_the_source_ignores_is_not_there)
{
    fixture made = pose_scene(WALL "}, " FLOOR, DOOR SCREEN, "sources.s.ignore=[wall,d,panel]");
    ck_assert_uint_eq(made.posed->triangles.count, made.posed->fixed_count);
    assert_near(measure(&made, "wall").area_m2 + measure(&made, "panel").area_m2, 0, 0);
    assert_solid(&made, "floor", 8, 85.6);
    ck_assert(!is_in_matter(&made, (tw_vec3){0, 1, 1}));
    release(&made);
}

/* By brute force, after Moller and Trumbore. */
static const tw_posed_triangle *first_hit(const tw_posed_scene *posed, tw_vec3 origin,
                                          tw_vec3 direction, double *distance_m)
{
    const tw_posed_triangle *first = NULL;
    *distance_m = INFINITY;
    for (size_t i = 0; i < posed->triangles.count; i++) {
        const tw_vec3 *at = posed->triangles.items[i].corners;
        tw_vec3 a = tw_sub(at[1], at[0]), b = tw_sub(at[2], at[0]), from = tw_sub(origin, at[0]);
        tw_vec3 p = tw_cross(direction, b), q = tw_cross(from, a);
        double scale = 1 / tw_dot(a, p), u = tw_dot(from, p) * scale,
               v = tw_dot(direction, q) * scale, t = tw_dot(b, q) * scale;
        if (u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < *distance_m) {
            *distance_m = t;
            first = &posed->triangles.items[i];
        }
    }
    return first;
}

TEST_LOOP(rays_meet_the_same_first_surfaces_as_when_each_is_cut, i, 4)
{
    write_file("wall.obj", i == 3 ? WALL_CORNERS WALL_SIDES : WALL_CORNERS WALL_SIDES WALL_TOP);
    const char *walls[] = {WALL "}", WALL ", yaw_deg: 20}", MESH, MESH};
    /* With a sill: where an opening ends in the wall's own underside, rounding decides whether
     * a ray meets that or the floor. */
    fixture made = pose_scene(
        test_format("%s, " FLOOR, walls[i]),
        test_format(SCREEN "doorways: [" DOORWAY
                           ", yaw_deg: %d, door: {material: plywood_19mm, angle_deg: 30}}]",
                    i == 1 ? 20 : 0),
        "doorways.d.centre=[0,0,1.2]");
    tw_random random = {1};
    int reveals = 0, leaves = 0, screens = 0;
    for (int n = 0; n < 3000; n++) {
        tw_vec3 origin = {tw_random_between(&random, -1.5, 1.5), tw_random_between(&random, -1, 1),
                          tw_random_between(&random, 0.1, 2.5)};
        tw_vec3 direction = tw_sphere_direction((size_t)n, 3000, 0.5);
        tw_surface expected;
        assert_ok(tw_first_surfaces(&made.query, origin, &direction, 1, &expected, &test_error));
        if (i < 3)
            ck_assert_int_eq(is_in_matter(&made, origin), expected.holds_origin);
        /* The last wall has no top, so a ray finds no matter in it unless it points down. */
        if (expected.holds_origin || (i == 3 && (fabs(origin.x) < 0.1 || direction.z > 0)))
            continue;
        double distance_m;
        const tw_posed_triangle *hit = first_hit(made.posed, origin, direction, &distance_m);
        ck_assert_int_eq(hit != NULL, expected.found);
        if (!hit)
            continue;
        ck_assert_int_eq(hit->tag.solid, expected.tag.solid);
        ck_assert_int_eq(hit->tag.material, expected.tag.material);
        bool is_screen = made.scene->solids.items[hit->tag.solid].is_screen;
        /* A ray meets a screen half a millimetre before its mid-plane. */
        assert_near((distance_m - expected.distance_m) * fabs(tw_dot(hit->normal, direction)),
                    is_screen ? 0.0005 : 0, 1e-6);
        double cosine = tw_dot(hit->normal, expected.normal);
        assert_near(hit->is_sheet ? fabs(cosine) : cosine, 1, 1e-9);
        screens += is_screen;
        leaves += hit->is_sheet && !is_screen;
        reveals += hit->tag.solid == 0 && fabs(hit->normal.x) < 0.5;
    }
    ck_assert_int_gt(reveals, 10);
    ck_assert_int_gt(leaves, 10);
    ck_assert_int_gt(screens, 10);
    release(&made);
}
