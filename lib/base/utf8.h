/* Users' text, which may hold any bytes, made fit to show. libunistring decodes it. */
#ifndef TW_BASE_UTF8_H
#define TW_BASE_UTF8_H

#include "base/memory.h"

#include <stdio.h>

bool tw_utf8_is_valid(const char *text);

/* A copy with U+FFFD for each byte that is not UTF-8. NULL only when memory runs out. */
char *tw_utf8_sanitized(tw_arena *arena, const char *text);

/* The same on one line and harmless to a terminal: line ends and tabs become spaces, and other
 * control characters U+FFFD. */
char *tw_utf8_printable(tw_arena *arena, const char *text);

/* The columns that printable text takes in a terminal. */
size_t tw_utf8_width(const char *text);

/* Writes printable text inside an element or a quoted attribute of XML or HTML. */
void tw_write_xml_text(FILE *stream, const char *text);

#endif
