/* tw_btm_tail_sum, for four points of the contour at once. The elementary functions are Taylor
 * series, which are good to 1e-10 at the ends of their ranges and exact near 0, where beta's
 * spike needs them to be. */
#include "diffraction/btm.h"

#if TW_HAS_AVX2

#include "base/units.h"

#include <immintrin.h>

#define INLINE TW_AVX2 __attribute__((always_inline)) static inline

enum { LANES = 4, MANTISSA_BITS = 52, LAST_U = 690 /* which keeps exp(u) a double */ };

typedef __m256d reals;

typedef struct complexes {
    reals re, im;
} complexes;

/* 1 / n! for even and for odd n, and 1 / n for odd n. */
static const double cosh_terms[] = {1,          1. / 2,       1. / 24,        1. / 720,
                                    1. / 40320, 1. / 3628800, 1. / 479001600, 1. / 87178291200};
static const double sinh_terms[] = {
    1,           1. / 6,        1. / 120,        1. / 5040,
    1. / 362880, 1. / 39916800, 1. / 6227020800, 1. / 1307674368000};
static const double atanh_terms[] = {1,       1. / 3,  1. / 5,  1. / 7,  1. / 9, 1. / 11,
                                     1. / 13, 1. / 15, 1. / 17, 1. / 19, 1. / 21};

INLINE reals all(double value)
{
    return _mm256_set1_pd(value);
}

