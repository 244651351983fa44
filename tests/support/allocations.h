/* Counting allocations, to hold real-time code to none. It works under the sanitizers too. */
#ifndef TESTS_SUPPORT_ALLOCATIONS_H
#define TESTS_SUPPORT_ALLOCATIONS_H

#include <stddef.h>

/* A running count of the calling thread's, in any library; take it before and after. Check's
 * assertions allocate, so keep them out from between. Fails the test if it cannot count. */
size_t allocations_so_far(void);

#endif
