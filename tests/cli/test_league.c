#include "support/scenes.h"

#include "base/units.h"
#include "scene/settings.h"

#include <math.h>
#include <string.h>

#define ACROSS_THE_BEAM "x=6,y=1:5:0.5"

/* A wall from x = 2 to 3 that loses 40 dB in every band, with the source before it. */
static void write_wall(void)
{
    write_scene("[0, 0, 0]", "[5, 0, 0]",
                "materials: [{name: m, loss_db: 40}]\n"
                "solids: [{name: w, material: m, box: {min: [2, -20, -20], max: [3, 20, 20]}}]");
}

static csv ranking_of(const char *arguments)
{
    return csv_of(thruwall_ok("compare models %s --table ranking --format csv", arguments));
}

static double score_of(csv table, const char *model, const char *column)
{
    return csv_number(table, csv_find(table, "model", model), column);
}

TEST(a_halved_loss_is_scored_as_it_sounds_and_without_its_scale)
{
    write_wall();
    /* Of x = 1, 2.5 and 4, one is clear, one is in the wall, and one is 20 dB too loud. */
    const char *arguments = "scene.yaml --model game --grid x=1:4:1.5";
    csv ranking = ranking_of(arguments);
    ck_assert_uint_eq(ranking.rows, 3);
    assert_near(score_of(ranking, "game", "rms_db"), 20 / sqrt(2), 0.001);
    assert_near(score_of(ranking, "game", "worst_db"), 20, 0.001);
    assert_near(score_of(ranking, "game", "bias_db"), -10, 0.001);
    assert_near(score_of(ranking, "game", "scaled_rms_db"), 0, 0.001);
    assert_near(score_of(ranking, "game+unscaled", "rms_db"), 0, 0.001);
    assert_near(score_of(ranking, "game+unscaled", "rank"), 1, 0);
    assert_near(score_of(ranking, "game", "rank"), 2, 0);

    const char *text = thruwall_ok("compare models %s", arguments);
    assert_contains(text, "game scales its losses on purpose (times 0.5, at most 30 dB)");
    assert_contains(text, "2 points of the grid x=1:4:1.5,y=0,z=0; the others are inside solids");
}

TEST(the_scene_s_scale_and_a_source_s_own_model_leave_the_reference_alone)
{
    write_wall();
    csv ranking = ranking_of("scene.yaml --grid x=4 --set settings.loss_scale=0.25 "
                             "--set sources.s.settings.model=stock");
    assert_near(score_of(ranking, "physical", "bias_db"), 10 - 40, 0.001);
}

TEST(a_wall_between_two_points_is_no_step)
{
    write_wall();
    csv ranking = ranking_of("scene.yaml --model physical --grid x=-0.5:5.5:2");
    assert_column(ranking, "step_db", 0, 0.001);
}

TEST(scores_are_those_of_two_scans)
{
    const char *scan = "scan doorway --grid " ACROSS_THE_BEAM " --bands octave --format csv";
    csv reference = csv_of(thruwall_ok("%s --diffraction btm", scan));
    csv stock = csv_of(thruwall_ok("%s --model stock", scan));
    csv league = csv_of(
        thruwall_ok("compare models doorway --model stock --format csv --grid " ACROSS_THE_BEAM));
    ck_assert_uint_eq(league.rows, 12);
    for (size_t row = csv_find(league, "model", "stock"); row < league.rows; row++) {
        const char *column = test_format("loss_%s_db", csv_text(league, row, "band_hz"));
        double squares = 0, worst = 0, steps[2] = {0};
        for (size_t i = 0; i < stock.rows; i++) {
            double error = csv_number(stock, i, column) - csv_number(reference, i, column);
            squares += error * error;
            worst = fmax(worst, fabs(error));
            for (int which = 0; i > 0 && which < 2; which++) {
                csv losses = which ? reference : stock;
                steps[which] = fmax(steps[which], fabs(csv_number(losses, i, column) -
                                                       csv_number(losses, i - 1, column)));
            }
        }
        assert_near(csv_number(league, row, "rms_db"), sqrt(squares / (double)stock.rows), 0.001);
        assert_near(csv_number(league, row, "worst_db"), worst, 0.001);
        assert_near(csv_number(league, row, "step_db"), steps[0], 0.001);
        assert_near(csv_number(league, row, "reference_step_db"), steps[1], 0.001);
        /* It jumps by at least its gain of 0.2 at the edge of the beam. */
        ck_assert_double_ge(steps[0], tw_loss_db(0.2 * 0.2));
    }
}

