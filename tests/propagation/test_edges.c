/* The losses of `paths: auto`, against the wave equation's tables in reference/wave, against
 * formulas, and against what symmetry and continuity demand. */
#include "base/random.h"
#include "base/units.h"
#include "scene/posed.h"
#include "support/allocations.h"
#include "support/obstacles.h"

#include <string.h>

/* Beyond this, both sides of a comparison count as equal. */
#define CAP_DB 30.0

#define STEP_M 0.02

typedef struct misfit {
    double squares;
    size_t count;
} misfit;

static double capped_gap_db(double a_db, double b_db)
{
    ck_assert(!isnan(a_db) && !isnan(b_db));
    return fabs(fmin(a_db, CAP_DB) - fmin(b_db, CAP_DB));
}

static void add_misfit(misfit *sum, losses a, losses b)
{
    for (int octave = AT_125; octave <= AT_1000; octave++, sum->count++)
        sum->squares += pow(capped_gap_db(a.db[octave], b.db[octave]), 2);
}

static double rms_db(misfit sum)
{
    return sqrt(sum.squares / (double)sum.count);
}

static double largest_gap_db(losses a, losses b)
{
    double largest_db = 0;
    for (int octave = 0; octave < TRACED_OCTAVES; octave++)
        largest_db = fmax(largest_db, capped_gap_db(a.db[octave], b.db[octave]));
    return largest_db;
}

/* The tables. */

static const char *const rigid_tables[] = {
    "pillar",  "block", "block_floor", "barrier",       "barrier_floor", "corner",
    "opening", "ell",   "two_walls",   "corridor_bare", "flat_bare"};

static csv read_table(const char *name)
{
    return csv_of(read_file(source_path(test_format("reference/wave/%s.csv", name)), NULL));
}

static tw_vec3 source_of(csv table, size_t row)
{
    return POINT(csv_number(table, row, "sx"), csv_number(table, row, "sy"),
                 csv_number(table, row, "sz"));
}

static tw_vec3 listener_of(csv table, size_t row)
{
    return POINT(csv_number(table, row, "rx"), csv_number(table, row, "ry"),
                 csv_number(table, row, "rz"));
}

static losses truth_of(csv table, size_t row)
{
    return (losses){{csv_number(table, row, "db_125"), csv_number(table, row, "db_250"),
                     csv_number(table, row, "db_500"), csv_number(table, row, "db_1000")}};
}

/* A table's scene. Its floor is the first box, if it has one. */
typedef struct layout {
    tw_bounds boxes[8];
    size_t count;
    bool has_floor;
} layout;

static layout read_layout(const char *name)
{
    tw_query query;
    tw_scene *scene =
        open_query(source_path(test_format("reference/wave/%s.yaml", name)), NULL, &query);
    layout found = {.count = scene->solids.count, .has_floor = strstr(name, "floor") != NULL};
    ck_assert_uint_le(found.count, TW_COUNT(found.boxes));
    for (size_t i = 0; i < found.count; i++)
        found.boxes[i] = TW_NO_BOUNDS;
    tw_posed_scene *posed;
    assert_ok(tw_posed_create(&query.pose, &posed, &test_error));
    for (size_t i = 0; i < 3 * posed->triangles.count; i++) {
        const tw_posed_triangle *triangle = &posed->triangles.items[i / 3];
        tw_bounds_add(&found.boxes[triangle->tag.solid], triangle->corners[i % 3]);
    }
    tw_posed_destroy(posed);
    close_query(scene, &query);
    return found;
}

static edge_scene open_as_boxes(const layout *drawn, placement place)
{
    return open_edge_scene(opaque_boxes(drawn->boxes, drawn->count, place), "",
                           drawn->has_floor ? "settings.ground=box0" : NULL);
}

/* A ground must have a name, so the floor is a soup of its own. */
static edge_scene open_as_soup(const layout *drawn, placement place)
{
    size_t first = drawn->has_floor;
    const char *soup =
        opaque_soup("soup", mesh_of_boxes(drawn->boxes + first, drawn->count - first), place);
    if (!drawn->has_floor)
        return open_edge_scene(soup, "", NULL);
    const char *floor = opaque_soup("floor", mesh_of_boxes(drawn->boxes, 1), place);
    return open_edge_scene(test_format("%s%s", floor, soup), "", "settings.ground=floor");
}

