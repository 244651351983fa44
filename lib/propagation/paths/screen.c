#include "propagation/paths/screen.h"

#include "base/units.h"

#include <string.h>

/* On its shadow boundary an edge sends half the free field's pressure, and nowhere more. */
#define LOUDEST_EDGE_TAU 0.25

static tw_spectrum through_material(const tw_pose *pose, const tw_screen *screen)
{
    const tw_settings *settings = &pose->source->settings;
    tw_spectrum through = tw_material_spectrum(pose->scene->materials.items[screen->tag.material],
                                               tw_model_bands(settings));
    tw_spectrum_cap(&through, settings->ray_cap_db);
    return through;
}

/* tau + (1 - tau) D: what the material lets through arrives as in free field, and the rest is
 * diffracted round an opaque screen. */
tw_spectrum tw_screen_total(const tw_pose *pose, const tw_screen_view *view,
                            const tw_diffraction *model)
{
    tw_spectrum through = through_material(pose, view->screen), total = {.bands = through.bands};
    tw_frequencies at = tw_frequencies_of(total.bands, pose->source->settings.speed_of_sound_m_s);
    model->screen(&view->rectangle, &at, total.tau);
    for (int band = 0; band < total.bands.count; band++) {
        double round = (1 - through.tau[band]) * total.tau[band];
        total.tau[band] = 1 - view->presence + view->presence * (through.tau[band] + round);
        total.flags[band] = through.tau[band] > round ? through.flags[band] : 0;
    }
    return total;
}

tw_spectrum tw_screen_direct(const tw_pose *pose, const tw_screen_view *view)
{
    tw_spectrum direct = through_material(pose, view->screen);
    for (int band = 0; band < direct.bands.count; band++)
        direct.tau[band] += (1 - direct.tau[band]) * pow(1 - view->cover, 2);
    return direct;
}

tw_vec3 tw_screen_bend(const tw_screen_view *view, tw_side side)
{
    /* With edges that end where they do, so that a path bends on the screen itself. */
    tw_rectangle alone = view->rectangle;
    memset(alone.is_closed, 0, sizeof alone.is_closed);
    return tw_screen_world(view->screen, tw_rectangle_apex(&alone, side));
}

/* An endless knife edge in whose shadow a path has the same two legs and the same turn. */
static tw_wedge knife_edge(const tw_rectangle *rectangle, tw_vec3 bend)
{
    tw_vec3 in = tw_sub(bend, rectangle->source), out = tw_sub(rectangle->receiver, bend);
    double turn = atan2(tw_length(tw_cross(in, out)), tw_dot(in, out));
    return (tw_wedge){{tw_length(in), (TW_PI - turn) / 2, 0},
                      {tw_length(out), (3 * TW_PI + turn) / 2, 0},
                      -INFINITY,
                      INFINITY,
                      2 * TW_PI};
}

/* Ours: an edge sends as much of an endless one's pressure as it holds of the first Fresnel zone
 * round the apex, with soft ends. */
static double share_of_zone(const tw_wedge *edge, double wavelength_m)
{
    double radius_m = sqrt(wavelength_m * edge->source.r * edge->receiver.r /
                           (edge->source.r + edge->receiver.r));
    double apex_z = tw_wedge_apex_z(edge);
    return (sin(atan(2 * (edge->z2 - apex_z) / radius_m)) +
            sin(atan(2 * (apex_z - edge->z1) / radius_m))) /
           2;
}

tw_spectrum tw_screen_edge(const tw_pose *pose, const tw_screen *screen, tw_side side, tw_vec3 from,
                           tw_vec3 to)
{
    const tw_settings *settings = &pose->source->settings;
    tw_spectrum through = through_material(pose, screen), path = {.bands = through.bands};
    tw_frequencies at = tw_frequencies_of(path.bands, settings->speed_of_sound_m_s);
    /* One edge makes no comb, so a band's centre stands for it. */
    memcpy(at.low_hz, at.centre_hz, sizeof at.low_hz);
    memcpy(at.high_hz, at.centre_hz, sizeof at.high_hz);
    tw_rectangle alone = tw_screen_rectangle(screen, from, to);
    tw_wedge knife = knife_edge(&alone, tw_rectangle_apex(&alone, side));
    tw_wedge edge = tw_rectangle_edge(&alone, side, true);
    tw_diffractions[settings->diffraction]->wedge(&knife, &at, path.tau);
    for (int band = 0; band < at.count; band++)
        path.tau[band] = fmin(path.tau[band], LOUDEST_EDGE_TAU) * fmax(1 - through.tau[band], 0) *
                         pow(share_of_zone(&edge, at.speed_m_s / at.centre_hz[band]), 2);
    return path;
}

void tw_screen_apply(const tw_screen_view *view, const tw_spectrum *factor,
                     tw_spectrum *transmission)
{
    tw_spectrum claimed = tw_spectrum_flat(factor->bands, 1 - view->claim);
    tw_spectrum_add(&claimed, factor, view->claim);
    tw_spectrum_multiply(transmission, &claimed);
}

bool tw_screen_plane_contains(const tw_screen *screen, tw_vec3 point)
{
    return fabs(tw_screen_local(screen, point).y) <= TW_CLOSING_GAP_M;
}

void tw_screens_attenuate(const tw_pose *pose, tw_vec3 from, tw_vec3 to, bool starts_on_edge,
                          tw_spectrum *transmission)
{
    const tw_diffraction *model =
        tw_diffractions[starts_on_edge ? TW_KA : pose->source->settings.diffraction];
    for (size_t i = 0; i < pose->scene->screens.count; i++) {
        const tw_screen *screen = &pose->scene->screens.items[i];
        tw_screen_view view;
        if ((starts_on_edge && tw_screen_plane_contains(screen, from)) ||
            !tw_view_screen(pose->source, screen, from, to, &view) || view.claim == 0)
            continue;
        tw_spectrum total = tw_screen_total(pose, &view, model);
        tw_screen_apply(&view, &total, transmission);
    }
}
