/* Reporting errors. A function that can fail returns a tw_status, and puts a message for the user
 * in its tw_error, which may be NULL. */
#ifndef TW_BASE_ERROR_H
#define TW_BASE_ERROR_H

#include <thruwall/common.h>

/* Invariants are asserted throughout. The tests and the sanitizers run with them, and a release is
 * built with NDEBUG. Bad input is never an assertion: it is an error. */
#include <assert.h>

#define TW_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define TW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the caller if `call` fails. Nothing is freed on the way out, so resources must
 * belong to an outer function that frees them whatever the result. */
#define TW_TRY(call)                                                                               \
    do {                                                                                           \
        tw_status tried_ = (call);                                                                 \
        if (tried_ != TW_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

void tw_error_set(tw_error *error, const char *format, ...) TW_PRINTF(2);

/* Puts text before the message. Callers use it to add the file or the line to a cause. */
void tw_error_prefix(tw_error *error, const char *format, ...) TW_PRINTF(2);

/* These set the message and give the status to return. They are macros so that static analysis can
 * see that the status is never TW_OK. */
#define tw_fail(error, ...) (tw_error_set(error, __VA_ARGS__), TW_BAD_INPUT)
#define tw_fail_environment(error, ...) (tw_error_set(error, __VA_ARGS__), TW_BAD_ENVIRONMENT)
#define tw_fail_memory(error) tw_fail_environment(error, "out of memory")

#endif
