/* The single numbers of a two-room measurement: DnT,w and R'w (ISO 717-1), and ASTC and NIC, which
 * are the contour of ASTM E413 fitted to R' and to D. */
#ifndef TW_STUDY_INSULATION_INSULATION_RATINGS_H
#define TW_STUDY_INSULATION_INSULATION_RATINGS_H

#include "study/common/require.h"
#include "study/insulation/insulation.h"

/* For tw_requirements_add: dnt_w, r_w, astc and nic. */
extern const tw_named_rating tw_insulation_ratings[];

typedef enum tw_insulation_curve { TW_CURVE_D, TW_CURVE_DNT, TW_CURVE_R } tw_insulation_curve;

typedef struct tw_rated_insulation {
    tw_ratings curves[TW_CURVE_R + 1];
} tw_rated_insulation;

/* Ours: an unreliable band is left out, so a rating that needs it has no value. The
 * result borrows the notes of `insulation`. */
tw_rated_insulation tw_insulation_rate(const tw_insulation *insulation);

/* The table `ratings`. */
void tw_insulation_report_ratings(const tw_rated_insulation *rated, tw_sink *sink);

/* A panel for each of DnT,w, R'w and ASTC. */
void tw_insulation_rating_panels(const tw_rated_insulation *rated, tw_figure *figure);

#endif
