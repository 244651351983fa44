#include "base/file.h"
#include "support/test.h"

#include <string.h>

TEST(a_path_is_found_at_the_start_of_a_text_though_it_holds_marks_itself)
{
    write_file("a:b.csv", "");
    ck_assert_uint_eq(tw_file_prefix("a:b.csv", ":"), 7);
    ck_assert_uint_eq(tw_file_prefix("a:b.csv:wall:as-gains", ":"), 7);
    ck_assert_uint_eq(tw_file_prefix("a:b.csv=3", ":"), 0);
    ck_assert_uint_eq(tw_file_prefix("a:b.csv=3", ":="), 7);

    write_file("a", "");
    ck_assert_uint_eq(tw_file_prefix("a:b.csv", ":"), 7);
    ck_assert_uint_eq(tw_file_prefix("a:b.csv:wall", ":"), 1);

    enum { LONGER_THAN_A_PATH = 10000 };
    char *colons = memset(test_alloc(LONGER_THAN_A_PATH + 1, 1), ':', LONGER_THAN_A_PATH);
    ck_assert_uint_eq(tw_file_prefix(colons, ":"), 0);
}
