/* Our formats are mostly numbers in text, and changes to single bytes seldom make an extreme one.
 * So every other mutation swaps a whole number. */
#include "base/error.h"
#include "base/random.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
__attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                                                      size_t most, unsigned seed);

static const char *const extremes[] = {
    "0",      "-0",      "1",          "-1",         "2",
    "0.5",    "90",      "180",        "360",        "999",
    "20000",  "1e8",     "-1e8",       "1e18",       "1e39",
    "1e155",  "1.7e308", "-1.7e308",   "1e-9",       "1e-17",
    "1e-160", "5e-324",  "2147483648", "4294967295", "9223372036854775807",
    "inf",    "nan"};

static bool is_in_number(uint8_t c)
{
    return isdigit(c) || c == '.' || c == '-';
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    tw_random random = {seed};
    size_t start = size > 0 ? tw_random_bits(&random) % size : 0;
    while (start < size && !isdigit(data[start]))
        start++;
    const char *number = extremes[tw_random_bits(&random) % TW_COUNT(extremes)];
    size_t end = start, length = strlen(number);
    if (seed % 2 == 0 || start == size || size + length > most)
        return LLVMFuzzerMutate(data, size, most);
    while (start > 0 && is_in_number(data[start - 1]))
        start--;
    while (end < size && (is_in_number(data[end]) || data[end] == 'e'))
        end++;
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[start + i] = (uint8_t)number[i];
    return size - (end - start) + length;
}
