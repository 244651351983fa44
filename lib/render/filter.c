#include "render/filter.h"

#include "base/units.h"

void tw_filter_band_losses(const tw_arrival *arrival, tw_bands bands, double *loss_db)
{
    const tw_spectrum *spectrum = &arrival->spectrum;
    tw_spectrum folded;
    if (!tw_bands_equal(spectrum->bands, bands)) {
        folded = tw_spectrum_fold(spectrum, bands);
        spectrum = &folded;
    }
    for (int i = 0; i < bands.count; i++)
        loss_db[i] = tw_spectrum_loss_db(spectrum, i);
}

tw_spectrum tw_filter_spectrum(tw_bands bands, const double *loss_db)
{
    tw_spectrum spectrum = {.bands = bands};
    for (int i = 0; i < bands.count; i++)
        spectrum.tau[i] = tw_tau(loss_db[i]);
    return spectrum;
}

void tw_filter_note_miss(tw_filter *filter, double error_db, double band_hz)
{
    if (fabs(error_db) > fabs(filter->worst_miss.error_db))
        filter->worst_miss = (tw_voice_miss){error_db, band_hz};
}
