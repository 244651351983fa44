/* Seeded random numbers that are the same on every machine: SplitMix64 (Steele, Lea and Flood). */
#ifndef TW_BASE_RANDOM_H
#define TW_BASE_RANDOM_H

#include "base/units.h"

#include <stdint.h>

#define TW_DEFAULT_SEED 1

/* Starts as {seed}. */
typedef struct tw_random {
    uint64_t state;
} tw_random;

static inline uint64_t tw_random_bits(tw_random *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* From `low` up to, but not including, `high`. */
static inline double tw_random_between(tw_random *random, double low, double high)
{
    return low + (high - low) * (double)(tw_random_bits(random) >> 11) * 0x1p-53;
}

/* Mean 0 and variance 1, by the Box-Muller transform. */
static inline double tw_random_normal(tw_random *random)
{
    double radius = sqrt(-2 * log(1 - tw_random_between(random, 0, 1)));
    return radius * cos(tw_random_between(random, 0, 2 * TW_PI));
}

#endif
