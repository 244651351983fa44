/* Reading what people typed: numbers in any locale, and suggestions for mistyped names. */
#ifndef TW_BASE_TEXT_H
#define TW_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Accepts a finite decimal number with a point, in any locale, and nothing before or after it:
 * "15cm", "nan", "0x10" and "1,5" are all refused. */
bool tw_parse_number(const char *text, double *value);

/* vsnprintf with decimal points, whatever locale a host program has set. */
int tw_vsnprintf(char *text, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* The index of `name` in a NULL-terminated list, or -1. */
int tw_index_of(const char *name, const char *const *names);

/* Finds what a mistyped name was meant to be:
 *
 *     tw_hint hint = {.typed = name};
 *     for (...) tw_hint_offer(&hint, candidate);
 *     return tw_fail(error, "unknown material '%s'%s", name, tw_hint_text(&hint));
 */
typedef struct tw_hint {
    const char *typed;
    const char *best;
    size_t best_cost;
    size_t offered;
    char list[200];
    char text[256];
} tw_hint;

void tw_hint_offer(tw_hint *hint, const char *candidate);
void tw_hint_offer_all(tw_hint *hint, const char *const *names);

/* " (did you mean 'x'?)", or else " (choose from a, b, c)" if they are few, or else "". */
const char *tw_hint_text(tw_hint *hint);

#endif
