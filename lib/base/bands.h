/* Frequency bands: base-10 octaves and one-third octaves (IEC 61260-1), and the three bands that
 * games use.
 *
 * Every band is a run of whole one-third octaves, called thirds. The thirds are numbered from 0 at
 * 20 Hz to 30 at 20 kHz, and third n has its exact centre at 1000 * 10^((n - 17) / 10) Hz. A
 * `third` argument is that number, whereas an `index` counts the bands of one tw_bands from 0.
 *
 *     third       7    8    9   10   11   12   13   14   15   16   17   18
 *     label     100  125  160  200  250  315  400  500  630  800 1000 1250
 *     octaves  |---- 125 ----||---- 250 ----||---- 500 ----||--- 1000 ----|
 *     three    |------------ 177 -----------||------------ 705 -----------|
 */
#ifndef TW_BASE_BANDS_H
#define TW_BASE_BANDS_H

#include "base/error.h"

#include <stdbool.h>

enum { TW_THIRDS = 31, TW_MAX_BANDS = 32 };

/* The numbers of some thirds. */
enum {
    TW_AT_50_HZ = 4,
    TW_AT_80_HZ = 6,
    TW_AT_100_HZ = 7,
    TW_AT_125_HZ = 8,
    TW_AT_500_HZ = 14,
    TW_AT_1000_HZ = 17,
    TW_AT_2000_HZ = 20,
    TW_AT_3150_HZ = 22,
    TW_AT_4000_HZ = 23,
    TW_AT_5000_HZ = 24,
    TW_AT_10000_HZ = 27
};

typedef enum tw_band_kind {
    TW_BANDS_OCTAVE,
    TW_BANDS_THIRD,
    /* 177, 705 and 2800 Hz. Each covers two octaves: 125+250, 500+1000 and 2000+4000 Hz. */
    TW_BANDS_THREE,
    /* The same three values, but measured in one octave round each centre, clear of a game's
     * crossovers. Only the edges differ from TW_BANDS_THREE. */
    TW_BANDS_THREE_CENTRES
} tw_band_kind;

typedef struct tw_bands {
    tw_band_kind kind;
    int first_third; /* the lowest third that the first band holds */
    int count;
} tw_bands;

/* The usual range of a kind: octaves from 125 to 4000 Hz, thirds from 100 to 5000 Hz. */
tw_bands tw_bands_usual(tw_band_kind kind);

/* The widest range of a kind: octaves from 31.5 Hz to 16 kHz, or all the thirds. */
tw_bands tw_bands_all(tw_band_kind kind);

/* Reads "octave", "third" or "three", and a range of nominal centres as "50:10000" or NULL. */
tw_status tw_bands_parse(const char *name, const char *range, tw_bands *bands, tw_error *error);

const char *tw_bands_name(tw_bands bands);
bool tw_bands_are_three(tw_bands bands);
bool tw_bands_equal(tw_bands a, tw_bands b);

/* Band `index` holds tw_bands_width() thirds, from tw_band_first_third() up. */
int tw_bands_width(tw_bands bands);
int tw_band_first_third(tw_bands bands, int index);
int tw_band_middle_third(tw_bands bands, int index);

/* The nominal centre frequency of a third, by which it is labelled. */
double tw_third_nominal_hz(int third);

/* The arithmetic mean over the thirds of one band, given a value for every third. */
double tw_band_mean(const double thirds[TW_THIRDS], tw_bands bands, int index);

/* The band that holds a third, or the nearest at either end of the set. */
int tw_band_holding(tw_bands bands, int third);

double tw_band_nominal_hz(tw_bands bands, int index); /* the label: 125, 31.5, 705 */
double tw_band_centre_hz(tw_bands bands, int index);  /* exact: 125.89 for 125 */
double tw_band_low_hz(tw_bands bands, int index);
double tw_band_high_hz(tw_bands bands, int index);

/* The band with this label, nominal or exact, or -1. */
int tw_band_labelled(tw_bands bands, double label_hz);

#endif
