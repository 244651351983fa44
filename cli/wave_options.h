/* The options of the wave solver, for each command that runs it. */
#ifndef CLI_WAVE_OPTIONS_H
#define CLI_WAVE_OPTIONS_H

#include "command.h"

#include "wave/wave.h"

extern const cli_option wave_options[];

/* All but the bands, the jobs and the impulse responses. */
tw_wave_options read_wave_options(const cli_arguments *args);

/* --bands and --range, with the solver's own default range. */
tw_status read_wave_bands(const cli_arguments *args, tw_bands *bands, tw_error *error);

#endif
