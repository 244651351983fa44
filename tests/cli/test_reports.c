/* tools/report.sh, on a recipe of the test's own. */
#include "support/scenes.h"

#include "base/file.h"

#include <stdio.h>

#define RECIPE                                                                                     \
    "# Title\n\n@run compare models scene.yaml --model game --grid x=4 --plot reports/a.svg\n"

static cli_outcome report(const char *action)
{
    return run_program((const char *const[]){source_path("tools/report.sh"), action,
                                             build_path("thruwall"), "a", NULL});
}

static void write_wall(int loss_db)
{
    write_scene(
        "[0, 0, 0]", "[5, 0, 0]",
        test_format("materials: [{name: m, loss_db: %d}]\n"
                    "solids: [{name: w, material: m, box: {min: [2, -9, -9], max: [3, 9, 9]}}]",
                    loss_db));
}

static void write_report(void)
{
    write_wall(34);
    assert_ok(tw_make_folder("reports/recipes", &test_error));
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
