#include "detect/cues.h"

#include "base/units.h"
#include "dsp/hrtf.h"

#include <stdlib.h>
#include <string.h>

/* Lags are tried every 5 us. */
enum { CORRELATOR_SIZE = 4096 };

/* Above this, heads differ too much for one's HRTF to steer by. */
#define HIGHEST_STEERED_HZ 8000.0
#define LARGEST_ILD_DB 40.0

static double direction_deg(int direction)
{
    return 360.0 * direction / TW_STEERED_DIRECTIONS;
}

static tw_vec3 towards(int direction)
{
    return tw_turn((tw_vec3){1, 0, 0}, tw_radians(direction_deg(direction)));
}

tw_status tw_cues_open_hrtf(const char *path, int rate_hz, tw_run *run, tw_hrtf **hrtf,
                            tw_error *error)
{
    tw_vec3 ring[TW_STEERED_DIRECTIONS];
    for (int direction = 0; direction < TW_STEERED_DIRECTIONS; direction++)
        ring[direction] = towards(direction);
    return tw_hrtf_open_towards(path, rate_hz, &(tw_directions){ring, TW_COUNT(ring)}, run, hrtf,
                                error);
}

/* Only a response's first window counts, from the earlier ear's onset on: a room's comes later. */
static void steer(tw_cues *cues, const tw_hrtf *hrtf, int direction, tw_fft *fft, float *responses)
{
    size_t taps = tw_hrtf_taps(hrtf), first = 0;
    tw_hrtf_pair(hrtf, towards(direction), responses, responses + taps);
    float peak = 0;
    for (size_t i = 0; i < 2 * taps; i++)
        peak = fmaxf(peak, fabsf(responses[i]));
    while (first + fft->size < taps &&
           fmaxf(fabsf(responses[first]), fabsf(responses[taps + first])) < peak / 100)
        first++;

    double complex ears[2][TW_MAX_BINS];
    for (size_t ear = 0; ear < 2; ear++) {
        for (size_t i = 0; i < fft->size; i++)
            fft->samples[i] = first + i < taps ? responses[ear * taps + first + i] : 0;
        tw_fft_forward(fft);
        memcpy(ears[ear], fft->bins, cues->layout.bins * sizeof *fft->bins);
    }
    for (int k = 0; k < cues->layout.bins; k++) {
        tw_covariance response = tw_covariance_of(ears[0][k], ears[1][k]);
        double power = response.left + response.right;
        cues->steering[direction][k] =
            tw_covariance_mix(response, power > 0 ? 1 / power : 0, response, 0);
    }
}

bool tw_cues_init(tw_cues *cues, const tw_frame_layout *layout, const tw_hrtf *hrtf)
{
    cues->layout = *layout;
    cues->correlator = tw_fft_create(CORRELATOR_SIZE);
    if (!hrtf || !cues->correlator)
        return cues->correlator != NULL;
    cues->steering = calloc(TW_STEERED_DIRECTIONS, sizeof *cues->steering);
    float *responses = calloc(2 * tw_hrtf_taps(hrtf), sizeof *responses);
    tw_fft *fft = tw_fft_create_forward(layout->window);
    bool allocated = cues->steering && responses && fft;
    for (int direction = 0; allocated && direction < TW_STEERED_DIRECTIONS; direction++)
        steer(cues, hrtf, direction, fft, responses);
    tw_fft_destroy(fft);
    free(responses);
    return allocated;
}

void tw_cues_free(tw_cues *cues)
{
    tw_fft_destroy(cues->correlator);
    free(cues->steering);
}

void tw_cues_clear(tw_cues *cues)
{
    memset(cues->sound, 0, sizeof cues->sound);
    memset(cues->weight, 0, sizeof cues->weight);
}

tw_heard_side tw_side_of(double value, double centre)
{
    return value > centre ? TW_FROM_LEFT : value < -centre ? TW_FROM_RIGHT : TW_FROM_UNKNOWN;
}

double tw_side_sign(tw_heard_side side)
{
    return side == TW_FROM_LEFT ? 1 : side == TW_FROM_RIGHT ? -1 : 0;
}

