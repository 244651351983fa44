#include "base/file.h"
#include "base/outfile.h"
#include "io/outfolder.h"
#include "support/command.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stages a file for each letter of `names`, all with the same text. */
static tw_outfolder *stage(const char *path, const char *names, const char *text, tw_run *run)
{
    tw_outfolder *folder = NULL;
    assert_ok(tw_outfolder_open(path, "test", run, &folder, &test_error));
    for (; *names; names++) {
        tw_staged_file file;
        assert_ok(tw_outfolder_add(folder, test_format("%c", *names), &file, &test_error));
        assert_ok(tw_save_bytes(file.staged, text, strlen(text), NULL, &test_error));
    }
    return folder;
}

static void replace(const char *path, const char *names, const char *text, tw_run *run)
{
    tw_outfolder *folder = stage(path, names, text, run);
    assert_ok(tw_outfolder_commit(folder, &test_error));
    tw_outfolder_close(folder);
}

/* Each file in and below the working folder as PATH:TEXT, apart from the manifests. */
static const char *contents(void)
{
    return assert_exit(run_shell("grep -r . --exclude='*.sha256' | LC_ALL=C sort | xargs"), 0, "");
}

static struct stat info_of(const char *path)
{
    struct stat info;
    ck_assert_int_eq(lstat(path, &info), 0);
    return info;
}

static void keep_warning(void *user, const char *message)
{
    *(const char **)user = test_format("%s", message);
}

TEST(a_folder_of_results_alone_is_exchanged_with_its_modes)
{
    replace("o", "abc", "old", NULL);
    ck_assert_int_eq(chmod("o", 0710) | chmod("o/a", 0600), 0);
    ino_t old = info_of("o").st_ino;
    replace("o/", "ad", "new", NULL);
    ck_assert_str_eq(contents(), "o/a:new o/d:new\n");
    ck_assert(info_of("o").st_ino != old);
    ck_assert_int_eq(info_of("o").st_mode & 0777, 0710);
    ck_assert_int_eq(info_of("o/a").st_mode & 0777, 0600);
    assert_exit(run_shell("cd o && sha256sum --check .thruwall-test.sha256"), 0, "");
}

TEST(results_that_are_not_committed_change_nothing)
{
    replace("o", "ab", "old", NULL);
    tw_outfolder_close(stage("o", "ac", "new", NULL));
    tw_outfolder_close(stage("fresh", "a", "new", NULL));
    ck_assert_str_eq(contents(), "o/a:old o/b:old\n");
    ck_assert_int_ne(access("fresh", F_OK), 0);
}

static const char *const spellings[][2] = {{".", "o"}, {".", "link"}, {"o", "."}};

TEST_LOOP(the_users_own_files_are_never_lost, i, TW_COUNT(spellings))
{
    ck_assert_int_eq(symlink("o", "link"), 0);
    replace("link", "abcd", "old", NULL);
    assert_ok(tw_make_folder("o/sub", &test_error));
    write_file("o/sub/a", "mine");
    write_file("o/b", "edited");
    write_file("o/c", "edited");
    write_file("o/e", "mine");
    write_file("o/f", "new");
    const char *warning = "";
    tw_run *run = tw_run_create(keep_warning, &warning);
    ck_assert_int_eq(chdir(spellings[i][0]), 0);
    replace(spellings[i][1], "abef", "new", run);
    ck_assert_int_eq(chdir(i == 2 ? ".." : "."), 0);
    tw_run_destroy(run);
    ck_assert_str_eq(contents(), "o/a:new o/b:new o/c:edited o/e:new o/f:new "
                                 "o/replaced-1/b:edited o/replaced-1/e:mine o/sub/a:mine\n");
    assert_contains(warning, "replaced-1 (2 in all)");
    ck_assert(S_ISLNK(info_of("link").st_mode));
}

TEST(the_working_folder_stays_the_same_folder)
{
    replace("o", "ab", "old", NULL);
    ck_assert_int_eq(chdir("o"), 0);
    replace("../o", "a", "new", NULL);
    ck_assert_str_eq(contents(), "a:new\n");
}

TEST(a_link_among_the_results_is_written_through)
{
    replace("o", "b", "old", NULL);
    ck_assert_int_eq(symlink("../far", "o/a"), 0);
    replace("o", "ab", "new", NULL);
    ck_assert_str_eq(contents(), "far:new o/b:new\n");
    replace("o", "b", "last", NULL);
    ck_assert_str_eq(read_file("o/a", NULL), "new");
}

TEST(an_earlier_result_that_is_an_input_is_kept)
{
    replace("o", "ab", "old", NULL);
    tw_run *run = tw_run_create(NULL, NULL);
    assert_ok(tw_run_will_read(run, "o/b", &test_error));
    replace("o", "a", "new", run);
    tw_run_destroy(run);
    ck_assert_str_eq(contents(), "o/a:new o/b:old\n");
}

TEST(a_manifest_reaches_no_file_outside_its_folder)
{
    replace("o", "a", "old", NULL);
    write_file("mine", "mine");
    assert_exit(run_shell("cd o && sha256sum a a ../mine >.thruwall-test.sha256"), 0, "");
    replace("o", "b", "new", NULL);
    ck_assert_str_eq(contents(), "mine:mine o/b:new\n");
}

/* A folder with the manifest's name stops the first of the new files, once the old ones are out. */
TEST(a_commit_that_fails_puts_everything_back)
{
    assert_ok(tw_make_folder("o/.thruwall-test.sha256", &test_error));
    write_file("o/a", "mine");
    tw_outfolder *folder = stage("o", "ab", "new", NULL);
    assert_bad_input(tw_outfolder_commit(folder, &test_error), "Is a directory");
    tw_outfolder_close(folder);
    ck_assert_str_eq(contents(), "o/a:mine\n");
}

TEST(later_commits_add_to_the_set)
{
    replace("o", "ab", "old", NULL);
    tw_outfolder *folder = stage("o", "a", "new", NULL);
    assert_ok(tw_outfolder_commit(folder, &test_error));
    tw_staged_file file;
    assert_ok(tw_outfolder_add(folder, "c", &file, &test_error));
    write_file(file.staged, "new");
    assert_ok(tw_outfolder_commit(folder, &test_error));
    tw_outfolder_close(folder);
    ck_assert_str_eq(contents(), "o/a:new o/c:new\n");
    replace("o", "d", "last", NULL);
    ck_assert_str_eq(contents(), "o/d:last\n");
}
