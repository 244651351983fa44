/* Power and cross spectra by Welch's method ("The use of fast Fourier transform for the
 * estimation of power spectra", 1967), and the transfer function and coherence that follow from
 * them.
 *
 * Segments last about a second, under a Hann window. Ours: they step by a third of their length
 * and reach past both ends of the excerpt. The squared windows then sum to a constant, so every
 * sample has the same weight, and an impulse or a sweep is measured as well as noise is.
 *
 *     excerpt            |===========|
 *     segments   |-----------|
 *                    |-----------|
 *                        |-----------|  and so on
 *
 * Tested against known filters in tests/measure/test_measure.c. */
#ifndef TW_MEASURE_WELCH_H
#define TW_MEASURE_WELCH_H

#include "base/bands.h"
#include "base/cpu.h"
#include "base/memory.h"
#include "measure/recording.h"

#include <complex.h>

/* One wet channel against its reference: the same channel of the dry recording if the two have as
 * many, and otherwise the mean of the dry channels. */
typedef struct tw_channel_pair {
    double *reference, *wet;
    double complex *cross; /* wet times the reference's conjugate */
} tw_channel_pair;

/* Starts as {0}. The bins of a power spectrum sum to the faded excerpt's mean square. */
typedef struct tw_spectra {
    size_t bin_count;
    double bin_hz, duration_s;
    double *dry, *wet; /* the energy mean of the channels */
    tw_channel_pair *pairs;
    int pair_count;
    tw_arena arena;
} tw_spectra;

/* Reads two excerpts of the same length and rate to their ends. Without `wet`, only `dry` has a
 * spectrum and there are no pairs. */
tw_status tw_welch(tw_excerpt_reader *dry, tw_excerpt_reader *wet, tw_spectra *spectra,
                   tw_error *error);
void tw_spectra_free(tw_spectra *spectra);

/* The sum of one of the power spectra between two frequencies. Bins at the edges count in part. */
double tw_power_between(const tw_spectra *spectra, const double *power, double low_hz,
                        double high_hz);

/* ---- The H1 transfer estimate and coherence ---- */

/* Below this, the coherent part of the wet recording is less than 10 dB above the rest. */
#define TW_MIN_COHERENCE (10.0 / 11)

typedef struct tw_transfer {
    double tau;       /* the share of energy; NaN if the dry recording has none */
    double coherence; /* the share of the wet energy that the dry recording explains, or NaN */
} tw_transfer;

/* The H1 estimate and the magnitude-squared coherence in one band, with x dry and y wet:
 *
 *     H = Gxy / Gxx        coherence = |Gxy|^2 / (Gxx Gyy)
 *
 * Noise in the wet recording averages out of the cross spectrum Gxy, and so out of H. The mean
 * of |H|^2 is pink-weighted, so it does not depend on the signal's spectrum. It holds for a
 * linear, time-invariant path whose impulse response is much shorter than a segment. */
tw_transfer tw_h1_transfer(const tw_spectra *spectra, double low_hz, double high_hz);

/* An octave's coherence, or NaN if it has too little of the dry energy to tell whether the two
 * recordings are coherent. */
double tw_octave_coherence(const tw_spectra *spectra, tw_bands octaves, int band);

/* One coherent octave shows that the wet recording follows the dry one. */
bool tw_are_coherent(const tw_spectra *spectra, tw_bands octaves, double min_coherence);

/* ---- Kernels ---- */

/* Adds one segment's bins, from `first` up to `end`, to the pair's spectra. The AVX2 kernel
 * gives the same bits as this scalar reference. */
void tw_welch_add(const tw_channel_pair *pair, const float complex *reference,
                  const float complex *wet, size_t first, size_t end);

#if TW_HAS_AVX2
void tw_welch_add_avx2(const tw_channel_pair *pair, const float complex *reference,
                       const float complex *wet, size_t first, size_t end);
#endif

#endif
