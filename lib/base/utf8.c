#include "base/utf8.h"

#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

static const char replacement[] = "\xef\xbf\xbd"; /* U+FFFD */

bool tw_utf8_is_valid(const char *text)
{
    return u8_check((const uint8_t *)text, strlen(text)) == NULL;
}

/* The C0 and C1 controls, the line separators and bidirectional controls that break or reorder a
 * line, and the two noncharacters that XML forbids. */
static bool is_control(ucs4_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

static char *copy(tw_arena *arena, const char *text, bool keep_controls)
{
    char *result = tw_arena_alloc(arena, strlen(text) + 1, strlen(replacement));
    for (char *end = result; result && *text;) {
        ucs4_t code;
        int length = u8_strmbtouc(&code, (const uint8_t *)text); /* -1 if it is not UTF-8 */
        if (length > 0 && (keep_controls || !is_control(code)))
            end = mempcpy(end, text, (size_t)length);
        else
            end = stpcpy(end, strchr("\n\r\t", *text) ? " " : replacement);
        text += length > 0 ? length : 1;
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

size_t tw_utf8_width(const char *text)
{
    return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

void tw_write_xml_text(FILE *stream, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
    }
}