TEST(the_rigid_tables_are_met)
{
    misfit pooled = {0, 0};
    for (size_t i = 0; i < TW_COUNT(rigid_tables); i++) {
        layout drawn = read_layout(rigid_tables[i]);
        edge_scene opened = open_as_boxes(&drawn, IN_PLACE);
        csv table = read_table(rigid_tables[i]);
        misfit own = {0, 0};
        for (size_t row = 0; row < table.rows; row++)
            add_misfit(&own, truth_of(table, row),
                       losses_between(&opened, source_of(table, row), listener_of(table, row)));
        ck_assert_msg(rms_db(own) <= 2, "%s is %.2f dB RMS off", rigid_tables[i], rms_db(own));
        pooled = (misfit){pooled.squares + own.squares, pooled.count + own.count};
        close_edge_scene(&opened);
    }
    ck_assert_double_le(rms_db(pooled), 1.6);
}

TEST_LOOP(a_soup_a_turn_a_kilometre_or_swapped_ends_change_nothing, i, TW_COUNT(rigid_tables))
{
    const placement turn = {37, {0, 0, 0}}, far = {-110, {1000, 1000, 50}};
    layout drawn = read_layout(rigid_tables[i]);
    edge_scene plain = open_as_boxes(&drawn, IN_PLACE);
    struct {
        const char *name;
        placement place;
        edge_scene opened;
        misfit sum;
    } others[] = {{"a soup", ASKEW, open_as_soup(&drawn, ASKEW), {0, 0}},
                  {"a turn", turn, open_as_boxes(&drawn, turn), {0, 0}},
                  {"a far soup", far, open_as_soup(&drawn, far), {0, 0}}};
    misfit swapped = {0, 0};
    csv table = read_table(rigid_tables[i]);
    for (size_t row = 0; row < table.rows; row++) {
        tw_vec3 from = source_of(table, row), to = listener_of(table, row);
        losses expected = losses_between(&plain, from, to);
        add_misfit(&swapped, expected, losses_between(&plain, to, from));
        for (size_t k = 0; k < TW_COUNT(others); k++)
            add_misfit(&others[k].sum, expected,
                       losses_between(&others[k].opened, placed(others[k].place, from),
                                      placed(others[k].place, to)));
    }
    ck_assert_double_lt(rms_db(swapped), 0.5);
    for (size_t k = 0; k < TW_COUNT(others); k++) {
        ck_assert_msg(rms_db(others[k].sum) < 0.5, "%s moves %s by %.2f dB RMS", others[k].name,
                      rigid_tables[i], rms_db(others[k].sum));
        close_edge_scene(&others[k].opened);
    }
    close_edge_scene(&plain);
}

TEST(a_walk_along_the_tables_lines_is_smooth)
{
    int steps = 0, jumps = 0;
    for (size_t i = 0; i < TW_COUNT(rigid_tables); i++) {
        layout drawn = read_layout(rigid_tables[i]);
        edge_scene opened = open_as_boxes(&drawn, IN_PLACE);
        csv table = read_table(rigid_tables[i]);
        tw_vec3 source = source_of(table, 0);
        tw_vec3 from = listener_of(table, 0), to = listener_of(table, 10);
        losses before = losses_between(&opened, source, from);
        for (int k = 1, count = (int)lround(tw_distance(from, to) / STEP_M); k <= count; k++) {
            losses now = losses_between(&opened, source, tw_lerp(from, to, (double)k / count));
            jumps += largest_gap_db(before, now) >= 1;
            steps++;
            before = now;
        }
        close_edge_scene(&opened);
    }
    ck_assert_msg(jumps <= 0.005 * steps, "%d of %d steps are 1 dB or more", jumps, steps);
}

static tw_vec3 laid_flat(tw_vec3 point)
{
    return POINT(point.z, point.y, point.x);
}

