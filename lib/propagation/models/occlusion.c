#include "propagation/models/occlusion.h"

#include "base/units.h"
#include "dsp/pink.h"
#include "propagation/paths/combine.h"
#include "propagation/rooms.h"

typedef struct butterworth {
    double cutoff_hz; /* INFINITY for none */
    tw_lowpass_order order;
} butterworth;

static double power_at(double hz, const void *filter)
{
    const butterworth *lowpass = filter;
    double squared = hz * hz / (lowpass->cutoff_hz * lowpass->cutoff_hz);
    return 1 / (1 + (lowpass->order == TW_SECOND_ORDER ? squared * squared : squared));
}

/* The low-pass whose loss at the top of hearing is this share of another's. */
static butterworth partial_lowpass(butterworth full, double share)
{
    double excess = pow(power_at(TW_TOP_OF_HEARING_HZ, &full), -share) - 1;
    return (butterworth){excess > 0 ? TW_TOP_OF_HEARING_HZ / pow(excess, 0.5 / (int)full.order)
                                    : INFINITY,
                         full.order};
}

void tw_occlude(tw_answer *answer, double occlusion, tw_lowpass_order order,
                const tw_settings *settings)
{
    tw_arrival *direct = &answer->arrivals.items[0];
    double gain = pow(settings->occlusion_gain, occlusion);
    butterworth lowpass =
        partial_lowpass((butterworth){settings->occlusion_cutoff_hz, order}, occlusion);
    answer->occlusion = occlusion;
    if (answer->filter == TW_FILTER_LOWPASS) {
        direct->lowpass = (tw_lowpass){gain, lowpass.cutoff_hz};
        return;
    }
    tw_bands bands = direct->spectrum.bands;
    direct->spectrum = tw_spectrum_flat(bands, gain * gain);
    for (int i = 0; isfinite(lowpass.cutoff_hz) && i < bands.count; i++)
        direct->spectrum.tau[i] *= tw_pink_mean_of(power_at, &lowpass, tw_band_low_hz(bands, i),
                                                   tw_band_high_hz(bands, i));
}

tw_status tw_cast_straight_ray(const tw_query *query, tw_answer *answer, bool *is_blocked,
                               tw_error *error)
{
    tw_wall_ray straight;
    int rooms[2];
    TW_TRY(tw_cast_wall_rays(query, NULL, 1, &straight, error));
    TW_TRY(tw_rooms_of_ends(query, rooms, error));
    answer->condition = tw_condition_of(straight.is_blocked, rooms);
    answer->rays = 1;
    if (is_blocked)
        *is_blocked = straight.is_blocked;
    return TW_OK;
}

tw_status tw_add_edge_arrivals(const tw_query *query, tw_answer *answer, tw_error *error)
{
    if (!query->pose.source->settings.phantoms)
        return TW_OK;
    tw_paths paths;
    TW_TRY(tw_find_paths(query, &tw_screen_finder, &paths, error));
    tw_paths_append_arrivals(&query->pose, &paths, &answer->arrivals);
    /* The paths were scaled together with the direct sound, and alone they would cancel too much.
     */
    if (paths.bends)
        tw_spectrum_multiply(&answer->arrivals.items[0].spectrum, &paths.passing);
    return TW_OK;
}
