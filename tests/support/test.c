#include "support/test.h"

#include "base/file.h"
#include "support/runner.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tw_error test_error;

static tw_arena arena;

static void *must(void *pointer)
{
    if (!pointer)
        abort();
    return pointer;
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
    return test_format("%s/%s", runner_source_folder, path);
}

const char *build_path(const char *path)
{
    return test_format("%s/%s", runner_build_folder, path);
}
