#include "support/command.h"
#include "support/csv.h"

#include <math.h>
#include <string.h>

#define THIRDS "name,100,125,160,200,250,315,400,500,630,800,1000,1250,1600,2000,2500,3150,4000\n"

static const char *specimen(const char *name)
{
    return test_format("'%s:%s'", source_path("reference/ratings.csv"), name);
}

static csv table_of(const char *arguments, const char *table)
{
    return csv_of(thruwall_ok("%s --format csv --table %s", arguments, table));
}

/* Two dB under the contour of Rw 54, with this cell at 500 Hz in place of 52. */
static void write_wall(const char *at_500)
{
    write_file("wall.csv", test_format(THIRDS "wall,33,36,39,42,45,48,51,%s,53,54,55,56,56,56,56,"
                                              "56,56\n",
                                       at_500));
}

TEST(the_example_of_iso_717_comes_out_through_a_file)
{
    const char *line = test_format("rate %s", specimen("iso717_C2"));
    csv ratings = table_of(line, "ratings"), extended = table_of(line, "extended");
    assert_near(csv_number(ratings, 0, "rw"), 30, 0);
    assert_near(csv_number(ratings, 0, "c"), -2, 0);
    assert_near(csv_number(ratings, 0, "ctr"), -3, 0);
    assert_near(csv_number(extended, 0, "c50_5000"), -2, 0);
    assert_near(csv_number(extended, 0, "ctr50_5000"), -4, 0);
    csv bands = table_of(line, "bands");
    double sum_db = 0;
    for (size_t row = 0; row < bands.rows; row++)
        if (*csv_text(bands, row, "rw_shortfall_db"))
            sum_db += csv_number(bands, row, "rw_shortfall_db");
    assert_near(sum_db, 31.8, 1e-9);
}

TEST(bands_that_a_material_fills_in_are_not_rated)
{
    write_wall("");
    csv ratings = table_of(test_format("rate wall.csv %s", specimen("iso717_C1")), "ratings");
    ck_assert_str_eq(csv_text(ratings, 0, "rw"), "");
    assert_contains(csv_text(ratings, 0, "note"), "Rw needs thirds from 100");
    ck_assert_str_eq(csv_text(ratings, 1, "stc"), "");
    assert_contains(csv_text(ratings, 1, "note"), "STC needs thirds from 125 to 4000 Hz");
}

TEST(octaves_have_no_stc_unless_they_are_expanded_into_an_estimate)
{
    csv octaves = table_of("rate glass_6mm", "ratings");
    ck_assert_str_eq(csv_text(octaves, 0, "basis"), "octaves");
    ck_assert_str_eq(csv_text(octaves, 0, "stc"), "");
    assert_contains(csv_text(octaves, 0, "note"), "need thirds");
    csv expanded = table_of("rate glass_6mm 40 --bands third", "ratings");
    ck_assert_str_ne(csv_text(expanded, 0, "stc"), "");
    assert_contains(csv_text(expanded, 0, "note"), "an estimate from expanded octaves");
    assert_contains(csv_text(expanded, 1, "note"), "an estimate from a single number");
}

TEST(a_composite_sums_energy_by_area)
{
    const char *line = "rate --part 50=10 --part 30=2 --part 0=0.01";
    const double open_m2[] = {10 * 1e-5, 2 * 1e-3, 0.01}, all_m2 = 0.0121;
    assert_near(csv_number(table_of(line, "bands"), 0, "loss_db"), 10 * log10(12.01 / all_m2),
                1e-4);
    assert_near(csv_number(table_of(line, "ratings"), 0, "rw"), 30, 0);
    csv parts = table_of(line, "parts");
    for (size_t i = 0; i < TW_COUNT(open_m2); i++)
        assert_near(csv_number(parts, i, "energy_share"), open_m2[i] / all_m2, 1e-4);
}

TEST(a_composite_is_in_octaves_unless_a_part_has_thirds)
{
    write_wall("52");
    csv octaves = table_of("rate --part glass_6mm=2 --part 0=0.001", "ratings");
    ck_assert_str_eq(csv_text(octaves, 0, "basis"), "octaves");
    csv mixed = table_of("rate --part glass_6mm=2 --part wall.csv=8", "ratings");
    assert_contains(csv_text(mixed, 0, "note"), "an estimate from expanded octaves");
}

static const struct {
    const char *at_500, *arguments, *verdict;
    double margin_db;
} judged[] = {
    {"52", "wall.csv --require rw>=54", "pass", 0},
    {"52", "wall.csv --require rw>54", "fail", 0},
    {"52", "wall.csv --require 'Rw + Ctr >= 45'", "pass", 3},
    {"52", "wall.csv --require rw<=50.5", "fail", -3.5},
    {"40", "wall.csv --require stc>=50", "fail", -2},
    {">= 40", "wall.csv --require stc>=50", "inconclusive", -2},
    {">= 40", "wall.csv --require stc>=48", "pass", 0},
    {">= 40", "wall.csv --require stc<=48", "inconclusive", 0},
    {">= 40", "wall.csv --require stc>=60", "fail", -12},
    /* The hole decides, however good the wall may be. */
    {">= 40", "--part wall.csv=9 --part 0=1 --require rw>=11", "fail", -1},
    {"< 52", "wall.csv --require rw>=30", "inconclusive", NAN},
    {"52", "wall.csv --require oitc>=30", "inconclusive", NAN},
    {"52", "wall.csv --require rw+c50_3150>=30", "inconclusive", NAN},
};

