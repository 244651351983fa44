#include "render/filter.h"

#include <math.h>

void tw_filter_band_losses(const tw_arrival *arrival, tw_bands bands, double *loss_db)
{
    tw_spectrum folded = tw_spectrum_fold(&arrival->spectrum, bands);
    for (int i = 0; i < bands.count; i++)
        loss_db[i] = tw_spectrum_loss_db(&folded, i);
}

void tw_filter_note_miss(tw_filter *filter, double error_db, double band_hz)
{
    if (fabs(error_db) > fabs(filter->worst_miss.error_db))
        filter->worst_miss = (tw_voice_miss){error_db, band_hz};
}
