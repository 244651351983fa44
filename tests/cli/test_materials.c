#include "support/command.h"

#include <string.h>

TEST(the_list_shows_what_kind_of_figure_each_material_is)
{
    const char *list = thruwall_ok("materials --format csv");
    assert_contains(list, "\ncurtain,predicted,octave 125-4000,");
    assert_contains(list, "\nstud_wood_insulated,lab-measured,third 50-6300,0.116");
    assert_contains(list, "\nappliance,estimate,");
    assert_contains(thruwall_ok("materials"), "textbook table");
}

TEST(a_name_gives_its_curve_and_both_its_sources)
{
    assert_contains(thruwall_ok("materials glass_6mm --range 63:250 --format csv"),
                    ",extrapolated\nglass_6mm,125,18.0000,\nglass_6mm,250,23.0000,\n");
    const char *text = thruwall_ok("materials glass_6mm --bands three");
    assert_contains(text, "177    19.82\n");
    assert_contains(text, "EN 12758");
    assert_contains(text, "quadriga-lib");
    assert_contains(thruwall_ok("materials concrete_150mm --table properties --format csv"),
                    "\nconcrete_150mm,125,4.0000,0.0100\n");
}

TEST(curves_saved_as_csv_read_back_the_same)
{
    const char *saved = thruwall_ok("materials brick_95mm door_hollow --format csv");
    write_file("saved.csv", saved);
    ck_assert_str_eq(thruwall_ok("materials saved.csv --format csv"), saved);
    ck_assert_ptr_null(strstr(thruwall_ok("materials saved.csv:door_hollow"), "brick"));
}

TEST(a_limit_and_a_column_that_is_not_understood_are_warned_of)
{
    write_file("lab.csv", "name,leakage,125,250\nwall,0.1,40,>=55\n");
    cli_outcome outcome = thruwall("materials lab.csv");
    assert_exit(outcome, 0, "'wall' has only a limit at 250 Hz");
    assert_contains(outcome.err, "'leakage' is ignored");
}

TEST(a_plot_names_its_curves)
{
    thruwall_ok("materials curtain glass_6mm --bands third --range 20:20000 --plot two.svg");
    assert_contains(read_file("two.svg", NULL), "glass_6mm");
    thruwall_ok("materials --plot all.svg");
    assert_contains(read_file("all.svg", NULL), "furniture_upholstered");
}

TEST(bad_input_exits_with_2_and_leaves_the_old_plot)
{
    write_file("old.svg", "old");
    write_file("lab.csv", "name,125,250\nwall,40,loud\n");
    assert_exit(thruwall("materials lab.csv --plot old.svg"), 2, "lab.csv:2: 'loud'");
    assert_exit(thruwall("materials concret --plot old.svg"), 2, "did you mean 'concrete_150mm'?");
    ck_assert_str_eq(read_file("old.svg", NULL), "old");
}