TEST(a_hatch_is_the_table_of_an_opening_laid_flat)
{
    layout drawn = read_layout("opening");
    for (tw_bounds *box = drawn.boxes; box < drawn.boxes + drawn.count; box++)
        *box = (tw_bounds){laid_flat(box->min), laid_flat(box->max)};
    edge_scene opened =
        open_edge_scene(opaque_boxes(drawn.boxes, drawn.count, IN_PLACE),
                        "rooms: [{name: down, box: {min: [-9, -9, -9], max: [9, 9, 0.1]}},\n"
                        "  {name: up, box: {min: [-9, -9, 0.1], max: [9, 9, 9]}}]",
                        NULL);
    csv table = read_table("opening");
    misfit sum = {0, 0};
    for (size_t row = 0; row < table.rows; row++)
        add_misfit(&sum, truth_of(table, row),
                   losses_between(&opened, laid_flat(source_of(table, row)),
                                  laid_flat(listener_of(table, row))));
    ck_assert_double_le(rms_db(sum), 2);
    close_edge_scene(&opened);
}

/* Formulas. */

static double wavelength_m(int octave)
{
    return 343 / (125 * pow(2, octave));
}

/* Fresnel's knife edge, in the approximation of ITU-R P.526. It leaves out the wave that a rigid
 * face reflects, which at 2 m is worth over half a decibel below 2 kHz. */
static double knife_edge_db(double detour_m, int octave)
{
    double v = 2 * sqrt(detour_m / wavelength_m(octave)) - 0.1;
    return 6.9 + 20 * log10(sqrt(v * v + 1) + v);
}

TEST_LOOP(just_behind_an_edge_the_loss_is_fresnels_whichever_way_it_faces, quarter, 4)
{
    placement place = {90 * quarter, {0, 0, 0}};
    edge_scene opened =
        open_edge_scene(opaque_boxes(&BOX(1.99, -50, -50, 2.01, 0.1, 50), 1, place), "", NULL);
    losses found = losses_between(&opened, POINT(0, 0, 0), placed(place, POINT(4, 0, 0)));
    for (int octave = AT_2000; octave < TRACED_OCTAVES; octave++)
        assert_near(found.db[octave], knife_edge_db(2 * hypot(2, 0.1) - 4, octave), 1);
    close_edge_scene(&opened);
}

static void assert_flat(losses found, double expected_db, double tolerance_db)
{
    for (int octave = 0; octave < TRACED_OCTAVES; octave++)
        assert_near(found.db[octave], expected_db, tolerance_db);
}

TEST(an_empty_scene_is_free_field)
{
    edge_scene opened = open_edge_scene("", "", NULL);
    assert_flat(losses_between(&opened, POINT(0, 0, 0), POINT(3, 1, 2)), 0, 1e-9);
    assert_flat(losses_between(&opened, POINT(3, 1, 2), POINT(3, 1, 2)), 0, 1e-9);
    close_edge_scene(&opened);
}

TEST(a_ground_adds_the_sources_image)
{
    edge_scene opened = open_edge_scene(opaque_boxes(&BOX(-50, -50, 0, 50, 50, 0.5), 1, IN_PLACE),
                                        "", "settings.ground=box0");
    assert_flat(losses_between(&opened, POINT(0, 0, 0.501), POINT(9, 0, 0.6)), -20 * log10(2),
                0.05);

    double direct_m = 10, image_m = hypot(10, 2), share = direct_m / image_m;
    losses found = losses_between(&opened, POINT(0, 0, 1.5), POINT(10, 0, 1.5));
    double phase = 2 * TW_PI * (image_m - direct_m) / wavelength_m(AT_125);
    assert_near(found.db[AT_125], -10 * log10(1 + share * share + 2 * share * cos(phase)), 0.1);
    /* An octave that holds several fringes adds them as energy. */
    assert_near(found.db[AT_4000], -10 * log10(1 + share * share), 0.5);
    close_edge_scene(&opened);
}

/* Each screen is in the other's far field, so their losses add. Far boxes make it a large scene. */
TEST_LOOP(two_small_screens_100_m_apart_each_take_their_own_loss, is_large, 2)
{
    enum { FAR_BOXES = 90 };
    tw_bounds boxes[2 + FAR_BOXES] = {BOX(1, -0.5, -0.6, 1.02, 0.7, 0.6),
                                      BOX(101, -0.6, -0.5, 101.02, 0.6, 0.7)};
    for (int i = 0; i < FAR_BOXES; i++)
        boxes[2 + i] = BOX(30.0 * i, 900, 0, 30.0 * i + 1, 901, 1);
    const tw_vec3 source = {0, 0, 0}, listener = {102, 0, 0};
    losses found[3];
    for (int i = 0; i < 3; i++) {
        size_t count = i < 2 ? 1 : is_large ? TW_COUNT(boxes) : 2;
        edge_scene opened = open_edge_scene(opaque_boxes(boxes + i % 2, count, IN_PLACE), "", NULL);
        found[i] = losses_between(&opened, source, listener);
        close_edge_scene(&opened);
    }
    for (int octave = AT_125; octave <= AT_500; octave++)
        assert_near(found[2].db[octave], found[0].db[octave] + found[1].db[octave], 3);
}

