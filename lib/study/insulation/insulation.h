/* A two-room measurement from its positions to its tables, figure and verdict. */
#ifndef TW_STUDY_INSULATION_INSULATION_H
#define TW_STUDY_INSULATION_INSULATION_H

#include "base/figure.h"
#include "base/table.h"
#include "measure/two_rooms.h"
#include "study/common/note.h"
#include "study/insulation/positions.h"

/* How far a band's figures can be trusted, from best to worst. */
typedef enum tw_validity {
    TW_VALID,
    TW_LOWER_LIMIT, /* of measurement: the truth is this or more */
    TW_BOUNDED,     /* the truth may be less, but by no more than the footroom */
    TW_UNRELIABLE   /* the truth may be anything */
} tw_validity;

typedef struct tw_band_trust {
    tw_validity validity;
    double footroom_db, headroom_db; /* as in tw_rating_curve */
    tw_note caveat;                  /* the gravest that the inputs give */
} tw_band_trust;

typedef struct tw_insulation_third {
    tw_room_readings readings; /* the means over the positions */
    tw_band_insulation result;
    tw_band_trust trust;
    tw_band_trust level_trust; /* of D alone, which needs no reverberation time */
    tw_note note;              /* the correction for the background, and the caveat */
} tw_insulation_third;

typedef struct tw_insulation {
    const tw_positions *positions;
    tw_two_rooms rooms;
    tw_insulation_third thirds[TW_THIRDS]; /* every third-octave band */
} tw_insulation;

/* Fails if no band has a result. The positions must outlive `insulation`. */
tw_status tw_insulation_find(const tw_positions *positions, const tw_two_rooms *rooms, tw_run *run,
                             tw_insulation *insulation, tw_error *error);

/* The settings, and the main table in these bands. A band wider than a third takes the energy mean
 * of its thirds, as ISO 16283-1 does for octaves. */
void tw_insulation_report_bands(const tw_insulation *insulation, tw_bands bands, tw_sink *sink);

/* The tables `levels` and `positions`, and notes on the background and the calibration. */
void tw_insulation_report_inputs(const tw_insulation *insulation, tw_bands bands, tw_sink *sink);

/* As "2 source positions, 5 receiving positions and 6 decays", for a verdict. */
tw_note tw_insulation_coverage(const tw_insulation *insulation);

/* The levels in both rooms and of the background. */
void tw_insulation_levels_panel(const tw_insulation *insulation, tw_bands bands, tw_figure *figure);

#endif
