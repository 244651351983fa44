/* The frequency bands in which losses are given. */
#ifndef THRUWALL_BANDS_H
#define THRUWALL_BANDS_H

#include <thruwall/common.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tw_band_set {
    TW_IN_OCTAVES = 0, /* 6, from 125 to 4000 Hz */
    TW_IN_THIRDS = 1,  /* 18, from 100 to 5000 Hz */
    /* 177, 705 and 2800 Hz. Each is the energy mean of two octaves, such as 125 and 250 Hz. But
     * tw_diffraction_loss, and the models whose filter is not an FIR, take the one octave round
     * each centre, which is clear of a game's crossovers. */
    TW_IN_THREE_BANDS = 2
} tw_band_set;

/* 0 for a value that is no set. */
TW_API size_t tw_band_count(tw_band_set bands);

/* A band's nominal centre, or 0 past the last. */
TW_API double tw_band_hz(tw_band_set bands, size_t band);

#ifdef __cplusplus
}
#endif

#endif
