#include "base/steps.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_STEPS 1e12

size_t tw_parse_numbers(const char *text, char separator, double *numbers, size_t max_count)
{
    for (size_t count = 0; count < max_count; count++) {
        char item[64];
        text += strspn(text, " ");
        size_t length = (size_t)(strchrnul(text, separator) - text);
        snprintf(item, sizeof item, "%.*s", (int)length, text);
        if (strcmp(item + (*item == '-'), "inf") == 0)
            numbers[count] = *item == '-' ? -INFINITY : INFINITY;
        else if (length >= sizeof item || !tw_parse_number(item, &numbers[count]))
            return 0;
        if (!text[length])
            return count + 1;
        text += length + 1;
    }
    return 0;
}

tw_status tw_steps_parse(const char *text, tw_steps *steps, tw_error *error)
{
    double numbers[3] = {0};
    size_t count = tw_parse_numbers(text, ':', numbers, 3);
    if ((count != 1 && count != 3) || !isfinite(numbers[0] + numbers[1] + numbers[2]))
        return tw_fail(error, "'%s' should be FIRST:LAST:STEP, such as 0:2:0.1", text);
    *steps = (tw_steps){numbers[0], 0, 1};
    if (count == 1)
        return TW_OK;
    double extent = numbers[1] - numbers[0], intervals = fabs(extent / numbers[2]);
    if (numbers[2] == 0 || intervals > MAX_STEPS || (numbers[2] < 0 && extent > 0))
        return tw_fail(error, "in '%s' the steps would never get from the first to the last", text);
    steps->step = copysign(numbers[2], extent);
    /* The margins keep a last value that rounding has put just out of reach, as in 0:0.3:0.1. */
    steps->count = (uint64_t)(intervals * (1 + 1e-14) + 1e-9) + 1;
    return TW_OK;
}

/* Values are rounded to nine decimal digits below the first digit of the step, which is well above
 * the rounding error of the sum. */
double tw_steps_scale(const tw_steps *steps)
{
    return pow(10, fmax(0, 9 - floor(log10(fabs(steps->step)))));
}

double tw_step_scaled(const tw_steps *steps, double scale, uint64_t index)
{
    double value = steps->first + (double)index * steps->step;
    return index > 0 && fabs(value) * scale < 1e15 ? round(value * scale) / scale + 0.0 : value;
}

double tw_step(const tw_steps *steps, uint64_t index)
{
    return tw_step_scaled(steps, index > 0 ? tw_steps_scale(steps) : 1, index);
}
