#include "material/plausible.h"

#include "base/units.h"
#include "material/predict.h"

#define MAX_EXCESS_DB 10.0
#define MAX_SHORTFALL_DB 18.0

/* A deep cavity, for a placard that gives no thickness. */
#define GENEROUS_CAVITY_M 0.3

static double best_possible_db(const tw_material_spec *spec, double hz)
{
    double leaf_db = tw_mass_law_db(spec->surface_mass_kg_m2 / 2, hz);
    double cavity_m = spec->thickness_m > 0 ? spec->thickness_m : GENEROUS_CAVITY_M;
    return fmax(tw_double_leaf_db(leaf_db, leaf_db, cavity_m, hz), 0);
}

/* Without its leak, which explains a low figure. */
static tw_spectrum panel_octaves(const tw_material *material)
{
    tw_spectrum thirds = material->thirds;
    for (int third = 0; third < TW_THIRDS; third++)
        thirds.tau[third] = material->panel_tau[third];
    return tw_spectrum_fold(&thirds, tw_bands_usual(TW_BANDS_OCTAVE));
}

void tw_warn_if_implausible(const tw_material *material, tw_run *run)
{
    const tw_material_spec *spec = &material->spec;
    tw_construction predicted;
    if (spec->surface_mass_kg_m2 == 0 || tw_construction_of(material, &predicted))
        return;
    tw_spectrum octaves = panel_octaves(material);
    double shortfall_db = 0;
    int count = 0;
    for (int band = 0; band < octaves.bands.count; band++) {
        if (octaves.flags[band] & TW_BAND_EXTRAPOLATED)
            continue;
        double hz = tw_band_nominal_hz(octaves.bands, band);
        double loss_db = tw_spectrum_loss_db(&octaves, band), best_db = best_possible_db(spec, hz);
        if (loss_db > best_db + MAX_EXCESS_DB) {
            tw_warn(run,
                    "material '%s': %.0f dB at %g Hz is implausibly high for %g kg/m2, of which "
                    "an ideal wall makes %.0f dB; check the mass, its unit and the bands",
                    spec->name, loss_db, hz, spec->surface_mass_kg_m2, best_db);
            return;
        }
        shortfall_db += tw_mass_law_db(spec->surface_mass_kg_m2, hz) - loss_db;
        count++;
    }
    if (shortfall_db > MAX_SHORTFALL_DB * count)
        tw_warn(run,
                "material '%s': its loss is implausibly low for %g kg/m2, on average %.0f dB under "
                "the mass law; check the mass and its unit, or whether the specimen leaked",
                spec->name, spec->surface_mass_kg_m2, shortfall_db / count);
}
