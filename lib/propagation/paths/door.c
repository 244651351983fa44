#include "propagation/paths/door.h"

#include "base/units.h"
#include "diffraction/diffraction.h"
#include "propagation/models/model.h"

#define NARROWEST_STRIP_M 0.09

/* Of a strip of the opening that is `offset_m` to the left of its middle. */
static tw_spectrum strip_transmission(const tw_settings *settings, tw_rectangle strip,
                                      double width_m, double offset_m)
{
    tw_spectrum spectrum = {.bands = tw_model_bands(settings)};
    tw_frequencies at = tw_frequencies_of(tw_model_measured_bands(settings, spectrum.bands),
                                          settings->speed_of_sound_m_s);
    strip.width_m = width_m;
    strip.source.x -= offset_m;
    strip.receiver.x -= offset_m;
    tw_diffractions[settings->diffraction]->aperture(&strip, &at, spectrum.tau);
    tw_spectrum_cap(&spectrum, settings->doorway_cap_db);
    return spectrum;
}

double tw_door_open_share(double angle_deg)
{
    return fmin(1, 2 * sin(tw_radians(angle_deg) / 2));
}

tw_spectrum tw_doorway_transmission(const tw_pose *pose, int doorway, const tw_rectangle *opening)
{
    const tw_settings *settings = &pose->source->settings;
    const tw_doorway *frame = &pose->scene->doorways.items[doorway];
    double whole_m = frame->width_m;
    double gap_m =
        frame->has_door ? whole_m * tw_door_open_share(tw_pose_door_deg(pose, doorway)) : whole_m;
    tw_spectrum whole = strip_transmission(settings, *opening, whole_m, 0), scratch;
    if (gap_m >= whole_m)
        return whole;

    const tw_material *leaf = pose->scene->materials.items[frame->leaf.material];
    tw_spectrum shut = whole;
    tw_spectrum_multiply(&shut, tw_material_layer(leaf, whole.bands, 0, &scratch));
    if (gap_m == 0)
        return shut;

    double strip_m = fmax(gap_m, fmin(NARROWEST_STRIP_M, whole_m));
    tw_spectrum ajar =
        strip_transmission(settings, *opening, strip_m, -frame->hinge * (whole_m - strip_m) / 2);
    tw_spectrum_add(&ajar, &shut, 1 - strip_m / whole_m);
    for (int band = 0; gap_m < strip_m && band < ajar.bands.count; band++)
        ajar.tau[band] =
            pow(ajar.tau[band], gap_m / strip_m) * pow(shut.tau[band], 1 - gap_m / strip_m);
    return ajar;
}
