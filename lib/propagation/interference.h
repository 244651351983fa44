/* What several arrivals add up to, as their filters and delays will render them. */
#ifndef TW_PROPAGATION_INTERFERENCE_H
#define TW_PROPAGATION_INTERFERENCE_H

#include "propagation/arrival.h"

/* One arrival's losses in these bands, whichever kind of filter holds them. */
tw_spectrum tw_arrival_spectrum(const tw_arrival *arrival, tw_filter_kind filter, tw_bands bands);

/* The energy of the summed pressures in each of the thirds, relative to free field with the first
 * arrival's distance gain. */
tw_spectrum tw_interfere(const tw_arrivals *arrivals, tw_filter_kind filter);

/* The mean of their directions, by energy at 500-1000 Hz. */
tw_vec3 tw_mean_direction(const tw_arrivals *arrivals, tw_filter_kind filter);

#endif
