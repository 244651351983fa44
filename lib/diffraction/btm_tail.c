#include "diffraction/btm_tail.h"

/* sinh^2(nu eta / 2), from q = sinh^2(eta / 2) and its roots. A half-plane needs no logarithm. */
static double complex stretched(double nu, double complex q, double complex sinh_half,
                                double complex cosh_half)
{
    if (nu == 0.5)
        return q / (2 * (cosh_half + 1));
    double complex angle = nu * casinh(sinh_half);
    double complex sine = csinh(creal(angle) < TW_TAIL_FADED / 2 ? angle : TW_TAIL_FADED / 2);
    return sine * sine;
}

double complex tw_btm_tail_sum(const tw_btm_beta *beta, const tw_btm_tail *tail)
{
    double complex sum = 0;
    for (int n = 0;; n++) {
        double u = TW_TAIL_FIRST_U + n * TW_TAIL_STEP, squeeze = exp(-u);
        double s = tail->scale * exp(u - squeeze);
        if (!(s <= TW_TAIL_LAST_S))
            return sum;
        double complex q = tail->q_start - s * (tail->bend * s + tail->slope * I);
        double complex sinh_half = csqrt(q), cosh_half = csqrt(1 + q);
        double complex stretch = stretched(beta->nu, q, sinh_half, cosh_half), twice_beta = 0;
        for (int i = 0; i < TW_BOUNDARIES; i++)
            twice_beta += beta->sines[i] / (stretch + beta->poles[i]);
        sum += twice_beta / (sinh_half * cosh_half) * (exp(-s) * s * (1 + squeeze));
    }
}
