/* The steps of a long FFT that FFTW does not take. Each pair of twins gives the same bits. */
#ifndef TW_DSP_FFT_KERNELS_H
#define TW_DSP_FFT_KERNELS_H

#include "base/cpu.h"

#include <complex.h>
#include <stddef.h>

/* Multiplies each bin by its turn. `count` is a multiple of 4. */
void tw_fft_turn(float complex *bins, const float complex *turns, size_t count);

/* From the transform of `half` complex numbers, in place, to the `half` + 1 bins of the real signal
 * that they are pairs of. `half` is a multiple of 8, and turns[k] is exp(-i pi k / half) / 2i below
 * k = half / 2. */
void tw_fft_untangle(float complex *bins, const float complex *turns, size_t half);

#if TW_HAS_AVX2
void tw_fft_turn_avx2(float complex *bins, const float complex *turns, size_t count);
void tw_fft_untangle_avx2(float complex *bins, const float complex *turns, size_t half);
#endif

#endif
