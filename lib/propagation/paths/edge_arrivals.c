#include "propagation/paths/edge_arrivals.h"

#include "propagation/paths/edge_search.h"
#include "propagation/paths/edge_sum.h"

#include <stdlib.h>

/* Paths that are heard as one. */
typedef struct cluster {
    const tw_path *leader; /* the loudest, which gives the delay */
    double presence;       /* the part of the leader that no louder cluster has taken */
    tw_spectrum energy;
    tw_vec3 direction;
    double in_phase; /* the cosine of its phase, relative to a minimum-phase filter's */
    double level;    /* its amplitude relative to all that is heard, as an RMS over the bands */
    double weight;   /* on its amplitude, as it nears the cut */
} cluster;

typedef struct clustering {
    size_t path_count, count;
    const tw_path *paths[TW_MAX_EDGE_PATHS]; /* the loudest first */
    double taken[TW_MAX_EDGE_PATHS];         /* of each path, by clusters that it does not lead */
    cluster items[TW_MAX_EDGE_PATHS];
    tw_path members[TW_MAX_EDGE_PATHS]; /* of one cluster at a time */
} clustering;

/* ---- Merging: leader clustering, with soft membership ---- */

/* Paths are one within the first figure, and apart beyond the second. 2 cm is 60 us, and the
 * chords between unit vectors are 6 and 17 degrees. */
#define SAME_LENGTH_M 0.02
#define OTHER_LENGTH_M 0.08
#define SAME_DIRECTION 0.1
#define OTHER_DIRECTION 0.3

/* Polarity is judged between this octave, of 125 Hz, and the next. */
enum { POLARITY_OCTAVE = 2 };

static double nearness(double apart, double same, double other)
{
    return tw_smoothstep((other - apart) / (other - same));
}

/* The part of a path that a cluster would take. */
static double claim(const cluster *on, const tw_path *path)
{
    double in_length =
        nearness(fabs(path->length_m - on->leader->length_m), SAME_LENGTH_M, OTHER_LENGTH_M);
    if (in_length == 0)
        return 0;
    double turn = tw_distance(tw_path_direction(path), tw_path_direction(on->leader));
    return on->presence * in_length * nearness(turn, SAME_DIRECTION, OTHER_DIRECTION);
}

static int louder_path_first(const void *a, const void *b)
{
    const tw_path *first = *(const tw_path *const *)a, *second = *(const tw_path *const *)b;
    double excess = tw_path_loudness(second) - tw_path_loudness(first);
    return excess != 0 ? (excess > 0) - (excess < 0) : (first > second) - (first < second);
}

/* What is not claimed of a path leads a new cluster. Two paths that coincide are shared out in the
 * same way, so their jumps cancel within each cluster. */
static void choose_leaders(clustering *all, const tw_candidates *found)
{
    assert(found->count <= TW_MAX_EDGE_PATHS);
    all->path_count = found->count;
    all->count = 0;
    for (size_t i = 0; i < found->count; i++)
        all->paths[i] = &found->items[i];
    qsort((void *)all->paths, all->path_count, sizeof(const tw_path *), louder_path_first);
    for (size_t i = 0; i < all->path_count; i++) {
        all->taken[i] = 0;
        for (size_t j = 0; j < all->count; j++)
            all->taken[i] += claim(&all->items[j], all->paths[i]);
        if (all->taken[i] < 1)
            all->items[all->count++] = (cluster){all->paths[i], .presence = 1 - all->taken[i]};
    }
}

/* A minimum phase is a quarter turn for each 6 dB per octave of slope (Bode). */
static double cosine_to_minimum_phase(const tw_settings *settings, const tw_path *members,
                                      size_t count)
{
    double k[TW_OCTAVES];
    double complex sums[2] = {0};
    tw_octave_wavenumbers(settings, k);
    for (const tw_path *path = members; path < members + count; path++)
        for (int i = 0; i < 2; i++) {
            double lag = k[POLARITY_OCTAVE + i] * (path->length_m - members->length_m);
            sums[i] += path->pressure[POLARITY_OCTAVE + i] * tw_complex(cos(lag), -sin(lag));
        }
    if (sums[0] == 0 || sums[1] == 0)
        return 1;
    return cos(carg(sums[0] + sums[1]) - TW_PI / 2 * log2(cabs(sums[1]) / cabs(sums[0])));
}

