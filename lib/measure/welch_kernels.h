/* The sums that Welch's method keeps for a pair of channels. The twins give the same bits. */
#ifndef TW_MEASURE_WELCH_KERNELS_H
#define TW_MEASURE_WELCH_KERNELS_H

#include "base/cpu.h"
#include "measure/welch.h"

/* Adds one window's bins, from `first` up to `end`. */
void tw_welch_add(const tw_channel_pair *pair, const float complex *reference,
                  const float complex *wet, size_t first, size_t end);

#if TW_HAS_AVX2
void tw_welch_add_avx2(const tw_channel_pair *pair, const float complex *reference,
                       const float complex *wet, size_t first, size_t end);
#endif

#endif
