#include "base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

enum { INVALID = -1 };
static const char replacement[] = "\xef\xbf\xbd";

/* Steps over one character, or over one byte that starts none (RFC 3629). */
static int next_character(const char **text)
{
    static const int least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return INVALID;
    int following = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    int code = bytes[0] & (0x3f >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return INVALID;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least[following] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return INVALID;
    *text += following;
    return code;
}

bool tw_utf8_is_valid(const char *text)
{
    while (*text)
        if (next_character(&text) == INVALID)
            return false;
    return true;
}

/* Besides the C0 and C1 controls: those that reorder a line, and two that XML forbids. */
static bool is_control(int code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

static char *copy(tw_arena *arena, const char *text, bool keep_controls)
{
    char *result = tw_arena_alloc(arena, strlen(text) + 1, strlen(replacement));
    for (char *end = result; result && *text;) {
        const char *start = text;
        int code = next_character(&text);
        if (code != INVALID && (keep_controls || !is_control(code)))
            end = mempcpy(end, start, (size_t)(text - start));
        else
            end = stpcpy(end, code == '\n' || code == '\r' || code == '\t' ? " " : replacement);
    }
    return result;
}

char *tw_utf8_sanitized(tw_arena *arena, const char *text)
{
    return copy(arena, text, true);
}

char *tw_utf8_printable(tw_arena *arena, const char *text)
{
    return copy(arena, text, false);
}

static locale_t utf8_locale;

static void create_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t character_width(int code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code < 0x80)
        return 1;
    pthread_once(&once, create_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    int width = wcwidth(code);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t tw_utf8_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += character_width(next_character(&text));
    return width;
}