static void sum_cluster(const tw_settings *settings, clustering *all, cluster *sum)
{
    size_t count = 0, first = 0;
    while (all->paths[first] != sum->leader)
        first++;
    for (size_t i = first; i < all->path_count; i++) {
        double share =
            i == first ? sum->presence : claim(sum, all->paths[i]) / fmax(all->taken[i], 1);
        if (share == 0)
            continue;
        tw_path *member = &all->members[count++];
        *member = *all->paths[i];
        for (int octave = 0; octave < TW_OCTAVES; octave++)
            member->pressure[octave] *= share;
    }
    tw_sum_edge_paths(settings, all->members, count, &sum->energy, &sum->direction);
    if (tw_length(sum->direction) == 0)
        sum->direction = tw_path_direction(sum->leader);
    sum->in_phase = cosine_to_minimum_phase(settings, all->members, count);
}

/* ---- Keeping the loudest ---- */

/* A cluster this far below the whole, 26 dB, is not worth a voice. */
#define QUIETEST_LEVEL 0.05

/* No band of an arrival is quieter, so that its loss is finite. */
#define SILENT_TAU 1e-20

static double level_within(const tw_spectrum *part, const tw_spectrum *whole)
{
    double sum = 0;
    for (int third = TW_AT_125_HZ; third <= TW_AT_4000_HZ; third++)
        sum += part->tau[third] / whole->tau[third];
    return sqrt(sum / (TW_AT_4000_HZ - TW_AT_125_HZ + 1));
}

static int louder_cluster_first(const void *a, const void *b)
{
    const cluster *first = a, *second = b;
    if (first->level != second->level)
        return first->level < second->level ? 1 : -1;
    return (first->leader > second->leader) - (first->leader < second->leader);
}

/* The cut is the level of the loudest cluster that finds no room, and the others fade out as they
 * near it. Those that stay take on the energy of the rest. */
static void keep_loudest(clustering *all, const tw_spectrum *whole)
{
    tw_spectrum found = tw_spectrum_flat(whole->bands, SILENT_TAU), kept = found;
    for (cluster *one = all->items; one < all->items + all->count; one++) {
        one->level = level_within(&one->energy, whole);
        tw_spectrum_add(&found, &one->energy, 1);
    }
    qsort(all->items, all->count, sizeof *all->items, louder_cluster_first);
    double cut = fmin(QUIETEST_LEVEL, all->items->level / 2);
    if (all->count > TW_MAX_PATHS)
        cut = fmax(cut, all->items[TW_MAX_PATHS].level);
    while (all->count > 0 && all->items[all->count - 1].level <= cut)
        all->count--;
    for (cluster *one = all->items; one < all->items + all->count; one++) {
        one->weight = tw_smoothstep(one->level / cut - 1);
        tw_spectrum_add(&kept, &one->energy, one->weight * one->weight);
    }
    for (cluster *one = all->items; one < all->items + all->count; one++)
        for (int third = 0; third < TW_THIRDS; third++)
            one->energy.tau[third] *= found.tau[third] / kept.tau[third];
}

/* ---- Matching: greedy nearest neighbours, as in tracking partials ---- */

/* An arrival goes on from one whose detour was this near, besides what the ends' motion explains,
 * and whose direction was within this chord, of 40 degrees. */
#define MATCH_M 0.15
#define MATCH_DIRECTION 0.7

/* Hysteresis: an arrival changes its polarity only when its phase is within 60 degrees of the
 * opposite one. */
#define REVERSING_COSINE 0.5