/* Doors and curtains. The wall's far side is closed off, so nothing comes round its rim. */

static const char *walls_with(const char *more)
{
    const tw_bounds boxes[] = {BOX(0, -40, -40, 0.1, 40, 40), BOX(0, -41, -41, 41, -40, 41),
                               BOX(0, 40, -41, 41, 41, 41),   BOX(0, -40, -41, 41, 40, -40),
                               BOX(0, -40, 40, 41, 40, 41),   BOX(40, -40, -40, 41, 40, 40)};
    return test_format("%s%s", opaque_boxes(boxes, TW_COUNT(boxes), IN_PLACE), more);
}

/* The door's angle in degrees is the time in seconds. */
static const char *doorway_with(const char *leaf)
{
    const char *door = test_format(", door: {material: %s, angle_deg: {0: 0, 90: 90}}", leaf);
    return test_format("rooms: [{name: near, box: {min: [-9, -9, -9], max: [0.05, 9, 9]}},\n"
                       "  {name: far, box: {min: [0.05, -9, -9], max: [9, 9, 9]}}]\n"
                       "doorways: [{name: door, between: [near, far], centre: [0.05, 0, 1],\n"
                       "  width_m: 0.9, height_m: 2%s}]",
                       *leaf ? door : "");
}

static const tw_vec3 before_door = {-2, 0.1, 1.2};
static const tw_vec3 beyond_door[] = {{2.5, -0.1, 1.1}, {2, 1.6, 1.5}, {2, -1.6, 1.5}};

/* The leaf's edge moves by 8 mm in a step. A gap's level goes as the logarithm of its width, so the
 * steps are finer while the door is nearly shut. */
TEST_LOOP(a_swinging_door_changes_the_loss_smoothly, i, TW_COUNT(beyond_door))
{
    edge_scene opened = open_edge_scene(walls_with(""), doorway_with("leaf"), NULL);
    double *angle_deg = &opened.query.pose.time_s;
    losses before = losses_between(&opened, before_door, beyond_door[i]), shut = before;
    while (*angle_deg < 90) {
        *angle_deg += tw_clamp(*angle_deg / 20, 0.02, 0.5);
        losses now = losses_between(&opened, before_door, beyond_door[i]);
        ck_assert_msg(largest_gap_db(before, now) < 3, "a step of %.1f dB at %.2f degrees",
                      largest_gap_db(before, now), *angle_deg);
        before = now;
    }
    ck_assert_double_lt(before.db[AT_250], shut.db[AT_250] - LEAF_DB / 2);
    close_edge_scene(&opened);
}

static losses losses_in(const char *solids, const char *rest, tw_vec3 source, tw_vec3 listener)
{
    edge_scene opened = open_edge_scene(solids, rest, NULL);
    losses found = losses_between(&opened, source, listener);
    close_edge_scene(&opened);
    return found;
}

static void assert_more_by(losses found, losses base, double more_db, double tolerance_db)
{
    for (int octave = AT_125; octave <= AT_1000; octave++)
        assert_near(found.db[octave] - base.db[octave], more_db, tolerance_db);
}

/* By Kirchhoff, a leaf that passes a share of the pressure radiates that share of the opening's. */
TEST_LOOP(a_shut_door_adds_its_leafs_loss_to_that_of_the_opening, i, TW_COUNT(beyond_door))
{
    assert_more_by(losses_in(walls_with(""), doorway_with("leaf"), before_door, beyond_door[i]),
                   losses_in(walls_with(""), doorway_with(""), before_door, beyond_door[i]),
                   LEAF_DB, 1);
}

TEST(sound_goes_round_a_corner_and_then_through_a_shut_door)
{
    const char *solids =
        walls_with("{name: wing, material: opaque, box: {min: [-2, 2, -40], max: [0, 2.5, 40]}}");
    const tw_vec3 source = {-1, 5, 1.2};
    losses open = losses_in(solids, doorway_with(""), source, beyond_door[0]);
    ck_assert_double_gt(open.db[AT_500], 10);
    assert_more_by(losses_in(solids, doorway_with("leaf"), source, beyond_door[0]), open, LEAF_DB,
                   1.5);
}

