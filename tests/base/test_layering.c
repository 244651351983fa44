#include "support/test.h"

#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char *const rows[] = {" base ",
                                   " io ",
                                   " dsp ",
                                   " diffraction geometry material ",
                                   " scene ",
                                   " propagation ",
                                   " render measure detect ",
                                   " study ",
                                   " report ",
                                   " api "};

static int row_of(const char *folder)
{
    for (size_t row = 0; row < TW_COUNT(rows); row++)
        if (strstr(rows[row], test_format(" %s ", folder)))
            return (int)row;
    ck_abort_msg("lib/%s has no row", folder);
}

static bool may_include(const char *folder, const char *other)
{
    if (strcmp(folder, other) == 0)
        return true;
    /* What judges audio must not be able to peek at the answer. */
    bool is_blind = strcmp(folder, "measure") == 0 || strcmp(folder, "detect") == 0;
    return row_of(other) < row_of(is_blind ? "scene" : folder);
}

TEST(a_folder_includes_only_from_the_rows_above_it)
{
    glob_t files;
    ck_assert_int_eq(glob(source_path("lib/*/*.[ch]"), 0, NULL, &files), 0);
    size_t includes = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        char folder[32], other[32];
        ck_assert_int_eq(sscanf(path + strlen(source_path("lib/")), "%31[^/]", folder), 1);
        for (const char *at = read_file(path, NULL); (at = strstr(at, "#include \"")); at++) {
            ck_assert_int_eq(sscanf(at, "#include \"%31[^/]", other), 1);
            ck_assert_msg(may_include(folder, other), "%s includes from %s", path, other);
            includes++;
        }
    }
    globfree(&files);
    ck_assert_uint_gt(includes, 100);
}
