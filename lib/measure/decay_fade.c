#include "measure/decay_fade.h"

#include "base/units.h"

#define DIRECT_S 0.02 /* the direct sound, which may stand any height over the decay */

enum {
    BUILD_UP_DB = 5, /* above this, a level may be concave */
    DEEPEST_DB = 75, /* a fade further down bends no evaluation range */
    SPAN_DB = 15,    /* the shortest fall that is timed against the one before it */
    SPANS = 3,       /* and the longest, in those */
    LEVELS = DEEPEST_DB + SPANS * SPAN_DB + 1,
    FLOOR_DB = 6, /* a floor's blocks lie mostly within this */
    MIN_BLOCKS = 8
};

/* A fade falls this many times as fast as what came before it, and began where it was only this
 * much faster than the start of the decay. */
#define FADE_RATIO 2.0
#define FADE_START_RATIO 1.3

/* A floor falls this many times as slowly as the decay. Ahead of a fade, less is proof enough. */
#define FLOOR_RATIO 6.0
#define FADED_FLOOR_RATIO 3.5

/* Noise in a narrow band pauses and plunges by chance. A fall is told from chance
 * if bandwidth times duration times decibels comes to this. */
#define MIN_BT_DB 600.0
#define MIN_FLOOR_BT 10.0

/* The time that the level takes to fall each whole number of decibels. It is found by counting the
 * blocks above that level, which is steadier than finding where they cross it. */
typedef struct fall_times {
    const tw_band_energy *energy;
    size_t first, block; /* steps */
    double top;          /* the energy of a step at 0 dB */
    double block_bt;     /* bandwidth times the duration of a block */
    size_t blocks_above[LEVELS];
} fall_times;

static fall_times time_falls(const tw_band_energy *energy, size_t block)
{
    fall_times falls = {.energy = energy,
                        .first = energy->is_interrupted ? 0 : (size_t)(DIRECT_S / energy->step_s),
                        .block = block,
                        .block_bt =
                            (energy->high_hz - energy->low_hz) * (double)block * energy->step_s};
    for (size_t at = falls.first; at + block <= energy->count; at += block)
        falls.top = fmax(falls.top, tw_mean_energy(energy->steps, at, at + block));
    for (size_t at = falls.first; falls.top > 0 && at + block <= energy->count; at += block) {
        double down_db = tw_loss_db(tw_mean_energy(energy->steps, at, at + block) / falls.top);
        if (down_db < LEVELS - 1)
            falls.blocks_above[(size_t)down_db + 1]++;
    }
    for (int db = 1; db < LEVELS; db++)
        falls.blocks_above[db] += falls.blocks_above[db - 1];
    return falls;
}

static size_t step_at(const fall_times *falls, int db)
{
    return falls->first + falls->blocks_above[db] * falls->block;
}

static double blocks_between(const fall_times *falls, int from_db, int to_db)
{
    assert(from_db >= 0 && from_db < to_db && to_db < LEVELS);
    return (double)(falls->blocks_above[to_db] - falls->blocks_above[from_db]);
}

static double blocks_per_db(const fall_times *falls, int from_db, int to_db)
{
    return blocks_between(falls, from_db, to_db) / (to_db - from_db);
}

/* Whether the envelope ends under a level, and does not merely dip there. */
static bool ends_under(const fall_times *falls, int db)
{
    size_t first = step_at(falls, db), end = falls->energy->count;
    return first + falls->block <= end &&
           tw_mean_energy(falls->energy->steps, first, end) < falls->top * tw_tau(db);
}

/* The first level under which the envelope falls much faster than above, or 0. */
static int find_steepening(const fall_times *falls)
{
    for (int db = BUILD_UP_DB + SPAN_DB; db <= DEEPEST_DB; db++) {
        for (int span = SPAN_DB; span <= SPANS * SPAN_DB; span += SPAN_DB) {
            int from_db = db - span > BUILD_UP_DB ? db - span : BUILD_UP_DB;
            double blocks = blocks_between(falls, from_db, db);
            if (blocks >= MIN_BLOCKS && blocks * falls->block_bt * span >= MIN_BT_DB &&
                blocks_per_db(falls, from_db, db) >
                    FADE_RATIO * blocks_per_db(falls, db, db + span) &&
                ends_under(falls, db + span))
                return db;
        }
    }
    return 0;
}

/* The knee near the level at which a fade is plain, by a cumulative sum (CUSUM): the level that the
 * envelope reaches latest, against a line a little steeper than its start. */
static int find_fade_start(const fall_times *falls, int plain_db)
{
    int first_db =
        plain_db > BUILD_UP_DB + 2 * SPAN_DB ? plain_db - SPAN_DB : BUILD_UP_DB + SPAN_DB;
    double pace = blocks_per_db(falls, BUILD_UP_DB, first_db) / FADE_START_RATIO;
    int knee_db = first_db;
    for (int db = first_db + 1; db <= plain_db + 2 * SPAN_DB; db++)
        if (blocks_per_db(falls, knee_db, db) > pace)
            knee_db = db;
    return knee_db;
}

/* The level just under the first floor, down to `last_db`, or 0. */
static int find_floor(const fall_times *falls, int last_db, double ratio)
{
    for (int db = BUILD_UP_DB + SPAN_DB + FLOOR_DB / 2; db <= last_db; db++) {
        double blocks = blocks_between(falls, db - FLOOR_DB, db);
        if (blocks < MIN_BLOCKS || blocks * falls->block_bt < MIN_FLOOR_BT ||
            blocks / FLOOR_DB < ratio * blocks_per_db(falls, BUILD_UP_DB, db - FLOOR_DB))
            continue;
        while (db < last_db && blocks_between(falls, db + 1 - FLOOR_DB, db + 1) >
                                   blocks_between(falls, db - FLOOR_DB, db))
            db++;
        return db;
    }
    return 0;
}

/* Whether the last part of what follows a floor is well under it. */
static bool sinks(const fall_times *falls, int floor_db)
{
    const tw_band_energy *energy = falls->energy;
    size_t end = step_at(falls, floor_db), middle = (step_at(falls, floor_db - FLOOR_DB) + end) / 2;
    size_t last = (end + energy->count) / 2;
    return last + falls->block <= energy->count &&
           tw_mean_energy(energy->steps, last, energy->count) <
               tw_mean_energy(energy->steps, middle, end) * tw_tau(FLOOR_DB);
}

size_t tw_steps_before_fade(const tw_band_energy *energy, size_t block)
{
    fall_times falls = time_falls(energy, block);
    int fade_db = find_steepening(&falls);
    if (fade_db)
        fade_db = find_fade_start(&falls, fade_db);
    int floor_db = fade_db ? find_floor(&falls, fade_db + FLOOR_DB, FADED_FLOOR_RATIO)
                           : find_floor(&falls, DEEPEST_DB, FLOOR_RATIO);
    if (floor_db && sinks(&falls, floor_db))
        return step_at(&falls, floor_db);
    /* The block at the knee may straddle a cut. */
    return fade_db && falls.blocks_above[fade_db] > 0 ? step_at(&falls, fade_db) - block
                                                      : energy->count;
}
