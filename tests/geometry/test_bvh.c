/* Building a tree leaves the host's threads and its TBB as they were. */
#include "support/test.h"

#include "base/random.h"
#include "geometry/bvh/bvh.h"

#include <dlfcn.h>
#include <sys/single_threaded.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

/* Enough that Embree would share the work among threads. */
enum { ITEMS = 20000 };

/* tbb::global_control::active_value(max_allowed_parallelism), as TBB's own header calls it. */
static size_t tbb_thread_limit(void)
{
    size_t (*active_value)(int) = NULL;
    *(void **)&active_value =
        dlsym(RTLD_DEFAULT, "_ZN3tbb6detail2r127global_control_active_valueEi");
    ck_assert(active_value != NULL);
    return active_value(0);
}

static tw_bvh build_tree(void)
{
    tw_random random = {1};
    tw_bounds *items = test_alloc(ITEMS, sizeof *items);
    for (size_t i = 0; i < ITEMS; i++) {
        double x = tw_random_between(&random, 0, 100), y = tw_random_between(&random, 0, 100);
        items[i] = (tw_bounds){{x, y, 0}, {x + 1, y + 1, 1}};
    }
    tw_bvh tree = {0};
    assert_ok(tw_bvh_build(items, ITEMS, &tree, &test_error));
    return tree;
}

TEST(a_build_starts_no_thread_and_sets_no_limit)
{
    size_t limit = tbb_thread_limit();
    tw_bvh tree = build_tree();
    ck_assert(__libc_single_threaded);
    ck_assert_uint_eq(tbb_thread_limit(), limit);
    tw_bvh_free(&tree);
}

TEST(a_limit_that_the_host_has_set_stays_and_changes_no_tree)
{
    tw_bvh unlimited = build_tree();
    RTCDevice hosts = rtcNewDevice("threads=1");
    tw_bvh limited = build_tree();
    ck_assert_uint_eq(tbb_thread_limit(), 1);
    ck_assert_uint_eq(limited.nodes.count, unlimited.nodes.count);
    ck_assert_mem_eq(limited.nodes.items, unlimited.nodes.items,
                     limited.nodes.count * sizeof(tw_bvh_node));
    ck_assert_mem_eq(limited.items.items, unlimited.items.items, ITEMS * sizeof(uint32_t));
    rtcReleaseDevice(hosts);
    tw_bvh_free(&limited);
    tw_bvh_free(&unlimited);
}