/* By the image method, a door that stands on a ground is one of twice the height. */
TEST(a_door_on_a_ground_is_itself_and_its_image)
{
    const char *door = "rooms: [{name: near, box: {min: [-9, -9, -9], max: [0.05, 9, 9]}},\n"
                       "  {name: far, box: {min: [0.05, -9, -9], max: [9, 9, 9]}}]\n"
                       "doorways: [{name: door, between: [near, far], width_m: 0.9,\n"
                       "  door: {material: leaf, angle_deg: 40},";
    const tw_vec3 source = {-2, 0.1, 0.001};
    edge_scene grounded = open_edge_scene(
        walls_with("{name: floor, material: opaque, box: {min: [-40, -40, -1], max: [40, 40, 0]}}"),
        test_format("%s centre: [0.05, 0, 1], height_m: 2}]", door), "settings.ground=floor");
    edge_scene doubled = open_edge_scene(
        walls_with(""), test_format("%s centre: [0.05, 0, 0], height_m: 4}]", door), NULL);
    for (size_t i = 0; i < TW_COUNT(beyond_door); i++)
        assert_more_by(losses_between(&grounded, source, beyond_door[i]),
                       losses_between(&doubled, source, beyond_door[i]), -20 * log10(2), 1);
    close_edge_scene(&grounded);
    close_edge_scene(&doubled);
}

#define CURTAIN                                                                                    \
    "{name: curtain, material: cloth, box: {min: [-1, -39, -39], max: [-0.995, 39, 39]}}"

TEST_LOOP(a_curtain_adds_its_loss_once, i, TW_COUNT(beyond_door))
{
    assert_more_by(losses_in(walls_with(CURTAIN), doorway_with(""), before_door, beyond_door[i]),
                   losses_in(walls_with(""), doorway_with(""), before_door, beyond_door[i]),
                   CLOTH_DB, 0.5);
}

/* By Babinet, the pressure at a shadow's boundary is midway between those on its two sides. */
TEST(at_a_curtains_edge_half_of_the_sound_passes_freely)
{
    const char *half =
        "{name: curtain, material: cloth, box: {min: [0, -50, -50], max: [0.002, 0, 50]}}";
    double midway_db = -20 * log10((1 + pow(10, -CLOTH_DB / 20)) / 2);
    for (int side = -1; side <= 1; side += 2)
        assert_flat(losses_in(half, "", POINT(-5, 0, 0), POINT(5, side * 1e-3, 0)), midway_db, 0.4);
}

TEST(a_source_passes_what_it_ignores_and_no_other_does)
{
    const tw_bounds boxes[] = {BOX(0, -50, -50, 0.1, 0, 50), BOX(-1.5, -1.5, -0.5, -1, -0.3, 0.5)};
    const tw_vec3 source = {-2, -1, 0}, listener = {2, -1, 0};
    const char *both = opaque_boxes(boxes, 2, IN_PLACE);
    losses wall_alone = losses_in(opaque_boxes(boxes, 1, IN_PLACE), "", source, listener);
    losses behind_both = losses_in(both, "", source, listener);
    ck_assert_double_gt(behind_both.db[AT_1000], wall_alone.db[AT_1000] + 3);

    const char *const sources[] = {"sources=[{name: a, position: [0, 9, 0], ignore: [box1]}]",
                                   "sources=[{name: a, position: [0, 9, 0]},"
                                   " {name: b, position: [0, 9, 0], ignore: [box1]}]"};
    for (size_t i = 0; i < TW_COUNT(sources); i++) {
        edge_scene opened = open_edge_scene(both, "", sources[i]);
        assert_more_by(losses_between(&opened, source, listener), i ? behind_both : wall_alone, 0,
                       0.5);
        close_edge_scene(&opened);
    }
}

/* Ends in awkward places, round a cube from the origin to (1, 1, 1). Each has a way into the air.
 */
