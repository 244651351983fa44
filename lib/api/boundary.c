#include "api/boundary.h"

#include "base/units.h"
#include "geometry/bvh/bounds.h"

#include <assert.h>
#include <string.h>

/* A larger size was never set, and reading that far would leave the struct. */
enum { LARGEST_STRUCT = 1024 };

static tw_bands bands_of(tw_band_set set)
{
    static const tw_band_kind kinds[] = {[TW_IN_OCTAVES] = TW_BANDS_OCTAVE,
                                         [TW_IN_THIRDS] = TW_BANDS_THIRD,
                                         [TW_IN_THREE_BANDS] = TW_BANDS_THREE};
    return (size_t)set < TW_COUNT(kinds) ? tw_bands_usual(kinds[set]) : (tw_bands){0};
}

size_t tw_band_count(tw_band_set bands)
{
    return bands_of(bands).count;
}

double tw_band_hz(tw_band_set bands, size_t band)
{
    return band < tw_band_count(bands) ? tw_band_nominal_hz(bands_of(bands), (int)band) : 0;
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

static size_t size_of(const void *sized)
{
    size_t size;
    memcpy(&size, sized, sizeof size);
    return size;
}

static tw_status shared_size(const void *ours, const void *theirs, size_t *shared, tw_error *error)
{
    size_t size = size_of(theirs);
    if (size <= sizeof size || size > LARGEST_STRUCT || size % sizeof size != 0)
        return tw_fail(error, "a struct gives its size as %zu; start from its defaults function",
                       size);
    *shared = tw_min_size(size, size_of(ours));
    return TW_OK;
}

static void copy_fields(void *to, const void *from, size_t size)
{
    assert(size > sizeof size);
    memcpy((char *)to + sizeof size, (const char *)from + sizeof size, size - sizeof size);
}

tw_status tw_import_options(void *ours, const void *theirs, tw_error *error)
{
    if (!theirs)
        return TW_OK;
    size_t shared;
    TW_TRY(shared_size(ours, theirs, &shared, error));
    for (size_t i = shared; i < size_of(theirs); i++)
        if (((const unsigned char *)theirs)[i] != 0)
            return tw_fail(
                error,
                "an option is set that libthruwall %s lacks; leave it at its default, or "
                "install a newer library",
                TW_VERSION);
    copy_fields(ours, theirs, shared);
    return TW_OK;
}

tw_status tw_export_struct(const void *ours, void *theirs, tw_error *error)
{
    if (!theirs)
        return TW_OK;
    size_t shared;
    TW_TRY(shared_size(ours, theirs, &shared, error));
    copy_fields(theirs, ours, shared);
    return TW_OK;
}

tw_status tw_import_point(const double *xyz, tw_vec3 *point, tw_error *error)
{
    tw_vec3 given = {xyz[0], xyz[1], xyz[2]};
    if (!tw_in_coordinate_range(given))
        return tw_fail(error, "a coordinate must be a number within %g m of 0", TW_FARTHEST_M);
    *point = given;
    return TW_OK;
}
