/* Reduces a material to the few numbers that a game engine accepts: a gain with a low-pass, or
 * three band gains. The methods are ours. Tested in tests/cli/test_materials_engines.c. */
#ifndef TW_STUDY_MATERIALS_ENGINES_H
#define TW_STUDY_MATERIALS_ENGINES_H

#include "base/figure.h"
#include "base/table.h"
#include "material/library.h"

/* A least-squares fit, in dB over the bands, of a gain and a one-pole low-pass. The gain is 1 or
 * less, and the cut-off is from 20 Hz to 20 kHz, or none. Writes the tables `fit` and
 * `fit_bands`. */
void tw_lowpass_fit_tables(tw_material_list list, tw_bands bands, tw_sink *sink);

/* Starts the figure: a panel for each material, with its fit. */
void tw_lowpass_fit_figure(tw_material_list list, tw_bands bands, tw_figure *figure);

typedef enum tw_export { TW_EXPORT_STEAM, TW_EXPORT_THREE } tw_export;

/* In that order, and then NULL. */
extern const char *const tw_export_names[];

/* Writes the table `export`: three gains on amplitude, each the square root of a band's mean
 * transmission coefficient. For Steam Audio it also predicts how far the engine will play them from
 * the placard, in that table and by octave in `export_bands`. */
void tw_export_table(tw_material_list list, tw_export target, tw_sink *sink);

#endif
