#include "propagation/realtime/flight.h"

#include "base/units.h"

/* A jump that is slower than sound lasts at most a few video frames, outruns a sprinter, and is
 * this many times as fast as the legs on either side. */
#define BRIEF_S 0.0501
#define SLOWEST_JUMP_M_S 15.0
#define JUMP_SPEED_RATIO 5.0

/* A shorter length gives no direction. */
#define EPSILON_M 1e-6

/* Leg n of a track ends at key n. Leg 0 and leg `count` are the rests before and after the keys. */
static tw_vec3 velocity_on(const tw_track *track, size_t leg)
{
    if (leg == 0 || leg >= track->count)
        return (tw_vec3){0};
    const tw_key *from = &track->keys[leg - 1], *to = from + 1;
    return tw_scale(tw_sub(to->value, from->value), 1 / (to->at - from->at));
}

static double duration_of(const tw_track *track, size_t leg)
{
    return track->keys[leg].at - track->keys[leg - 1].at;
}

static bool is_jump(const tw_track *track, size_t leg, double sound_m_s)
{
    double speed = tw_length(velocity_on(track, leg));
    if (!(speed < sound_m_s))
        return true;
    if (speed < SLOWEST_JUMP_M_S || duration_of(track, leg) > BRIEF_S)
        return false;
    return speed > JUMP_SPEED_RATIO * fmax(tw_length(velocity_on(track, leg - 1)),
                                           tw_length(velocity_on(track, leg + 1)));
}

bool tw_jumps_between(const tw_track *position, double sound_m_s, double from_s, double to_s)
{
    size_t last = tw_track_keys_until(position, to_s);
    for (size_t leg = tw_track_keys_until(position, from_s); leg <= last; leg++)
        if (is_jump(position, leg, sound_m_s))
            return true;
    return false;
}

tw_pace tw_pace_of(const tw_track *position, double sound_m_s)
{
    tw_pace pace = {0};
    double jump_s = 0;
    for (size_t leg = 1; leg < position->count; leg++) {
        bool jumps = is_jump(position, leg, sound_m_s);
        jump_s = jumps ? jump_s + duration_of(position, leg) : 0;
        pace.longest_jump_s = fmax(pace.longest_jump_s, jump_s);
        if (!jumps)
            pace.fastest_m_s = fmax(pace.fastest_m_s, tw_length(velocity_on(position, leg)));
    }
    return pace;
}

typedef struct emission {
    tw_vec3 on_course; /* before the end of a jump, on the next leg produced backwards */
    tw_vec3 on_track;  /* held at the end of that jump */
} emission;

/* Goes back to the leg on which the sound left. There the source moves uniformly, and would by now
 * be at r from the receiver, so the time of flight T is the positive root of |r - v T| = c T. */
static emission find_emission(const tw_source *source, tw_vec3 receiver, double time_s)
{
    const tw_track *track = &source->position;
    double c = source->settings.speed_of_sound_m_s;
    size_t leg = tw_track_keys_until(track, time_s);
    if (leg == 0 || is_jump(track, leg, c)) {
        tw_vec3 now = tw_track_point(track, time_s);
        return (emission){now, now};
    }
    const tw_key *start = &track->keys[leg - 1];
    while (tw_distance(start->value, receiver) > c * (time_s - start->at) &&
           !is_jump(track, leg - 1, c)) {
        if (--leg == 0)
            return (emission){start->value, start->value};
        start--;
    }
    tw_vec3 v = velocity_on(track, leg);
    tw_vec3 r = tw_sub(tw_along(start->value, v, time_s - start->at), receiver);
    double rr = tw_dot(r, r), rv = tw_dot(r, v), slack = c * c - tw_dot(v, v);
    double flight_s = rr > 0 ? rr / (rv + sqrt(rv * rv + slack * rr)) : 0;
    double since_start_s = time_s - start->at - flight_s;
    return (emission){tw_along(start->value, v, since_start_s),
                      tw_along(start->value, v, fmax(since_start_s, 0))};
}

tw_vec3 tw_emission_point(const tw_source *source, tw_vec3 listener_at, double time_s)
{
    return find_emission(source, listener_at, time_s).on_track;
}

/* The image of the listener: where it would be if the arrival's path were unfolded into a straight
 * line from the source. The path's bend lies in the arrival's direction, on the ellipsoid that has
 * the two ends as its foci. The direct arrival's delay is the straight line's, wherever it is heard
 * from. */
static tw_vec3 listener_image(const tw_pose *pose, const tw_arrival *arrival)
{
    double length_m = arrival->delay_s * pose->source->settings.speed_of_sound_m_s;
    tw_vec3 to_source = tw_sub(pose->source_at, pose->listener_at);
    double excess_m = length_m - tw_dot(to_source, arrival->direction);
    if (arrival->kind == TW_ARRIVAL_DIRECT || excess_m < EPSILON_M)
        return pose->listener_at;
    double bend_m = (length_m * length_m - tw_dot(to_source, to_source)) / (2 * excess_m);
    tw_vec3 bend = tw_along(pose->listener_at, arrival->direction, tw_clamp(bend_m, 0, length_m));
    tw_vec3 departure = tw_sub(bend, pose->source_at);
    return tw_length(departure) < EPSILON_M
               ? pose->listener_at
               : tw_along(pose->source_at, tw_unit(departure), length_m);
}

double tw_retarded_delay_s(const tw_pose *pose, const tw_arrival *arrival)
{
    if (pose->source->position.count < 2)
        return arrival->delay_s;
    tw_vec3 image = listener_image(pose, arrival);
    tw_vec3 emitted_at = find_emission(pose->source, image, pose->time_s).on_course;
    double further_m = tw_distance(emitted_at, image) - tw_distance(pose->source_at, image);
    return fmax(arrival->delay_s + further_m / pose->source->settings.speed_of_sound_m_s, 0);
}
