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

/* An envelope sums the energy in steps of about half a millisecond. This is a step in frames. */
int64_t tw_envelope_step(const tw_audio_buffer *audio);
double tw_envelope_step_s(const tw_audio_buffer *audio);

/* The reversed filter starts at the end, which is faded over this long so that it is no click. */
#define TW_END_FADE_S 0.01

/* Adds the energy between two frequencies, over all channels, to `count` steps from the frame
 * `first`. That may lie before the buffer's start. 0 < low_hz < high_hz < Nyquist. */
void tw_envelope_add(const tw_audio_buffer *audio, double low_hz, double high_hz, int64_t first,
                     size_t count, double *energy);

/* The filter's group delay. Since it runs backwards, the envelope leads the sound by this much. */
double tw_band_delay_s(double low_hz, double high_hz);

/* The energy of one frame, over all channels. */
double tw_frame_energy(const tw_audio_buffer *audio, int64_t frame);

/* The first of the loudest frames. */
int64_t tw_peak_frame(const tw_audio_buffer *audio);

/* The mean of steps from `first` up to, but not including, `end`. */
double tw_mean_energy(const double *energy, size_t first, size_t end);

#endif
