/* `shadow`: the projected soundshadow of Share and McAllister (SIGMAP 2006). The value is largest
 * right behind an occluder, and falls to 0 at the edge of its shadow:
 *
 *     O = (1 - depth / length) (1 - offset / half-width)
 *
 * The two fractions are our reading, and docs/schemes.md says what else is. Proved in
 * tests/propagation/test_shadow.c. */
#include "propagation/models/model.h"
#include "propagation/models/occlusion.h"
#include "propagation/models/umbra.h"
#include "propagation/paths/phantoms.h"

static double value_in(const tw_umbra *umbra)
{
    return umbra->depth_m < umbra->length_m
               ? umbra->onset * (1 - umbra->depth_m / umbra->length_m) * (1 - umbra->offset)
               : 0;
}

/* Periods are counted from time 0, so that they do not stretch to whole blocks of audio. */
static bool is_due(const tw_pair_state *state, double time_s, double period_s)
{
    return !state->has_begun || period_s == 0 ||
           floor(time_s / period_s) != floor(state->time_s / period_s);
}

static tw_status update(const tw_query *query, tw_pair_state *state, tw_answer *answer,
                        tw_error *error)
{
    tw_umbra umbra;
    TW_TRY(tw_find_umbra(query, query->pose.source->settings.shadow_length_m, &umbra, error));
    *state = (tw_pair_state){
        .has_begun = true, .time_s = query->pose.time_s, .occlusion = value_in(&umbra)};
    answer->rays += umbra.rays;
    return TW_OK;
}

static tw_status query_shadow(const tw_query *query, tw_answer *answer, tw_error *error)
{
    const tw_settings *settings = &query->pose.source->settings;
    TW_TRY(tw_look_straight(query, answer, NULL, error));

    tw_pair_state fresh = {0}, *state = query->state ? query->state : &fresh;
    if (is_due(state, query->pose.time_s, settings->shadow_update_s))
        TW_TRY(update(query, state, answer, error));
    else
        state->is_pending = true;
    tw_occlude(answer, state->occlusion, TW_SECOND_ORDER, settings);
    return tw_add_phantoms(query, answer, error);
}

const tw_model tw_model_shadow = {TW_BANDS_OCTAVE, TW_FILTER_FIR, query_shadow, tw_lab_placard,
                                  .has_occlusion = true};
