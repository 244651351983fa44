#include "support/command.h"

#include "io/words.h"

#include <string.h>
#include <unistd.h>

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
    {"render booth --out a.wav -o b.wav", "--output is another name for --out"},
    {"compare wedge --source-at 1,2", "--source-at needs 3 numbers"},
    {"compare wedge --source 1,2", "--source needs 3 numbers"},
    {"compare door --cases a.csv --sweep rx=1", "--sweep cannot go with --cases"},
    {"compare door --tolerance 1 --diffraction x", "choose from ka, utd, steam"},
    {"compare door --tolerance 1 --diffraction btm", "btm is the reference"},
    {"compare models doorway --junit a.xml", "--junit needs --tolerance"},
    {"compare models doorway --rms", "--rms needs --tolerance"},
    {"compare models doorway --tolerance 1 --rms --at-least", "cannot go with --rms"},
    {"compare models doorway --tolerance 1,300=2", "names 300 Hz"},
    {"compare models house --tolerance 1", "pick one with --source"},
    {"trial --junit a.xml", "--junit needs --tolerance"},
    {"trial --max-latency 20", "--max-latency needs --tolerance"},
    {"trial --table verdicts", "needs --tolerance"},
    {"trial --tolerance 5", "from 0 to 0.99"},
};

TEST_LOOP(a_mistake_in_usage_names_its_fix_and_prints_no_results, i, TW_COUNT(mistakes))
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

TEST(out_and_output_are_one_option)
{
    thruwall_ok("signal burst --out a.wav");
    thruwall_ok("render plywood --duration 0.1 --out b.wav");
    thruwall_ok("scan plywood --out shard.csv");
    thruwall_ok("merge shard.csv --out all.csv");
    thruwall_ok("check plywood --duration 1 --tolerance 9 --output kept");
    const char *const *written =
        TW_NAMES("a.wav", "b.wav", "all.csv", "kept/check.csv", "kept/index.html");
    for (; *written; written++)
        ck_assert_msg(access(*written, R_OK) == 0, "%s is missing", *written);
}

TEST(shards_merge_whichever_name_their_output_had)
{
    thruwall_ok("scan plywood --grid x=3:4:1 --shard 1/2 --out 1.csv");
    thruwall_ok("scan plywood --grid x=3:4:1 --shard 2/2 --output 2.csv");
    thruwall_ok("merge 1.csv 2.csv -o all.csv");
    ck_assert_str_eq(read_file("all.csv", NULL),
                     thruwall_ok("scan plywood --grid x=3:4:1 --format csv"));
}

TEST(an_alias_means_what_its_option_does)
{
    const char *door = "compare door --frequency 100 --format csv";
    const char *moved = thruwall_ok("%s --source-at 1,-2,1 --vary rx=0:1:1", door);
    ck_assert_str_eq(moved, thruwall_ok("%s --source 1,-2,1 --sweep rx=0:1:1", door));
    ck_assert_str_ne(moved, thruwall_ok("%s --vary rx=0:1:1", door));

    thruwall_ok("signal sweep --duration 1 --rate 16000 -o sweep.wav");
    assert_exit(thruwall("decay sweep.wav --sweep-file lost.wav"), 2, "lost.wav");
    assert_exit(thruwall("decay sweep.wav --sweep lost.wav"), 2, "lost.wav");
}

TEST(help_gives_the_choices_and_the_alias_of_an_option)
{
    const char *help = thruwall_ok("compare door --help");
    assert_contains(help, "text (default), csv, json or markdown\n");
    assert_contains(help,
                    "--source-at X,Y,Z       on one side of the plane y = 0 (also --source)\n");
}

TEST(probe_warns_of_each_option_that_it_ignores)
{
    cli_outcome plain = thruwall("probe doorway --format csv");
    ck_assert_ptr_null(strstr(plain.err, "ignores"));
    cli_outcome told = thruwall(
        "probe doorway --format csv --source talker --model game --diffraction btm --jobs 1");
    ck_assert_str_eq(assert_exit(told, 0, ""), plain.out);
    for (const char *const *name = TW_NAMES("source", "model", "diffraction", "jobs"); *name;
         name++)
        assert_contains(told.err, test_format("warning: probe ignores --%s", *name));
}
