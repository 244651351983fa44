/* Reading a filter from its impulse response, by a plain FFT and sums of the tests' own. */
#ifndef TESTS_SUPPORT_RESPONSE_H
#define TESTS_SUPPORT_RESPONSE_H

#include "base/bands.h"

#include <complex.h>
#include <stddef.h>

/* The pink-weighted loss in each band that lies below Nyquist. The rest are NaN. */
void response_losses(const float *impulse, size_t frames, double rate_hz, tw_bands bands,
                     double *loss_db);

/* The response at one frequency, given as a share of the rate. */
double complex response_at(const float *impulse, size_t frames, double cycles_per_frame);

/* Seeded noise between -1 and 1, and a unit impulse. They last until the test ends. */
float *response_noise(size_t frames);
float *response_impulse(size_t frames);

/* NRC's two stud walls (IRC-IR-761) in all thirds: measured from 50 Hz to 6.3 kHz, then continued
 * for an octave at 6 dB and held. */
enum { NRC_INSULATED, NRC_RESILIENT, NRC_WALLS };
void nrc_wall_losses(int wall, double loss_db[TW_THIRDS]);

#endif
