#include <thruwall/material.h>

#include "api/boundary.h"
#include "material/library.h"

#include <math.h>

tw_status tw_material_loss(const char *material, double thickness_m, tw_band_set bands,
                           double *loss_db, size_t count, tw_error *error)
{
    tw_bands ours;
    TW_TRY(tw_bands_of_set(bands, count, &ours, error));
    if (!isfinite(thickness_m) || thickness_m < 0)
        return tw_fail(error, "a thickness must be above 0, or 0 for the tested one");

    tw_library *library;
    TW_TRY(tw_library_create(&library, error));
    const tw_material *found;
    tw_spectrum scratch;
    tw_status status = tw_library_placard(library, material, NULL, &found, error);
    if (status == TW_OK)
        tw_export_loss(tw_material_layer(found, ours, thickness_m, &scratch), loss_db);
    tw_library_destroy(library);
    return status;
}
