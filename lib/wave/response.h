/* From a listener's recording to its frequency response, with two of the lattice's known errors
 * taken out: its waves are too slow, and louder off its axes than along them. */
#ifndef TW_WAVE_RESPONSE_H
#define TW_WAVE_RESPONSE_H

#include "dsp/fft.h"
#include "wave/solver.h"

/* One thread's, for the listeners of one run in turn. */
typedef struct tw_wave_response {
    const tw_wave_problem *problem;
    const tw_wave_run *run;
    const tw_wave_recording *recording;
    tw_fft *fft;
    double direction[3]; /* from the source to the listener, in the grid's axes */
} tw_wave_response;

/* The caller frees the response even on failure. */
tw_status tw_response_start(tw_wave_response *response, const tw_wave_problem *problem,
                            const tw_wave_run *run, const tw_wave_recording *recording,
                            tw_error *error);
void tw_response_free(tw_wave_response *response);

void tw_response_take(tw_wave_response *response, size_t listener);

/* Free field at r metres gives exp(-jkr) / r. It is 0 above what the recording holds. */
double complex tw_response_at(const tw_wave_response *response, double frequency_hz);

/* The mean of its energy over a third, for pink noise. */
double tw_response_energy(const tw_wave_response *response, int third);

#endif
