#include "propagation/paths/doorway.h"

#include "base/units.h"
#include "diffraction/diffraction.h"

#define NARROWEST_STRIP_M 0.09

/* A point in the doorway's own plane, such as the next door of a corridor, or behind it, is moved
 * to just on the side where its room is. */
static tw_vec3 on_side(const tw_doorway *doorway, tw_vec3 point, int side)
{
    tw_vec3 local = tw_doorway_local(doorway, point);
    double sign = side == TW_AHEAD ? 1 : -1;
    return (tw_vec3){local.x, sign * fmax(sign * local.y, TW_NEAR_PLANE_M),
                     local.z + doorway->height_m / 2};
}

tw_rectangle tw_doorway_aperture(const tw_doorway *doorway, int side, tw_vec3 from, tw_vec3 to)
{
    assert(side == TW_BEHIND || side == TW_AHEAD);
    return (tw_rectangle){on_side(doorway, from, side), on_side(doorway, to, !side),
                          doorway->width_m, doorway->height_m, .on_floor = false};
}

/* The diffraction model's value for a strip of the aperture that is `offset_m` to the left of its
 * middle. */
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

tw_spectrum tw_doorway_transmission(const tw_pose *pose, int index, const tw_rectangle *aperture)
{
    const tw_settings *settings = &pose->source->settings;
    const tw_doorway *doorway = &pose->scene->doorways.items[index];
    double whole_m = doorway->width_m;
    double gap_m =
        doorway->has_door ? whole_m * tw_door_open_share(tw_pose_door_deg(pose, index)) : whole_m;
    tw_spectrum whole = strip_transmission(settings, *aperture, whole_m, 0), scratch;
    if (gap_m >= whole_m)
        return whole;

    const tw_material *leaf = pose->scene->materials.items[doorway->leaf.material];
    tw_spectrum shut = whole;
    tw_spectrum_multiply(&shut, tw_material_layer(leaf, whole.bands, 0, &scratch));
    if (gap_m == 0)
        return shut;

    double strip_m = fmax(gap_m, fmin(NARROWEST_STRIP_M, whole_m));
    tw_spectrum ajar =
        strip_transmission(settings, *aperture, strip_m, -doorway->hinge * (whole_m - strip_m) / 2);
    tw_spectrum_add(&ajar, &shut, 1 - strip_m / whole_m);
    for (int band = 0; gap_m < strip_m && band < ajar.bands.count; band++)
        ajar.tau[band] =
            pow(ajar.tau[band], gap_m / strip_m) * pow(shut.tau[band], 1 - gap_m / strip_m);
    return ajar;
}