TEST_LOOP(a_requirement_gets_its_verdict_and_margin, i, TW_COUNT(judged))
{
    write_wall(judged[i].at_500);
    cli_outcome outcome =
        thruwall("rate %s --format csv --table requirements", judged[i].arguments);
    csv table = csv_of(assert_exit(outcome, strcmp(judged[i].verdict, "pass") != 0, ""));
    ck_assert_str_eq(csv_text(table, 0, "verdict"), judged[i].verdict);
    if (isnan(judged[i].margin_db))
        ck_assert_str_eq(csv_text(table, 0, "margin_db"), "");
    else
        assert_near(csv_number(table, 0, "margin_db"), judged[i].margin_db, 0);
}

TEST(each_requirement_of_each_row_is_a_junit_case_and_the_plot_names_the_rating)
{
    write_wall("52");
    assert_exit(thruwall("rate wall.csv 40 --require rw>=45 --require stc>=30 --junit r.xml "
                         "--plot r.svg"),
                1, "");
    assert_contains(read_file("r.xml", NULL), "tests=\"4\" failures=\"1\"");
    assert_contains(read_file("r.svg", NULL), "wall: Rw (C; Ctr) = 54 (-2; -6) dB");
    assert_contains(read_file("r.svg", NULL), "shortfall");
}

TEST(the_report_has_the_plot_and_the_method)
{
    write_wall("52");
    thruwall_ok("rate wall.csv --require rw>=45 --html r.html");
    assert_contains(read_file("r.html", NULL), "<img");
    assert_contains(read_file("r.html", NULL), "A reference contour");
}

static const char *const refused[][2] = {
    {"", "nothing to rate"},
    {"40 --require rw", "with the quotes"},
    {"40 --require rw+crt>=4", "unknown adaptation term 'crt'"},
    {"40 --require stcc>=4", "did you mean 'stc'"},
    {"40 --require ctr>=-4", "as in rw+ctr"},
    {"40 --require stc+c>=4", "takes no adaptation term"},
    {"40 --require 'rw>=4 5'", "not a plain number"},
    {"40 --junit r.xml", "needs --require"},
    {"40 --bands three", "three"},
    {"--part glass_6mm", "as in glass_6mm=1.5"},
    {"--part glass_6mm=0", "the area must be"},
};

TEST_LOOP(bad_usage_names_its_fix, i, TW_COUNT(refused))
{
    assert_exit(thruwall("rate %s", refused[i][0]), 2, refused[i][1]);
}

TEST(the_list_of_materials_has_ratings)
{
    csv listed = table_of(test_format("materials %s", specimen("nrc_TL93_185")), "materials");
    assert_near(csv_number(listed, 0, "stc"), 45, 0);
}

static void write_scene(const char *keys)
{
    write_file(
        "scene.yaml",
        test_format("thruwall: 1\n"
                    "materials: [{name: m, %s}]\n"
                    "solids: [{name: w, material: m, box: {min: [1, -9, -9], max: [1.1, 9, 9]}}]\n"
                    "sources: [{name: s, position: [0, 0, 0]}]\n"
                    "listeners: [{name: l, position: [2, 0, 0], placard: m}]\n",
                    keys));
}

static const char *const rated_scenes[][3] = {
    {"rw: 37", "third", "rw"}, {"rw: 37", "octave", "rw"}, {"stc: 37", "third", "stc"}};

TEST_LOOP(a_wall_given_by_its_rating_is_heard_with_that_rating, i, TW_COUNT(rated_scenes))
{
    write_scene(rated_scenes[i][0]);
    csv heard =
        table_of(test_format("check scene.yaml --bands %s", rated_scenes[i][1]), "listeners");
    assert_near(csv_number(heard, 0, rated_scenes[i][2]), 37, 0);
    ck_assert_str_eq(csv_text(heard, 0, "basis"), "estimate");
}

TEST(a_check_rates_no_band_past_the_placards_end)
{
    write_scene("loss_db: 40");
    write_file("iso.csv", "name,100,125,160,200,250,315,400,500,630,800,1k,1250,1600,2k,2500,3150\n"
                          "m,21,24,27,30,33,36,39,40,41,42,43,44,44,44,44,44\n");
    csv heard = table_of("check scene.yaml --set materials=[iso.csv] --bands third", "listeners");
    assert_near(csv_number(heard, 0, "placard_rw"), 42, 0); /* 2 dB above the contour's own */
    ck_assert_str_eq(csv_text(heard, 0, "stc"), "");
}

TEST(a_material_has_one_kind_of_loss)
{
    write_scene("rw: 37, stc: 37");
    assert_exit(thruwall("trace scene.yaml"), 2, "only one of them");
    write_scene("leak: 0.1");
    assert_exit(thruwall("trace scene.yaml"), 2, "needs 'loss_db', 'rw' or 'stc'");
}

