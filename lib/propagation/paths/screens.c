#include "propagation/paths/screens.h"

#include "base/units.h"
#include "propagation/models/model.h"

#include <string.h>

/* The fades are ours. Within this detour of a shadow boundary an edge's path hands over to the
 * straight sound, so that it is silent where its polarity changes. */
#define HANDOVER_M 0.01

/* A screen that the line misses fades out between this detour and twice it. */
#define FAR_DETOUR_M 3.0

/* It also fades out as an end beside it comes within this slope of its plane. */
#define GRAZING_SLOPE 0.25

/* On its shadow boundary an edge sends half the free field's pressure, and nowhere more. */
#define LOUDEST_EDGE_TAU 0.25

static tw_vec3 off_the_plane(tw_vec3 point)
{
    point.y = copysign(fmax(fabs(point.y), TW_NEAR_PLANE_M), point.y);
    return point;
}

static double grazing_fade(const tw_screen *screen, tw_vec3 end)
{
    double beside_m = hypot(fmax(fabs(end.x) - screen->width_m / 2, 0),
                            fmax(fabs(end.z - screen->height_m / 2) - screen->height_m / 2, 0));
    return beside_m > 0 ? fmin(fabs(end.y) / (GRAZING_SLOPE * beside_m), 1) : 1;
}

static double distance_fade(const tw_rectangle *rectangle)
{
    tw_vec3 bend = tw_rectangle_bend(rectangle);
    double detour_m = tw_distance(rectangle->source, bend) +
                      tw_distance(bend, rectangle->receiver) -
                      tw_distance(rectangle->source, rectangle->receiver);
    return tw_clamp(2 - detour_m / FAR_DETOUR_M, 0, 1);
}

/* From -1 on the lit side to 1 in the shadow. A detour grows as the square of a listener's step. */
static double shadow_depth(const tw_rectangle *rectangle, tw_side side)
{
    tw_wedge edge = tw_rectangle_edge(rectangle, side, true);
    double detour_m = tw_wedge_detour_m(&edge);
    return copysign(sqrt(fmin(fabs(detour_m) / HANDOVER_M, 1)), detour_m);
}

bool tw_view_screen(const tw_source *source, const tw_screen *screen, tw_vec3 from, tw_vec3 to,
                    tw_screen_view *view)
{
    from = tw_screen_local(screen, from);
    to = tw_screen_local(screen, to);
    if (signbit(from.y) == signbit(to.y) || tw_is_ignored(&source->ignored, screen->tag.solid))
        return false;
    *view = (tw_screen_view){
        screen,
        {off_the_plane(from), off_the_plane(to), screen->width_m, .height_m = screen->height_m},
        .claim = 1,
        .cover = 1};
    view->presence =
        grazing_fade(screen, from) * grazing_fade(screen, to) * distance_fade(&view->rectangle);
    memcpy(view->rectangle.is_closed, screen->is_closed, sizeof screen->is_closed);
    for (tw_side side = 0; side < TW_SIDES; side++) {
        double depth = shadow_depth(&view->rectangle, side);
        if (screen->is_closed[side]) {
            view->claim *= fmin(1 + depth, 1);
        } else {
            view->cover *= (1 + depth) / 2;
            view->signs[side] = depth;
        }
    }
    view->cover *= view->presence;
    for (tw_side side = 0; side < TW_SIDES; side++)
        view->signs[side] *= view->presence;
    return view->presence > 0;
}

static tw_spectrum through_material(const tw_pose *pose, const tw_screen *screen)
{
    const tw_settings *settings = &pose->source->settings;
    tw_spectrum through = tw_material_spectrum(pose->scene->materials.items[screen->tag.material],
                                               tw_model_bands(settings));
    tw_spectrum_cap(&through, settings->ray_cap_db);
    return through;
}

/* What the material lets through is free field, and the rest meets an opaque screen. */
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

tw_spectrum tw_screen_straight(const tw_pose *pose, const tw_screen_view *view)
{
    tw_spectrum straight = through_material(pose, view->screen);
    for (int band = 0; band < straight.bands.count; band++)
        straight.tau[band] += (1 - straight.tau[band]) * pow(1 - view->cover, 2);
    return straight;
}

/* With edges that end where they do, so that a path bends on the screen itself. */
static tw_rectangle standing_alone(const tw_screen_view *view)
{
    tw_rectangle alone = view->rectangle;
    memset(alone.is_closed, 0, sizeof alone.is_closed);
    return alone;
}

tw_vec3 tw_screen_bend(const tw_screen_view *view, tw_side side)
{
    tw_rectangle alone = standing_alone(view);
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

tw_spectrum tw_screen_edge(const tw_pose *pose, const tw_screen_view *view, tw_side side)
{
    const tw_settings *settings = &pose->source->settings;
    tw_spectrum through = through_material(pose, view->screen), path = {.bands = through.bands};
    tw_frequencies at = tw_frequencies_of(path.bands, settings->speed_of_sound_m_s);
    /* One edge has no beats, so a band's centre stands for it. */
    memcpy(at.low_hz, at.centre_hz, sizeof at.low_hz);
    memcpy(at.high_hz, at.centre_hz, sizeof at.high_hz);
    tw_rectangle alone = standing_alone(view);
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

bool tw_screen_plane_holds(const tw_screen *screen, tw_vec3 point)
{
    return fabs(tw_screen_local(screen, point).y) <= TW_CLOSING_GAP_M;
}

void tw_screen_leg(const tw_pose *pose, tw_vec3 from, tw_vec3 to, bool starts_on_edge,
                   const tw_diffraction *model, tw_spectrum *transmission)
{
    for (size_t i = 0; i < pose->scene->screens.count; i++) {
        const tw_screen *screen = &pose->scene->screens.items[i];
        tw_screen_view view;
        if ((starts_on_edge && tw_screen_plane_holds(screen, from)) ||
            !tw_view_screen(pose->source, screen, from, to, &view) || view.claim == 0)
            continue;
        tw_spectrum total = tw_screen_total(pose, &view, model);
        tw_screen_apply(&view, &total, transmission);
    }
}
