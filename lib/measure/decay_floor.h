/* Where a decay meets its noise floor, by the iteration of Lundeby, Vigran, Bietz and Vorlaender
 * ("Uncertainties of measurements in room acoustics", 1995).
 *
 * Ours: the floor is subtracted before the late slope is fitted, and a recording that ends while it
 * still decays has no floor to subtract. Proved in tests/measure/test_decay.c. */
#ifndef TW_MEASURE_DECAY_FLOOR_H
#define TW_MEASURE_DECAY_FLOOR_H

#include "base/statistics.h"

#include <stdbool.h>
#include <stddef.h>

/* A level against steps of time. */
typedef struct tw_decay_line {
    double start_db, db_per_step;
} tw_decay_line;

/* False unless there are three points or more, and they fall. */
bool tw_line_fit_falls(const tw_line_fit *fit, tw_decay_line *line);

static inline double tw_line_step_at(tw_decay_line line, double level_db)
{
    return (level_db - line.start_db) / line.db_per_step;
}

typedef struct tw_decay_floor {
    bool is_cut;        /* the recording ends before the decay meets a floor */
    double noise;       /* energy in a step; 0 if it is cut */
    size_t crossing;    /* the step at which the decay meets the floor, or is cut */
    tw_decay_line late; /* the decay just before that */
} tw_decay_floor;

/* `energy` starts with the decay. It is first averaged in blocks of `block` steps. False if nothing
 * decays. */
bool tw_decay_floor_find(const double *energy, size_t count, size_t block, tw_decay_floor *floor);

#endif
