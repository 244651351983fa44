#include "propagation/paths/doorway.h"

#include "base/units.h"
#include "diffraction/diffraction.h"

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

    return spectrum;
}

double tw_door_open_share(double angle_deg)
{
    return fmin(1, 2 * sin(tw_radians(angle_deg) / 2));
}

/* The two ways through a door, from the transmissions of its whole aperture and of its strip. */
static tw_spectrum through_door(const tw_spectrum *leaf, tw_spectrum whole, tw_spectrum strip,
                                double gap_share, double strip_share)
{
    tw_spectrum_multiply(&whole, leaf);
    if (gap_share == 0)
        return whole;
    tw_spectrum_add(&strip, &whole, 1 - strip_share);
    double open = gap_share / strip_share;
    for (int band = 0; open < 1 && band < strip.bands.count; band++)
        strip.tau[band] = pow(strip.tau[band], open) * pow(whole.tau[band], 1 - open);
    return strip;
}

void tw_doorway_transmission(const tw_pose *pose, int index, const tw_rectangle *aperture,
                             tw_spectrum *capped, tw_spectrum *uncapped)
{
    const tw_settings *settings = &pose->source->settings;
    const tw_doorway *doorway = &pose->scene->doorways.items[index];
    double whole_m = doorway->width_m;
    double gap_m =
        doorway->has_door ? whole_m * tw_door_open_share(tw_pose_door_deg(pose, index)) : whole_m;
    *capped = *uncapped = strip_transmission(settings, *aperture, whole_m, 0);
    tw_spectrum_cap(capped, settings->doorway_cap_db);
    if (gap_m >= whole_m)
        return;

    double strip_m = fmax(gap_m, fmin(TW_NARROWEST_STRIP_M, whole_m));
    tw_spectrum scratch, strip = *uncapped;
    if (gap_m > 0)
        strip = strip_transmission(settings, *aperture, strip_m,
                                   -doorway->hinge * (whole_m - strip_m) / 2);
    const tw_spectrum *leaf = tw_material_layer(
        pose->scene->materials.items[doorway->leaf.material], strip.bands, 0, &scratch);
    *uncapped = through_door(leaf, *uncapped, strip, gap_m / whole_m, strip_m / whole_m);
    tw_spectrum_cap(&strip, settings->doorway_cap_db);
    *capped = through_door(leaf, *capped, strip, gap_m / whole_m, strip_m / whole_m);
}
