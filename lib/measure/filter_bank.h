/* Band filters as in a sound level meter: Butterworth band-passes of order 6, by the bilinear
 * transform with both edges prewarped.
 *
 * Class 1 of IEC 61260-1 allows order 3, whose skirts read a steep wall 1.5 dB low or more. Octaves
 * and thirds are held to the class 1 limits in tests/measure/test_filter_bank.c. */
#ifndef TW_MEASURE_FILTER_BANK_H
#define TW_MEASURE_FILTER_BANK_H

#include "base/bands.h"
#include "base/cpu.h"
#include "measure/recording.h"

enum { TW_BAND_FILTER_ORDER = 6 };

/* A cascade of biquads, each gain * (1 - z^-2) / (1 + a1 z^-1 + a2 z^-2). */
typedef struct tw_band_filter {
    struct tw_band_section {
        double gain, a1, a2;
    } sections[TW_BAND_FILTER_ORDER];
} tw_band_filter;

/* 0 < low_hz < high_hz < rate_hz / 2. */
tw_band_filter tw_band_filter_design(double low_hz, double high_hz, double rate_hz);

/* The delay elements of one channel, in transposed direct form II. Starts as {0}. */
typedef struct tw_band_state {
    double sections[TW_BAND_FILTER_ORDER][2];
} tw_band_state;

static inline double tw_band_filter_step(const tw_band_filter *filter, tw_band_state *state,
                                         double value)
{
    for (int i = 0; i < TW_BAND_FILTER_ORDER; i++) {
        const struct tw_band_section *section = &filter->sections[i];
        double *delays = state->sections[i], input = section->gain * value;
        value = input + delays[0];
        delays[0] = delays[1] - section->a1 * value;
        delays[1] = -input - section->a2 * value;
    }
    return value;
}

/* Keeps it clear of denormals, if called every 512 samples or sooner. */
void tw_band_state_flush(tw_band_state *state);

enum { TW_BAND_GROUP = 4 };

/* Adds the energy that each filter of a group passes from a block of one channel. The AVX2
 * kernel scales its state differently from this scalar reference, so a state must stay with one
 * of them. */
void tw_band_group_add(const tw_band_filter *filters, tw_band_state *states, const float *samples,
                       size_t stride, size_t frames, double *energies);
#if TW_HAS_AVX2
void tw_band_group_add_avx2(const tw_band_filter *filters, tw_band_state *states,
                            const float *samples, size_t stride, size_t frames, double *energies);
#endif

/* Reads an excerpt to its end, and gives the mean square in each band as the energy mean of the
 * channels. A band that reaches Nyquist has 0. */
tw_status tw_filter_bank_powers(tw_excerpt_reader *reader, tw_bands bands,
                                double power[TW_MAX_BANDS], tw_error *error);

#endif
