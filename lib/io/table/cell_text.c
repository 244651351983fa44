#include "io/table/cell_text.h"

#include "base/bands.h"
#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"
#define EN_DASH "\xe2\x80\x93"
#define EM_DASH "\xe2\x80\x94"
#define AT_MOST "\xe2\x89\xa4"
#define AT_LEAST "\xe2\x89\xa5"
#define FULL_WIDTH "\xef\xbc" /* the next byte is ASCII's plus FULL_WIDTH_SHIFT */
#define FULL_WIDTH_SHIFT 0x60
#define NARROW_SPACE "\xe2\x80\xaf"

/* A cell in lower case, with ASCII in place of typographic signs and full-width forms. Anything too
 * long to be a number becomes "?". */
typedef struct word {
    char text[48];
} word;

static bool skip(const char **text, const char *start)
{
    if (strncmp(*text, start, strlen(start)) != 0)
        return false;
    *text += strlen(start);
    return true;
}

/* Moves past a typographic sign or a full-width form, and returns its ASCII; or else returns 0. */
static int skip_typographic(const char **text)
{
    if (skip(text, MINUS_SIGN) || skip(text, EN_DASH) || skip(text, EM_DASH))
        return '-';
    if (skip(text, AT_MOST))
        return '<';
    if (skip(text, AT_LEAST))
        return '>';
    if (skip(text, NARROW_SPACE))
        return ' ';
    if (strlen(*text) > strlen(FULL_WIDTH) && (unsigned char)(*text)[2] > FULL_WIDTH_SHIFT &&
        skip(text, FULL_WIDTH))
        return (unsigned char)*(*text)++ - FULL_WIDTH_SHIFT;
    return 0;
}

static word normalise(const char *text)
{
    word result = {0};
    if (strlen(text) >= sizeof result.text)
        return (word){"?"};
    for (char *to = result.text; *text; to++) {
        int plain = isascii(*text) ? 0 : skip_typographic(&text);
        *to = (char)tolower(plain ? plain : (unsigned char)*text++);
    }
    return result;
}

/* Removes `ending`, with any spaces and footnote stars round it. Returns whether it was there. */
static bool cut_ending(char *text, const char *ending)
{
    size_t length = strlen(text), cut = strlen(ending);
    while (length > 0 && strchr(" *", text[length - 1]))
        length--;
    bool found = length >= cut && strncmp(text + length - cut, ending, cut) == 0;
    length -= found ? cut : 0;
    while (length > 0 && strchr(" *", text[length - 1]))
        length--;
    text[length] = '\0';
    return found;
}

static bool parse_decimal(const char *text, double *value)
{
    word number = normalise(text);
    char *comma = strchr(number.text, ',');
    if (comma)
        *comma = '.';
    return tw_parse_number(number.text, value);
}

/* "1,000", "1.000", "1 000" or "1'000", perhaps with decimals after it. */
static bool parse_thousands(const char *text, double *value)
{
    size_t lead = strspn(text, DIGITS), marks = strspn(text + lead, ",.' ");
    const char *rest = text + lead + marks;
    if (lead < 1 || lead > 3 || *text == '0' || marks == 0 || strspn(rest, DIGITS) != 3)
        return false;
    word joined = {0};
    snprintf(joined.text, sizeof joined.text, "%.*s%s", (int)lead, text, rest);
    return parse_decimal(joined.text, value);
}

/* Leaves the number of a label, and returns its multiplier. */
static double strip_label(word *label)
{
    label->text[strcspn(label->text, "([")] = '\0';
    cut_ending(label->text, "hz");
    return cut_ending(label->text, "k") ? 1000 : 1;
}

/* Most cells can be told from a label at a glance, and every cell of a table is tried. */
static bool may_be_label(const char *text)
{
    return *text && !isalpha((unsigned char)*text);
}

int tw_cell_third(const char *text)
{
    if (!may_be_label(text))
        return -1;
    word label = normalise(text);
    double scale = strip_label(&label), hz;
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    int decimal = parse_decimal(label.text, &hz) ? tw_band_labelled(thirds, hz * scale) : -1;
    int grouped = parse_thousands(label.text, &hz) ? tw_band_labelled(thirds, hz * scale) : -1;
    if (decimal >= 0 && grouped >= 0) /* "20.000" could be 20 Hz or 20 kHz */
        return -1;
    return decimal >= 0 ? decimal : grouped;
}

/* The nominal centres repeat in each decade. */
bool tw_cell_any_third(const char *text, int *third)
{
    enum { THIRDS_IN_DECADE = 10 };
    *third = tw_cell_third(text);
    if (*third >= 0 || !may_be_label(text))
        return *third >= 0;
    word label = normalise(text);
    double scale = strip_label(&label), hz;
    if (!parse_decimal(label.text, &hz) || hz * scale < 0.09 || hz * scale > 110000)
        return false;
    int decades = hz * scale < 1000 ? -3 : 1;
    *third = tw_band_labelled(tw_bands_all(TW_BANDS_THIRD), hz * scale / pow(10, decades));
    if (*third < 0)
        return false;
    *third += decades * THIRDS_IN_DECADE;
    return *third < 0 || *third >= TW_THIRDS;
}

