/* A short recording held whole in memory, and its energy envelope (energy-time curve) in a band.
 *
 * The band filters run backwards in time (Jacobsen and Rindel, "Time reversed decay
 * measurements", 1987). Their ringing then falls before a sound's start, and cannot lengthen its
 * decay. */
#ifndef TW_MEASURE_ENVELOPE_H
#define TW_MEASURE_ENVELOPE_H

#include "measure/recording.h"

/* Starts as {0}, and ends with free(audio.samples). */
typedef struct tw_audio_buffer {
    const char *name;
    float *samples; /* interleaved */
    int64_t frames;
    int channels, rate_hz;
    int64_t clipped; /* samples */
} tw_audio_buffer;

/* Leaves out digital silence at the end, which is padding and would hide the noise floor. */
tw_status tw_audio_buffer_read(tw_recording *recording, tw_audio_buffer *audio, tw_error *error);

/* The first channel that never changes, counted from 1, or 0. */
int tw_dead_channel(const tw_audio_buffer *audio);

/* The first frame of a dropout between two frames, or 0. That is digital silence which cuts into
 * sound, unlike the gaps between a simulation's echoes or in a tail that rounds to zero. */
int64_t tw_find_dropout(const tw_audio_buffer *audio, int64_t first, int64_t end);

/* An envelope sums the energy in steps of about half a millisecond. This is a step in frames. */
int64_t tw_envelope_step(const tw_audio_buffer *audio);
double tw_envelope_step_s(const tw_audio_buffer *audio);

/* The reversed filter starts at the end, which is faded over this long so that it is no click. */
#define TW_END_FADE_S 0.01

/* Adds the energy between two frequencies, over all channels, to `count` steps from the frame
 * `first`. That may lie before the buffer's start. 0 < low_hz < high_hz < Nyquist. */
void tw_envelope_add(const tw_audio_buffer *audio, double low_hz, double high_hz, int64_t first,
                     size_t count, double *energy);

/* The envelope of one band, from the onset or the switch-off on. */
typedef struct tw_band_energy {
    const double *steps;
    size_t count;
    double step_s, low_hz, high_hz;
    bool is_interrupted;
    /* Of an impulse response, all the energy that the filter moved ahead of the first step. Of
     * interrupted noise, that of a step while the noise was on. */
    double before;
} tw_band_energy;

/* The filter's group delay. Since it runs backwards, the envelope leads the sound by this much. */
double tw_band_delay_s(double low_hz, double high_hz);

/* The energy of one frame, over all channels. */
double tw_frame_energy(const tw_audio_buffer *audio, int64_t frame);

/* The same, summed over `frames` from `first` on. */
double tw_block_energy(const tw_audio_buffer *audio, int64_t first, int64_t frames);

/* The first of the loudest frames. */
int64_t tw_peak_frame(const tw_audio_buffer *audio);

/* The mean of steps from `first` up to, but not including, `end`. */
double tw_mean_energy(const double *energy, size_t first, size_t end);

#endif
