/* The moments at which steady noise stops, in a recording of interrupted noise.
 *
 * Ours. A burst is a steady stretch near the recording's highest level, after which the level falls
 * far. Its switch-off is where the start of that fall, drawn backwards, meets the steady level.
 * Proved in tests/measure/test_decay.c. */
#ifndef TW_MEASURE_SWITCH_OFFS_H
#define TW_MEASURE_SWITCH_OFFS_H

#include "base/memory.h"
#include "measure/take.h"

#define TW_SHORTEST_BURST_S 0.4
#define TW_MIN_FALL_DB 15.0

/* In frames. */
typedef struct tw_switch_off {
    int64_t at;
    int64_t steady; /* how long the noise had been on */
    int64_t quiet;  /* how long it is until the next sound, or the end */
} tw_switch_off;

typedef TW_ARRAY(tw_switch_off) tw_switch_offs;

/* Adds to the list, which may stay empty. */
tw_status tw_switch_offs_find(const tw_take *take, tw_switch_offs *found, tw_error *error);

#endif
