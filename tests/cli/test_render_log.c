#include "support/scenes.h"

#include <unistd.h>

#define RENDER "render booth --listener glass --duration 0.5 -o out.wav"

TEST(the_log_file_is_the_log_table_in_any_format)
{
    const char *printed = thruwall_ok(RENDER " --log a.csv --format csv");
    ck_assert_str_eq(read_file("a.csv", NULL), printed);
    assert_contains(thruwall_ok(RENDER " --log b.csv --format json --table files"), "peak_db");
    ck_assert_str_eq(read_file("b.csv", NULL), printed);

    /* Nothing moves here, and yet the log runs to the end. */
    csv table = csv_of(printed);
    assert_near(csv_number(table, table.rows - 1, "time_s"), 0.5, 0.02);
}

TEST(a_failed_render_leaves_the_old_log)
{
    write_file("log.csv", "old");
    assert_exit(thruwall(RENDER " --log log.csv --signal missing.wav"), 2, "missing.wav");
    ck_assert_str_eq(read_file("log.csv", NULL), "old");
    assert_exit(thruwall(RENDER " --log out.wav"), 2, "two outputs");
    ck_assert(access("out.wav", F_OK) != 0);
}

TEST(the_plot_names_its_bands_and_source)
{
    thruwall_ok(RENDER " --bands third --plot loss.svg");
    const char *picture = read_file("loss.svg", NULL);
    assert_contains(picture, "4000 Hz");
    assert_contains(picture, "speaker");
    assert_contains(picture, "Azimuth");
}