TEST(an_upper_limit_is_left_out_of_a_rating_as_its_warning_says)
{
    write_file("lab.csv", "name,125,250,500,1000,2000\nwall,<44,45,50,55,60\n");
    cli_outcome outcome = thruwall("rate lab.csv");
    assert_exit(outcome, 0, "upper limit at 125 Hz; ratings leave that band out");
    assert_contains(outcome.out, "Rw needs");
}

/* ISO 717-1's reference octaves, lowered by 2 dB each, rate as 52. If the first is only a ceiling,
 * the true rating may be any lower one. */
TEST(the_signs_for_at_most_and_at_least_bound_opposite_sides)
{
    write_file("floor.csv", "name,125,250,500,1000,2000\nwall,\u2265 34,43,50,53,54\n");
    assert_exit(thruwall("rate floor.csv --require 'rw>=52'"), 0, "only a limit at 125 Hz");
    write_file("ceiling.csv", "name,125,250,500,1000,2000\nwall,\u2264 34,43,50,53,54\n");
    assert_exit(thruwall("rate ceiling.csv --require 'rw>=52'"), 1, "upper limit at 125 Hz");
}

/* The wall of write_wall() has Rw 54 (-2; -6) and STC 54. An empty warning is none. */
static const char *const printed[][3] = {
    {"Rw", "56", "claims Rw 56 for 'wall', where its bands give 54"},
    {"R_w (dB)", "50 dB", "claims Rw 50"},
    {"STC", "55", "claims STC 55"},
    {"Rw + Ctr", "52", "claims Rw + Ctr 52 for 'wall', where its bands give 48"},
    {"Rw (C; Ctr)", "54 (-2; -3)", "claims Ctr -3"},
    {"Rw", "54 (+1;\u22126)", "claims C 1"},
    {"Rw (C; Ctr)", "54 (-2; -6) dB", ""},
    {"Rw + Ctr", "48", ""},
    {"Rw", "54.4", ""},
    {"OITC", "20", ""}};

TEST_LOOP(a_printed_rating_is_checked_against_the_bands, i, TW_COUNT(printed))
{
    write_file("wall.csv", test_format("%s," THIRDS "%s,wall,33,36,39,42,45,48,51,52,53,54,55,56,"
                                       "56,56,56,56,56\n",
                                       printed[i][0], printed[i][1]));
    cli_outcome outcome = thruwall("rate wall.csv");
    assert_exit(outcome, 0, printed[i][2]);
    ck_assert_msg(*printed[i][2] || !*outcome.err, "%s", outcome.err);
}

TEST(a_weighted_placard_decides_nothing_but_a_specimen_may_be_called_a)
{
    write_file("lab.csv", "name,125,250,500,1000,2000\nR dB(A),34,43,50,53,54\n");
    cli_outcome outcome = thruwall("rate lab.csv --require rw>=30");
    assert_contains(assert_exit(outcome, 1, "A-weighted"), "1 inconclusive");
    write_file("lab.csv", "Hz,A,C\n125,34,34\n250,43,43\n500,50,50\n1000,53,53\n2000,54,54\n");
    assert_contains(thruwall_ok("rate lab.csv --require rw>=30"),
                    "covers 2 specimens, in the bands from 125 to 2000 Hz");
}

static const char *const noted[][2] = {{"limited by noise", "inconclusive"},
                                       {"extrapolated", "inconclusive"},
                                       {"limit of measurement", "pass"},
                                       {"retested", "pass"}};

TEST_LOOP(the_note_of_a_band_reaches_the_verdict, i, TW_COUNT(noted))
{
    write_file("lab.csv", test_format("band_hz,loss_db,note\n125,34,\n250,43,%s\n500,50,\n"
                                      "1000,53,\n2000,54,\n",
                                      noted[i][0]));
    csv table =
        csv_of(thruwall("rate lab.csv --require rw>=52 --format csv --table requirements").out);
    ck_assert_str_eq(csv_text(table, 0, "verdict"), noted[i][1]);
    assert_contains(csv_text(table, 0, "note"), test_format("at 250 Hz, %s", noted[i][0]));
}

TEST(a_specimen_with_no_values_is_not_passed_over)
{
    write_file("lab.csv", "name,125,250,500,1000,2000\nwall,34,43,50,53,54\ndoor,,,,,\n");
    cli_outcome outcome = thruwall("rate lab.csv --require rw>=30");
    assert_contains(assert_exit(outcome, 1, "'door' has no values"), "1 inconclusive");
    thruwall_ok("rate lab.csv:wall --require rw>=30");
}

TEST(a_leak_that_is_not_read_lets_nothing_pass)
{
    write_file("lab.csv", "name,leakage,note,125,250,500,1000,2000\nwall,0.1,,34,43,50,53,54\n");
    cli_outcome outcome = thruwall("rate lab.csv --require rw>=30");
    assert_contains(assert_exit(outcome, 1, "'leakage' is ignored"), "1 inconclusive");
}
