#include "wave_options.h"

#include <string.h>

const cli_option wave_options[] = {
    {"window", VALUE_NUMBER, "S", "keep only this long after each first arrival", .low = 0.002,
     .high = 60},
    {"step", VALUE_NUMBER, "M", "of the grid (default: 12 points per wavelength)", .low = 0.0005,
     .high = 10},
    {"reach", VALUE_NUMBER, "M", "in the open, leave out farther edges (default 12)", .low = 0.1,
     .high = 10000},
    {"duration", VALUE_NUMBER, "S", "stop here even if the sound rings on (default 3)", .low = 0.01,
     .high = 60},
    {"memory", VALUE_NUMBER, "GB", "the most to take (default: what is available)", .low = 0.001,
     .high = 1e6},
    {0}};

tw_wave_options read_wave_options(const cli_arguments *args)
{
    return (tw_wave_options){.step_m = option_number(args, "step", 0),
                             .window_s = option_number(args, "window", 0),
                             .reach_m = option_number(args, "reach", 0),
                             .longest_s = option_number(args, "duration", 0),
                             .memory_bytes = 1e9 * option_number(args, "memory", 0)};
}

/* Each octave more takes 16 times as long, so the usual range ends with the octave at 500 Hz. */
tw_status read_wave_bands(const cli_arguments *args, tw_bands *bands, tw_error *error)
{
    const char *name = option_text(args, "bands", "octave");
    const char *usual = strcmp(name, "three") == 0 ? NULL : "100:630";
    return tw_bands_parse(name, option_text(args, "range", usual), bands, error);
}
