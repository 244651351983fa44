#include "support/test.h"

#include "base/digits.h"
#include "base/memory.h"
#include "base/random.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static void compare_with_printf(double number, int decimals)
{
    tw_digits printed, ours;
    if (decimals == TW_AS_NEEDED)
        snprintf(printed.text, sizeof printed.text, "%.14g", number);
    else
        snprintf(printed.text, sizeof printed.text, "%.*f", decimals, number);
    const char *expected =
        printed.text + (!printed.text[strspn(printed.text, "-0.")] && signbit(number));
    size_t length = tw_digits_put(ours.text, number, decimals);
    if (strcmp(ours.text, expected) != 0 || length != strlen(expected))
        ck_abort_msg("%a with %d decimals is %s, not %s", number, decimals, expected, ours.text);
}

static void compare_with_neighbours(double number, int decimals)
{
    compare_with_printf(number, decimals);
    compare_with_printf(-number, decimals);
    compare_with_printf(nextafter(number, 0), decimals);
    compare_with_printf(nextafter(number, INFINITY), decimals);
}

TEST(numbers_are_written_as_printf_writes_them)
{
    static const double corners[] = {0,           0.5,         2.5,     0.03125, 9.99995,
                                     99999.99999, 1e14 - 0.25, DBL_MIN, DBL_MAX};
    tw_random random = {TW_DEFAULT_SEED};
    for (int decimals = TW_AS_NEEDED; decimals <= 16; decimals++) {
        for (size_t i = 0; i < TW_COUNT(corners); i++)
            compare_with_neighbours(corners[i], decimals);
        for (int power = -20; power <= 20; power++)
            compare_with_neighbours(pow(10, power), decimals);
        for (int i = 0; i < 1000; i++) {
            double whole = floor(pow(10, tw_random_between(&random, 0, 16)));
            compare_with_neighbours(pow(10, tw_random_between(&random, -8, 16)), decimals);
            compare_with_neighbours((whole + 0.5) / pow(10, decimals), decimals);
            compare_with_neighbours(whole / pow(10, i % 8), TW_AS_NEEDED);
        }
    }
}
