/* A voice renders one arrival of a mono signal.
 *
 *     input --> fractional delay --> filter (filter.h) --> gain and polarity --> output
 *                      ^                    ^                     ^
 *                time of flight        band losses             distance
 *
 * Each control glides towards its target once a block (glide.h), and is ramped or crossfaded
 * across the block. The voice adds no latency of its own. With no loss, no delay and a gain of 1
 * it is bit-exact. Only creating allocates. A voice serves one thread at a time. Tested in
 * tests/render/test_voice.c. */
#ifndef TW_RENDER_VOICE_H
#define TW_RENDER_VOICE_H

#include "base/error.h"
#include "render/filter.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct tw_voice_options {
    double rate_hz;
    size_t block_frames; /* what each process call takes: a power of two from 32 to 16384 */
    tw_filter_kind filter;
    bool compensate;        /* three bands only: solve for the gains that measure as the target */
    double longest_delay_s; /* longer delays are held at this */
    double louder_s;        /* the time constants with which losses glide in dB; 0 for none */
    double quieter_s;
    double fastest_m_s; /* of its two ends together; fast motion shortens the delay's glide */
    /* A switch that all the voices of a source share, or NULL. A target that is set while it is on
     * comes of a teleport: the voice crossfades to its delay, and so keeps its pitch. */
    const bool *is_jumping;
} tw_voice_options;

/* Blocks of about 10 ms (512 frames at 44.1 and 48 kHz), no delay, and glides of 60 and 150 ms. */
tw_voice_options tw_voice_defaults(double rate_hz, tw_filter_kind filter);

typedef struct tw_voice tw_voice;

tw_status tw_voice_create(const tw_voice_options *options, tw_voice **voice, tw_error *error);
void tw_voice_destroy(tw_voice *voice);

/* A target set before the first block applies at once; the voice glides to later ones. It is
 * silent until it has one. The spectrum may be in any bands: it is folded to the filter's. */
void tw_voice_set_target(tw_voice *voice, const tw_arrival *arrival);

/* In place of a target, for an arrival that has vanished: its delay goes on changing as it did, so
 * that the sound in flight keeps its Doppler shift. */
void tw_voice_coast(tw_voice *voice);

/* For a voice that has fallen silent: its next target applies at once. */
void tw_voice_restart(tw_voice *voice);

/* Takes over the sound that is in flight in another voice. Both have delays. */
void tw_voice_copy_flight(tw_voice *voice, const tw_voice *from);

/* What the glides have reached, as an arrival with no id. The voice only glides the direction, for
 * whatever places it. */
tw_arrival tw_voice_current(const tw_voice *voice);

/* The direction alone. */
tw_vec3 tw_voice_direction(const tw_voice *voice);

/* Reads and writes one block; pad a signal's last block with zeros. `output` may be `input`. */
void tw_voice_process(tw_voice *voice, const float *input, float *output);

/* The worst error of all the voice's designs so far: of the FIR in the thirds from 100 Hz to 5 kHz,
 * and of compensated three bands round their centres. Other filters are not fitted, and give 0. */
tw_filter_error tw_voice_worst_error(const tw_voice *voice);

/* For how many frames the output can go on after the input ends, beyond the arrival's delay. */
size_t tw_voice_tail_frames(const tw_voice *voice);

#endif
