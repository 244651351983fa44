/* Evenly spaced numbers, as typed in A:B:STEP. */
#ifndef TW_BASE_STEPS_H
#define TW_BASE_STEPS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct tw_steps {
    double first, step;
    uint64_t count;
} tw_steps;

/* From A towards B, which is included if a step lands on it. One number alone is one step. */
tw_status tw_steps_parse(const char *text, tw_steps *steps, tw_error *error);

/* The value first + index * step, with the error of binary arithmetic rounded away, so that three
 * steps of 0.1 give 0.3. */
double tw_step(const tw_steps *steps, uint64_t index);

/* The same for a hot loop, which finds the scale of that rounding once. */
double tw_steps_scale(const tw_steps *steps);
double tw_step_scaled(const tw_steps *steps, double scale, uint64_t index);

/* Reads up to `max_count` numbers with a separator between them. Returns how many, or 0 for bad
 * text. "inf" and "-inf" count as numbers. */
size_t tw_parse_numbers(const char *text, char separator, double *numbers, size_t max_count);

#endif