tw_lag tw_cues_lag(tw_cues *cues, double low_hz, double high_hz, double centre_us)
{
    tw_fft *fft = cues->correlator;
    memset(fft->bins, 0, (fft->size / 2 + 1) * sizeof *fft->bins);
    double total = 0;
    for (int k = tw_bin_at(&cues->layout, low_hz); k < tw_bin_at(&cues->layout, high_hz); k++) {
        double size = cabs(cues->sound[k].cross);
        if (size == 0)
            continue;
        fft->bins[k] = conj(cues->sound[k].cross) * cues->weight[k] / size;
        total += 2 * cues->weight[k];
    }
    if (total == 0)
        return (tw_lag){.us = NAN};
    tw_fft_inverse(fft);

    double step_us = 1e6 / (cues->layout.bin_hz * CORRELATOR_SIZE), highest[3] = {0};
    int reach = (int)(TW_LONGEST_LAG_US / step_us);
    tw_lag lag = {.us = NAN};
    for (int i = -reach; i <= reach; i++) {
        const double *samples = fft->samples;
        double before = samples[(i - 1) & (CORRELATOR_SIZE - 1)] / total;
        double here = samples[i & (CORRELATOR_SIZE - 1)] / total;
        double after = samples[(i + 1) & (CORRELATOR_SIZE - 1)] / total;
        lag.inverted = fmax(lag.inverted, -here);
        if (here <= before || here < after)
            continue;
        double us = step_us * (i + (before - after) / (2 * (before - 2 * here + after)));
        highest[tw_side_of(us, centre_us)] = fmax(highest[tw_side_of(us, centre_us)], here);
        if (here > lag.height) {
            lag.height = here;
            lag.us = us;
        }
    }
    for (tw_heard_side side = TW_FROM_UNKNOWN; side <= TW_FROM_RIGHT; side++)
        if (side != tw_side_of(lag.us, centre_us))
            lag.rival = fmax(lag.rival, highest[side]);
    return lag;
}

/* A bin's weight over its power, so that loud bins count for no more than others. */
static double even_weight(const tw_cues *cues, int bin)
{
    double power = fabs(cues->sound[bin].left) + fabs(cues->sound[bin].right);
    return power > 0 ? cues->weight[bin] / power : 0;
}

double tw_cues_ild_db(const tw_cues *cues, double low_hz, double high_hz)
{
    double left = 0, right = 0;
    for (int k = tw_bin_at(&cues->layout, low_hz); k < tw_bin_at(&cues->layout, high_hz); k++) {
        left += even_weight(cues, k) * cues->sound[k].left;
        right += even_weight(cues, k) * cues->sound[k].right;
    }
    double least = fmax(left, right) * tw_tau(LARGEST_ILD_DB);
    return least > 0 ? 10 * log10(fmax(left, least) / fmax(right, least)) : NAN;
}

double tw_cues_azimuth_deg(const tw_cues *cues, tw_heard_side side)
{
    double best_deg = NAN, most = 0;
    int bins = tw_bin_at(&cues->layout, HIGHEST_STEERED_HZ);
    double weights[TW_MAX_BINS];
    for (int k = 0; k < bins; k++)
        weights[k] = even_weight(cues, k);
    for (int direction = 0; cues->steering && direction < TW_STEERED_DIRECTIONS; direction++) {
        double lateral_deg = round(tw_degrees(asin(sin(tw_radians(direction_deg(direction)))))),
               power = 0;
        if (side != TW_FROM_UNKNOWN && tw_side_of(lateral_deg, 0) != side)
            continue;
        for (int k = 0; k < bins; k++) {
            tw_covariance towards = cues->steering[direction][k], sound = cues->sound[k];
            power += weights[k] * (towards.left * sound.left + towards.right * sound.right +
                                   2 * creal(conj(towards.cross) * sound.cross));
        }
        if (power > most) {
            most = power;
            best_deg = lateral_deg;
        }
    }
    return best_deg;
}
