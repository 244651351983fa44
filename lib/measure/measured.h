/* What a measurement of band losses or band levels is asked for, and what it returns. */
#ifndef TW_MEASURE_MEASURED_H
#define TW_MEASURE_MEASURED_H

#include "base/bands.h"
#include "base/stream.h"

typedef enum tw_method {
    TW_METHOD_AUTO,     /* transfer if the recordings are coherent, otherwise energy */
    TW_METHOD_TRANSFER, /* the H1 estimate: the pink-weighted mean of |H|^2 in each band */
    TW_METHOD_ENERGY,   /* band sums of Welch's power spectra */
    TW_METHOD_FILTERS   /* an IEC 61260-1 class 1 bank, as a sound level meter reads */
} tw_method;

/* In the order of tw_method, ending with NULL. */
extern const char *const tw_method_names[];

/* Zero is every field's default but that of `bands`. */
typedef struct tw_measure_options {
    tw_bands bands;
    tw_method method;
    double from_s, to_s;   /* on the wet recording's clock; a `to_s` of 0 is its end */
    int channel;           /* from 1, or 0 for the energy mean of all */
    tw_stream *background; /* what the wet, or only, recording holds with the source off */
} tw_measure_options;

typedef struct tw_time_range {
    double from_s, to_s;
} tw_time_range;

/* The time that a verdict is about, on the wet recording's clock. It has no start unless the
 * options name an interval, and no end unless they name that. */
tw_time_range tw_asked_interval(const tw_measure_options *options);

/* Why a band's figure cannot be trusted. A band with any of these must never pass. */
enum {
    TW_MEASURED_ABOVE_NYQUIST = 1 << 0, /* no value */
    TW_MEASURED_NO_SIGNAL = 1 << 1,     /* no value: the dry, or only, recording has none here */
    TW_MEASURED_SILENT = 1 << 2,        /* no value: the wet recording is all zeros */
    TW_MEASURED_QUANTISED = 1 << 3,     /* too near the rounding of the samples */
    TW_MEASURED_NOISY = 1 << 4,         /* too near noise that the dry recording does not explain */
    TW_MEASURED_INCOHERENT = 1 << 5,    /* the wet recording does not follow the dry one */
    TW_MEASURED_TOO_SHORT = 1 << 6,     /* the excerpt is too short to resolve the band */
    TW_MEASURED_FAINT = 1 << 7,         /* a level that may be only leakage from louder bands */
    TW_MEASURED_CLIPPED = 1 << 8,       /* the wet, or only, recording is clipped */
    TW_MEASURED_NEAR_BACKGROUND = 1 << 9, /* within 10 dB of the background */
    TW_MEASURED_IN_BACKGROUND = 1 << 10,  /* within 6 dB of it, so the value is only a limit */
    TW_MEASURED_DEAD_CHANNEL = 1 << 11,   /* the value is that of the other channels */
    TW_MEASURED_GAPS = 1 << 12,           /* silence interrupts the sound */
    TW_MEASURED_PADDED = 1 << 13, /* digital silence before or after the sound is left out */
    TW_MEASURED_PARTIAL = 1 << 14 /* some of what a verdict is about was not measured */
};

enum {
    TW_MEASURED_NO_VALUE = TW_MEASURED_ABOVE_NYQUIST | TW_MEASURED_NO_SIGNAL | TW_MEASURED_SILENT,
    /* A level with only these is that of the sound that is there, and is worth showing. Padding
     * alone leaves no doubt in a receiving room's level. It does in a source room's, since the
     * other recording may hold the same pause as noise, which is not left out. */
    TW_MEASURED_LEFT_OUT = TW_MEASURED_DEAD_CHANNEL | TW_MEASURED_GAPS | TW_MEASURED_PADDED
};

/* What one recording holds in place of sound. All zeros if there is nothing to say. */
typedef struct tw_silence {
    int dead_channels;
    int first_dead, first_live;         /* channels, counted from 1 */
    double before_s, within_s, after_s; /* of digital silence, in the live channel with the most */
    double first_gap_s;                 /* on the recording's clock, if there is any within */
    double quiet_s;   /* in which a steady sound is off, and only noise is left; never left out */
    bool is_left_out; /* of the level; dead channels always are */
    /* How far the level at which the energy comes lies over the mean level: 0 for a steady sound on
     * every channel, and 3 dB if half of the time or of the channels is far quieter. */
    double unsteadiness_db;
} tw_silence;

typedef struct tw_measured {
    tw_bands bands;
    tw_method method;        /* the one that was used, never auto */
    double db[TW_MAX_BANDS]; /* a loss or a level; NaN where there is none */
    unsigned flags[TW_MAX_BANDS];
    double coherence[TW_MAX_BANDS]; /* from 0 to 1; NaN for levels and unrelated recordings */
    double latency_s;  /* how much later the wet recording is; NaN if unknown or looped */
    double duration_s; /* of what was measured */
    int64_t dry_clipped, wet_clipped;    /* samples; the only recording counts as wet */
    tw_silence dry_silence, wet_silence; /* likewise */
    double overlap_s;                    /* of the two recordings, if they were laid side by side */
    double late_s, early_s; /* how much of the dry recording's start and end the wet one lacks */
    bool loops;             /* the wet recording goes round the dry one, and was measured so */
    double loop_start_s;    /* if so, the time in the dry recording at which the wet one starts */
    double drift;           /* how much faster the wet recording's clock runs, as a share */

    /* Coverage. Either of the first two leaves the figures right, but a verdict incomplete. */
    bool lacks_sound;        /* much of the dry sound that was asked for is not in the wet one */
    bool has_louder_surplus; /* the wet recording is louder outside the dry one than within it */
    double surplus_s;        /* of the wet recording outside the dry one, if that holds sound */
} tw_measured;

/* With the bands and the method of the options, and no values. */
tw_measured tw_measured_empty(const tw_measure_options *options);

void tw_measured_flag_all(tw_measured *measured, unsigned flags);

/* The most severe of the flags in a few words, or NULL if there are none. */
const char *tw_measured_flags_text(unsigned flags);

/* The flags that a cell of the column `note` names, with "; " between them. Other words give 0. */
unsigned tw_measured_flags_named(const char *note);

#endif
