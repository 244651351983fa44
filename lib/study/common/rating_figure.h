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

/* Adds a panel: the curve and its limits of measurement, with the shifted contour of TW_RW or
 * TW_STC and the shortfalls if there is such a rating. */
void tw_rating_panel(tw_figure *figure, const tw_ratings *ratings, tw_rating rating,
                     const tw_rating_labels *labels);

#endif
