#include "io/table/band_values.h"

#include "io/table/cell_text.h"

tw_band_values tw_band_values_flat(double value)
{
    tw_band_values values;
    for (int third = 0; third < TW_THIRDS; third++) {
        values.value[third] = value;
        values.given[third] = true;
    }
    return values;
}

tw_status tw_band_values_set(tw_band_values *values, const char *label, double value,
                             tw_error *error)
{
    int third = tw_cell_third(label);
    if (third < 0)
        return tw_fail(error,
                       "'%s' is not the centre of an octave or a third; write one from 20 to "
                       "20000 Hz, such as 125, 160 or 1k",
                       label);
    if (values->given[third])
        return tw_fail(error, "the %g Hz band is given twice; keep one",
                       tw_third_nominal_hz(third));
    values->value[third] = value;
    values->given[third] = true;
    return TW_OK;
}

tw_bands tw_band_values_bands(const tw_band_values *values)
{
    tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
    int first = -1, last = -1;
    bool only_octaves = true;
    for (int third = 0; third < TW_THIRDS; third++) {
        if (!values->given[third])
            continue;
        first = first < 0 ? third : first;
        last = third;
        only_octaves &= third == tw_band_middle_third(octaves, tw_band_holding(octaves, third));
    }
    if (first < 0)
        return (tw_bands){TW_BANDS_THIRD, 0, 0};
    if (only_octaves)
        return (tw_bands){TW_BANDS_OCTAVE, first - 1, (last - first) / tw_bands_width(octaves) + 1};
    return (tw_bands){TW_BANDS_THIRD, first, last - first + 1};
}
