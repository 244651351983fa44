/* The energy transmission coefficient, tau, in each band. A spectrum is a plain value that owns no
 * memory, so it may be copied freely. */
#ifndef TW_BASE_SPECTRUM_H
#define TW_BASE_SPECTRUM_H

#include "base/bands.h"

#include <stdint.h>

/* Reasons why a band's value is less certain than a lab's measurement. The flags are carried
 * through folding, multiplying and adding. */
enum {
    TW_BAND_INTERPOLATED = 1 << 0, /* between the bands that were given, or finer than they are */
    TW_BAND_EXTRAPOLATED = 1 << 1, /* beyond the bands that were given */
    TW_BAND_CAPPED = 1 << 2,       /* held at a model's largest loss */
    TW_BAND_PARTIAL = 1 << 3       /* more paths carry sound than could be summed */
};

typedef struct tw_spectrum {
    tw_bands bands;
    double tau[TW_MAX_BANDS]; /* 10^(-loss/10); above 1 where sound is focused */
    uint8_t flags[TW_MAX_BANDS];
} tw_spectrum;

tw_spectrum tw_spectrum_flat(tw_bands bands, double tau);

/* Quicker than assignment, since it leaves out what lies beyond the last band. */
void tw_spectrum_copy(tw_spectrum *to, const tw_spectrum *from);

/* Converts a spectrum to other bands. A wider band takes the energy mean of the thirds that it
 * holds, which is exact for pink noise. A narrower band repeats the value of the band that holds
 * it, and a band beyond either end repeats the nearest. */
tw_spectrum tw_spectrum_fold(const tw_spectrum *spectrum, tw_bands bands);

double tw_spectrum_loss_db(const tw_spectrum *spectrum, int band);

/* The energy mean over the octaves at 500 and 1000 Hz: one number for how loud a path is. */
double tw_middle_tau(const tw_spectrum *spectrum);

/* Obstacles in series: the coefficients multiply, so the losses in dB add. Both spectra have the
 * same bands. */
void tw_spectrum_multiply(tw_spectrum *product, const tw_spectrum *factor);

/* Paths in parallel, summed incoherently: sum += weight * part. Both spectra have the same
 * bands. */
void tw_spectrum_add(tw_spectrum *sum, const tw_spectrum *part, double weight);

/* Limits each band's loss to `cap_db`, and flags the bands that it changes. */
void tw_spectrum_cap(tw_spectrum *spectrum, double cap_db);

/* Multiplies each band's loss in dB, as games do to fit physics into a mix. */
void tw_spectrum_scale_loss(tw_spectrum *spectrum, double scale);

/* The most serious of the flags as a word, or NULL if there are none. */
const char *tw_band_flags_text(unsigned flags);

/* The same for one band. Thirds that were expanded from octaves fold back to the lab's own figures,
 * so only a third is called interpolated. */
const char *tw_spectrum_note(const tw_spectrum *spectrum, int band);

#endif
