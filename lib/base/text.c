#include "base/text.h"

#include "base/units.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_COMPARED = 64, SHORTEST_PREFIX = 3 };

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t plain_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return c_locale;
}

int tw_vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    locale_t host_locale = uselocale(plain_locale());
    int length = vsnprintf(text, size, format, arguments);
    uselocale(host_locale);
    return length;
}

bool tw_parse_number(const char *text, double *value)
{
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    char *end;
    double parsed = strtod_l(text, &end, plain_locale());
    if (end == text || *end != '\0' || !isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

int tw_index_of(const char *name, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

/* The restricted Damerau-Levenshtein distance (optimal string alignment), ignoring case: the number
 * of insertions, deletions, substitutions and swaps of neighbours that turn one word into the
 * other. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_COMPARED), b_length = strnlen(b, LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            cost[i][j] = tw_min_size(cost[i - 1][j - 1] + !same,
                                     tw_min_size(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = tw_min_size(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

/* The lower the cost, the likelier that the candidate was meant; SIZE_MAX rules it out. About one
 * edit in three characters is allowed. A name that was cut short ranks between one edit and two. */
static size_t suggestion_cost(const char *typed, const char *candidate)
{
    size_t length = strlen(typed);
    size_t edits = edit_distance(typed, candidate);
    size_t cost = edits <= (length + 1) / 3 ? 2 * edits : SIZE_MAX;
    if (length >= SHORTEST_PREFIX && strncasecmp(typed, candidate, length) == 0)
        cost = tw_min_size(cost, 3);
    return cost;
}

void tw_hint_offer(tw_hint *hint, const char *candidate)
{
    size_t cost = suggestion_cost(hint->typed, candidate);
    if (cost != SIZE_MAX && (!hint->best || cost < hint->best_cost)) {
        hint->best = candidate;
        hint->best_cost = cost;
    }
    size_t used = strlen(hint->list);
    snprintf(hint->list + used, sizeof hint->list - used, "%s%s", hint->offered++ ? ", " : "",
             candidate);
}

void tw_hint_offer_all(tw_hint *hint, const char *const *names)
{
    for (; *names; names++)
        tw_hint_offer(hint, *names);
}

const char *tw_hint_text(tw_hint *hint)
{
    bool list_is_whole = strlen(hint->list) < sizeof hint->list - 1;
    hint->text[0] = '\0';
    if (hint->best)
        snprintf(hint->text, sizeof hint->text, " (did you mean '%.200s'?)", hint->best);
    else if (hint->offered > 0 && list_is_whole)
        snprintf(hint->text, sizeof hint->text, " (choose from %s)", hint->list);
    return hint->text;
}
