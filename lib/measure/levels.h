/* The power in each band of one excerpt, from Welch's spectra or the filter bank, with the
 * checks that say whether it can be trusted and the correction for background noise. */
#ifndef TW_MEASURE_LEVELS_H
#define TW_MEASURE_LEVELS_H

#include "measure/measured.h"
#include "measure/welch.h"

/* The smallest product of bandwidth and duration (BT) that resolves a band from its neighbours. */
#define TW_MIN_BT_PRODUCT 4.0

typedef struct tw_band_powers {
    double power[TW_MAX_BANDS];   /* a mean square, as the energy mean of the channels */
    unsigned flags[TW_MAX_BANDS]; /* of tw_measured: above Nyquist, silent, too short, quantised */
    /* So far below other bands that it may be only their leakage. In a dry recording, that is no
     * signal to measure with. */
    bool faint[TW_MAX_BANDS];
    double unfaded_share; /* of a steady noise's power that `power` holds */
    int64_t clipped;      /* samples */

    /* Only of an excerpt on its own, whose powers leave out the dead channels: */
    tw_silence silence;
    double duration_s;
    double sounding_gain; /* the factor on the powers that would leave out the silence too */
} tw_band_powers;

/* The flags of a band that holds `power`, in audio with the mean square `all`. */
unsigned tw_level_flags(const tw_recording *recording, double all, double duration_s, double power,
                        double low_hz, double high_hz);

/* Whether a band may hold only spectral leakage. `around` is its power together with that of the
 * half octave on each side. */
bool tw_band_is_faint(double power, double around, double all);

/* From `power`, which is one of `spectra`, and the reader that it came through. The method of
 * filters reads the excerpt once more. */
tw_status tw_band_powers_of(const tw_excerpt_reader *reader, const tw_spectra *spectra,
                            const double *power, tw_bands bands, tw_method method,
                            tw_band_powers *powers, tw_error *error);

/* Of an excerpt on its own, which has no fades as yet. */
tw_status tw_band_powers_alone(tw_excerpt excerpt, tw_bands bands, tw_method method,
                               tw_band_powers *powers, tw_error *error);

/* Makes such powers those of the time in which there is sound, and flags them if that is not all
 * but 2% of it. An impulse or a burst has no level of its own, and keeps its mean over the whole.
 */
void tw_leave_out_silence(tw_band_powers *powers, tw_bands bands);

/* Corrects and flags `powers`, which `method` gave, by the options' background if there is one.
 *
 * The margins of 10 and 6 dB are those of ISO 16283-1: the background's energy is subtracted, by
 * no more than the 1.3 dB that 6 dB gives. Ours: it is subtracted above 10 dB too, where it is
 * still worth up to 0.46 dB, and any band under 10 dB is flagged. Tested in
 * tests/cli/test_measure_captures.c. */
tw_status tw_subtract_background(const tw_measure_options *options, tw_method method,
                                 tw_band_powers *powers, tw_error *error);

#endif
