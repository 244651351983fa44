/* `compare models`: a league table, which ranks every occlusion model by its error against one
 * reference, over a grid of listener positions.
 *
 * The reference is `physical` with Biot-Tolstoy-Medwin, neither scaled nor capped, or else the wave
 * equation. An error is a model's loss minus the reference's, so a positive one is too quiet. */
#ifndef TW_STUDY_LEAGUE_LEAGUE_H
#define TW_STUDY_LEAGUE_LEAGUE_H

#include "base/figure.h"
#include "study/league/league_grid.h"
#include "study/league/league_request.h"

/* Scores nearer than this are equal, so that the last bits of a sum decide nothing. */
#define TW_LEAGUE_TIE_DB 0.005

typedef struct tw_league_score {
    double rms_db, bias_db;
    double worst_db; /* the largest error, with its sign */
    double min_db;   /* the error that is furthest towards too loud */
    double step_db;  /* the largest change between neighbours; NaN if no point has one */
} tw_league_score;

/* One model with one set of settings. */
typedef struct tw_league_entry {
    const char *name;
    tw_settings settings;
    tw_league_score bands[TW_MAX_BANDS], overall;
    /* Without the points where the reference is in doubt; NaN if that leaves none. */
    tw_league_score sure_bands[TW_MAX_BANDS];
    double cost_us; /* the mean CPU time of a query; NaN for the wave solver */

    /* Against the reference under the entry's own scale and cap; NaN if it has neither. */
    double scaled_rms_db;
    bool has_unscaled_variant; /* the next entry is the same without scale and cap */

    double baked_step_m; /* of the map that the league baked for it, or 0 */
    float *map_db; /* each point's mean over the bands: of the error, or of the reference's loss */
} tw_league_entry;

typedef struct tw_league {
    tw_league_request request;
    tw_league_grid grid;
    TW_ARRAY(tw_league_entry) entries; /* the first is the reference */
    tw_wave_plan plan;                 /* that a wave reference followed */
    tw_arena arena;
} tw_league;

/* The league starts with its request. Free it whether or not this succeeds. */
tw_status tw_league_run(tw_league *league, tw_run *run, tw_error *error);
void tw_league_free(tw_league *league);

/* The tables `bands` and `ranking`. With a tolerance, `bands` also has a verdict on each entry but
 * the reference; with `only_own_model`, on that model alone, and not on its variants. */
void tw_league_report(const tw_league *league, tw_sink *sink);

/* A map for each entry, at the grid's first height; or curves, where the grid is no plan. */
void tw_league_figure(const tw_league *league, tw_figure *figure);

#endif
