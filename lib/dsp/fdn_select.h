/* Picks, of a few delay networks, the one whose octave at 125 Hz decays most nearly in its time.
 *
 * Ours. Every mode decays in its time, but a low octave has few, and their beating makes one
 * response's T30 scatter by 8% at 125 Hz in a small room. Levelling the thirds then favours those
 * that start weakly, so that even the mean reads 3% long. Choosing among seeds removes most of
 * both, and leaves each mode alone. Proved in tests/dsp/test_fdn.c. */
#ifndef TW_DSP_FDN_SELECT_H
#define TW_DSP_FDN_SELECT_H

#include "dsp/fdn.h"

/* Replaces the seed by one that follows from it. False when memory runs out. */
bool tw_fdn_select(tw_fdn_options *options, const double t60_s[TW_THIRDS]);

#endif
