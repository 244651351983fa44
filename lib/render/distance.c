#include "render/distance.h"

#include "base/units.h"

/* A delay line this long takes 12 MB at 48 kHz, and sound has gone 20 km. */
#define LONGEST_FLIGHT_S 60.0

/* Of all the sources together. Their delay lines then take at most 400 MB. */
#define MAX_FRAMES_IN_FLIGHT 50e6

/* The distance between two points that move in straight lines is greatest at a key of one. */
static double farthest_m(const tw_track *a, const tw_track *b)
{
    double farthest = 0;
    for (const tw_key *key = a->keys; key < a->keys + a->count; key++)
        farthest = fmax(farthest, tw_distance(key->value, tw_track_point(b, key->at)));
    for (const tw_key *key = b->keys; key < b->keys + b->count; key++)
        farthest = fmax(farthest, tw_distance(key->value, tw_track_point(a, key->at)));
    return farthest;
}

static bool has_flight(const tw_render_options *options)
{
    return !options->no_distance && !options->frozen;
}

double tw_longest_flight_s(const tw_render_options *options, const tw_selection *selection,
                           const tw_source *source)
{
    if (!has_flight(options))
        return 0;
    return farthest_m(&source->position, &selection->listeners->position) /
           source->settings.speed_of_sound_m_s;
}

tw_status tw_check_flights(const tw_render_options *options, const tw_selection *selection,
                           int rate_hz, tw_error *error)
{
    double total_s = 0, most_s = MAX_FRAMES_IN_FLIGHT / rate_hz;
    for (size_t n = 0; n < selection->source_count; n++) {
        const tw_source *source = &selection->sources[n];
        double flight_s = tw_longest_flight_s(options, selection, source);
        if (flight_s > LONGEST_FLIGHT_S)
            return tw_fail(
                error,
                "source '%s' is %.0f m from the listener, more than the limit of %g s of "
                "flight; positions are in metres",
                source->name, flight_s * source->settings.speed_of_sound_m_s, LONGEST_FLIGHT_S);
        total_s += flight_s;
    }
    if (total_s <= most_s)
        return TW_OK;
    return tw_fail(
        error,
        "the sources' times of flight add up to %.0f s, more than the limit of %.0f s at "
        "%d Hz; render fewer at a time with --source, or give --no-distance",
        total_s, most_s, rate_hz);
}

void tw_adjust_arrivals(const tw_render_options *options, const tw_pose *pose, tw_arrival *arrivals,
                        size_t count)
{
    tw_arrival straight = tw_free_field(pose);
    for (tw_arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        if (options->no_distance && straight.distance_gain > 0)
            arrival->distance_gain /= straight.distance_gain;
        else if (options->no_distance) /* beyond the end of `attenuation`: by 1/r */
            arrival->distance_gain =
                arrival->delay_s > straight.delay_s ? straight.delay_s / arrival->delay_s : 1;
        arrival->distance_gain *= tw_amplitude(pose->source->gain_db);
        if (!has_flight(options))
            arrival->delay_s = fmax(arrival->delay_s - straight.delay_s, 0);
    }
}
