#include "support/tail.h"

#include "dsp/fft.h"
#include "support/test.h"

#include <math.h>

double *tail_curve_db(sound response, double low_hz, double high_hz)
{
    tw_fft *fft = tw_fft_create(tw_power_of_two(response.frames + (size_t)response.rate_hz / 4));
    ck_assert_ptr_nonnull(fft);
    for (size_t n = 0; n < response.frames; n++)
        fft->samples[n] = response.samples[n];
    tw_fft_forward(fft);
    fft->bins[0] = 0;
    for (size_t bin = 1; bin <= fft->size / 2; bin++) {
        double hz = (double)bin * response.rate_hz / (double)fft->size;
        fft->bins[bin] /= sqrt((1 + pow(low_hz / hz, 16)) * (1 + pow(hz / high_hz, 16)));
    }
    tw_fft_inverse(fft);

    double *curve = test_alloc(response.frames, sizeof *curve), sum = 0;
    for (size_t n = response.frames; n-- > 0;)
        curve[n] = sum += fft->samples[n] * fft->samples[n];
    for (size_t n = 0; n < response.frames; n++)
        curve[n] = 10 * log10(curve[n] / sum);
    tw_fft_destroy(fft);
    return curve;
}

double tail_t60_s(const double *curve_db, sound response, double from_db, double to_db)
{
    double count = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (size_t n = 0; n < response.frames && curve_db[n] >= to_db; n++) {
        if (curve_db[n] > from_db)
            continue;
        double time_s = (double)n / response.rate_hz;
        count++;
        x += time_s;
        y += curve_db[n];
        xx += time_s * time_s;
        xy += time_s * curve_db[n];
    }
    return -60 * (count * xx - x * x) / (count * xy - x * y);
}

double tail_t30_s(sound response, double centre_hz)
{
    return tail_t60_s(tail_curve_db(response, centre_hz / sqrt(2), centre_hz * sqrt(2)), response,
                      -5, -35);
}
