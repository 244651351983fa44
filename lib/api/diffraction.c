#include <thruwall/diffraction.h>

#include "api/boundary.h"
#include "base/text.h"
#include "base/units.h"
#include "diffraction/diffraction.h"

TW_ENDS_WITH(tw_diffraction_options, height_m);

static tw_status find_transmission(const tw_diffraction_options *options,
                                   const tw_diffraction *model, tw_spectrum *spectrum,
                                   tw_error *error)
{
    const double *s = options->source, *r = options->receiver;
    tw_frequencies at = tw_frequencies_of(spectrum->bands, options->speed_of_sound_m_s);
    tw_wedge wedge = {{s[0], tw_radians(s[1]), s[2]},
                      {r[0], tw_radians(r[1]), r[2]},
                      options->edge_from_m,
                      options->edge_to_m,
                      tw_radians(options->open_angle_deg)};
    tw_rectangle rectangle = {{s[0], s[1], s[2]},
                              {r[0], r[1], r[2]},
                              options->width_m,
                              options->height_m,
                              .on_floor =
                                  options->is_on_floor && options->shape == TW_SHAPE_SCREEN};
    switch (options->shape) {
    case TW_SHAPE_WEDGE:
        TW_TRY(tw_wedge_check(&wedge, error));
        model->wedge(&wedge, &at, spectrum->tau);
        return TW_OK;
    case TW_SHAPE_OPENING:
        TW_TRY(tw_rectangle_check(&rectangle, error));
        model->aperture(&rectangle, &at, spectrum->tau);
        tw_spectrum_cap(spectrum, model->aperture_cap_db);
        return TW_OK;
    case TW_SHAPE_SCREEN:
        TW_TRY(tw_rectangle_check(&rectangle, error));
        model->screen(&rectangle, &at, spectrum->tau);
        return TW_OK;
    }
    return tw_fail(error, "%d is not a tw_edge_shape", (int)options->shape);
}

tw_status tw_diffraction_loss(const tw_diffraction_options *options, double *loss_db, size_t count,
                              tw_error *error)
{
    tw_diffraction_options ours = tw_diffraction_defaults();
    tw_spectrum spectrum = {0};
    TW_TRY(tw_import_options(&ours, options, error));
    TW_TRY(tw_bands_of_set(ours.bands, count, &spectrum.bands, error));
    if (tw_bands_are_three(spectrum.bands))
        spectrum.bands.kind = TW_BANDS_THREE_CENTRES;
    int model = ours.model ? tw_index_of(ours.model, tw_diffraction_names) : -1;
    if (model < 0)
        return tw_fail(error, "the diffraction model should be ka, utd, btm or steam");
    if (!(ours.speed_of_sound_m_s >= 10 && ours.speed_of_sound_m_s <= 10000))
        return tw_fail(error, "the speed of sound should be from 10 to 10000 m/s");
    TW_TRY(find_transmission(&ours, tw_diffractions[model], &spectrum, error));
    tw_export_loss(&spectrum, loss_db);
    return TW_OK;
}