typedef struct track {
    uint32_t id;
    int polarity;
    double detour_m, gain;
    tw_vec3 direction;
} track;

struct tw_edge_history {
    bool is_binaural;
    tw_vec3 source_at, listener_at;
    uint32_t newest_id;
    size_t count;
    track tracks[TW_MAX_PATHS];
};

tw_edge_history *tw_edge_history_create(bool is_binaural)
{
    tw_edge_history *history = calloc(1, sizeof *history);
    if (history)
        history->is_binaural = is_binaural;
    return history;
}

/* INFINITY if one cannot go on from the other. */
static double mismatch(const track *now, const track *before, double reach_m)
{
    double shift = fabs(now->detour_m - before->detour_m) / reach_m;
    double turn = tw_distance(now->direction, before->direction) / MATCH_DIRECTION;
    if (now->id != TW_DIRECT_ID || before->id == TW_DIRECT_ID || shift > 1 || turn > 1)
        return INFINITY;
    return shift + turn +
           fabs(now->polarity * now->gain - before->polarity * before->gain) /
               (now->gain + before->gain);
}

/* Moves one id to the track that best matches its last owner. False if none is left to move. */
static bool inherit_id(tw_edge_history *history, const clustering *all, double reach_m,
                       track *tracks)
{
    double least = INFINITY;
    size_t heir = 0;
    track *owner = NULL;
    for (size_t i = 0; i < all->count; i++)
        for (track *before = history->tracks; before < history->tracks + history->count; before++) {
            double cost = mismatch(&tracks[i], before, reach_m);
            if (cost < least) {
                least = cost;
                heir = i;
                owner = before;
            }
        }
    if (!owner)
        return false;
    tracks[heir].id = owner->id;
    if (fabs(all->items[heir].in_phase) < REVERSING_COSINE)
        tracks[heir].polarity = owner->polarity;
    owner->id = TW_DIRECT_ID;
    return true;
}

/* Leaves a track for each cluster in the history. Ids cannot come from the paths' edges, which
 * change at each shadow boundary while the sound goes on. */
static void follow_clusters(tw_edge_history *history, const tw_pose *pose, const clustering *all)
{
    assert(all->count <= TW_MAX_PATHS);
    track tracks[TW_MAX_PATHS];
    double straight_m = tw_distance(pose->source_at, pose->listener_at);
    for (size_t i = 0; i < all->count; i++) {
        const cluster *one = &all->items[i];
        tracks[i] = (track){TW_DIRECT_ID, one->in_phase < 0 ? -1 : 1,
                            fmax(one->leader->length_m - straight_m, 0), one->level * one->weight,
                            one->direction};
    }
    double reach_m = MATCH_M + 2 * (tw_distance(history->source_at, pose->source_at) +
                                    tw_distance(history->listener_at, pose->listener_at));
    while (inherit_id(history, all, reach_m, tracks))
        continue;
    for (size_t i = 0; i < all->count; i++) {
        if (tracks[i].id == TW_DIRECT_ID)
            tracks[i].id = ++history->newest_id;
        history->tracks[i] = tracks[i];
    }
    history->count = all->count;
    history->source_at = pose->source_at;
    history->listener_at = pose->listener_at;
}

/* ---- The arrivals ---- */

/* The solids' part of the sum falls to nothing in a band where the air gives all of free field. No
 * filter could follow that, so their arrival keeps this much of it. */
#define LEAST_WALL_SHARE 0.1

enum { SCALING_ROUNDS = 4 };

/* The level goes in the gain, and the spectrum is left as loud as the whole. Voices glide gains
 * linearly, so arrivals that trade sound keep their sum, which glides in dB would not. */
