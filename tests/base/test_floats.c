#include "support/test.h"

#include "base/floats.h"

#include <math.h>

enum { COUNT = 301 };

TEST(the_first_value_out_of_bounds_is_found_wherever_it_lies)
{
    const float faults[] = {NAN, -INFINITY, 2, -2};
    float values[COUNT] = {0};
    ck_assert_uint_eq(tw_first_not_below(values, COUNT, 2), COUNT);
    for (size_t i = COUNT; i-- > 0;) {
        values[i] = faults[i % TW_COUNT(faults)];
        ck_assert_uint_eq(tw_first_not_below(values, COUNT, 2), i);
    }
}

TEST(whole_numbers_give_the_pyramidal_sum_and_their_largest)
{
    float values[COUNT] = {0};
    for (size_t count = 1; count <= COUNT; count++) {
        double n = (double)count;
        values[count - 1] = (float)(count % 2 ? -n : n);
        assert_near(tw_sum_of_squares(values, count), n * (n + 1) * (2 * n + 1) / 6, 0);
        assert_near(tw_raise_peak(200, values, count), fmax(n, 200), 0);
    }
}
