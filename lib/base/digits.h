/* Numbers as text. */
#ifndef TW_BASE_DIGITS_H
#define TW_BASE_DIGITS_H

#include <stddef.h>

/* In place of a count of decimals: as many digits as the number needs, as in 125 and 31.5. */
enum { TW_AS_NEEDED = -1 };

/* Room for any double in full. */
typedef struct tw_digits {
    char text[352];
} tw_digits;

/* A number that rounds to zero has no sign. */
tw_digits tw_digits_rounded(double number, int decimals);

/* The same into `text`, which has the room of a tw_digits. Returns its length. */
size_t tw_digits_put(char *text, double number, int decimals);

/* For programs: finer than people are shown, and with at least four decimals. */
int tw_fine_decimals(int decimals_shown);
tw_digits tw_digits_fine(double number, int decimals_shown);

#endif
