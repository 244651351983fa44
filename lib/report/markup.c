#include "report/markup.h"

#include <string.h>

void tw_write_escaped(FILE *stream, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) {
            fprintf(stream, "&#%d;", *text);
        } else if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0) {
            fputs("&#xfffd;", stream); /* XML forbids U+FFFE and U+FFFF */
            text += 2;
        } else {
            fputc(*text, stream);
        }
    }
}
