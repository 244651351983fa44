/* Files that a release stored, and a program written against its headers, still give the numbers
 * that the release printed. Each release has a folder here, which store.sh filled. */
#include "support/command.h"
#include "support/csv.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static const char *const releases[] = {"0c306d7"};

/* The last bits of a result change with the CPU. */
static const double TOLERANCE = 0.002;

static const char *release_path(int release, const char *path)
{
    return source_path(test_format("tests/compat/%s/%s", releases[release], path));
}

static void copy_stored_files(int release)
{
    assert_exit(
        run_program((const char *[]){"cp", "-R", release_path(release, "stored/."), ".", NULL}), 0,
        "");
}

/* Columns match by name, since a later version may add some. */
static void assert_as_printed(int release, const char *name, const char *text)
{
    csv ours = csv_of(text);
    csv theirs =
        csv_of(read_file(release_path(release, test_format("printed/%s.csv", name)), NULL));
    ck_assert_uint_gt(theirs.rows, 0);
    ck_assert_uint_eq(ours.rows, theirs.rows);
    for (size_t row = 0; row < theirs.rows; row++) {
        for (size_t i = 0; i < theirs.columns; i++) {
            const char *column = theirs.cells[i], *expected = csv_text(theirs, row, column);
            const char *where = test_format("%s on line %zu of %s.csv", column, row + 2, name);
            char *end;
            double number = strtod(expected, &end);
            if (end > expected && !*end)
                check_near(csv_number(ours, row, column), number, TOLERANCE, where, __FILE__,
                           __LINE__);
            else
                ck_assert_msg(strcmp(csv_text(ours, row, column), expected) == 0,
                              "%s is '%s', not '%s'", where, csv_text(ours, row, column), expected);
        }
    }
}

TEST_LOOP(a_stored_scene_traces_the_same, release, TW_COUNT(releases))
{
    copy_stored_files(release);
    const char *tables[] = {"loss", "layers", "paths"};
    for (size_t i = 0; i < TW_COUNT(tables); i++)
        assert_as_printed(
            release, tables[i],
            thruwall_ok("trace scene.yaml --time 1 --table %s --format csv", tables[i]));
}

TEST_LOOP(a_stored_golden_passes, release, TW_COUNT(releases))
{
    copy_stored_files(release);
    assert_contains(thruwall_ok("golden check golden"), "1 of 1");
}

TEST_LOOP(a_stored_soundmap_gives_the_same_losses, release, TW_COUNT(releases))
{
    copy_stored_files(release);
    assert_as_printed(release, "soundmap",
                      thruwall_ok("trace scene.yaml --source radio --listener desk --soundmap "
                                  "radio.soundmap --time 1 --format csv"));
}

TEST_LOOP(stored_shards_merge, release, TW_COUNT(releases))
{
    copy_stored_files(release);
    cli_outcome outcome = thruwall("merge shard2.csv shard1.csv -o merged.csv");
    assert_exit(outcome, 0, "");
    ck_assert_str_eq(outcome.err, "");
    ck_assert_str_eq(read_file("merged.csv", NULL),
                     read_file(release_path(release, "printed/merged.csv"), NULL));
}

TEST_LOOP(a_stored_shard_merges_with_one_made_today, release, TW_COUNT(releases))
{
    copy_stored_files(release);
    thruwall_ok("scan scene.yaml --vary time_s=0,1.5 --shard 2/2 -o today.csv");
    assert_exit(thruwall("merge shard1.csv today.csv -o merged.csv"), 0, "joins rows of release");
    assert_contains(read_file("merged.csv.json", NULL), "\"mixes_versions\": true");
    assert_as_printed(release, "merged", read_file("merged.csv", NULL));
}

/* As if today's shard came from another build: each is a script of sed, and what merge then says.
 */
static const struct {
    const char *edit, *refusal;
} other_builds[] = {{"s/\"thruwall\": \"[^\"]*/\"thruwall\": \"9.0.0/", NULL},
                    {"s/\"curtain\": /\"a_new_material\": \"1\", &/", NULL},
                    {"s/\"curtain\": \"/&1/", "the built-in material curtain has changed"}};

TEST_LOOP(only_a_changed_built_in_material_parts_a_stored_shard_from_today_s, i,
          TW_COUNT(other_builds))
{
    copy_stored_files(0);
    thruwall_ok("scan scene.yaml --vary time_s=0,1.5 --shard 2/2 -o today.csv");
    const char *before = read_file("today.csv.json", NULL), *refusal = other_builds[i].refusal;
    run_program((const char *[]){"sed", "-i", other_builds[i].edit, "today.csv.json", NULL});
    ck_assert_str_ne(read_file("today.csv.json", NULL), before);
    assert_exit(thruwall("merge shard1.csv today.csv -o merged.csv"), refusal ? 2 : 0,
                refusal ? refusal : "joins rows of release");
}

TEST(a_record_holds_the_one_bundled_scene_that_was_scanned)
{
    for (int shard = 1; shard <= 2; shard++)
        thruwall_ok("scan drawer --grid x=1:2:1 --shard %d/2 -o %d.csv", shard, shard);
    const char *record = read_file("2.csv.json", NULL);
    const char *sum =
        run_program((const char *[]){"sha256sum", source_path("scenes/drawer.yaml"), NULL}).out;
    assert_contains(record, test_format("\"scene\": \"%.16s\"", sum));
    ck_assert_ptr_null(strstr(record, "booth"));
    run_program((const char *[]){"sed", "-i", test_format("s/%.16s/0/", sum), "2.csv.json", NULL});
    assert_exit(thruwall("merge 1.csv 2.csv -o all.csv"), 2, "bundled scene drawer has changed");
}

TEST_LOOP(a_part_done_scan_resumes, release, TW_COUNT(releases))
{
    copy_stored_files(release);
    cli_outcome outcome = thruwall("scan scene.yaml --source radio --diffraction btm --bands three "
                                   "--grid x=0.2:3.6:0.2,y=1:4:0.2 -o resumed.csv --resume");
    assert_exit(outcome, 0, "joins rows of release");
    ck_assert_ptr_null(strstr(outcome.err, "starts again"));
    ck_assert(!tw_file_exists("resumed.csv.part"));
    assert_as_printed(release, "resumed", read_file("resumed.csv", NULL));
}

TEST_LOOP(an_old_program_runs_on_the_shared_library, release, TW_COUNT(releases))
{
    copy_stored_files(release);
    const char *program = build_path(test_format("compat-%s", releases[release]));
    cli_outcome linked = run_program((const char *[]){"readelf", "--dynamic", program, NULL});
    assert_contains(linked.out, "[libthruwall.so.0]");
    assert_as_printed(release, "program",
                      assert_exit(run_program((const char *[]){program, NULL}), 0, ""));
}
