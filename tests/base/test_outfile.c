#include "support/test.h"

#include "base/file.h"
#include "base/outfile.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static tw_outfile *open_with(const char *path, const char *text)
{
    tw_outfile *out = NULL;
    assert_ok(tw_outfile_open(path, NULL, &out, &test_error));
    fputs(text, tw_outfile_stream(out));
    return out;
}

TEST(an_output_that_is_not_committed_leaves_the_old_file_and_nothing_else)
{
    write_file("a.txt", "old");
    tw_outfile_close(open_with("a.txt", "new"));
    ck_assert_str_eq(read_file("a.txt", NULL), "old");
    glob_t found;
    ck_assert_int_eq(glob(".thruwall*", 0, NULL, &found), GLOB_NOMATCH);
}

TEST(a_commit_writes_through_a_link_and_keeps_the_mode)
{
    write_file("a.txt", "old");
    ck_assert_int_eq(chmod("a.txt", 0600) | symlink("a.txt", "link"), 0);
    tw_outfile *out = open_with("link", "new");
    assert_ok(tw_outfile_commit(out, &test_error));
    tw_outfile_close(out);

    struct stat info;
    ck_assert_int_eq(stat("a.txt", &info), 0);
    ck_assert_int_eq(info.st_mode & 0777, 0600);
    ck_assert_str_eq(read_file("a.txt", NULL), "new");
}

TEST(a_full_disk_is_the_fault_of_the_environment)
{
    /* Files may not grow past this limit, so a write fails as it would on a full disk. */
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){50000, usual.rlim_max}), 0);
    tw_status status = tw_save_bytes("a.txt", test_alloc(60000, 1), 60000, NULL, &test_error);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
    ck_assert_int_eq(status, TW_BAD_ENVIRONMENT);
    assert_contains(test_error.message, "File too large");
    ck_assert(!tw_file_exists("a.txt"));
}

TEST(an_output_may_not_be_an_input_under_any_name)
{
    write_file("a.txt", "old");
    ck_assert_int_eq(link("a.txt", "b.txt"), 0);
    tw_run *run = tw_run_create(NULL, NULL);
    tw_outfile *out = NULL;
    assert_ok(tw_run_will_read(run, "a.txt", &test_error));
    assert_bad_input(tw_outfile_open("./b.txt", run, &out, &test_error), "overwrite this input");
    assert_ok(tw_run_will_write(run, "c.txt", &test_error));
    assert_bad_input(tw_outfile_open("./c.txt", run, &out, &test_error), "two outputs");
    assert_bad_input(tw_outfile_open("no/c.txt", run, &out, &test_error), "folder does not exist");
    tw_run_destroy(run);
}
