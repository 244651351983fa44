/* The test runner: `run-tests [WORD]` runs the suites whose path holds WORD. Run it from the root
 * of the source tree. */
#include "support/test.h"

#include "base/file.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TIMEOUT_S = 900 };

typedef struct registered {
    const TTest *test;
    int count;
} registered;

tw_error test_error;

static TW_ARRAY(registered) tests;
static tw_arena arena;
static const char *source_folder, *build_folder, *scratch_folder;

static void *must(void *pointer)
{
    if (!pointer)
        abort();
    return pointer;
}

void register_test(const TTest *test, int count)
{
    if (!TW_ARRAY_PUSH(&tests, (registered){test, count}))
        abort();
}

void check_status(tw_status actual, tw_status expected, const char *words, const char *file,
                  int line)
{
    if (actual != expected)
        _ck_assert_failed(file, line, "", "status %d, not %d: %s", actual, expected,
                          test_error.message);
    check_contains(test_error.message, words, file, line);
}

void check_near(double actual, double expected, double tolerance, const char *expression,
                const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance))
        _ck_assert_failed(file, line, "", "%s is %.9g, not %.9g within %g", expression, actual,
                          expected, tolerance);
}

void check_contains(const char *text, const char *words, const char *file, int line)
{
    if (!text || !strstr(text, words))
        _ck_assert_failed(file, line, "", "\"%s\" is not in \"%.1500s\"", words,
                          text ? text : "(null)");
}

void *test_alloc(size_t count, size_t size)
{
    return must(tw_arena_alloc(&arena, count, size));
}

const char *test_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    const char *kept = must(tw_arena_strdup(&arena, text));
    free(text);
    return kept;
}

const char *read_file(const char *path, size_t *length)
{
    char *text = NULL;
    size_t size = 0;
    assert_ok(tw_read_file(path, NULL, &text, &size, &test_error));
    const char *kept = must(tw_arena_strndup(&arena, text, size));
    free(text);
    if (length)
        *length = size;
    return kept;
}

void write_bytes(const char *path, const void *bytes, size_t length)
{
    FILE *file = must(fopen(path, "wb"));
    ck_assert_uint_eq(fwrite(bytes, 1, length, file), length);
    ck_assert_int_eq(fclose(file), 0);
}

void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

const char *source_path(const char *path)
{
    return test_format("%s/%s", source_folder, path);
}

const char *build_path(const char *path)
{
    return test_format("%s/%s", build_folder, path);
}

static const char *make_scratch_folder(const char *parent)
{
    return must(mkdtemp(must(tw_filename_join(&arena, parent, "thruwall-test-XXXXXX"))));
}

static const char *test_folder;

static void enter_test_folder(void)
{
    test_folder = make_scratch_folder(scratch_folder);
    ck_assert_int_eq(chdir(test_folder), 0);
}

static void remove_test_folder(void)
{
    tw_remove_folder(test_folder);
}

static void add_suites(SRunner *runner, const char *word)
{
    TCase *group = NULL;
    const char *file = "";
    for (size_t i = 0; i < tests.count; i++) {
        const TTest *test = tests.items[i].test;
        if (!strstr(test->file, word))
            continue;
        if (strcmp(test->file, file) != 0) {
            file = test->file;
            group = tcase_create("");
            tcase_add_checked_fixture(group, enter_test_folder, remove_test_folder);
            tcase_set_timeout(group, TIMEOUT_S);
            Suite *suite = suite_create(file);
            suite_add_tcase(suite, group);
            srunner_add_suite(runner, suite);
        }
        tcase_add_loop_test(group, test, 0, tests.items[i].count);
    }
}

int main(int argc, char **argv)
{
    const char *temporary = getenv("TMPDIR");
    source_folder = must(tw_filename_absolute(&arena, "."));
    build_folder = must(tw_filename_absolute(&arena, must(tw_filename_folder(&arena, argv[0]))));
    scratch_folder = make_scratch_folder(temporary ? temporary : "/tmp");

    SRunner *runner = srunner_create(NULL);
    add_suites(runner, argc > 1 ? argv[1] : "");
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    tw_remove_folder(scratch_folder);

    printf("%d passed, %d failed\n", run - failed, failed);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
