/* A released function can never be withdrawn, so none may be exported or lost by accident.
 * To add one, mark it TW_API in a public header and list it in exported.txt. */
#include "support/command.h"

#include <glob.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char *symbols(const char *which, const char *library)
{
    setenv("LC_ALL", "C", 1);
    const char *words[] = {"nm", which, "--defined-only", "-j", build_path(library), NULL};
    return assert_exit(run_program(words), 0, "");
}

static const char *listed(void)
{
    return read_file(source_path("tests/api/exported.txt"), NULL);
}

TEST(the_shared_library_exports_the_listed_functions_and_nothing_else)
{
    ck_assert_str_eq(symbols("--dynamic", "libthruwall.so"), listed());
}

TEST(the_public_headers_declare_just_the_listed_functions)
{
    const char *lines = test_format("\n%s", listed());
    size_t left = 0;
    for (const char *at = lines + 1; *at; at++)
        left += *at == '\n';

    glob_t headers;
    ck_assert_int_eq(glob(source_path("lib/include/thruwall/*.h"), 0, NULL, &headers), 0);
    for (size_t i = 0; i < headers.gl_pathc; i++) {
        const char *at = read_file(headers.gl_pathv[i], NULL);
        for (; (at = strstr(at, "\nTW_API ")); at++, left--) {
            const char *end = strchr(at, '('), *name = end;
            while (!strchr(" *\n", name[-1]))
                name--;
            assert_contains(lines, test_format("\n%.*s\n", (int)(end - name), name));
        }
    }
    globfree(&headers);
    ck_assert_uint_eq(left, 0);
}

/* An archive hides nothing. Names with two underscores are the compiler's. */
TEST(no_name_in_the_static_library_can_clash_with_a_programs_own)
{
    const char *names = symbols("--extern-only", "libthruwall.a");
    assert_contains(names, "tw_version\n");
    for (const char *at = names; *at; at += strcspn(at, "\n") + 1) {
        int length = (int)strcspn(at, "\n");
        bool is_heading = length == 0 || at[length - 1] == ':';
        ck_assert_msg(is_heading || strncmp(at, "tw_", 3) == 0 || strncmp(at, "__", 2) == 0,
                      "%.*s needs the prefix tw_, or to be static", length, at);
    }
}
