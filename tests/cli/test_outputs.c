/* Outputs that name links, FIFOs and descriptors. The link `out` stands for /dev/stdout. */
#include "base/file.h"
#include "support/command.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCAN "scan plywood --grid x=3:4:0.5"
#define FAILING_RATE "rate glass_6mm --require 'rw>=90'"

static void make_link(const char *name, const char *target)
{
    ck_assert_int_eq(symlink(target, name), 0);
}

static mode_t type_of(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 ? info.st_mode & S_IFMT : 0;
}

static const char *const writers[] = {
    "scan plywood -o", "merge shard.csv -o", "scan plywood --grid x=3:4:1,y=0:1:1 --bake",
    "signal burst -o", "rate glass_6mm --require 'rw>=1' --junit"};

TEST_LOOP(an_output_is_written_where_its_links_lead, i, 2 * TW_COUNT(writers))
{
    const char *command = writers[i / 2];
    bool is_dangling = i % 2;
    thruwall_ok(SCAN " -o shard.csv");
    ck_assert_int_eq(mkdir("far", 0777), 0);
    make_link("link", "far/next");
    make_link("far/next", "file");
    if (!is_dangling)
        write_file("far/file", "old");
    thruwall_ok("%s plain", command);
    thruwall_ok("%s link", command);
    ck_assert(type_of("link") == S_IFLNK && type_of("far/next") == S_IFLNK);
    assert_exit(run_shell("cmp plain far/file"), 0, "");
    ck_assert(tw_file_exists("far/file.json") == tw_file_exists("plain.json"));
}

TEST(a_loop_of_links_is_refused)
{
    make_link("loop", "loop");
    for (size_t i = 0; i < 2; i++)
        assert_exit(thruwall("%s loop", i ? SCAN " -o" : "signal burst -o"), 2, "symbolic links");
    ck_assert(type_of("loop") == S_IFLNK);
}

TEST(a_scan_through_a_link_can_be_resumed_and_merged)
{
    make_link("link.csv", "real.csv");
    make_link("real.csv.json", "record");
    thruwall_ok(SCAN " -o link.csv");
    ck_assert(type_of("real.csv.json") == S_IFLNK && type_of("record") == S_IFREG);
    thruwall_ok(SCAN " -o link.csv --resume");
    thruwall_ok("merge link.csv -o all.csv");
    ck_assert_str_eq(read_file("all.csv", NULL), thruwall_ok(SCAN " --format csv"));
}

TEST(a_scan_refuses_what_it_cannot_rename)
{
    make_link("out", "/proc/self/fd/1");
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    assert_exit(thruwall(SCAN " -o out"), 2, "plain file");
    assert_exit(thruwall(SCAN " -o fifo"), 2, "plain file");
    write_file("mine", "mine");
    make_link("a.csv.part", "mine");
    make_link("b.csv.part.json", "mine");
    assert_exit(thruwall(SCAN " -o a.csv --resume"), 2, "a.csv.part: ");
    assert_exit(thruwall(SCAN " -o b.csv --resume"), 2, "b.csv.part.json: ");
    ck_assert_str_eq(read_file("mine", NULL), "mine");
    ck_assert(type_of("out") == S_IFLNK && type_of("fifo") == S_IFIFO);
}

TEST(a_merge_into_a_fifo_gives_the_rows_and_no_record)
{
    thruwall_ok(SCAN " -o shard.csv");
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    thruwall_ok("merge shard.csv -o fifo");
    char rows[4096] = "";
    ck_assert_int_gt(read(reader, rows, sizeof rows - 1), 0);
    close(reader);
    ck_assert_str_eq(rows, read_file("shard.csv", NULL));
    ck_assert(type_of("fifo") == S_IFIFO && type_of("fifo.json") == 0);
}

TEST_LOOP(an_output_to_standard_output_follows_what_is_there, appends, 2)
{
    make_link("out", "/proc/self/fd/1");
    write_file("log", "old\n");
    const char *tables = assert_exit(thruwall(FAILING_RATE " --junit a.xml"), 1, "");
    assert_exit(run_shell("{ echo before; (tw " FAILING_RATE " --junit out); echo after; } %s log",
                          appends ? ">>" : ">"),
                0, "");
    ck_assert_str_eq(read_file("log", NULL),
                     test_format("%sbefore\n%s%safter\n", appends ? "old\n" : "",
                                 read_file("a.xml", NULL), tables));
}

TEST(audio_to_standard_output_needs_the_file_to_itself)
{
    make_link("out", "/proc/self/fd/1");
    write_file("log", "old");
    assert_exit(run_shell("tw signal burst -o out >>log"), 2, "name a file");
    ck_assert_str_eq(read_file("log", NULL), "old");
    thruwall_ok("signal burst -o a.wav");
    assert_exit(run_shell("(tw signal burst -o out >b.wav) && cmp a.wav b.wav"), 0, "");
}

TEST(a_junit_failure_has_its_details_in_its_text_too)
{
    assert_exit(thruwall(FAILING_RATE " --junit a.xml"), 1, "");
    const char *message = strstr(read_file("a.xml", NULL), "message=\"");
    ck_assert_ptr_nonnull(message);
    message += strlen("message=\"");
    int length = (int)strcspn(message, "\"");
    ck_assert_int_gt(length, 0);
    assert_contains(message, test_format("\">%.*s</failure>", length, message));
}

TEST(a_golden_of_a_huge_scan_is_refused_at_once)
{
    assert_exit(thruwall("golden add g a -- scan plywood --grid x=1:2:0.0001,y=1:2:0.0001"), 2,
                "fewer cases");
}

TEST(goldens_are_accepted_all_or_none)
{
    thruwall_ok("golden add g a -- rate glass_6mm --table ratings");
    thruwall_ok("golden add g b -- scan plywood --grid x=3:4:0.01");
    assert_exit(run_shell("sed -i '$d' g/a.golden"), 0, "");
    const char *stale = read_file("g/a.golden", NULL);
    assert_exit(run_shell("export GCOV_PREFIX=/dev/null; ulimit -f 4; tw golden accept g"), 3,
                "b.golden: cannot write it");
    ck_assert_str_eq(read_file("g/a.golden", NULL), stale);
}