INLINE reals nearest_whole(reals x)
{
    return _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

INLINE reals series(const double *terms, int count, reals x)
{
    reals sum = all(terms[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = _mm256_fmadd_pd(sum, x, all(terms[i]));
    return sum;
}

/* For |x| below 700. Adding 2^52 leaves a whole number in a double's lowest bits. */
INLINE reals exponential(reals x)
{
    reals twos = nearest_whole(x * M_LOG2E), rest = _mm256_fnmadd_pd(twos, all(M_LN2), x);
    __m256i power = _mm256_slli_epi64(_mm256_castpd_si256(twos + (0x1p52 + 1023)), MANTISSA_BITS);
    reals square = rest * rest;
    return _mm256_fmadd_pd(rest, series(sinh_terms, 5, square), series(cosh_terms, 5, square)) *
           _mm256_castsi256_pd(power);
}

/* For x from 0.71 up. */
INLINE reals logarithm(reals x)
{
    __m256i bits = _mm256_castpd_si256(x);
    __m256i twos = _mm256_srli_epi64(bits - _mm256_castpd_si256(all(M_SQRT1_2)), MANTISSA_BITS);
    reals rest = _mm256_castsi256_pd(bits - _mm256_slli_epi64(twos, MANTISSA_BITS));
    reals whole = _mm256_or_pd(_mm256_castsi256_pd(twos), all(0x1p52)) - 0x1p52;
    reals tanh_half = (rest - 1) / (rest + 1);
    return whole * M_LN2 + 2 * tanh_half * series(atanh_terms, 6, tanh_half * tanh_half);
}

INLINE reals norm(complexes z)
{
    return _mm256_fmadd_pd(z.re, z.re, z.im * z.im);
}

INLINE complexes product(complexes a, complexes b)
{
    return (complexes){_mm256_fmsub_pd(a.re, b.re, a.im * b.im),
                       _mm256_fmadd_pd(a.re, b.im, a.im * b.re)};
}

INLINE complexes quotient(reals above, complexes below)
{
    reals share = above / norm(below);
    return (complexes){below.re * share, -below.im * share};
}

/* The principal square root, below the real axis, where the whole contour lies. */
INLINE complexes root(complexes z)
{
    reals larger =
        _mm256_sqrt_pd((_mm256_sqrt_pd(norm(z)) + _mm256_andnot_pd(all(-0.0), z.re)) * 0.5);
    reals smaller = -0.5 * z.im / larger;
    return (complexes){_mm256_blendv_pd(larger, smaller, z.re),
                       -_mm256_blendv_pd(smaller, larger, z.re)};
}

/* Right of the imaginary axis. Adding its length to a number halves its angle. */
INLINE complexes complex_logarithm(complexes z)
{
    reals length = _mm256_sqrt_pd(norm(z));
    z.re += length;
    reals tan_quarter = z.im / (z.re + _mm256_sqrt_pd(norm(z)));
    return (complexes){logarithm(length),
                       4 * tan_quarter * series(atanh_terms, 11, -tan_quarter * tan_quarter)};
}

INLINE complexes sinh_squared(complexes z)
{
    reals up = 0.5 * exponential(_mm256_min_pd(z.re, all(TW_TAIL_FADED / 2))), down = 0.25 / up;
    reals angle = z.im - TW_PI * nearest_whole(z.im * (1 / TW_PI)), square = -angle * angle;
    complexes sine = {(up - down) * series(cosh_terms, 8, square),
                      (up + down) * angle * series(sinh_terms, 8, square)};
    return product(sine, sine);
}

/* sinh^2(nu eta / 2). Next to the apex a logarithm has no digits left, and it is nu^2 q. */
INLINE complexes sinh2_half_nu_eta(double nu, complexes q, complexes sinh_half, complexes cosh_half)
{
    if (nu == 0.5)
        return product(q, quotient(all(0.5), (complexes){cosh_half.re + 1, cosh_half.im}));
    complexes half_eta =
        complex_logarithm((complexes){sinh_half.re + cosh_half.re, sinh_half.im + cosh_half.im});
    complexes far = sinh_squared((complexes){nu * half_eta.re, nu * half_eta.im});
    reals is_near = _mm256_cmp_pd(norm(sinh_half), all(1e-12), _CMP_LT_OQ);
    return (complexes){_mm256_blendv_pd(far.re, nu * nu * q.re, is_near),
                       _mm256_blendv_pd(far.im, nu * nu * q.im, is_near)};
}

INLINE complexes integrand(const tw_btm_beta *beta, const tw_btm_tail *tail, reals s, reals weight)
{
    complexes q = {tail->q_start - tail->bend * s * s, -tail->slope * s};
    complexes sinh_half = root(q), cosh_half = root((complexes){q.re + 1, q.im});
    complexes sinh2 = sinh2_half_nu_eta(beta->nu, q, sinh_half, cosh_half),
              twice_beta = {all(0), all(0)};
    for (int i = 0; i < TW_BOUNDARIES; i++) {
        complexes term =
            quotient(all(beta->sines[i]), (complexes){sinh2.re + beta->poles[i], sinh2.im});
        twice_beta.re += term.re;
        twice_beta.im += term.im;
    }
    return product(twice_beta, quotient(weight, product(sinh_half, cosh_half)));
}

TW_AVX2 double complex tw_btm_tail_sum_avx2(const tw_btm_beta *beta, const tw_btm_tail *tail)
{
    complexes sum = {all(0), all(0)};
    reals u = TW_TAIL_FIRST_U + TW_TAIL_STEP * _mm256_setr_pd(0, 1, 2, 3);
    for (bool goes_on = true; goes_on && u[0] < LAST_U; u += LANES * TW_TAIL_STEP) {
        reals squeeze = exponential(-u), s = tail->scale * exponential(u - squeeze);
        reals counts = _mm256_cmp_pd(s, all(TW_TAIL_LAST_S), _CMP_LE_OQ);
        complexes term = integrand(beta, tail, s, exponential(-s) * s * (1 + squeeze));
        sum.re += _mm256_and_pd(term.re, counts);
        sum.im += _mm256_and_pd(term.im, counts);
        goes_on = s[LANES - 1] <= TW_TAIL_LAST_S;
    }
    return sum.re[0] + sum.re[1] + sum.re[2] + sum.re[3] +
           (sum.im[0] + sum.im[1] + sum.im[2] + sum.im[3]) * I;
}

#endif
