/* The transmission loss R of a wall from its construction, after Sharp, "Prediction methods for the
 * sound transmission of building elements" (1978). With m in kg/m2, a cavity d deep, and a leaf's
 * coincidence frequency fc:
 *
 *   One leaf    up to fc / 2   20 log10(m f) - 47, the field-incidence mass law
 *               from fc        20 log10(pi m f / (rho c)) + 10 log10(2 eta f / (pi fc))
 *               between        a straight line
 *   Damping     eta = the substance's own + m / (485 sqrt(f)), a lab's mounting (EN 12354-1)
 *   Two leaves  as one to just past the mass-air-mass resonance, then R1 + R2 + 20 log10(f d) - 29,
 *               which gains 18 dB an octave, but never more than R1 + R2 + 6
 *   Studs       b apart hold that to the leaves as one + 10 log10(b fc) + 20 log10(m1 / m) - 18
 *
 * For thin, sealed, isotropic leaves and a cavity with absorbent in it. Tested, and its error
 * against lab figures measured, in tests/material/test_predict.c. */
#ifndef TW_MATERIAL_PREDICT_H
#define TW_MATERIAL_PREDICT_H

#include "base/run.h"
#include "material/material.h"

typedef struct tw_leaf {
    double thickness_m, mass_kg_m2, coincidence_hz;
    double loss_factor; /* of the substance alone */
} tw_leaf;

typedef struct tw_construction {
    tw_leaf leaves[2];
    int leaf_count;
    double cavity_m;
    double stud_spacing_m; /* 0 if nothing joins the leaves */
} tw_construction;

/* Whether a name starts as a construction's does: a word, a colon and a number. */
bool tw_names_construction(const char *name);

/* Reads "glass:6mm", "gypsum:13mm+90mm+gypsum:13mm" or, with studs 400 mm apart,
 * "gypsum:13mm+90mm@400mm+gypsum:13mm". */
tw_status tw_construction_parse(const char *name, tw_construction *construction, tw_error *error);

/* The spec of the construction that a name describes. It points to the name. */
tw_status tw_predict(const char *name, tw_material_spec *spec, tw_error *error);

/* The construction behind a material that tw_predict made; false for any other. */
bool tw_construction_of(const tw_material *material, tw_construction *construction);

/* Warns of a predicted pair of leaves that nothing joins, which few real walls come near. */
void tw_warn_if_ideal(const tw_material *material, tw_run *run);

double tw_mass_law_db(double mass_kg_m2, double hz);
double tw_resonance_hz(double first_kg_m2, double second_kg_m2, double cavity_m);

/* Two leaves that nothing joins, from the loss of each alone. */
double tw_double_leaf_db(double first_db, double second_db, double cavity_m, double hz);

#endif
