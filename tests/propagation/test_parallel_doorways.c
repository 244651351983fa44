/* Many doorways between the same ends, and doorways in models that have their own leaves and trim.
 */
#include "support/scenes.h"

#include "base/random.h"
#include "base/units.h"

#include <string.h>

#define ROOMS                                                                                      \
    "materials: [{name: opaque, loss_db: 200}, {name: m30, loss_db: 30}, {name: m60, loss_db: "    \
    "60}]\n"                                                                                       \
    "rooms:\n- {name: a, box: {min: [-9, -50, -9], max: [0, 50, 9]}}\n"                            \
    "- {name: b, box: {min: [0, -50, -9], max: [9, 50, 9]}}\n"

static double loss_db(const char *options, size_t octave)
{
    return csv_number(trace_scene(options), octave, "loss_db");
}

static void write_wall(const char *material, const char *doorways)
{
    write_scene("[-3, 0, 0]", "[3, 0, 0]",
                test_format(ROOMS "solids: [{name: w, material: %s, box: {min: [-0.05, -50, -9], "
                                  "max: [0.05, 50, 9]}}]\ndoorways:\n%s",
                            material, doorways));
}

static const char *opening(const char *before, double y, double z, double size_m, const char *door)
{
    return test_format(
        "%s- {name: d%zu, between: [a, b], centre: [0, %.9f, %.9f], width_m: %g, height_m: %g%s}\n",
        before, strlen(before), y, z, size_m, size_m, door);
}

/* The eight places that the symmetries of a square make alike. */
TEST(equal_openings_add_ten_lg_n)
{
    const char *doorways = "";
    double one_db = 0;
    for (int n = 1; n <= 8; n++) {
        double a = n & 1 ? 2 : -2, b = n & 2 ? 1 : -1;
        doorways = opening(doorways, n > 4 ? a : b, n > 4 ? b : a, 0.5, "");
        write_wall("opaque", doorways);
        double found_db = loss_db("--diffraction btm", 2);
        one_db = n == 1 ? found_db : one_db;
        assert_near(one_db - found_db, 10 * log10(n), 0.01);
    }
}

TEST(the_cap_holds_once_for_twenty_distant_doors)
{
    const char *doorways = "";
    for (int i = 0; i < 20; i++)
        doorways = opening(doorways, 20 + i, 0, 0.9, "");
    write_wall("opaque", doorways);
    assert_near(loss_db("", 5), 25, 0.001);
    ck_assert_double_gt(loss_db("--set settings.doorway_cap_db=none", 5), 25);
}

/* A window that is no better than its wall can only add sound, and one in an opaque wall takes none
 * away. */
TEST_LOOP(a_shut_window_never_makes_a_room_quieter, seed, 4)
{
    tw_random random = {(uint64_t)seed};
    const char *doorways = opening("", tw_random_between(&random, 2, 8), 0, 1, "");
    const char *options = seed % 2 ? "--diffraction utd" : "";
    csv before = {0};
    for (int windows = 0; windows <= 6; windows++) {
        write_wall("opaque", doorways);
        csv now = trace_scene(options);
        for (size_t octave = 0; octave < before.rows; octave++)
            ck_assert_double_le(csv_number(now, octave, "loss_db"),
                                csv_number(before, octave, "loss_db") + 0.05);
        before = now;
        doorways = opening(doorways, 1 - windows * 0.7, tw_random_between(&random, -2, 2), 0.6,
                           ", door: {material: m30}");
    }
}

/* `walls` in a row, each with `count` openings side by side. */
static void write_row_of_rooms(int walls, int count, const char *listener_at)
{
    const char *text = "materials: [{name: opaque, loss_db: 200}]\nrooms:\n";
    for (int i = 0; i <= walls; i++)
        text = test_format("%s- {name: r%d, box: {min: [%d, -99, 0], max: [%d, 99, 3]}}\n", text, i,
                           4 * i, 4 * i + 4);
    text = test_format("%ssolids:\n", text);
    for (int i = 1; i <= walls; i++)
        text = test_format(
            "%s- {name: w%d, material: opaque, box: {min: [%g, -99, 0], max: [%g, 99, 3]}}\n", text,
            i, 4 * i - 0.1, 4 * i + 0.1);
    text = test_format("%sdoorways:\n", text);
    for (int i = 0; i < walls * count; i++) {
        int wall = i / count, place = i % count - count / 2;
        text = test_format("%s- {name: d%d, between: [r%d, r%d], centre: [%d, %g, 1.25], width_m: "
                           "2, height_m: 2.5}\n",
                           text, i, wall, wall + 1, 4 * wall + 4, 2.2 * place);
    }
    write_scene("[2, 2.5, 1.2]", listener_at, text);
}

TEST_LOOP(a_further_doorway_in_a_row_is_no_cliff, i, 3)
{
    int walls = 4 + 4 * i;
    write_row_of_rooms(walls, 1, test_format("[%g, 0, 1.6]", 4 * walls - 0.01));
    double before_db = loss_db("", 3);
    assert_near(loss_db(test_format("--set listeners.l.position=[%g,0,1.6]", 4 * walls + 0.01), 3),
                before_db, 1);
    ck_assert_double_lt(before_db, 100); /* a wall is 200 */
    ;
}

TEST(more_paths_than_can_be_summed_are_noted)
{
    write_row_of_rooms(3, 80, "[14, 40, 1.6]");
    csv losses = trace_scene("");
    ck_assert_double_lt(csv_number(losses, 3, "loss_db"), 100);
    assert_contains(csv_text(losses, 3, "note"), "too many paths");
}

#define PIERS                                                                                      \
    "solids:\n- {name: left, material: m60, box: {min: [-0.12, -9, -1], max: [0.12, -0.45, 2]}}\n" \
    "- {name: right, material: m60, box: {min: [-0.12, 0.45, -1], max: [0.12, 9, 2]}}\n"           \
    "- {name: lintel, material: m60, box: {min: [-0.12, -0.45, 1], max: [0.12, 0.45, 2]}}\n"

static const char *const fittings[] = {
    "- {name: leaf, material: m30, box: {min: [-0.02, -0.45, -1], max: [0.02, 0.45, 1]}}\n",
    "- {name: pilaster, material: m60, box: {min: [-0.4, 0.45, -1], max: [0.4, 0.85, 1]}}\n",
    "- {name: architrave, material: m30, box: {min: [0.12, 0.45, -1], max: [0.15, 0.55, 1.1]}}\n"};

static double path_db(const char *fitting)
{
    write_scene("[-2, 0, 0]", "[2, 2.5, 0]",
                test_format(ROOMS PIERS "%sdoorways: [{name: d, between: [a, b], centre: [0, 0, "
                                        "0], width_m: 0.9, height_m: 2}]",
                            fitting));
    return loss_db("--table paths", 3);
}

TEST_LOOP(a_modelled_leaf_or_trim_does_not_block_its_own_path, i, TW_COUNT(fittings))
{
    assert_near(path_db(fittings[i]), path_db(""), 1e-6);
}

TEST(a_wardrobe_beside_a_doorway_is_not_trim)
{
    assert_near(path_db("- {name: wardrobe, material: m30, box: {min: [0.12, 0.46, -1], max: "
                        "[0.72, 1.5, 1]}}\n") -
                    path_db(""),
                30, 1e-3);
}
