/* What several arrivals add up to, as their delays and minimum-phase FIRs will render them. Their
 * spectra are in all the thirds. Proved against renders in tests/propagation/test_screens.c. */
#ifndef TW_PROPAGATION_INTERFERENCE_H
#define TW_PROPAGATION_INTERFERENCE_H

#include "propagation/arrival.h"

/* The energy of the summed pressures, relative to free field at the first's distance gain. */
tw_spectrum tw_interfere(const tw_arrivals *arrivals);

/* The first arrival with that spectrum, and with the mean of the directions by energy at
 * 500-1000 Hz. A lone arrival, for any kind of filter, stays as it is. */
tw_arrival tw_arrivals_as_one(const tw_arrivals *arrivals);

#endif
