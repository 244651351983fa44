/* tools/report.py, on a recipe of the test's own. */
#include "support/scenes.h"

#include "base/file.h"

#include <stdio.h>

#define SCENE "reports/recipes/scene.yaml"
#define RECIPE                                                                                     \
    "# Title\n\n@run compare models " SCENE " --model game --grid x=4 --plot reports/a.svg\n"

static cli_outcome report(const char *action)
{
    return run_program((const char *const[]){source_path("tools/report.py"), action,
                                             build_path("thruwall"), "a", NULL});
}

static void write_wall(int loss_db)
{
    write_scene(
        "[0, 0, 0]", "[5, 0, 0]",
        test_format("materials: [{name: m, loss_db: %d}]\n"
                    "solids: [{name: w, material: m, box: {min: [2, -9, -9], max: [3, 9, 9]}}]",
                    loss_db));
    assert_ok(tw_make_folder("reports/recipes", &test_error));
    ck_assert_int_eq(rename("scene.yaml", SCENE), 0);
}

static void write_report(void)
{
    write_wall(34);
    write_file("reports/recipes/a.txt", RECIPE);
    assert_exit(report("check"), 1, "has not been written");
    assert_exit(report("write"), 0, "");
}

TEST(a_report_is_stale_when_its_numbers_move_and_not_for_its_timings_or_plots)
{
    write_report();
    assert_contains(read_file("reports/a.md", NULL), "# Title\n\n```sh\nthruwall compare models");
    assert_contains(read_file("reports/a.md", NULL), " -17.00 |");
    write_file("reports/a.svg", "<svg>as another gnuplot draws it</svg>");
    assert_exit(report("check"), 0, "");
    write_wall(36);
    assert_exit(report("check"), 1, "its numbers have moved");
}

TEST_LOOP(a_report_is_stale_when_a_file_of_its_own_changes, which, 3)
{
    write_report();
    if (which == 2)
        ck_assert_int_eq(remove("reports/a.svg"), 0);
    else
        write_file(which == 0 ? "reports/a.md" : "reports/recipes/a.txt", "# Edited\n");
    assert_exit(report("check"), 1, which == 2 ? "a.svg is missing" : "were edited");
}

TEST(a_command_that_fails_leaves_the_old_report)
{
    write_report();
    write_file("reports/recipes/a.txt", "@table trace nowhere\n");
    ck_assert_int_ne(report("write").status, 0);
    write_file("reports/recipes/a.txt", RECIPE);
    assert_exit(report("check"), 0, "");
}

static void write_claims(const char *claims)
{
    write_wall(34);
    write_file("reports/recipes/a.txt", test_format("@sh thruwall trace " SCENE
                                                    " --range 500:1000 --format csv > t.csv\n\n%s",
                                                    claims));
}

TEST(a_claim_stands_beside_its_formula_and_is_stale_when_it_moves)
{
    write_claims("@claim Near | t.csv loss_db band_hz=500 | = 10*lg(2500) | 0.1\n"
                 "@claim Far | t.csv loss_db band_hz>=1000 | = 40 | 10%\n");
    assert_exit(report("write"), 0, "");
    const char *page = read_file("reports/a.md", NULL);
    assert_contains(page, "| Near | `10*lg(2500)` | 33.98 | 34.00 | +0.02 | 0.1 | pass |");
    assert_contains(page, "| 40.000 | 34.000 | -15.0% | 10% | **falls short** |");
    ck_assert(!tw_file_exists("t.csv"));
    assert_exit(report("check"), 0, "");
    write_wall(35);
    assert_exit(report("check"), 1, "its claims have moved");
}

TEST(a_score_matches_rows_by_band_and_is_stale_when_its_reference_changes)
{
    write_claims("@score Wall | t.csv loss_db | reference/lab.csv lab_db | 3.5\n");
    assert_ok(tw_make_folder("reference", &test_error));
    write_file("reference/lab.csv", "band_hz,lab_db\n1000,38\n250,0\n500,31\n");
    assert_exit(report("write"), 0, "");
    assert_contains(read_file("reports/a.md", NULL),
                    "| 2 | 1 | 3.54 | 4.00 | 3.5 | **falls short**");
    write_file("reference/lab.csv", "band_hz,lab_db\n1000,38\n500,32\n");
    assert_exit(report("check"), 1, "its claims have moved");
}

TEST(a_score_does_not_average_away_errors_at_different_times)
{
    write_claims("@score Walk | reference/log.csv error_db | = 2**2 - 4 | 1\n");
    assert_ok(tw_make_folder("reference", &test_error));
    write_file("reference/log.csv", "time_s,band_hz,error_db\n0.5,125,3\n1,125,-3\n");
    assert_exit(report("write"), 0, "");
    assert_contains(read_file("reports/a.md", NULL), "| 2 | 0 | 3.00 | 3.00 | 1 | **falls short**");
}

static const char *const faults[][2] = {
    {"@claim A | t.csv gain_db | = 1 | 1\n", "has no column 'gain_db'"},
    {"@claim A | t.csv loss_db band_hz=63 | = 1 | 1\n", "no row of"},
    {"@claim A | t.csv loss_db | = 1\n", "WHAT | OURS | REFERENCE | LIMIT"},
    {"@claim A | t.csv loss_db | = 10^3 | 1\n", "write a power as **"},
    {"@claim A | t.csv loss_db | = ln(2) | 1\n", "cannot evaluate 'ln(2)'"},
    {"@clam A\n", "unknown directive '@clam'"},
    {"@sh thruwall trace nowhere\n@sh true\n", "nowhere"},
};

TEST_LOOP(a_faulty_recipe_writes_no_report, i, TW_COUNT(faults))
{
    write_claims(faults[i][0]);
    assert_exit(report("write"), 2, faults[i][1]);
    ck_assert(!tw_file_exists("reports/a.md"));
}
