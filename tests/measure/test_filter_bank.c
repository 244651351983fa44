#include "base/units.h"
#include "measure/filter_bank.h"
#include "support/test.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_ROWS = 10, STEPS_A_ROW = 16 };

typedef struct limit {
    double ratio, min_db, max_db;
} limit;

static void read_limits(tw_band_kind kind, limit limits[LIMIT_ROWS])
{
    const char *line =
        strstr(read_file(source_path("reference/iec61260_class1.csv"), NULL), "\nG^0,");
    for (int row = 0; row < LIMIT_ROWS; row++) {
        ck_assert_ptr_nonnull(line);
        char *at = strchr(line, ',');
        double cells[4];
        for (int i = 0; i < 4; i++)
            cells[i] = strtod(at + 1, &at);
        limits[row] =
            (limit){cells[kind == TW_BANDS_THIRD], cells[2], fmin(cells[3], TW_MAX_LOSS_DB)};
        line = strchr(at, '\n');
    }
}

static double attenuation_db(const tw_band_filter *filter, double hz, double rate_hz)
{
    double complex z = cexp(-2 * TW_PI * I * hz / rate_hz), response = 1;
    for (int i = 0; i < TW_BAND_FILTER_ORDER; i++) {
        const struct tw_band_section *section = &filter->sections[i];
        response *= section->gain * (1 - z * z) / (1 + section->a1 * z + section->a2 * z * z);
    }
    return -20 * log10(cabs(response));
}

static void assert_class_1(const limit *limits, tw_bands bands, int band, double rate_hz)
{
    tw_band_filter filter =
        tw_band_filter_design(tw_band_low_hz(bands, band), tw_band_high_hz(bands, band), rate_hz);
    double centre_hz = tw_band_centre_hz(bands, band);
    for (int step = 0; step < (LIMIT_ROWS - 1) * STEPS_A_ROW; step++) {
        const limit *from = &limits[step / STEPS_A_ROW], *to = from + 1;
        double share = (step % STEPS_A_ROW) / (STEPS_A_ROW - 1.0);
        double ratio = from->ratio * pow(to->ratio / from->ratio, share);
        for (int side = -1; side <= 1; side += 2) {
            double hz = centre_hz * pow(ratio, side), db = attenuation_db(&filter, hz, rate_hz);
            bool within = db >= from->min_db + share * (to->min_db - from->min_db) &&
                          db <= from->max_db + share * (to->max_db - from->max_db);
            if (hz < rate_hz / 2 && !within)
                ck_abort_msg("the %g Hz band has %.2f dB at %.1f Hz",
                             tw_band_nominal_hz(bands, band), db, hz);
        }
    }
}

static const double rates_hz[] = {8000, 44100, 48000, 96000, 384000};

TEST_LOOP(every_band_under_nyquist_meets_class_1, i, 2 * TW_COUNT(rates_hz))
{
    tw_bands bands = tw_bands_all(i % 2 ? TW_BANDS_THIRD : TW_BANDS_OCTAVE);
    double rate_hz = rates_hz[i / 2];
    limit limits[LIMIT_ROWS];
    read_limits(bands.kind, limits);
    for (int band = 0; band < bands.count && tw_band_high_hz(bands, band) < rate_hz / 2; band++)
        assert_class_1(limits, bands, band, rate_hz);
}
