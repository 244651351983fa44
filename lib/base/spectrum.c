#include "base/spectrum.h"

#include "base/units.h"

#include <string.h>

tw_spectrum tw_spectrum_flat(tw_bands bands, double tau)
{
    assert(bands.count >= 0 && bands.count <= TW_MAX_BANDS);
    tw_spectrum spectrum = {.bands = bands};
    for (int i = 0; i < bands.count; i++)
        spectrum.tau[i] = tau;
    return spectrum;
}

void tw_spectrum_copy(tw_spectrum *to, const tw_spectrum *from)
{
    to->bands = from->bands;
    memcpy(to->tau, from->tau, from->bands.count * sizeof *to->tau);
    memcpy(to->flags, from->flags, sizeof to->flags);
}

tw_spectrum tw_spectrum_fold(const tw_spectrum *spectrum, tw_bands bands)
{
    assert(spectrum->bands.count > 0 && bands.count <= TW_MAX_BANDS);
    tw_spectrum folded = {.bands = bands};
    int width = tw_bands_width(bands);
    for (int i = 0; i < bands.count; i++) {
        int first = tw_band_first_third(bands, i);
        for (int third = first; third < first + width; third++) {
            int from = tw_band_holding(spectrum->bands, third);
            folded.tau[i] += spectrum->tau[from];
            folded.flags[i] |= spectrum->flags[from];
        }
        folded.tau[i] /= width;
    }
    return folded;
}

double tw_spectrum_loss_db(const tw_spectrum *spectrum, int band)
{
    assert(band >= 0 && band < spectrum->bands.count);
    return tw_loss_db(spectrum->tau[band]);
}

double tw_middle_tau(const tw_spectrum *spectrum)
{
    tw_bands middle = {TW_BANDS_THREE, tw_band_first_third(tw_bands_usual(TW_BANDS_THREE), 1), 1};
    return tw_spectrum_fold(spectrum, middle).tau[0];
}

/* This loop has a fixed length, and those below take two bands a step, because compilers vectorise
 * those forms. */
static void join_flags(tw_spectrum *to, const tw_spectrum *from)
{
    uint8_t flags[TW_MAX_BANDS], count = (uint8_t)to->bands.count;
    memcpy(flags, from->flags, sizeof flags);
    for (int i = 0; i < TW_MAX_BANDS; i++)
        to->flags[i] |= (uint8_t)i < count ? flags[i] : 0;
}

void tw_spectrum_multiply(tw_spectrum *product, const tw_spectrum *factor)
{
    assert(product->bands.count == factor->bands.count);
    int i = 0, count = product->bands.count;
    for (; i + 1 < count; i += 2) {
        double a = product->tau[i] * factor->tau[i], b = product->tau[i + 1] * factor->tau[i + 1];
        product->tau[i] = a, product->tau[i + 1] = b;
    }
    if (i < count)
        product->tau[i] *= factor->tau[i];
    join_flags(product, factor);
}

void tw_spectrum_add(tw_spectrum *sum, const tw_spectrum *part, double weight)
{
    assert(sum->bands.count == part->bands.count);
    int i = 0, count = sum->bands.count;
    for (; i + 1 < count; i += 2) {
        double a = sum->tau[i] + weight * part->tau[i],
               b = sum->tau[i + 1] + weight * part->tau[i + 1];
        sum->tau[i] = a, sum->tau[i + 1] = b;
    }
    if (i < count)
        sum->tau[i] += weight * part->tau[i];
    join_flags(sum, part);
}

void tw_spectrum_cap(tw_spectrum *spectrum, double cap_db)
{
    double min_tau = tw_tau(cap_db);
    for (int i = 0; i < spectrum->bands.count; i++) {
        if (spectrum->tau[i] < min_tau) {
            spectrum->tau[i] = min_tau;
            spectrum->flags[i] |= TW_BAND_CAPPED;
        }
    }
}

void tw_spectrum_scale_loss(tw_spectrum *spectrum, double scale)
{
    if (scale == 1)
        return;
    for (int i = 0; i < spectrum->bands.count; i++)
        spectrum->tau[i] = pow(spectrum->tau[i], scale);
}

const char *tw_band_flags_text(unsigned flags)
{
    if (flags & TW_BAND_PARTIAL)
        return "too many paths: may be louder";
    if (flags & TW_BAND_CAPPED)
        return "capped";
    if (flags & TW_BAND_EXTRAPOLATED)
        return "extrapolated";
    return flags & TW_BAND_INTERPOLATED ? "interpolated" : NULL;
}

const char *tw_spectrum_note(const tw_spectrum *spectrum, int band)
{
    unsigned hidden = spectrum->bands.kind == TW_BANDS_THIRD ? 0 : TW_BAND_INTERPOLATED;
    return tw_band_flags_text(spectrum->flags[band] & ~hidden);
}
