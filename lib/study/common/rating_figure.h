/* A rated curve as a test report draws it. */
#ifndef TW_STUDY_COMMON_RATING_FIGURE_H
#define TW_STUDY_COMMON_RATING_FIGURE_H

#include "base/figure.h"
#include "material/rating.h"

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
