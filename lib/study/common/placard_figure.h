/* Measured losses drawn against their placard. */
#ifndef TW_STUDY_COMMON_PLACARD_FIGURE_H
#define TW_STUDY_COMMON_PLACARD_FIGURE_H

#include "base/figure.h"
#include "study/common/verdict.h"

/* Each array has a value for each band. NaN marks one that does not exist. */
typedef struct tw_judged_bands {
    tw_bands bands;
    double placard_db[TW_MAX_BANDS];
    double measured_db[TW_MAX_BANDS];
    tw_verdict verdicts[TW_MAX_BANDS];
} tw_judged_bands;

/* Adds a panel: the placard in its tolerance, and each measured band coloured by its verdict. */
void tw_placard_panel(tw_figure *figure, const char *title, const tw_judged_bands *judged,
                      const tw_tolerance *tolerance);

#endif
