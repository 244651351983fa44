/* Each fuzz target, built without libFuzzer, runs once on each of its seeds. */
#include "support/command.h"

#include <glob.h>
#include <string.h>

#define TARGET_PREFIX "tests/fuzz/fuzz_"

static void replay(const char *target)
{
    glob_t seeds;
    const char *pattern = source_path(test_format("tests/fuzz/seeds/%s/*", target));
    ck_assert_msg(glob(pattern, 0, NULL, &seeds) == 0, "%s has no seeds", target);
    const char **words = test_alloc(seeds.gl_pathc + 2, sizeof *words);
    words[0] = build_path(test_format("replay-%s", target));
    memcpy(words + 1, seeds.gl_pathv, seeds.gl_pathc * sizeof *words);
    cli_outcome outcome = run_program(words);
    ck_assert_msg(outcome.status == 0, "%s exits with %d: %.3000s", target, outcome.status,
                  outcome.err);
    assert_contains(outcome.out, test_format(": %zu seeds passed", seeds.gl_pathc));
    globfree(&seeds);
}

TEST(every_target_passes_its_seeds)
{
    glob_t targets;
    ck_assert_int_eq(glob(source_path(TARGET_PREFIX "*.c"), 0, NULL, &targets), 0);
    for (size_t i = 0; i < targets.gl_pathc; i++) {
        const char *name = targets.gl_pathv[i] + strlen(source_path(TARGET_PREFIX));
        replay(test_format("%.*s", (int)strcspn(name, "."), name));
    }
    globfree(&targets);
}
