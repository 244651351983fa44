/* The test runner: `run-tests [NAME]` runs the suites that are linked in, or only their test of
 * that name. Run it from the root of the source tree.
 *
 * It is a process pool of JOBS workers, by default one for each core. A worker runs one suite under
 * Check and writes to a log, which is shown whole when it ends. Suites start in link order. */
#include "support/runner.h"

#include "base/file.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_S = 900 };

typedef struct registered {
    const TTest *test;
    int count;
} registered;

/* In shared memory, so that a worker can leave its result. */
typedef struct suite_run {
    const char *file;
    int count, passed;
    pid_t worker;
    FILE *log;
} suite_run;

const char *runner_source_folder, *runner_build_folder;

static TW_ARRAY(registered) tests;
static tw_arena arena;
static const char *scratch_folder, *test_folder;

static void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

void register_test(const TTest *test, int count)
{
    require(TW_ARRAY_PUSH(&tests, (registered){test, count}), test->name);
}

static void keep_tests_named(const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < tests.count; i++)
        if (strcmp(tests.items[i].test->name, name) == 0)
            tests.items[kept++] = tests.items[i];
    tests.count = kept;
}

static const char *make_scratch_folder(const char *parent)
{
    char *path = tw_filename_join(&arena, parent, "thruwall-test-XXXXXX");
    require(path && mkdtemp(path), parent);
    return path;
}

static void enter_test_folder(void)
{
    test_folder = make_scratch_folder(scratch_folder);
    ck_assert_int_eq(chdir(test_folder), 0);
}

static void remove_test_folder(void)
{
    tw_remove_folder(test_folder);
}

/* Gives the number of tests that passed. A failure is FILE:LINE:F:TEST:INDEX: MESSAGE, with E in
 * place of F for a crash or a time-out; tools/mutants.sh reads that. */
static int run_suite(const char *file)
{
    int passed = 0;
    for (const registered *entry = tests.items; entry < tests.items + tests.count; entry++) {
        if (strcmp(entry->test->file, file) != 0)
            continue;
        for (int index = 0; index < entry->count; index++) {
            TCase *group = tcase_create("");
            tcase_add_checked_fixture(group, enter_test_folder, remove_test_folder);
            tcase_set_timeout(group, TIMEOUT_S);
            tcase_add_loop_test(group, entry->test, index, index + 1);
            Suite *suite = suite_create(file);
            suite_add_tcase(suite, group);
            SRunner *runner = srunner_create(suite);
            srunner_run_all(runner, CK_SILENT);
            passed += srunner_ntests_run(runner) - srunner_ntests_failed(runner);
            if (srunner_ntests_failed(runner) > 0) {
                TestResult **failures = srunner_failures(runner), *failure = failures[0];
                printf("%s:%d:%c:%s:%d: %s\n", tr_lfile(failure), tr_lno(failure),
                       tr_rtype(failure) == CK_FAILURE ? 'F' : 'E', entry->test->name, index,
                       tr_msg(failure));
                fflush(stdout);
                free(failures);
            }
            srunner_free(runner);
        }
    }
    return passed;
}

static void start_worker(suite_run *run)
{
    run->log = tmpfile();
    require(run->log, "tmpfile");
    fflush(stdout);
    pid_t worker = fork();
    require(worker >= 0, "fork");
    if (worker == 0) {
        dup2(fileno(run->log), STDOUT_FILENO);
        dup2(fileno(run->log), STDERR_FILENO);
        run->passed = run_suite(run->file);
        _exit(EXIT_SUCCESS);
    }
    run->worker = worker;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* A worker that dies leaves `passed` at 0, so all of its tests count as failed. */
static void finish_any_worker(suite_run *runs)
{
    int status;
    struct rusage usage;
    pid_t worker = wait3(&status, 0, &usage);
    require(worker > 0, "wait3");
    suite_run *run = runs;
    while (run->worker != worker)
        run++;
    run->worker = 0;

    printf("%s %-44s %3d of %3d %6.1f s of CPU\n", run->passed == run->count ? "ok  " : "FAIL",
           run->file, run->passed, run->count, seconds(usage.ru_utime) + seconds(usage.ru_stime));
    rewind(run->log);
    for (int byte; (byte = getc(run->log)) != EOF;)
        putchar(byte);
    fclose(run->log);
    if (WIFSIGNALED(status))
        printf("%s: its worker ended on signal %d\n", run->file, WTERMSIG(status));
}

/* A file's tests register one after another. */
static size_t group_into_suites(suite_run *runs)
{
    size_t count = 0;
    for (const registered *entry = tests.items; entry < tests.items + tests.count; entry++) {
        if (count == 0 || strcmp(runs[count - 1].file, entry->test->file) != 0)
            runs[count++].file = entry->test->file;
        runs[count - 1].count += entry->count;
    }
    return count;
}

static void run_pool(suite_run *runs, size_t count)
{
    const char *asked = getenv("JOBS");
    long jobs = asked ? strtol(asked, NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN), running = 0;
    for (size_t next = 0; next < count || running > 0;) {
        if (next < count && (running == 0 || running < jobs)) {
            start_worker(&runs[next++]);
            running++;
        } else {
            finish_any_worker(runs);
            running--;
        }
    }
}

int main(int argc, char **argv)
{
    const char *temporary = getenv("TMPDIR"), *programs = tw_filename_folder(&arena, argv[0]);
    runner_source_folder = tw_filename_absolute(&arena, ".");
    runner_build_folder = programs ? tw_filename_absolute(&arena, programs) : NULL;
    require(runner_source_folder && runner_build_folder, argv[0]);
    if (argc > 1)
        keep_tests_named(argv[1]);

    suite_run *runs = mmap(NULL, (tests.count + 1) * sizeof *runs, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(runs != MAP_FAILED, "mmap");
    size_t count = group_into_suites(runs);
    scratch_folder = make_scratch_folder(temporary ? temporary : "/tmp");
    run_pool(runs, count);
    tw_remove_folder(scratch_folder);

    int passed = 0, failed = 0;
    for (const suite_run *run = runs; run < runs + count; run++) {
        passed += run->passed;
        failed += run->count - run->passed;
        if (run->passed < run->count)
            printf("FAILED: %s\n", run->file);
    }
    printf("%d passed, %d failed\n", passed, failed);
    return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
