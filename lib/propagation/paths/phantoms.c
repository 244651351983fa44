#include "propagation/paths/phantoms.h"

#include "base/units.h"
#include "propagation/interference.h"
#include "propagation/models/model.h"
#include "propagation/paths/screens.h"
#include "propagation/rays/bundle.h"

#include <stdlib.h>

/* A model without phase knows no comb, so it is met over this many thirds to each side. */
enum { SMOOTHING_THIRDS = 3 };

typedef struct search {
    const tw_query *query;
    tw_arrival free_field;
    tw_screening *screening;
    tw_arrivals *apart;
} search;

static bool view_of(const tw_pose *pose, size_t screen, tw_screen_view *view)
{
    return tw_view_screen(pose->source, &pose->scene->screens.items[screen], pose->source_at,
                          pose->listener_at, view);
}

/* The fades go into the gain, which a voice glides through 0 as the polarity changes. */
static tw_arrival arrival_round(const search *job, const tw_screen_view *view, tw_side side)
{
    const tw_pose *pose = &job->query->pose;
    tw_vec3 bend = tw_screen_bend(view, side);
    tw_arrival arrival = job->free_field;
    arrival.id = (uint32_t)(1 + (view->screen - pose->scene->screens.items) * TW_SIDES + side);
    arrival.kind = TW_ARRIVAL_DIFFRACTED;
    arrival.spectrum = tw_screen_edge(pose, view, side);
    arrival.delay_s += (tw_distance(pose->source_at, bend) + tw_distance(bend, pose->listener_at) -
                        tw_distance(pose->source_at, pose->listener_at)) /
                       pose->source->settings.speed_of_sound_m_s;
    arrival.distance_gain = fabs(view->signs[side]);
    arrival.polarity = view->signs[side] < 0 ? -1 : 1;
    if (tw_distance(bend, pose->listener_at) > TW_NEAR_PLANE_M)
        arrival.direction = tw_unit(tw_sub(bend, pose->listener_at));
    return arrival;
}

static tw_spectrum sum_of_energies(const tw_arrivals *arrivals)
{
    tw_spectrum sum = tw_spectrum_flat(arrivals->items->spectrum.bands, 0);
    for (size_t i = 0; i < arrivals->count; i++)
        tw_spectrum_add(&sum, &arrivals->items[i].spectrum,
                        pow(arrivals->items[i].distance_gain, 2));
    return sum;
}

/* Ours: one factor in each band makes a screen's arrivals add up to its total. All share it, so
 * their comb stays where it is. */
static void scale_to_total(const search *job, const tw_screen_view *view, tw_arrivals *arrivals)
{
    const tw_pose *pose = &job->query->pose;
    const tw_diffraction *model = tw_diffractions[pose->source->settings.diffraction];
    tw_spectrum total = tw_screen_total(pose, view, model);
    tw_spectrum sum = job->apart ? tw_interfere(arrivals) : sum_of_energies(arrivals);
    int reach = job->apart && !model->is_wave_model ? SMOOTHING_THIRDS : 0;
    for (int band = 0; band < total.bands.count; band++) {
        double wanted = 0, found = 0;
        for (int near = 0; near < total.bands.count; near++) {
            double weight = fmax(reach + 1 - abs(near - band), 0);
            wanted += weight * total.tau[near];
            found += weight * sum.tau[near];
        }
        for (size_t i = 0; found > 0 && i < arrivals->count; i++)
            arrivals->items[i].spectrum.tau[band] *= pow(wanted / found, view->claim);
    }
    for (int band = 0; band < total.bands.count; band++)
        arrivals->items->spectrum.flags[band] = total.flags[band];
}

/* Walls in the way are passed through. Other screens are priced by the cheapest model. */
static tw_status price_legs(const tw_query *query, tw_vec3 bend, tw_spectrum *transmission,
                            tw_error *error)
{
    const tw_pose *pose = &query->pose;
    const tw_vec3 ends[] = {pose->source_at, pose->listener_at};
    tw_bundle bundle;
    TW_TRY(tw_bundle_cast(query, bend, ends, TW_COUNT(ends), &bundle, error));
    for (size_t i = 0; i < TW_COUNT(ends); i++) {
        tw_wall_ray leg;
        tw_bundle_price(&bundle, i, tw_free_leg(TW_PRICE_NO_SCREENS), &leg);
        tw_spectrum_multiply(transmission, &leg.transmission);
        tw_screen_leg(pose, bend, ends[i], true, &tw_diffraction_ka, transmission);
    }
    return TW_OK;
}

/* A factor on a path's amplitude. Screens one behind another each tell of the same sound, which
 * passes them all. Ours: take their mean. Where two meet in one plane both claim the line, and they
 * add as energy. */
static double share_among_screens(const search *job, const tw_screen_view *own, tw_vec3 bend)
{
    const tw_pose *pose = &job->query->pose;
    double behind = 1, beside = 1;
    tw_screen_view view;
    for (size_t i = 0; i < pose->scene->screens.count; i++) {
        if (!view_of(pose, i, &view) || view.screen == own->screen)
            continue;
        if (tw_screen_plane_holds(view.screen, bend))
            beside += view.claim * view.cover * own->claim * own->cover;
        else
            behind += view.claim * view.cover;
    }
    return job->apart ? 1 / (behind * sqrt(beside)) : 1 / sqrt(behind);
}

