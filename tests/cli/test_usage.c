#include "support/command.h"

#include <string.h>

static const char *const mistakes[][2] = {
    {"chekc booth", "did you mean 'check'"},
    {"golden", "choose from add, check, accept"},
    {"check", "needs SCENE"},
    {"check booth plywood", "unexpected argument 'plywood'"},
    {"check booth --tolerence 1", "did you mean '--tolerance'"},
    {"check booth --jobs 0", "from 1 to"},
    {"check booth --jobs 1 --jobs 2", "given twice"},
    {"check booth --model", "needs a value"},
    {"check booth --at-least=yes", "takes no value"},
    {"check booth --format xml", "unknown format"},
    {"check booth --plot a.gif", "a.gif"},
    {"trace booth --table layer", "did you mean 'layers'"},
    {"render booth", "--output OUT.wav is required"},
};

TEST_LOOP(a_mistake_in_usage_names_its_mend_and_prints_no_results, i, TW_COUNT(mistakes))
{
    ck_assert_str_eq(assert_exit(thruwall("%s", mistakes[i][0]), 2, mistakes[i][1]), "");
}

TEST(every_listed_command_has_help_that_fits_a_terminal)
{
    for (const char *const *name = command_names(); *name; name++) {
        const char *help = thruwall_ok("%s --help", *name);
        assert_contains(help, test_format("Usage: thruwall %s", *name));
        for (const char *at = help; *at; at += strcspn(at, "\n") + 1)
            ck_assert_msg(strcspn(at, "\n") <= 100, "%.200s", at);
    }
}

TEST(every_command_that_reads_a_scene_takes_the_shared_options)
{
    static const char *const options[] = {"--model ",    "--diffraction ", "--source ",
                                          "--listener ", "--jobs ",        "--set "};
    for (const char *const *name = command_names(); *name; name++) {
        const char *help = thruwall_ok("%s --help", *name);
        const char *reads_scene = strstr(help, test_format("thruwall %s SCENE", *name));
        for (size_t i = 0; reads_scene && i < TW_COUNT(options); i++)
            assert_contains(help, options[i]);
    }
}
