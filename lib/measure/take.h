/* A short recording held whole in memory, and its energy against time.
 *
 * Band filters run backwards in time (Jacobsen and Rindel, "Time reversed decay measurements",
 * 1987). Their ringing then falls before a sound's start, and cannot lengthen its decay. */
#ifndef TW_MEASURE_TAKE_H
#define TW_MEASURE_TAKE_H

#include "measure/recording.h"

#define TW_MAX_TAKE_S 600.0

/* Starts as {0}, and ends with free(take.samples). */
typedef struct tw_take {
    const char *name;
    float *samples; /* interleaved */
    int64_t frames;
    int channels, rate_hz;
    int64_t clipped; /* samples */
} tw_take;

/* Leaves out digital silence at the end, which is padding and would hide the noise floor. */
tw_status tw_take_read(tw_recording *recording, tw_take *take, tw_error *error);

/* Energy is summed in steps of about half a millisecond. */
int64_t tw_take_step(const tw_take *take);
double tw_take_step_s(const tw_take *take);

/* The end of a stretch is faded over this long, so that it is no click. */
#define TW_END_FADE_S 0.01

/* Adds the energy between two frequencies, over all channels, to `count` steps from the frame
 * `first`. That may lie before the take's start. 0 < low_hz < high_hz < Nyquist. */
void tw_take_add_energy(const tw_take *take, double low_hz, double high_hz, int64_t first,
                        size_t count, double *energy);

/* How much earlier than the sound its energy comes out of that filter. */
double tw_band_lead_s(double low_hz, double high_hz);

/* The energy of one frame, over all channels. */
double tw_take_energy_at(const tw_take *take, int64_t frame);

/* The first of the loudest frames. */
int64_t tw_take_peak(const tw_take *take);

/* The mean of steps from `first` up to, but not including, `end`. */
double tw_mean_energy(const double *energy, size_t first, size_t end);

#endif
