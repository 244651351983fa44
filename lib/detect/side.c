#include "detect/side.h"

#include "base/units.h"

/* A source 15 degrees off centre has about 130 us and 4 dB, and real heads are not quite even. */
#define CENTRE_US 60.0
#define CENTRE_DB 2.0
#define STRONG_DB 3.0

#define LOWEST_HZ 150.0
#define LOWEST_ILD_HZ 1000.0

/* A peak that is this much higher than those of the other sides needs no help from the level. */
#define CLEAR_LEAD 0.15

/* A trough this deep, and this much deeper than any peak is high, is no head's doing. */
#define INVERTED_DEPTH 0.93
#define INVERTED_LEAD 0.04

/* Bins each side of one whose mean says how far it stands out, and by how much noise alone may. */
enum { NEIGHBOURS = 3 };
#define CHANCE_RATIO 1.8

/* In a steady sound: bins this far under the mean are leakage, and a mean this low is silence. */
#define LEAKAGE 1e-4
#define SILENCE 1e-14

void tw_gather_above_noise(tw_cues *cues, const tw_frame *const *frames, size_t count,
                           const tw_covariance *noise)
{
    int bins = cues->layout.bins;
    tw_cues_clear(cues);
    for (size_t t = 0; t < count; t++) {
        double energy[TW_MAX_BINS], usual[TW_MAX_BINS];
        for (int k = 0; k < bins; k++) {
            tw_covariance whitener = tw_whitener(noise[k]);
            energy[k] = tw_whitened(whitener, frames[t]->bins[k]);
            usual[k] = tw_whitened(whitener, noise[k]);
        }
        for (int k = 0; k < bins; k++) {
            double heard = 0, expected = 0;
            for (int j = k > NEIGHBOURS ? k - NEIGHBOURS : 0; j <= k + NEIGHBOURS && j < bins;
                 j++) {
                heard += energy[j];
                expected += usual[j];
            }
            double share = fmax(1 - CHANCE_RATIO * expected / heard, 0); /* as a Wiener gain */
            tw_covariance above = tw_covariance_mix(frames[t]->bins[k], 1, noise[k], -1);
            cues->sound[k] = tw_covariance_mix(cues->sound[k], 1, above, share);
            cues->weight[k] = fmax(cues->weight[k], share * share);
        }
    }
}

bool tw_gather_steady(tw_cues *cues, const tw_frame *const *frames, size_t count)
{
    int first = tw_bin_at(&cues->layout, LOWEST_HZ), bins = cues->layout.bins;
    double mean = 0;
    tw_cues_clear(cues);
    for (int k = first; k < bins; k++) {
        for (size_t t = 0; t < count; t++)
            cues->sound[k] = tw_covariance_mix(cues->sound[k], 1, frames[t]->bins[k], 1);
        mean += (cues->sound[k].left + cues->sound[k].right) / (bins - first);
    }
    for (int k = first; k < bins && mean > SILENCE; k++) {
        double power = cues->sound[k].left + cues->sound[k].right;
        cues->weight[k] = pow(power / (power + LEAKAGE * mean), 2);
    }
    return mean > SILENCE;
}

static tw_heard_side vote(tw_lag lag, double ild_db)
{
    tw_heard_side by_lag = tw_side_of(lag.us, CENTRE_US), by_level = tw_side_of(ild_db, CENTRE_DB);
    if (fabs(ild_db) > STRONG_DB)
        return by_level;
    /* A narrow sound has peaks a period apart, and an inverted one has its best as a trough. */
    bool is_upright = lag.height > lag.inverted;
    if (is_upright && lag.height > lag.rival + CLEAR_LEAD)
        return by_level == TW_FROM_UNKNOWN || by_level == by_lag ? by_lag : TW_FROM_UNKNOWN;
    if (by_lag == tw_side_of(ild_db, CENTRE_DB / 2) || (is_upright && by_lag == TW_FROM_UNKNOWN))
        return by_lag;
    return by_level;
}

bool tw_judge_side(tw_cues *cues, tw_event *event)
{
    tw_lag lag = tw_cues_lag(cues, LOWEST_HZ, INFINITY, CENTRE_US);
    event->lag_us = lag.us;
    event->ild_db = tw_cues_ild_db(cues, LOWEST_ILD_HZ, INFINITY);
    event->side = vote(lag, event->ild_db);

    /* Either cue can make sure of the side, and one that points the other way takes from that. */
    double sign = tw_side_sign(event->side);
    double of_lag = isnan(lag.us) ? 0 : tanh(sign * lag.us / (2 * CENTRE_US)) * lag.height;
    double of_level = isnan(event->ild_db) ? 0 : tanh(sign * event->ild_db / (2 * CENTRE_DB));
    event->confidence = tw_clamp(1 - (1 - fmax(of_lag, 0)) * (1 - fmax(of_level, 0)) +
                                     fmin(of_lag, 0) + fmin(of_level, 0),
                                 0, 1);
    return lag.inverted > fmax(INVERTED_DEPTH, lag.height + INVERTED_LEAD);
}
