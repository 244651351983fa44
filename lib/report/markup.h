/* Users' text inside HTML and XML. */
#ifndef TW_REPORT_MARKUP_H
#define TW_REPORT_MARKUP_H

#include <stdio.h>

/* For an element or a quoted attribute. The text has been through tw_utf8_printable. */
void tw_write_escaped(FILE *stream, const char *text);

#endif
