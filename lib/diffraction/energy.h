/* What the models that know no phase share. */
#ifndef TW_DIFFRACTION_ENERGY_H
#define TW_DIFFRACTION_ENERGY_H

#include "diffraction/diffraction.h"

/* What comes round one side of a free-standing screen, at each band's centre. */
typedef void tw_side_tau(const tw_rectangle *screen, tw_side side, const tw_frequencies *at,
                         double *tau);

/* The sides' paths add as energy, up to that of free field. On a floor the source's image adds too.
 */
void tw_energy_screen(const tw_rectangle *screen, tw_side_tau *model, const tw_frequencies *at,
                      double *tau);

#endif