static double loudness(const tw_arrival *arrival)
{
    return tw_middle_tau(&arrival->spectrum) * pow(arrival->distance_gain, 2);
}

static void keep_if_loud(tw_arrivals *arrivals, const tw_arrival *arrival)
{
    if (arrivals->count < TW_MAX_ARRIVALS) {
        arrivals->items[arrivals->count++] = *arrival;
        return;
    }
    tw_arrival *quietest = &arrivals->items[1];
    for (size_t i = 2; i < arrivals->count; i++)
        if (loudness(&arrivals->items[i]) < loudness(quietest))
            quietest = &arrivals->items[i];
    if (loudness(arrival) > loudness(quietest))
        *quietest = *arrival;
}

static tw_status add_path(const search *job, const tw_screen_view *view, tw_side side,
                          tw_arrival arrival, tw_error *error)
{
    const tw_query *query = job->query;
    tw_vec3 bend = tw_screen_bend(view, side);
    TW_TRY(price_legs(query, bend, &arrival.spectrum, error));
    arrival.distance_gain *= share_among_screens(job, view, bend);

    tw_phantom phantom = {view->screen,
                          side,
                          bend,
                          tw_distance(query->pose.source_at, bend) +
                              tw_distance(bend, query->pose.listener_at),
                          arrival.polarity < 0,
                          tw_spectrum_flat(arrival.spectrum.bands, 0)};
    tw_spectrum_add(&phantom.transmission, &arrival.spectrum, pow(arrival.distance_gain, 2));
    if (query->recorder && query->recorder->phantom)
        query->recorder->phantom(query->recorder->user, &phantom);
    if (job->apart) {
        /* Out of the source's range there is no gain to hold the fades. */
        if (job->free_field.distance_gain == 0)
            arrival.spectrum = phantom.transmission;
        arrival.distance_gain *= job->free_field.distance_gain;
        keep_if_loud(job->apart, &arrival);
    } else {
        tw_spectrum_add(&job->screening->round, &phantom.transmission, 1);
        job->screening->towards =
            tw_along(job->screening->towards, arrival.direction, loudness(&arrival));
    }
    return TW_OK;
}

static tw_status add_screen(const search *job, const tw_screen_view *view, tw_error *error)
{
    tw_arrivals alone = {.count = 1, .items = {job->free_field}};
    alone.items->spectrum = tw_screen_straight(&job->query->pose, view);
    alone.items->distance_gain = 1;
    for (tw_side side = 0; side < TW_SIDES; side++)
        if (view->signs[side] != 0)
            alone.items[alone.count++] = arrival_round(job, view, side);
    tw_spectrum lit = alone.items->spectrum;
    scale_to_total(job, view, &alone);

    for (int band = 0; band < lit.bands.count; band++)
        lit.tau[band] = view->cover < 1
                            ? pow(alone.items->spectrum.tau[band] / lit.tau[band], 1 - view->cover)
                            : 1;
    tw_screen_apply(view, &lit, &job->screening->lit);
    tw_screen_apply(view, &alone.items->spectrum, &job->screening->straight);
    const tw_arrival *next = &alone.items[1];
    for (tw_side side = 0; side < TW_SIDES; side++)
        if (view->signs[side] != 0)
            TW_TRY(add_path(job, view, side, *next++, error));
    return TW_OK;
}

tw_status tw_find_screening(const tw_query *query, bool has_routes, tw_screening *screening,
                            tw_arrivals *apart, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    const tw_settings *settings = &pose->source->settings;
    tw_screen_view view;
    screening->is_screened = false;
    for (size_t i = 0; i < pose->scene->screens.count && !screening->is_screened; i++)
        screening->is_screened = view_of(pose, i, &view);
    if (!screening->is_screened)
        return TW_OK;

    tw_bands bands = tw_model_bands(settings);
    *screening = (tw_screening){true, tw_spectrum_flat(bands, 1), tw_spectrum_flat(bands, 1),
                                .round = tw_spectrum_flat(bands, 0)};
    if (has_routes) {
        tw_screen_leg(pose, pose->source_at, pose->listener_at, false,
                      tw_diffractions[settings->diffraction], &screening->straight);
        return TW_OK;
    }
    search job = {query, apart ? apart->items[0] : tw_free_field(pose), screening, apart};
    for (size_t i = 0; i < pose->scene->screens.count; i++)
        if (view_of(pose, i, &view))
            TW_TRY(add_screen(&job, &view, error));
    return TW_OK;
}

tw_status tw_add_phantoms(const tw_query *query, tw_answer *answer, tw_error *error)
{
    if (!query->pose.source->settings.phantoms)
        return TW_OK;
    tw_screening screening;
    TW_TRY(tw_find_screening(query, false, &screening, &answer->arrivals, error));
    /* The paths are scaled together with the straight sound, and alone they would cancel too much.
     */
    if (screening.is_screened)
        tw_spectrum_multiply(&answer->arrivals.items[0].spectrum, &screening.lit);
    return TW_OK;
}
