#include "dsp/fdn_select.h"

#include "base/random.h"
#include "base/statistics.h"
#include "dsp/fft.h"
#include "dsp/pink.h"

#include <stdlib.h>

enum { CANDIDATES = 6, JUDGED_THIRD = TW_AT_125_HZ /* the middle of its octave */ };

/* A longer decay has modes enough, and a shorter one is lost in any band filter's own. */
#define SHORTEST_S 0.15
#define LONGEST_S 1.5

/* A response is heard until it has fallen by 54 dB, and the FFT has room for the filter to ring. */
#define HEARD_T60S 0.9
#define RINGING_S 0.1

/* The range of a T30. */
#define FROM_DB 5.0
#define TO_DB 35.0

/* Keeps the judged octave of the bins, and brings its thirds to one level. */
static void filter(tw_fft *fft, double rate_hz)
{
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    size_t bins = fft->size / 2 + 1;
    double bin_hz = rate_hz / (double)fft->size, *power = fft->samples, level_db[3];
    for (size_t bin = 0; bin < bins; bin++)
        power[bin] = tw_power(fft->bins[bin]);
    for (int i = 0; i < 3; i++)
        level_db[i] = -tw_loss_db(tw_pink_mean(power, bins, bin_hz,
                                               tw_band_low_hz(thirds, JUDGED_THIRD - 1 + i),
                                               tw_band_high_hz(thirds, JUDGED_THIRD - 1 + i)));
    fft->bins[0] = 0;
    for (size_t bin = 1; bin < bins; bin++) {
        double ratio = (double)bin * bin_hz / tw_band_centre_hz(thirds, JUDGED_THIRD);
        double side = tw_clamp(3 * log2(ratio), -1, 1); /* in thirds */
        double found_db = level_db[1] + fabs(side) * (level_db[side < 0 ? 0 : 2] - level_db[1]);
        double off = sqrt(2) * (ratio - 1 / ratio); /* 1 at the edge of a Butterworth band */
        fft->bins[bin] *= tw_amplitude(-found_db) / sqrt(1 + pow(off, 6));
    }
}

/* The least-squares slope of the samples' backward integral, in frames for 60 dB. */
static double t30_frames(double *samples, size_t frames)
{
    double total = 0;
    for (size_t n = frames; n-- > 0;)
        samples[n] = total += samples[n] * samples[n];
    tw_line_fit fit = {0};
    for (size_t n = 0; n < frames; n++) {
        double down_db = tw_loss_db(samples[n] / total);
        if (down_db >= FROM_DB && down_db <= TO_DB)
            tw_line_fit_add(&fit, (double)n, down_db);
    }
    return 60 / tw_line_fit_slope(&fit);
}

static bool ring(const tw_fdn_options *options, const double *t60_s, size_t frames, tw_fft *fft)
{
    tw_fdn *fdn = tw_fdn_create(options);
    float *response = calloc(frames, sizeof *response);
    bool fits = fdn && response;
    if (fits) {
        response[0] = 1;
        tw_fdn_set_decay(fdn, t60_s);
        tw_fdn_process(fdn, response, frames, response, 1);
        tw_fft_forward_padded(fft, response, frames);
    }
    free(response);
    tw_fdn_destroy(fdn);
    return fits;
}

bool tw_fdn_select(tw_fdn_options *options, const double t60_s[TW_THIRDS])
{
    double time_s = t60_s[JUDGED_THIRD], rate_hz = options->rate_hz, least_miss = INFINITY;
    if (!(time_s >= SHORTEST_S && time_s <= LONGEST_S))
        return true;
    size_t frames = (size_t)(HEARD_T60S * time_s * rate_hz);
    tw_fft *fft = tw_fft_create(tw_power_of_two(frames + (size_t)(RINGING_S * rate_hz)));
    tw_random seeds = {options->seed};
    tw_fdn_options candidate = *options;
    bool fits = fft != NULL;
    for (int i = 0; fits && i < CANDIDATES; i++) {
        candidate.seed = tw_random_bits(&seeds);
        fits = ring(&candidate, t60_s, frames, fft);
        filter(fft, rate_hz);
        tw_fft_inverse(fft);
        double miss = fabs(t30_frames(fft->samples, frames) / rate_hz - time_s);
        if (miss < least_miss) {
            least_miss = miss;
            *options = candidate;
        }
    }
    tw_fft_destroy(fft);
    return fits;
}
