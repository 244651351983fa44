#include "study/common/note.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

void tw_note_add(tw_note *note, const char *separator, const char *format, ...)
{
    size_t length = strlen(note->text);
    if (length > 0)
        snprintf(note->text + length, sizeof note->text - length, "%s", separator);
    length = strlen(note->text);

    va_list arguments;
    va_start(arguments, format);
    tw_vsnprintf(note->text + length, sizeof note->text - length, format, arguments);
    va_end(arguments);
}

tw_cell tw_note_cell(const tw_note *note)
{
    return tw_text(note->text[0] ? note->text : NULL);
}
