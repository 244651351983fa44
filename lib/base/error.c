#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void tw_error_set(tw_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    tw_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void tw_error_prefix(tw_error *error, const char *format, ...)
{
    if (!error)
        return;
    tw_error cause = *error;
    tw_error place;
    va_list arguments;
    va_start(arguments, format);
    tw_vsnprintf(place.message, sizeof place.message, format, arguments);
    va_end(arguments);
    tw_error_set(error, "%s%s", place.message, cause.message);
}
