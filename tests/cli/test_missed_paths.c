/* The warnings that missed paths leave a result too quiet. */
#include "propagation/paths/partial.h"
#include "support/scenes.h"

#include <string.h>

#define ADVICE "try --paths auto"

#define BOX(name, min, max)                                                                        \
    "  - {name: " name ", material: concrete_200mm, thickness: reference, box: {min: " min         \
    ", max: " max "}}\n"

#define PILLAR "solids:\n" BOX("pillar", "[1.8, -0.2, -20]", "[2.2, 0.2, 20]")
#define WIDE_WALL "solids:\n" BOX("wall", "[1.9, -50, -50]", "[2.1, 50, 50]")
#define DOORWAY(door)                                                                              \
    "rooms:\n  - {name: a, box: {min: [-2, -4, -1], max: [2, 4, 2]}}\n"                            \
    "  - {name: b, box: {min: [2, -4, -1], max: [6, 4, 2]}}\n"                                     \
    "doorways:\n  - {name: d, between: [a, b], centre: [2, 1.5, 0], width_m: 0.9, height_m: "      \
    "2" door "}\n"

static int warnings_of(const char *line)
{
    cli_outcome outcome = thruwall("%s", line);
    assert_exit(outcome, 0, "");
    int count = 0;
    for (const char *at = outcome.err; (at = strstr(at, ADVICE)); at++)
        count++;
    return count;
}

static const struct {
    const char *rest;
    int warnings;
} scenes[] = {
    {PILLAR, 1},
    /* A corner */
    {"solids:\n" BOX("block", "[1, -50, -50]", "[3, 0.5, 50]"), 1},
    /* A gap of 0.9 m in a wall */
    {"solids:\n" BOX("south", "[1.9, -50, -50]", "[2.1, 1, 50]")
         BOX("north", "[1.9, 1.9, -50]", "[2.1, 50, 50]"),
     1},
    {WIDE_WALL, 0},
    {WIDE_WALL DOORWAY(""), 0},
    {WIDE_WALL DOORWAY(", door: {material: door_solid_sealed, angle_deg: 3}"), 0},
    {WIDE_WALL DOORWAY(", door: {material: door_solid_sealed}"), 0},
    /* A wall that is drawn only as far as the rooms go */
    {"solids:\n" BOX("wall", "[1.9, -4, -1]", "[2.1, 4, 2]")
         DOORWAY(", door: {material: door_solid_sealed}"),
     0},
    {"screens: [{name: s, material: concrete_200mm, centre: [2, 0, 0], width_m: 2, height_m: 2}]\n",
     0},
    /* A curtain takes no more than a way round it would. */
    {"solids: [{name: c, material: curtain, box: {min: [2, -1, -1], max: [2.001, 1, 1]}}]\n", 0},
    {"", 0},
};

TEST_LOOP(it_is_given_only_where_an_undeclared_way_round_is_far_louder, i, TW_COUNT(scenes))
{
    write_scene("[0, 0, 0]", "[4, 0, 0]", scenes[i].rest);
    ck_assert_int_eq(warnings_of("trace scene.yaml"), scenes[i].warnings);
    ck_assert_int_eq(warnings_of("trace scene.yaml --model game"), scenes[i].warnings);
    ck_assert_int_eq(warnings_of("scan scene.yaml --grid x=3.9:4.1:0.05"), scenes[i].warnings);
}

TEST(a_hatch_between_declared_storeys_gets_it)
{
    write_scene(
        "[3.5, 3.5, 1.2]", "[5.2, 3.5, 4.3]",
        "solids:\n" BOX("a", "[0, 0, 2.5]", "[3, 7, 2.7]") BOX("b", "[4, 0, 2.5]", "[7, 7, 2.7]")
            BOX("c", "[3, 0, 2.5]", "[4, 3, 2.7]") BOX(
                "d", "[3, 4, 2.5]",
                "[4, 7, 2.7]") "rooms:\n  - {name: down, box: {min: [0, 0, 0], max: [7, 7, 2.5]}}\n"
                               "  - {name: up, box: {min: [0, 0, 2.7], max: [7, 7, 5.2]}}\n");
    ck_assert_int_eq(warnings_of("trace scene.yaml"), 1);
}

TEST(it_is_not_given_where_auto_is_on_or_would_not_help)
{
    write_scene("[0, 0, 0]", "[4, 0, 0]", PILLAR);
    ck_assert_int_eq(warnings_of("trace scene.yaml --paths auto"), 0);
    ck_assert_int_eq(warnings_of("trace scene.yaml --model stock"), 0);
    ck_assert_int_eq(warnings_of("scan scene.yaml --vary paths=declared,auto"), 0);
    ck_assert_int_eq(warnings_of("trace booth"), 0);
    ck_assert_int_eq(warnings_of("scan booth"), 0);
}

TEST(a_render_gives_it_once_for_a_walk_that_passes_behind_a_pillar)
{
    write_scene("[0, 0, 0]", "{0: [4, -2, 0], 0.3: [4, 2, 0]}", PILLAR);
    ck_assert_int_eq(warnings_of("trace scene.yaml"), 0);
    ck_assert_int_eq(warnings_of("render scene.yaml --duration 0.3 -o walk.wav"), 1);
}

TEST(a_scan_names_the_same_case_on_any_number_of_threads)
{
    const char *scan = "scan corridor --grid x=0.1:1.4:0.02,y=0.1:4.9:0.05 -o cases.csv";
    cli_outcome one = thruwall("%s --jobs 1", scan), several = thruwall("%s --jobs 3", scan);
    assert_exit(one, 0, ADVICE);
    ck_assert_str_eq(one.err, several.err);
}

static void count_warning(void *count, const char *message)
{
    assert_contains(message, "may be far louder");
    ++*(int *)count;
}

TEST(a_search_that_met_its_limit_is_warned_of_once)
{
    int count = 0;
    tw_run *run = tw_run_create(count_warning, &count);
    tw_source source = {"s", .settings = {.model = TW_MODEL_PHYSICAL, .paths = TW_PATHS_AUTO}};
    tw_spectrum heard = tw_spectrum_flat(tw_bands_all(TW_BANDS_OCTAVE), 1);
    tw_warn_if_partial(run, &source, &heard);
    ck_assert_int_eq(count, 0);
    heard.flags[3] = TW_BAND_PARTIAL;
    tw_warn_if_partial(run, &source, &heard);
    tw_warn_if_partial(run, &source, &heard);
    ck_assert_int_eq(count, 1);
    tw_run_destroy(run);
}