static const struct {
    tw_vec3 other, at, outwards;
} awkward[] = {
    {{-2, 0.4, 0.3}, {1, 0.6, 0.7}, {1, 0, 0}},  /* on the face in shadow */
    {{-2, 0.4, 0.3}, {0, 0.6, 0.7}, {-1, 0, 0}}, /* on the lit face */
    {{-2, 0.4, 0.3}, {0.5, 1, 0.6}, {0, 1, 0}},  /* on a side */
    {{-2, 0.4, 0.3}, {1, 1, 0.6}, {1, 1, 0}},    /* on an edge */
    {{-2, 0.4, 0.3}, {1, 1, 1}, {1, 1, 1}},      /* on a vertex */
    {{-2, 1, 0.5}, {3, 1, 0.5}, {0, 1, 0}},      /* both in the plane of a face */
    {{-2, 1, 1}, {3, 1, 1}, {0, 1, 1}},          /* both on the line of an edge */
    {{-1, 0.5, 0.5}, {2, 2, 0.5}, {0, 1, 0}},    /* on a shadow's boundary, from the light */
    {{-1, 0.5, 0.5}, {2, 2, 0.5}, {0, -1, 0}},   /* and from the shadow */
    {{-1, 0.5, 0.5}, {2, 2, 2}, {0, 1, 1}},      /* on that of a vertex */
    {{-2, 0.5, 0.5}, {3, 0.5, 0.5}, {0, 1, 1}},  /* on the axis, where all paths tie */
    {{2, 1, 1}, {2, 1, 1}, {0, 1, 0}},           /* at one point */
};

TEST_LOOP(an_end_in_an_awkward_place_hears_what_is_heard_beside_it, i, TW_COUNT(awkward))
{
    edge_scene opened =
        open_edge_scene(opaque_boxes(&BOX(0, 0, 0, 1, 1, 1), 1, IN_PLACE), "", NULL);
    tw_vec3 other = awkward[i].other, at = awkward[i].at;
    tw_vec3 beside = tw_along(at, awkward[i].outwards, 2e-3);
    ck_assert_double_lt(
        largest_gap_db(losses_between(&opened, other, at), losses_between(&opened, other, beside)),
        3);
    ck_assert_double_lt(
        largest_gap_db(losses_between(&opened, at, other), losses_between(&opened, beside, other)),
        3);
    close_edge_scene(&opened);
}

TEST(queries_allocate_nothing_and_their_order_changes_no_answer)
{
    enum { QUERIES = 40 };
    edge_scene opened;
    opened.scene = open_query("house", "settings.paths=auto", &opened.query);
    tw_random random = {19};
    tw_vec3 ends[QUERIES + 1];
    for (int i = 0; i <= QUERIES; i++) {
        ends[i].x = tw_random_between(&random, 0.2, 12.8);
        ends[i].y = tw_random_between(&random, 3.6, 8.3);
        ends[i].z = tw_random_between(&random, 1, 2.3);
    }
    losses forwards[QUERIES], backwards[QUERIES];
    size_t before = allocations_so_far();
    for (int i = 0; i < QUERIES; i++)
        forwards[i] = losses_between(&opened, ends[i], ends[i + 1]);
    for (int i = QUERIES - 1; i >= 0; i--)
        backwards[i] = losses_between(&opened, ends[i], ends[i + 1]);
    size_t after = allocations_so_far();
    ck_assert_uint_eq(after, before);
    for (int i = 0; i < QUERIES; i++)
        for (int octave = 0; octave < TRACED_OCTAVES; octave++)
            assert_near(backwards[i].db[octave], forwards[i].db[octave], 0);
    close_edge_scene(&opened);
}

/* Its size is a fiftieth of a wavelength at 125 Hz, and a third at 2 kHz. */
TEST(a_small_cube_on_a_table_casts_no_shadow)
{
    const tw_bounds boxes[] = {BOX(-9, -9, -0.1, 9, 9, 0), BOX(0, -0.03, 0, 0.06, 0.03, 0.06)};
    edge_scene with = open_edge_scene(opaque_boxes(boxes, 2, IN_PLACE), "", NULL);
    edge_scene without = open_edge_scene(opaque_boxes(boxes, 1, IN_PLACE), "", NULL);
    tw_vec3 source = {-1, 0, 0.03}, listener = {1, 0, 0.03};
    ck_assert_double_lt(largest_gap_db(losses_between(&with, source, listener),
                                       losses_between(&without, source, listener)),
                        1);
    close_edge_scene(&with);
    close_edge_scene(&without);
}
