/* The tests run with internal assertions on. `make test-no-assertions` checks the converse. */
#include "support/command.h"

TEST(the_library_under_test_has_its_assertions)
{
    const char *words[] = {"nm", "--undefined-only", build_path("libthruwall.a"), NULL};
    assert_contains(assert_exit(run_program(words), 0, ""), "__assert_fail");
}
