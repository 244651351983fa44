/* What several jobs draw: the axis of a figure of losses, measured losses against their placard,
 * and a rated curve as a test report shows it. */
#ifndef TW_STUDY_COMMON_LOSS_FIGURES_H
#define TW_STUDY_COMMON_LOSS_FIGURES_H

#include "base/figure.h"
#include "material/rating.h"
#include "study/common/verdict.h"

/* The smallest range that an axis of losses may have. Without one, a plot would magnify a hundredth
 * of a dB until it looked like a real difference. */
static inline tw_range tw_min_loss_range(void)
{
    return (tw_range){0, 10};
}

static inline tw_range tw_with_margins(tw_range range)
{
    double margin = 0.06 * (range.high - range.low);
    return (tw_range){range.low - margin, range.high + margin};
}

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

typedef struct tw_rating_labels {
    const char *subject; /* before the rating in the title, or NULL */
    const char *symbol;  /* "Rw", "DnT,w", "STC" */
    const char *y_label; /* "Loss (dB)" */
} tw_rating_labels;

/* Adds a panel with the curve, and marks the bands that are at the limit of measurement. `rating`
 * is TW_RW or TW_STC. If the curve has that rating, the panel also shows the shifted reference
 * contour and the shortfalls below it (the unfavourable deviations of ISO 717-1). */
void tw_rating_panel(tw_figure *figure, const tw_ratings *ratings, tw_rating rating,
                     const tw_rating_labels *labels);

#endif
