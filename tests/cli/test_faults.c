/* Faults of the environment, as docs/limits.md lists them. Outputs go to the folder `o`. */
#include "report/format.h"
#include "support/command.h"
#include "support/ears.h"
#include "support/sound.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <math.h>
#include <signal.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRID "house --grid x=1:3:0.1,y=1,z=1"
#define ENDLESS_GRID "house --grid x=1:3:0.0001,y=1:3:0.0001,z=1"

static const char *files_left(void)
{
    return assert_exit(run_shell("find o -type f | sort"), 0, "");
}

static const struct {
    const char *command, *path;
} writers[] = {
    {"signal tone -o o/a.wav", "o/a.wav"},
    {"render shed --duration 0.5 -o o/a.wav --open o/b.wav --log o/c.csv", "o/a.wav"},
    {"check booth --duration 0.5 --junit o/a.xml", "o/a.xml"},
    {"check plywood --duration 0.5 --out o", "o/index.html"},
    {"trace house --plot o/a.svg", "o/a.svg"},
    {"rate glass_6mm --html o/a.html", "o/a.html"},
    {"merge 1.csv 2.csv -o o/a.csv", "o/a.csv"},
    {"golden add o a -- trace house", NULL},
};

static void prepare_writer(int i)
{
    ck_assert_int_eq(mkdir("o", 0777), 0);
    for (int k = 1; k <= 2 && strstr(writers[i].command, "merge"); k++)
        thruwall_ok("scan " GRID " --shard %d/2 -o %d.csv", k, k);
    if (writers[i].path)
        write_file(writers[i].path, "old");
}

static void assert_unchanged(int i)
{
    ck_assert_str_eq(files_left(), writers[i].path ? test_format("%s\n", writers[i].path) : "");
    if (writers[i].path)
        ck_assert_str_eq(read_file(writers[i].path, NULL), "old");
}

/* A limit on a file's size fails a write part of the way through, as a full disk does. */
TEST_LOOP(a_full_disk_leaves_the_old_file, i, TW_COUNT(writers))
{
    prepare_writer(i);
    setenv("GCOV_PREFIX", "/dev/null", 1); /* or the limit would cut `make coverage`'s counts too */
    assert_exit(run_shell("ulimit -f 1; tw %s >/dev/null", writers[i].command), 3, "too large");
    assert_unchanged(i);
}

TEST_LOOP(a_read_only_folder_is_named, i, TW_COUNT(writers))
{
    prepare_writer(i);
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); /* root's commands then obey modes too */
    ck_assert_int_eq(chmod("o", 0555), 0);
    cli_outcome outcome = thruwall("%s", writers[i].command);
    ck_assert_int_eq(chmod("o", 0777), 0);
    assert_exit(outcome, 3, "cannot write it: Permission denied");
    assert_unchanged(i);
}

TEST(a_missing_gnuplot_is_found_before_anything_is_written)
{
    ck_assert_int_eq(mkdir("o", 0777), 0);
    assert_exit(run_shell("PATH=o; tw check booth --out o"), 3, "install it");
    assert_exit(run_shell("PATH=o; tw scan " GRID " -o o/a.csv --plot o/a.png"), 3, "install it");
    ck_assert_str_eq(files_left(), "");
}

TEST_LOOP(results_that_cannot_be_printed_end_even_an_endless_scan, format, TW_FORMAT_MARKDOWN + 1)
{
    setenv("GCOV_PREFIX", "/dev/null", 1);
    assert_exit(run_shell("ulimit -f 1; tw scan " ENDLESS_GRID " --model stock --format %s >rows",
                          tw_format_names[format]),
                3, "cannot write the results: File too large");
}

TEST_LOOP(a_closed_pipe_ends_an_endless_scan, is_ignored, 2)
{
    signal(SIGPIPE, is_ignored ? SIG_IGN : SIG_DFL);
    cli_outcome outcome =
        run_shell("{ (tw scan " ENDLESS_GRID " --format csv); echo $? >&2; } | head -n 1");
    ck_assert_str_eq(outcome.err,
                     is_ignored ? "cannot write the results: Broken pipe\n3\n" : "141\n");
}