TEST(every_model_is_ranked_by_its_error_whatever_the_threads)
{
    csv one = ranking_of("doorway --grid x=4:7:0.5,y=1:5:1 --jobs 1");
    csv three = ranking_of("doorway --grid x=4:7:0.5,y=1:5:1 --jobs 3");
    for (const char *const *model = tw_model_names; *model; model++)
        ck_assert_double_gt(score_of(one, *model, "rms_db"), 0);
    ck_assert_double_ne(score_of(one, "physical+utd", "rms_db"),
                        score_of(one, "physical+steam", "rms_db"));
    ck_assert_str_eq(csv_text(one, 0, "model"), "reference");
    for (size_t row = 1; row < one.rows; row++) {
        ck_assert_double_ge(csv_number(one, row, "rms_db"),
                            csv_number(one, row - 1, "rms_db") - 0.005);
        ck_assert_double_ge(csv_number(one, row, "cost_us"), 0);
        ck_assert_str_eq(csv_text(one, row, "rms_db"), csv_text(three, row, "rms_db"));
    }
}

TEST(the_default_grid_covers_the_rooms_at_the_listener_s_height)
{
    write_scene("[1, 1, 1]", "[2, 2, 1.6]",
                "rooms: [{name: r, box: {min: [0, 0, 0], max: [8, 5, 3]}}]");
    assert_contains(thruwall_ok("compare models scene.yaml --model stock"),
                    "1000 points of the grid x=0.1:7.9:0.2,y=0.1:4.9:0.2,z=1.6");
}

TEST(a_plan_gives_maps_and_a_line_gives_curves)
{
    thruwall_ok("compare models doorway --model stock --grid x=7:4:1,y=1:5:2 --plot maps.svg");
    assert_contains(read_file("maps.svg", NULL), "<image");
    assert_contains(read_file("maps.svg", NULL), "stock: ");
    thruwall_ok("compare models doorway --model stock --grid " ACROSS_THE_BEAM " --plot line.svg");
    assert_contains(read_file("line.svg", NULL), "Mean error (dB)");
    ck_assert_ptr_null(strstr(read_file("line.svg", NULL), "<image"));
}

TEST(a_grid_that_cannot_be_scored_is_refused)
{
    write_wall();
    assert_exit(thruwall("compare models scene.yaml --grid x=2.5"), 2, "is inside a solid");
    assert_exit(thruwall("compare models scene.yaml --grid x=0:9:0.001,y=0:9:0.001"), 2,
                "over a million points");
    assert_exit(thruwall("compare models scene.yaml --grid w=1"), 2, "each axis once");
}

TEST(a_soundmap_is_baked_between_the_points_unless_the_scene_has_one)
{
    const char *arguments = "doorway --model soundmap --grid x=6,y=2:3:0.5";
    assert_contains(thruwall_ok("compare models %s", arguments), "offset grid: every 1 m");

    /* The nodes are at y = 1.75, 2.75 and 3.75, and losses are linear between them. */
    const char *scan = "scan doorway --diffraction btm --bands third --format csv --grid x=6,y=";
    csv nodes = csv_of(thruwall_ok("%s1.75:3.75:1", scan));
    csv points = csv_of(thruwall_ok("%s2:3:0.5", scan));
    double worst_db = 0;
    for (size_t i = 0; i < points.rows; i++) {
        double share = i % 2 ? 0.75 : 0.25;
        double blend_db = (1 - share) * csv_number(nodes, i / 2, "loss_1000_db") +
                          share * csv_number(nodes, i / 2 + 1, "loss_1000_db");
        worst_db = fmax(worst_db, fabs(blend_db - csv_number(points, i, "loss_1000_db")));
    }
    csv baked = ranking_of(test_format("%s --bands third --range 1000:1000", arguments));
    assert_near(score_of(baked, "soundmap", "worst_db"), worst_db, 0.001);
    ck_assert_double_gt(worst_db, 0.1);

    thruwall_ok("%s2:3:0.5 --bake own.map", scan);
    arguments = test_format("%s --set sources.talker.soundmap=own.map", arguments);
    ck_assert_ptr_null(strstr(thruwall_ok("compare models %s", arguments), "offset grid"));
    assert_near(score_of(ranking_of(arguments), "soundmap", "worst_db"), 0, 0.001);
}

