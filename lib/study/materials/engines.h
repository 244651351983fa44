/* Materials in the few numbers that a game engine takes. All of it is ours, and is proved in
 * tests/cli/test_materials_engines.c. */
#ifndef TW_STUDY_MATERIALS_ENGINES_H
#define TW_STUDY_MATERIALS_ENGINES_H

#include "base/figure.h"
#include "base/table.h"
#include "material/library.h"

/* The gain, of 1 or less, and the one-pole cut-off, from 20 Hz to 20 kHz or none, with the least
 * squared error in dB over the bands. Yields the tables `fit` and `fit_bands`. */
void tw_lowpass_fit_tables(tw_material_list list, tw_bands bands, tw_sink *sink);

/* Starts the figure: a panel for each material, with its fit. */
void tw_lowpass_fit_figure(tw_material_list list, tw_bands bands, tw_figure *figure);

typedef enum tw_export { TW_EXPORT_STEAM, TW_EXPORT_THREE } tw_export;

/* In that order, and then NULL. */
extern const char *const tw_export_names[];

/* Yields the table `export`: three factors on amplitude, each the root of a band's mean tau. */
void tw_export_table(tw_material_list list, tw_export target, tw_sink *sink);

#endif