bool tw_cell_number(const char *text, double *value)
{
    word number = normalise(text);
    double grouped;
    if (strchr(number.text, ',') && parse_thousands(number.text, &grouped))
        return false;
    return parse_decimal(number.text, value);
}

static const struct {
    const char *text;
    tw_heading heading;
} units[] = {
    {"db", {TW_UNIT_DB, TW_WEIGHTING_UNSTATED}}, {"dba", {TW_UNIT_DB, TW_WEIGHTING_A}},
    {"db(a)", {TW_UNIT_DB, TW_WEIGHTING_A}},     {"dbc", {TW_UNIT_DB, TW_WEIGHTING_C}},
    {"db(c)", {TW_UNIT_DB, TW_WEIGHTING_C}},     {"dbz", {TW_UNIT_DB, TW_WEIGHTING_Z}},
    {"db(z)", {TW_UNIT_DB, TW_WEIGHTING_Z}},     {"ms", {TW_UNIT_MS, TW_WEIGHTING_UNSTATED}},
    {"s", {TW_UNIT_S, TW_WEIGHTING_UNSTATED}}};

static tw_heading cut_unit(word *level)
{
    /* Nearly every cell ends with a digit. */
    size_t length = strlen(level->text);
    bool is_bare = length > 0 && isdigit((unsigned char)level->text[length - 1]);
    for (size_t i = 0; i < TW_COUNT(units) && !is_bare; i++)
        if (cut_ending(level->text, units[i].text))
            return units[i].heading;
    return (tw_heading){0};
}

tw_heading tw_cell_level_heading(const char *text)
{
    word level = normalise(text);
    return cut_unit(&level);
}

bool tw_cell_level(const char *text, double *value, bool *is_limit)
{
    word level = normalise(text);
    cut_unit(&level);
    *is_limit = level.text[0] == '<' || level.text[0] == '>';
    return parse_decimal(level.text + (*is_limit ? strspn(level.text, "<>= ") : 0), value);
}

bool tw_cell_is_level(const char *text)
{
    double value;
    bool is_limit;
    return *text && tw_cell_level(text, &value, &is_limit);
}

bool tw_cell_is_meant_as_level(const char *text)
{
    enum { MAX_STRAY_BYTES = 8 };
    const char *number = text + strcspn(text, DIGITS), *rest = number + strspn(number, DIGITS ".,");
    bool has_one_number = *number && !strpbrk(rest, DIGITS);
    return tw_cell_is_level(text) || tw_cell_is_error(text) ||
           (has_one_number && (size_t)(number - text) + strlen(rest) <= MAX_STRAY_BYTES);
}

size_t tw_count_run_of_numbers(const char *text)
{
    static const char separators[] = "\t;,| \"";
    size_t numbers = 0, words = 0;
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        word part = {0};
        snprintf(part.text, sizeof part.text, "%.*s", (int)length, text);
        numbers += tw_cell_is_level(part.text);
        words += !tw_cell_is_level(part.text) && !tw_cell_is_unit(part.text);
        text += length;
    }
    return numbers >= words ? numbers : 0;
}

bool tw_cell_is_upper_limit(const char *text)
{
    return normalise(text).text[0] == '<';
}

bool tw_cell_is_bare_sign(const char *text)
{
    word sign = normalise(text);
    return strspn(sign.text, "<>") == 1 && !sign.text[1 + (sign.text[1] == '=')];
}

bool tw_cell_is_blank(const char *text)
{
    static const char *const blanks[] = {"",     "-",    "--",    "---",  "n/a",  "n.a.",
                                         "na",   "#n/a", "nan",   "null", "none", "-.-",
                                         "--.-", "-.--", "---.-", NULL};
    word cell = normalise(text);
    return tw_index_of(cell.text, blanks) >= 0;
}

bool tw_cell_is_placeholder(const char *text)
{
    static const char *const words[] = {"?",     "??",  "???",     "x",       "xx",       "tba",
                                        "tbc",   "tbd", "pending", "missing", "invalid",  "err",
                                        "error", "inf", "-inf",    "ovl",     "overload", NULL};
    word cell = normalise(text);
    return tw_index_of(cell.text, words) >= 0 && strlen(text) < sizeof cell.text;
}

bool tw_cell_is_error(const char *text)
{
    return *text == '#' && strchr("!?", text[strlen(text) - 1]);
}

bool tw_cell_is_unit(const char *text)
{
    static const char *const names[] = {"hz",   "db",   "dba", "dbc", "dbz", "db(a",
                                        "db(c", "db(z", "mm",  "cm",  "m",   "in",
                                        "s",    "sec",  "ms",  "%",   NULL};
    word cell = normalise(text);
    char *unit = cell.text + strspn(cell.text, "([");
    unit[strcspn(unit, ")]")] = '\0';
    return tw_index_of(unit, names) >= 0;
}