TEST(behind_a_screen_phantoms_are_an_entry_of_their_own)
{
    const char *where = "screen --model shadow --grid x=3,y=0.4 --range 500:500";
    csv ranking = ranking_of(where);
    csv without = csv_of(thruwall_ok("scan %s --format csv", where));
    csv with = csv_of(thruwall_ok("scan %s --format csv --set settings.phantoms=true", where));
    assert_near(score_of(ranking, "shadow+phantoms", "bias_db") -
                    score_of(ranking, "shadow", "bias_db"),
                csv_number(with, 0, "loss_500_db") - csv_number(without, 0, "loss_500_db"), 0.001);
}

TEST(a_baked_soundmap_has_no_node_outside_the_rooms)
{
    /* The rooms begin at y = 0, so the first node is not at -0.1 but at 0.7, and is held. */
    const char *scan = "scan doorway --diffraction btm --bands third --format csv --grid x=6,y=";
    csv ends = csv_of(thruwall_ok("%s0.1:0.7:0.2", scan));
    double node_db = csv_number(ends, 3, "loss_1000_db");
    double worst_db = fmax(fabs(node_db - csv_number(ends, 0, "loss_1000_db")),
                           fabs(node_db - csv_number(ends, 2, "loss_1000_db")));
    csv baked = ranking_of("doorway --model soundmap --grid x=6,y=0.1:0.5:0.4 --bands third "
                           "--range 1000:1000 --set settings.soundmap_outside=error");
    assert_near(score_of(baked, "soundmap", "worst_db"), worst_db, 0.001);
}

TEST(a_tolerance_judges_the_worst_error_or_the_rms_or_one_side)
{
    write_wall();
    /* `game` is right at one point and 20 dB too loud at the other, so its RMS error is 14.14 dB.
     */
    const char *game = "compare models scene.yaml --model game --grid x=1:4:3";
    assert_contains(thruwall_ok("%s --tolerance 20.01", game), "6 of 6 bands are within");
    assert_contains(assert_exit(thruwall("%s --tolerance 19.99", game), 1, ""),
                    "-20.00 dB, game at");
    assert_contains(assert_exit(thruwall("%s --tolerance 21,500=19", game), 1, ""), "5 of 6 bands");
    thruwall_ok("%s --tolerance 14.2 --rms", game);
    assert_exit(thruwall("%s --tolerance 14.1 --rms", game), 1, "");
    assert_exit(thruwall("%s --tolerance 19.99 --at-least", game), 1, "");

    /* Half as much loss again is 20 dB too quiet, which only --at-least allows. */
    const char *quiet =
        "compare models scene.yaml --model physical --grid x=1:4:3 --set settings.loss_scale=1.5";
    assert_exit(thruwall("%s --tolerance 1", quiet), 1, "");
    thruwall_ok("%s --tolerance 1 --at-least", quiet);
}

TEST(without_a_model_every_entry_is_judged_and_is_a_junit_case)
{
    write_wall();
    const char *league = "compare models scene.yaml --grid x=4 --range 500:500 --format csv";
    ck_assert_ptr_null(strstr(thruwall_ok("%s", league), "verdict"));
    csv bands = csv_of(assert_exit(thruwall("%s --tolerance 1 --junit a.xml", league), 1, ""));
    ck_assert_str_eq(csv_text(bands, csv_find(bands, "model", "reference"), "verdict"), "");
    ck_assert_str_eq(csv_text(bands, csv_find(bands, "model", "physical"), "verdict"), "pass");
    ck_assert_str_eq(csv_text(bands, csv_find(bands, "model", "game"), "verdict"), "fail");
    assert_near(score_of(bands, "game", "judged_db"), -20, 0.001);
    const char *junit = read_file("a.xml", NULL);
    assert_contains(junit, test_format("tests=\"%zu\"", bands.rows - 1));
    assert_contains(junit, "name=\"physical, 500 Hz\"/>");
    assert_contains(junit, "name=\"game, 500 Hz\">\n      <failure");
}
