/* The frequency bands in which losses are given. */
#ifndef THRUWALL_BANDS_H
#define THRUWALL_BANDS_H

#include <thruwall/common.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tw_band_set {
    TW_IN_OCTAVES,    /* 6, from 125 to 4000 Hz */
    TW_IN_THIRDS,     /* 18, from 100 to 5000 Hz */
    TW_IN_THREE_BANDS /* 177, 705 and 2800 Hz */
} tw_band_set;

/* 0 for a value that is no set. */
TW_API size_t tw_band_set_count(tw_band_set set);

/* A band's nominal centre, or 0 past the last. */
TW_API double tw_band_set_hz(tw_band_set set, size_t band);

#ifdef __cplusplus
}
#endif

#endif
