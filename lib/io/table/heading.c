#include "io/table/heading.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

/* The closed forms of IEC 61672-1, Annex E, with 0 dB at 1 kHz. */
double tw_weighting_db(tw_weighting weighting, double hz)
{
    double f2 = hz * hz, top2 = 12194.0 * 12194.0;
    double c_db = 20 * log10(top2 * f2 / ((f2 + 20.6 * 20.6) * (f2 + top2))) + 0.062;
    if (weighting == TW_WEIGHTING_A)
        return c_db + 20 * log10(f2 / sqrt((f2 + 107.7 * 107.7) * (f2 + 737.9 * 737.9))) + 1.938;
    return weighting == TW_WEIGHTING_C ? c_db : 0;
}

/* A double quote that closes nothing: the last of a heading, or alone in its brackets. */
static bool is_inch_mark(const char *start, const char *at)
{
    return *at == '"' && strchr(start, '"') == at && at[1 + strspn(at + 1, ")] ")] == '\0';
}

/* One word of a heading, in lower case, with the marks on either side of it. */
typedef struct token {
    char text[16];
    char before, after;
} token;

/* Moves `*at` past the next word, or returns false. */
static bool next_token(const char *start, const char **at, token *next)
{
    const char *text = *at;
    while (*text && !isalnum((unsigned char)*text) && *text != '%' && !is_inch_mark(start, text))
        text++;
    size_t length = *text != '\0';
    while (isalnum((unsigned char)*text) && isalnum((unsigned char)text[length]))
        length++;
    *next = (token){.before = (char)(text > start ? text[-1] : '\0'), .after = text[length]};
    for (size_t i = 0; i < length && i + 1 < sizeof next->text; i++)
        next->text[i] = (char)tolower((unsigned char)text[i]);
    *at = text + length;
    return length > 0;
}

static bool is_bracketed(const token *word)
{
    /* With the last byte of a full-width opening bracket in UTF-8, and the first of a closing one.
     */
    return word->before && strchr("([\x88", word->before) && word->after &&
           strchr(")]/\xef", word->after);
}

/* `list` has a space on each side of each word. */
static bool is_among(const token *word, const char *list)
{
    size_t length = strlen(word->text);
    for (const char *at = list; length > 0 && (at = strstr(at + 1, word->text));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static tw_cell_unit unit_of(const token *word, const token *previous)
{
    static const char *const names[] = {
        [TW_UNIT_DB] = " db dba dbc dbz dbl dbspl ",
        [TW_UNIT_S] = " s sec secs seconds ",
        [TW_UNIT_MS] = " ms msec millisec milliseconds ",
        [TW_UNIT_PERCENT] = " % percent pct ",
        [TW_UNIT_M] = " m metres meters ",
        [TW_UNIT_CM] = " cm ",
        [TW_UNIT_MM] = " mm ",
        [TW_UNIT_INCH] = " in inch inches \" ",
        [TW_UNIT_OTHER] = " pa upa mv ft feet lb lbs kg g oz min us um hz octaves sone "};
    tw_cell_unit unit = TW_UNIT_OTHER;
    while (unit > TW_UNIT_UNSTATED && !is_among(word, names[unit]))
        unit--;
    if (is_bracketed(word) || unit == TW_UNIT_DB)
        return unit;
    /* Without brackets, a unit ends the heading, and does not follow a number. */
    bool follows_number = *previous->text && !previous->text[strspn(previous->text, DIGITS)];
    if (word->after || follows_number || unit == TW_UNIT_OTHER)
        return TW_UNIT_UNSTATED;
    if (is_among(word, " s ms "))
        return is_among(previous, " t t10 t15 t20 t30 t60 rt rt20 rt30 rt60 edt topt time in ")
                   ? unit
                   : TW_UNIT_UNSTATED;
    return !is_among(word, " m in ") || word->before == '_' ? unit : TW_UNIT_UNSTATED;
}

/* The symbol of a level, after its L and its weighting: a time weighting, and then a statistic. */
static bool is_level_statistic(const char *rest)
{
    size_t times = strspn(rest, "fsi");
    rest += times > 0;
    return times <= 1 &&
           (strncmp(rest, "eq", 2) == 0 || strncmp(rest, "max", 3) == 0 ||
            strncmp(rest, "min", 3) == 0 || strcmp(rest, "peak") == 0 || strcmp(rest, "e") == 0 ||
            (times == 1 && (!*rest || isdigit((unsigned char)*rest))) ||
            (isdigit((unsigned char)rest[0]) && isdigit((unsigned char)rest[1])));
}

static tw_weighting weighting_named(char letter)
{
    return letter == 'a'   ? TW_WEIGHTING_A
           : letter == 'c' ? TW_WEIGHTING_C
           : letter == 'z' ? TW_WEIGHTING_Z
                           : TW_WEIGHTING_UNSTATED;
}

static tw_weighting weighting_of(const token *word, const token *previous)
{
    const char *text = word->text;
    if (is_among(word, " unweighted dbl "))
        return TW_WEIGHTING_Z;
    if (is_among(word, " dba dbc dbz lpa lpc lpz "))
        return weighting_named(text[2]);
    if (is_among(word, " weighted weighting weight wt wtd ") && strlen(previous->text) == 1)
        return weighting_named(*previous->text);
    if (strlen(text) == 1 && is_among(previous, " weighting leq lmax lmin spl ") &&
        word->before != '_' && (word->before != ' ' || is_among(previous, " weighting ")))
        return weighting_named(*text);
    if (strlen(text) == 1 && is_among(previous, " db ") && is_bracketed(word))
        return weighting_named(*text);
    /* LAeq, LAFmax, LA90, or with a subscript L_Aeq. */
    const char *letter = is_among(previous, " l ") ? text : *text == 'l' ? text + 1 : "";
    return *letter && is_level_statistic(letter + 1) ? weighting_named(*letter)
                                                     : TW_WEIGHTING_UNSTATED;
}

tw_heading tw_heading_or(tw_heading heading, tw_heading other)
{
    return (tw_heading){heading.unit ? heading.unit : other.unit,
                        heading.weighting ? heading.weighting : other.weighting};
}

tw_heading tw_heading_of(const char *text)
{
    tw_heading heading = {0};
    token previous = {0}, word;
    for (const char *at = text; next_token(text, &at, &word); previous = word)
        heading = tw_heading_or(
            heading, (tw_heading){unit_of(&word, &previous), weighting_of(&word, &previous)});
    return heading;
}

tw_heading tw_heading_of_unit(const char *text)
{
    char bracketed[32];
    snprintf(bracketed, sizeof bracketed, "(%s)", text);
    return tw_heading_of(bracketed);
}

tw_heading tw_heading_of_weighting(const char *text)
{
    char headed[48];
    snprintf(headed, sizeof headed, "weighting %s", text);
    return (tw_heading){.weighting = tw_heading_of(headed).weighting};
}

const char *tw_cell_key(tw_arena *arena, const char *text)
{
    char *key = tw_arena_alloc(arena, strlen(text) + 1, strlen("_percent"));
    bool between_words = false;
    const char *start = text;
    for (char *to = key; key && *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte == '%' || is_inch_mark(start, text))
            to = stpcpy(stpcpy(to, to > key ? "_" : ""), byte == '%' ? "percent" : "in");
        if (byte < 0x80 && !isalnum(byte)) {
            between_words = to > key;
            continue;
        }
        if (between_words)
            *to++ = '_';
        *to++ = (char)tolower(byte);
        between_words = false;
    }
    return key;
}
