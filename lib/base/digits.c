/* The text is always what printf would write. Everyday numbers take a fast path: they are scaled to
 * an integer, whose digits are written in pairs from a table.
 *
 * A scan needs this, as it writes a row of numbers for each short query. Without the fast path, a
 * scan of the bundled plywood scene to CSV runs a third more instructions. */
#include "base/digits.h"

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { EXTRA_DECIMALS = 2, MIN_FINE_DECIMALS = 4, MAX_QUICK_DIGITS = 14, SHORT_DECIMALS = 5 };

static const double tens[MAX_QUICK_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};

/* Writes the last `count` digits of `units` before `end`, and returns the others. */
static uint64_t put_last_digits(char *end, uint64_t units, int count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, units /= 100)
        memcpy(end -= 2, pairs + 2 * (units % 100), 2);
    if (count == 0)
        return units;
    end[-1] = (char)('0' + units % 10);
    return units / 10;
}

/* Writes a fixed-point number: `units` counts steps of the last decimal place. */
static size_t put_units(char *text, bool is_negative, int64_t units, int decimals)
{
    assert(units >= 0 && decimals >= 0 && decimals < MAX_QUICK_DIGITS);
    int digits = decimals + 1;
    while (digits <= MAX_QUICK_DIGITS && (double)units >= tens[digits])
        digits++;
    *text = '-';
    char *point = text + (is_negative && units > 0) + digits - decimals;
    char *end = decimals > 0 ? point + 1 + decimals : point;
    put_last_digits(point, put_last_digits(end, (uint64_t)units, decimals), digits - decimals);
    *point = '.';
    *end = '\0';
    return (size_t)(end - text);
}

/* As "%.*f". This and put_short return 0 where only printf can tell the digits. The rounding of
 * `scaled` never carries it across a half, but may land it exactly on one, and that case is left to
 * printf. */
static size_t put_fixed(char *text, double number, int decimals)
{
    if (decimals >= MAX_QUICK_DIGITS)
        return 0;
    double scaled = fabs(number) * tens[decimals];
    if (!(scaled < tens[MAX_QUICK_DIGITS]))
        return 0;
    int64_t units = (int64_t)scaled;
    double rest = scaled - (double)units;
    return rest == 0.5 ? 0 : put_units(text, number < 0, units + (rest > 0.5), decimals);
}

/* As "%.14g", for whole numbers, and for those that a few decimals give exactly and that printf
 * would write without an exponent. */
static size_t put_short(char *text, double number)
{
    double size = fabs(number);
    if (size < tens[MAX_QUICK_DIGITS] && size == (double)(int64_t)size)
        return put_units(text, number < 0, (int64_t)size, 0);
    if (!(size >= 1e-4 && size < tens[MAX_QUICK_DIGITS - SHORT_DECIMALS]))
        return 0;
    for (int decimals = 1; decimals <= SHORT_DECIMALS; decimals++) {
        int64_t units = (int64_t)(size * tens[decimals] + 0.25);
        if ((double)units / tens[decimals] == size)
            return put_units(text, number < 0, units, decimals);
    }
    return 0;
}

size_t tw_digits_put(char *text, double number, int decimals)
{
    size_t length = decimals < 0 ? put_short(text, number) : put_fixed(text, number, decimals);
    if (length > 0)
        return length;
    if (decimals == TW_AS_NEEDED)
        snprintf(text, sizeof(tw_digits), "%.14g", number);
    else
        snprintf(text, sizeof(tw_digits), "%.*f", decimals, number);
    if (text[0] == '-' && !strpbrk(text, "123456789"))
        memmove(text, text + 1, strlen(text));
    return strlen(text);
}

tw_digits tw_digits_rounded(double number, int decimals)
{
    tw_digits digits;
    tw_digits_put(digits.text, number, decimals);
    return digits;
}

int tw_fine_decimals(int decimals_shown)
{
    if (decimals_shown == TW_AS_NEEDED)
        return TW_AS_NEEDED;
    int decimals = decimals_shown + EXTRA_DECIMALS;
    return decimals > MIN_FINE_DECIMALS ? decimals : MIN_FINE_DECIMALS;
}

tw_digits tw_digits_fine(double number, int decimals_shown)
{
    return tw_digits_rounded(number, tw_fine_decimals(decimals_shown));
}
