#include "base/digits.h"

#include <stdio.h>
#include <string.h>

enum { EXTRA_DECIMALS = 2, FEWEST_FINE_DECIMALS = 4 };

tw_digits tw_digits_rounded(double number, int decimals)
{
    tw_digits digits;
    if (decimals == TW_AS_NEEDED)
        snprintf(digits.text, sizeof digits.text, "%.14g", number);
    else
        snprintf(digits.text, sizeof digits.text, "%.*f", decimals, number);
    if (digits.text[0] == '-' && !strpbrk(digits.text, "123456789"))
        memmove(digits.text, digits.text + 1, strlen(digits.text));
    return digits;
}

tw_digits tw_digits_fine(double number, int decimals_shown)
{
    if (decimals_shown == TW_AS_NEEDED)
        return tw_digits_rounded(number, TW_AS_NEEDED);
    int decimals = decimals_shown + EXTRA_DECIMALS;
    return tw_digits_rounded(number,
                             decimals > FEWEST_FINE_DECIMALS ? decimals : FEWEST_FINE_DECIMALS);
}
