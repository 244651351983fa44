#include "base/bands.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Labels stand within 1.2% of their exact centres, and neighbouring thirds are 26% apart. */
#define LABEL_TOLERANCE 0.025

static const double third_labels_hz[TW_THIRDS] = {
    20,  25,   31.5, 40,   50,   63,   80,   100,  125,  160,  200,  250,   315,   400,   500,  630,
    800, 1000, 1250, 1600, 2000, 2500, 3150, 4000, 5000, 6300, 8000, 10000, 12500, 16000, 20000};
static const double three_centres_hz[] = {177, 705, 2800};
static const char *const kind_names[] = {"octave", "third", "three", NULL};

/* The frequency 1000 * 10^((third - 17) / 10) Hz. A whole `third` gives a centre, and a half gives
 * the edge between two thirds. It is looked up, not found with pow(), because diffraction at a
 * doorway needs the edges of every band in every query. */
static double exact_hz(double third)
{
    static const double decades_hz[] = {10, 100, 1000, 10000};
    static const double within_decade[] = {1.0,
                                           1.1220184543019633,
                                           1.2589254117941673,
                                           1.4125375446227544,
                                           1.5848931924611136,
                                           1.7782794100389228,
                                           1.9952623149688795,
                                           2.2387211385683394,
                                           2.51188643150958,
                                           2.8183829312644537,
                                           3.1622776601683795,
                                           3.548133892335755,
                                           3.9810717055349722,
                                           4.466835921509632,
                                           5.011872336272722,
                                           5.623413251903491,
                                           6.309573444801933,
                                           7.079457843841379,
                                           7.943282347242816,
                                           8.912509381337454}; /* 10^(k/20) */
    size_t step = (size_t)(2 * (third - TW_AT_1000_HZ) + 2 * 20);
    assert(step / 20 < TW_COUNT(decades_hz));
    return decades_hz[step / 20] * within_decade[step % 20];
}

bool tw_bands_are_three(tw_bands bands)
{
    return bands.kind == TW_BANDS_THREE || bands.kind == TW_BANDS_THREE_CENTRES;
}

int tw_bands_width(tw_bands bands)
{
    return tw_bands_are_three(bands) ? 6 : bands.kind == TW_BANDS_OCTAVE ? 3 : 1;
}

tw_bands tw_bands_usual(tw_band_kind kind)
{
    tw_bands bands = {.kind = kind, .first_third = TW_AT_100_HZ};
    bands.count = 18 / tw_bands_width(bands);
    return bands;
}

tw_bands tw_bands_all(tw_band_kind kind)
{
    if (kind == TW_BANDS_THIRD)
        return (tw_bands){kind, 0, TW_THIRDS};
    return kind == TW_BANDS_OCTAVE ? (tw_bands){kind, 1, 10} : tw_bands_usual(kind);
}

const char *tw_bands_name(tw_bands bands)
{
    return kind_names[tw_bands_are_three(bands) ? TW_BANDS_THREE : bands.kind];
}

bool tw_bands_equal(tw_bands a, tw_bands b)
{
    return a.kind == b.kind && a.first_third == b.first_third && a.count == b.count;
}

int tw_band_first_third(tw_bands bands, int index)
{
    return bands.first_third + index * tw_bands_width(bands);
}

int tw_band_middle_third(tw_bands bands, int index)
{
    return tw_band_first_third(bands, index) + tw_bands_width(bands) / 2;
}

double tw_third_nominal_hz(int third)
{
    assert(third >= 0 && third < TW_THIRDS);
    return third_labels_hz[third];
}

double tw_band_mean(const double thirds[TW_THIRDS], tw_bands bands, int index)
{
    assert(index >= 0 && index < bands.count);
    double sum = 0;
    for (int i = 0; i < tw_bands_width(bands); i++)
        sum += thirds[tw_band_first_third(bands, index) + i];
    return sum / tw_bands_width(bands);
}

int tw_band_holding(tw_bands bands, int third)
{
    int index = (third - bands.first_third) / tw_bands_width(bands);
    return index < 0 ? 0 : index >= bands.count ? bands.count - 1 : index;
}

double tw_band_nominal_hz(tw_bands bands, int index)
{
    assert(index >= 0 && index < bands.count);
    if (tw_bands_are_three(bands))
        return three_centres_hz[index]; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn)
    return tw_third_nominal_hz(tw_band_middle_third(bands, index));
}

double tw_band_centre_hz(tw_bands bands, int index)
{
    assert(index >= 0 && index < bands.count);
    if (tw_bands_are_three(bands))
        return three_centres_hz[index];
    return exact_hz(tw_band_first_third(bands, index) + (tw_bands_width(bands) - 1) / 2.0);
}

double tw_band_low_hz(tw_bands bands, int index)
{
    assert(index >= 0 && index < bands.count);
    if (bands.kind == TW_BANDS_THREE_CENTRES)
        return three_centres_hz[index] / sqrt(2);
    return exact_hz(tw_band_first_third(bands, index) - 0.5);
}

double tw_band_high_hz(tw_bands bands, int index)
{
    assert(index >= 0 && index < bands.count);
    if (bands.kind == TW_BANDS_THREE_CENTRES)
        return three_centres_hz[index] * sqrt(2);
    return exact_hz(tw_band_first_third(bands, index + 1) - 0.5);
}

int tw_band_labelled(tw_bands bands, double label_hz)
{
    for (int i = 0; i < bands.count; i++)
        if (fabs(label_hz / tw_band_nominal_hz(bands, i) - 1) <= LABEL_TOLERANCE)
            return i;
    return -1;
}

static bool parse_range(const char *range, double *low_hz, double *high_hz)
{
    char low[32];
    const char *colon = strchr(range, ':');
    if (!colon || (size_t)(colon - range) >= sizeof low)
        return false;
    snprintf(low, sizeof low, "%.*s", (int)(colon - range), range);
    return tw_parse_number(low, low_hz) && tw_parse_number(colon + 1, high_hz);
}

tw_status tw_bands_parse(const char *name, const char *range, tw_bands *bands, tw_error *error)
{
    int kind = tw_index_of(name, kind_names);
    if (kind < 0)
        return tw_fail(error, "unknown bands '%s' (choose from octave, third, three)", name);
    *bands = tw_bands_usual((tw_band_kind)kind);
    if (!range)
        return TW_OK;
    if (tw_bands_are_three(*bands))
        return tw_fail(error, "the three bands are fixed; a range needs --bands octave or third");

    double low_hz, high_hz;
    if (!parse_range(range, &low_hz, &high_hz) || low_hz > high_hz)
        return tw_fail(error, "the range '%s' should be LOW:HIGH in Hz, such as 50:10000", range);

    tw_bands all = tw_bands_all(bands->kind);
    bands->count = 0;
    for (int i = 0; i < all.count; i++) {
        double hz = tw_band_nominal_hz(all, i);
        if (hz < low_hz * (1 - LABEL_TOLERANCE) || hz > high_hz * (1 + LABEL_TOLERANCE))
            continue;
        if (bands->count++ == 0)
            bands->first_third = tw_band_first_third(all, i);
    }
    if (bands->count == 0)
        return tw_fail(error, "the range %s holds no band; their centres run from %g to %g Hz",
                       range, tw_band_nominal_hz(all, 0), tw_band_nominal_hz(all, all.count - 1));
    return TW_OK;
}
