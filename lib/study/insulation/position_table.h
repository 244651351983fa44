/* The positions of a two-room measurement that come as numbers, from a meter or a spreadsheet. */
#ifndef TW_STUDY_INSULATION_POSITION_TABLE_H
#define TW_STUDY_INSULATION_POSITION_TABLE_H

#include "study/insulation/positions.h"

/* Ours: a level beyond this is a slip of the unit or of the column. */
#define TW_MAX_LEVEL_DB 200.0

/* Refuses what can be no level, or for TW_OF_T60 no reverberation time. */
tw_status tw_position_check_value(tw_position_role role, double value, tw_error *error);

/* `path` is TABLE or TABLE:NAME, in the positions' arena. It is cut down to what names the sheet.
 */
tw_status tw_positions_add_table(tw_positions *positions, tw_position_role role, char *path,
                                 tw_run *run, tw_error *error);

#endif
