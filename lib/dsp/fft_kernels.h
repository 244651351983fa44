/* The steps of a long FFT that FFTW does not take. Each scalar reference, in fft.c, gives the
 * same bits as its AVX2 version. */
#ifndef TW_DSP_FFT_KERNELS_H
#define TW_DSP_FFT_KERNELS_H

#include "base/cpu.h"

#include <complex.h>
#include <stddef.h>

/* Multiplies each bin by its twiddle factor. `count` is a multiple of 4. */
void tw_fft_twiddle(float complex *bins, const float complex *twiddles, size_t count);

/* From the transform of `half` complex numbers, in place, to the `half` + 1 bins of the real signal
 * that they are pairs of. `half` is a multiple of 8, and twiddles[k] is exp(-i pi k / half) / 2i
 * below k = half / 2. */
void tw_fft_unpack_real(float complex *bins, const float complex *twiddles, size_t half);

#if TW_HAS_AVX2
void tw_fft_twiddle_avx2(float complex *bins, const float complex *twiddles, size_t count);
void tw_fft_unpack_real_avx2(float complex *bins, const float complex *twiddles, size_t half);
#endif

#endif
