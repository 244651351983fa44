/* Where an editor's fade, a noise gate or padding takes over from the room in an energy envelope.
 *
 * Lundeby's method reads the noise floor at the end of a response. If that end was turned down,
 * the floor before it is integrated as reverberation, and the times read far too long. A fade
 * that begins above the floor makes them short.
 *
 *     \                        \
 *      \                        \
 *       \~~~~~~|~~-.             \|
 *        floor      \             '.
 *                    |             |______
 *     a floor that sinks       a decay that steepens
 *
 * The method is ours. It rests on a room's level, in decibels, being convex in time once the sound
 * has built up, as any sum of exponential decays and steady noise is.
 *
 * Tested in tests/measure/test_decay.c. */
#ifndef TW_MEASURE_DECAY_FADE_H
#define TW_MEASURE_DECAY_FADE_H

#include "measure/envelope.h"

/* How many steps come before the fade, or all of them if there is none. Levels are read in blocks
 * of `block` steps. */
size_t tw_steps_before_fade(const tw_band_energy *energy, size_t block);

#endif
