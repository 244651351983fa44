#include "support/test.h"

#include "base/workers.h"

static tw_status count_until_70(void *user, size_t index, tw_error *error)
{
    ((int *)user)[index]++;
    return index < 70 ? TW_OK : tw_fail(error, "task %zu failed", index);
}

TEST_LOOP(each_task_runs_once_and_the_lowest_failure_is_reported, threads, 4)
{
    int runs[100] = {0};
    assert_bad_input(tw_run_tasks(threads + 1, 100, count_until_70, runs, &test_error), "task 70 ");
    for (int i = 0; i <= 70; i++)
        ck_assert_int_eq(runs[i], 1);
}
