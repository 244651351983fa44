/* A two-room measurement from its positions to its tables, figure and verdict. */
#ifndef TW_STUDY_INSULATION_INSULATION_H
#define TW_STUDY_INSULATION_INSULATION_H

#include "base/figure.h"
#include "base/table.h"
#include "measure/two_rooms.h"
#include "study/insulation/positions.h"

/* How far a band's figures can be trusted, from best to worst. */
typedef enum tw_validity {
    TW_VALID,
    TW_LOWER_LIMIT, /* of measurement: the truth is this or more */
    TW_UNRELIABLE   /* the truth may lie on either side */
} tw_validity;

typedef struct tw_insulation_third {
    tw_room_readings readings; /* the means over the positions */
    tw_band_insulation result;
    tw_validity validity;
    tw_validity level_validity; /* of D alone, which needs no reverberation time */
    char note[80];              /* the most severe remark, or "" */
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

/* The levels in both rooms and of the background. */
void tw_insulation_levels_panel(const tw_insulation *insulation, tw_bands bands, tw_figure *figure);

#endif
