/* Edge diffraction. A model is one file, and one row in diffraction.c.
 *
 * Surfaces are rigid and opaque, and only first-order diffraction counts. Each model gives tau:
 * the energy that arrives, relative to free field at the straight distance. Its insertion loss
 * is
 *
 *   IL = -10 log10(tau)
 *
 *   ka.c, steam.c   Energy models: a formula of the shortest path, at each band's centre.
 *   utd.c, btm.c    Wave models: straight rays and edge waves (components.h), whose pressures
 *                   are added and averaged over each band (waves.h).
 *
 * shapes.h draws the coordinates. */
#ifndef TW_DIFFRACTION_DIFFRACTION_H
#define TW_DIFFRACTION_DIFFRACTION_H

#include "base/bands.h"
#include "diffraction/shapes.h"

/* Bands, or single frequencies, whose three values are then equal. */
typedef struct tw_frequencies {
    int count;
    double low_hz[TW_MAX_BANDS], centre_hz[TW_MAX_BANDS], high_hz[TW_MAX_BANDS];
    double speed_m_s;
} tw_frequencies;

tw_frequencies tw_frequencies_of(tw_bands bands, double speed_m_s);

/* One band, `octaves` wide round its centre, or with 0 one frequency. */
tw_frequencies tw_frequencies_round(double centre_hz, double octaves, double speed_m_s);

/* Each fills one tau for each band. The shapes must have passed their checks. */
typedef struct tw_diffraction {
    const char *title;
    void (*wedge)(const tw_wedge *wedge, const tw_frequencies *at, double *tau);
    void (*aperture)(const tw_rectangle *opening, const tw_frequencies *at, double *tau);
    void (*screen)(const tw_rectangle *screen, const tw_frequencies *at, double *tau);
    double aperture_cap_db; /* the largest insertion loss, for the caller to apply; or INFINITY */
    bool is_wave_model;     /* it adds pressures, and may truly be louder than free field */
} tw_diffraction;

typedef enum tw_diffraction_id {
    TW_KA,
    TW_UTD,
    TW_BTM,
    TW_STEAM,
    TW_DIFFRACTIONS
} tw_diffraction_id;

/* Both in the order of tw_diffraction_id. The names end with NULL. */
extern const char *const tw_diffraction_names[];
extern const tw_diffraction *const tw_diffractions[TW_DIFFRACTIONS];

extern const tw_diffraction tw_diffraction_ka, tw_diffraction_utd, tw_diffraction_btm,
    tw_diffraction_steam;

/* What an energy model gives: tau round one side of a free-standing screen, at each band's
 * centre. */
typedef void tw_side_tau(const tw_rectangle *screen, tw_side side, const tw_frequencies *at,
                         double *tau);

/* A whole screen by an energy model. The sides' paths add as energy, up to that of free field.
 * On a floor, the image source adds its own. */
void tw_energy_screen(const tw_rectangle *screen, tw_side_tau *model, const tw_frequencies *at,
                      double *tau);

#endif
