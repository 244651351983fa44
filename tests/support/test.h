/* Writing a test. Each runs under Check in a process and an empty working folder of its own, and
 * registers itself, so none can be forgotten. A file is a suite. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include "base/error.h"

#include <check.h>
#include <stddef.h>

#define TEST(name) TEST_LOOP(name, unused, 1)

/* Runs `count` times, with `index` from 0 up: over a table of cases, or as a seed. A failure
 * prints the index. */
#define TEST_LOOP(name, index, count)                                                              \
    static void name(int);                                                                         \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        register_test(&test, (int)(count));                                                        \
    }                                                                                              \
    static void name(int index __attribute__((unused))) // NOLINT(bugprone-macro-parentheses)

void register_test(const TTest *test, int count);

/* Pass &test_error to the call. */
extern tw_error test_error;
#define assert_ok(call) check_status(call, TW_OK, "", __FILE__, __LINE__)
#define assert_bad_input(call, words) check_status(call, TW_BAD_INPUT, words, __FILE__, __LINE__)

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, words) check_contains(text, words, __FILE__, __LINE__)

/* Memory that lasts until the test ends: zeros, formatted text, and a file's contents. */
void *test_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
const char *test_format(const char *format, ...) TW_PRINTF(1) __attribute__((returns_nonnull));
const char *read_file(const char *path, size_t *length) __attribute__((returns_nonnull));

void write_file(const char *path, const char *text);
void write_bytes(const char *path, const void *bytes, size_t length);

/* A path from the root of the source tree, or from the folder that holds the programs. */
const char *source_path(const char *path);
const char *build_path(const char *path);

void check_status(tw_status actual, tw_status expected, const char *words, const char *file,
                  int line);
void check_near(double actual, double expected, double tolerance, const char *expression,
                const char *file, int line);
void check_contains(const char *text, const char *words, const char *file, int line);

#endif
