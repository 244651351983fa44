/* The inner loop of btm.c: the sum along one path of steepest descent. */
#ifndef TW_DIFFRACTION_BTM_TAIL_H
#define TW_DIFFRACTION_BTM_TAIL_H

#include "base/cpu.h"
#include "diffraction/btm.h"

/* The trapezoidal rule in u, where s = scale exp(u - exp(-u)). Every singularity lies on the
 * imaginary axis of s, and this step is good to 0.001 dB. */
#define TW_TAIL_STEP 0.5
#define TW_TAIL_FIRST_U (-3.5)
#define TW_TAIL_LAST_S 18.0

/* Beyond this nu eta, beta is below the smallest double that matters. */
#define TW_TAIL_FADED 300.0

/* Along it, q = sinh^2(eta / 2) is q_start - s (bend s + j slope). */
typedef struct tw_btm_tail {
    double q_start, bend, slope, scale;
} tw_btm_tail;

/* The sum over u of 2 beta exp(-s) (ds / du) / (sinh(eta / 2) cosh(eta / 2)). */
double complex tw_btm_tail_sum(const tw_btm_beta *beta, const tw_btm_tail *tail);

#if TW_HAS_AVX2
double complex tw_btm_tail_sum_avx2(const tw_btm_beta *beta, const tw_btm_tail *tail);
#endif

#endif
