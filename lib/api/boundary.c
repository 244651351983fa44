#include "api/boundary.h"

#include "geometry/geometry.h"

#include <string.h>

static tw_bands bands_of(tw_band_set set)
{
    static const tw_band_kind kinds[] = {[TW_IN_OCTAVES] = TW_BANDS_OCTAVE,
                                         [TW_IN_THIRDS] = TW_BANDS_THIRD,
                                         [TW_IN_THREE_BANDS] = TW_BANDS_THREE};
    return (size_t)set < TW_COUNT(kinds) ? tw_bands_usual(kinds[set]) : (tw_bands){0};
}

size_t tw_band_set_count(tw_band_set set)
{
    return bands_of(set).count;
}

double tw_band_set_hz(tw_band_set set, size_t band)
{
    return band < tw_band_set_count(set) ? tw_band_nominal_hz(bands_of(set), (int)band) : 0;
}

tw_status tw_bands_of_set(tw_band_set set, size_t count, tw_bands *bands, tw_error *error)
{
    *bands = bands_of(set);
    if (bands->count == 0)
        return tw_fail(error, "%d is not a tw_band_set", (int)set);
    if (count != (size_t)bands->count)
        return tw_fail(error, "the set has %d bands, but there is room for %zu", bands->count,
                       count);
    return TW_OK;
}

void tw_export_loss(const tw_spectrum *spectrum, double *loss_db)
{
    for (int i = 0; i < spectrum->bands.count; i++)
        loss_db[i] = tw_spectrum_loss_db(spectrum, i);
}

tw_status tw_import_options(void *ours, const void *theirs, tw_error *error)
{
    if (!theirs)
        return TW_OK;
    size_t our_size = *(const size_t *)ours, their_size = *(const size_t *)theirs;
    if (their_size <= sizeof their_size || their_size > our_size)
        return tw_fail(error,
                       "the options give their size as %zu, and this library knows %zu; start from "
                       "their defaults function, of this version or an older one",
                       their_size, our_size);
    memcpy(ours, theirs, their_size);
    return TW_OK;
}

tw_status tw_import_point(const double *xyz, tw_vec3 *point, tw_error *error)
{
    for (int i = 0; i < 3; i++)
        if (!(fabs(xyz[i]) <= TW_FARTHEST_M))
            return tw_fail(error, "a coordinate must be a number within %g m of 0", TW_FARTHEST_M);
    *point = (tw_vec3){xyz[0], xyz[1], xyz[2]};
    return TW_OK;
}