TEST(a_nan_is_named_by_every_command_that_reads_audio)
{
    static const char *const commands[] = {
        "measure nan.wav",
        "decay nan.wav",
        "detect nan.wav --extract o",
        "trial --event nan.wav",
        "check booth --signal nan.wav --out o",
        "render shed --signal nan.wav -o o/a.wav",
        "insulation --source-room nan.wav --receiving-room nan.wav --t60 1 --volume 30 --area 10"};
    ck_assert_int_eq(mkdir("o", 0777), 0);
    sound noise = sound_of_signal("white", 2, 48000);
    noise.samples[48000] = NAN;
    save_sound("nan.wav", (sound){noise.samples, 48000, 2, 48000}, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    for (size_t i = 0; i < TW_COUNT(commands); i++)
        assert_exit(thruwall("%s", commands[i]), 2, "0.5000 s in channel 1 is not a number");
    ck_assert_str_eq(files_left(), "");
}

/* A face with no corners fails an assertion in Debian's assimp. */
TEST(a_mesh_that_crashes_assimp_is_named)
{
    write_file("a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\n"
                        "property float y\nproperty float z\nelement face 1\n"
                        "property list uchar int vertex_indices\nend_header\n0 0 0\n0\n");
    assert_exit(run_shell("tw trace shed --set 'solids=[{name: m, mesh: a.ply}]'"), 2, "a.ply: ");
}

/* Starts a command, with its messages in `said`. */
static pid_t start(const char *command)
{
    ck_assert_int_eq(mkdir("o", 0777), 0);
    const char *script = test_format("TMPDIR=o exec \"$0\" %s 2>said", command),
               *program = build_path("thruwall");
    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        execlp("sh", "sh", "-c", script, program, NULL);
        _exit(127);
    }
    ck_assert_int_gt(child, 0);
    return child;
}

static void await_file(pid_t child, const char *pattern)
{
    glob_t found;
    while (glob(pattern, 0, NULL, &found) != 0) {
        ck_assert_msg(waitpid(child, NULL, WNOHANG) == 0, "%s", read_file("said", NULL));
        usleep(1000);
    }
    globfree(&found);
}

static const char *interrupt(pid_t child)
{
    int status = 0;
    ck_assert_int_eq(kill(child, SIGINT), 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    return read_file("said", NULL);
}

TEST(ctrl_c_leaves_nothing_of_a_render)
{
    ck_assert_int_eq(mkfifo("log", 0600), 0);
    pid_t child = start("render shed --duration 3600 -o o/a.wav --log log");
    char byte;
    int log = open("log", O_RDONLY);
    ck_assert_int_eq(read(log, &byte, 1), 1);
    assert_contains(interrupt(child), "interrupted\n");
    close(log);
    ck_assert_str_eq(files_left(), "");
}

TEST(ctrl_c_keeps_a_scans_work_and_says_so)
{
    pid_t child = start("scan " ENDLESS_GRID " -o o/a.csv");
    await_file(child, "o/a.csv.part.json");
    assert_contains(interrupt(child), "--resume");
    ck_assert_str_eq(files_left(), "o/a.csv.part\no/a.csv.part.json\n");
}

/* The check stops where it opens its plot, a FIFO that nobody reads, with its audio written. */
TEST(ctrl_c_leaves_an_earlier_checks_folder_as_it_was)
{
    const char *sums = "cd kept && sha256sum * .thruwall*";
    thruwall_ok("check plywood --duration 1 --out kept");
    const char *before = assert_exit(run_shell("%s", sums), 0, "");
    ck_assert_int_eq(mkfifo("plot.svg", 0600), 0);
    pid_t child = start("check plywood --duration 2 --out kept --plot plot.svg");
    await_file(child, ".thruwall-*/plan.png");
    interrupt(child);
    ck_assert_str_eq(assert_exit(run_shell("%s", sums), 0, ""), before);
    ck_assert_str_eq(assert_exit(run_shell("find . -name '*.tmp'"), 0, ""), "");
}

TEST(ctrl_c_keeps_the_clips_of_a_live_input)
{
    sound ears = ambience(30, 16000);
    add_noise_from(ears, ON_THE_LEFT, 3, 0.04);
    save_sound("in.wav", ears, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    ck_assert_int_eq(mkfifo("live", 0600), 0);
    pid_t child = start("detect - --calibrate 2 --hrtf none --extract o <live");
    size_t length;
    const char *bytes = read_file("in.wav", &length);
    int live = open("live", O_WRONLY);
    ck_assert_int_eq(write(live, bytes, length / 2), length / 2);
    await_file(child, "o/0001-left.wav");
    interrupt(child);
    close(live);
    ck_assert_str_eq(assert_exit(run_shell("ls o"), 0, ""), "0001-left.raw.wav\n0001-left.wav\n");
}

TEST(ctrl_c_removes_a_goldens_temporary_folder)
{
    pid_t child = start("golden add o a --before 'signal tone -o a.wav' -- "
                        "render shed --duration 3600 -o b.wav");
    await_file(child, "o/*/a.wav");
    interrupt(child);
    ck_assert_int_eq(rmdir("o"), 0);
}
