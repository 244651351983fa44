/* Numbers keep their decimal points where the user's locale has commas. */
#include "support/command.h"

#include <thruwall/thruwall.h>

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Compiles a locale of our own, so that none need be installed. */
static void choose_commas(void)
{
    FILE *map = fopen("ascii.map", "w");
    ck_assert_ptr_nonnull(map);
    fputs("<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n", map);
    for (unsigned c = 0; c < 128; c++)
        fprintf(map, "<U%04X> /x%02x\n", c, c);
    fputs("END CHARMAP\n", map);
    ck_assert_int_eq(fclose(map), 0);
    write_file("commas.txt", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                             "END LC_NUMERIC\n");
    run_shell("localedef -c -f ./ascii.map -i ./commas.txt ./commas"); /* it warns of the rest */
    char folder[4096];
    ck_assert_ptr_nonnull(getcwd(folder, sizeof folder));
    setenv("LOCPATH", folder, 1);
    setenv("LC_ALL", "commas", 1);
    ck_assert_str_eq(run_shell("env printf %%.1f 1").out, "1,0");
}

TEST(the_command_writes_the_same_bytes)
{
    const char *command = "trace house --time 0.5 --format json --plot a.svg";
    const char *results = thruwall_ok("%s", command), *plot = read_file("a.svg", NULL);
    choose_commas();
    ck_assert_str_eq(thruwall_ok("%s", command), results);
    ck_assert_str_eq(read_file("a.svg", NULL), plot);
}

TEST(a_host_program_gets_the_same_numbers_and_keeps_its_locale)
{
    choose_commas();
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, ""));
    write_file("a.obj", "v 0.5 -9.5 -9.5\nv 0.5 9.5 -9.5\nv 0.5 0 9.5\nf 1 2 3\n");
    write_file("a.csv", "name,125,250,500,1000,2000,4000\nm,20.5,20.5,20.5,20.5,20.5,20.5\n");
    write_file("a.yaml", "thruwall: 1\nmaterials: [a.csv]\n"
                         "solids: [{name: wall, mesh: a.obj, material: m}]\n"
                         "sources: [{name: s, position: [0.25, 0, 0]}]\n"
                         "listeners: [{name: l, position: [0.75, 0, 0]}]\n");
    tw_scene *scene = NULL;
    tw_workspace *workspace = NULL;
    double loss_db[6];
    assert_ok(tw_scene_open("a.yaml", NULL, &scene, &test_error));
    assert_ok(tw_workspace_create(&workspace, &test_error));
    assert_ok(tw_trace(scene, workspace, NULL, loss_db, 6, NULL, &test_error));
    assert_near(loss_db[2], 20.5, 1e-6);
    tw_workspace_destroy(workspace);
    tw_scene_close(scene);

    write_file("a.yaml", "thruwall: 1\nmaterials: [{name: m, loss_db: 20, leak: 1.5}]\n"
                         "sources: []\nlisteners: []\n");
    assert_bad_input(tw_scene_open("a.yaml", NULL, &scene, &test_error), "1.5");
    ck_assert_str_eq(test_format("%.1f", 1.5), "1,5");
}