static tw_arrival arrival_of(const tw_settings *settings, const cluster *one, const track *followed,
                             const tw_arrival *direct)
{
    tw_arrival arrival = *direct;
    arrival.id = followed->id;
    arrival.kind = TW_ARRIVAL_DIFFRACTED;
    arrival.spectrum = tw_spectrum_flat(one->energy.bands, SILENT_TAU);
    tw_spectrum_add(&arrival.spectrum, &one->energy, 1 / (one->level * one->level));
    arrival.delay_s += followed->detour_m / settings->speed_of_sound_m_s;
    arrival.distance_gain = followed->gain;
    arrival.polarity = followed->polarity;
    arrival.direction = followed->direction;
    return arrival;
}

/* A smooth factor that gives `sum` the energy of `total` in each octave, by fixed-point iteration.
 * Within the octaves, the comb of the arrivals' delays stays. */
static tw_spectrum factor_between(const tw_settings *settings, tw_spectrum sum,
                                  const tw_spectrum *total)
{
    tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
    tw_spectrum wanted = tw_spectrum_fold(total, octaves), factor = tw_spectrum_flat(sum.bands, 1);
    for (int round = 0; round < SCALING_ROUNDS; round++) {
        tw_spectrum ratio = tw_spectrum_fold(&sum, octaves);
        for (int octave = 0; octave < TW_OCTAVES; octave++)
            ratio.tau[octave] = fmax(wanted.tau[octave], SILENT_TAU) / ratio.tau[octave];
        tw_spectrum step = tw_spectrum_from_octaves(settings, ratio.tau);
        tw_spectrum_multiply(&sum, &step);
        tw_spectrum_multiply(&factor, &step);
    }
    return factor;
}

/* Until here, gains are relative to the direct arrival's. Beyond the source's range that is 0, and
 * the spectra must hold them. */
static void scale_to_total(const tw_settings *settings, const tw_arrival *total, bool is_binaural,
                           tw_arrivals *arrivals)
{
    double spread_s = is_binaural ? TW_HEAD_SPREAD_M / settings->speed_of_sound_m_s : 0;
    tw_spectrum factor =
        factor_between(settings, tw_arrivals_sum_around(arrivals, spread_s), &total->spectrum);
    for (tw_arrival *one = arrivals->items; one < arrivals->items + arrivals->count; one++) {
        double held = total->distance_gain == 0 ? one->distance_gain * one->distance_gain : 1;
        for (int third = 0; third < TW_THIRDS; third++)
            one->spectrum.tau[third] *= factor.tau[third] * held;
        one->distance_gain *= total->distance_gain;
    }
}

tw_status tw_split_edge_arrivals(const tw_query *query, const tw_paths *paths,
                                 const tw_spectrum *stopped, tw_arrivals *arrivals, tw_error *error)
{
    assert(paths->is_summed && arrivals->count == 1 && stopped->bands.count == TW_THIRDS);
    const tw_settings *settings = &query->pose.source->settings;
    tw_edge_history *history = query->edge_history;
    tw_arrival total = arrivals->items[0], *direct = &arrivals->items[0];
    direct->direction = tw_free_field(&query->pose).direction;
    if (paths->terms.count == 0) {
        history->count = 0;
        return TW_OK;
    }
    clustering *all = malloc(sizeof *all);
    if (!all)
        return tw_fail_memory(error);
    tw_spectrum whole = paths->airborne;
    direct->distance_gain = 1;
    for (int third = 0; third < TW_THIRDS; third++) {
        double share = fmax(1 - paths->airborne.tau[third], LEAST_WALL_SHARE);
        direct->spectrum.tau[third] = fmax(stopped->tau[third] * share, SILENT_TAU);
        whole.tau[third] += direct->spectrum.tau[third];
    }
    choose_leaders(all, &paths->terms);
    for (size_t i = 0; i < all->count; i++)
        sum_cluster(settings, all, &all->items[i]);
    keep_loudest(all, &whole);
    follow_clusters(history, &query->pose, all);
    for (size_t i = 0; i < all->count; i++)
        arrivals->items[arrivals->count++] =
            arrival_of(settings, &all->items[i], &history->tracks[i], direct);
    free(all);
    scale_to_total(settings, &total, history->is_binaural, arrivals);
    return TW_OK;
}
