#include "propagation/paths/portal_search.h"

#include "base/units.h"
#include "propagation/paths/doorway.h"

#include <limits.h>
#include <string.h>

/* The search goes by this third, where sound bends best and a shut door stops least. */
enum { SEARCH_THIRD = TW_AT_125_HZ };

/* Ours: a chain that is 30 dB under the best is dropped. The margin is for what the estimates do
 * not know, such as furniture on the best one's legs. */
#define MIN_SHARE_OF_BEST 1e-3

/* Ours: every doorway still to come is expected to cost this, when chains compete for the beam. */
#define GAIN_OF_A_HOP 0.5

double tw_door_bound(const tw_pose *pose, int doorway, int third)
{
    const tw_doorway *its = &pose->scene->doorways.items[doorway];
    if (!its->has_door || tw_pose_door_deg(pose, doorway) > 0)
        return 1;
    /* The octave's better third, since `game` folds them. */
    const double *leaf = pose->scene->materials.items[its->leaf.material]->thirds.tau;
    return fmax(leaf[third], fmax(leaf[third - 1], leaf[third + 1]));
}

/* Maekawa's chart for one edge, as 1 / (3 + 20 N) with the Fresnel number N. It is raised by 6 dB,
 * since an aperture has other edges too. */
double tw_bend_bound(const tw_settings *settings, double detour_m, int third)
{
    double fresnel =
        2 * tw_max(detour_m, 0) * tw_third_nominal_hz(third) / settings->speed_of_sound_m_s;
    return tw_min(1, 4 / (3 + 20 * fresnel));
}

/* Breadth-first search from the goal: the fewest doorways from each room, or INT_MAX. */
static void count_hops(const tw_scene *scene, int goal, tw_portal_search *search)
{
    for (size_t room = 0; room <= scene->rooms.count; room++)
        search->hops[room] = INT_MAX;
    search->hops[goal] = 0;
    search->queue[0] = goal;
    for (size_t next = 0, count = 1; next < count; next++) {
        tw_links links = tw_links_from(&scene->index, search->queue[next]);
        for (const tw_link *link = links.items; link < links.items + links.count; link++) {
            if (search->hops[link->to] != INT_MAX)
                continue;
            search->hops[link->to] = search->hops[link->from] + 1;
            assert(count <= TW_MAX_ROOMS);
            search->queue[count++] = link->to;
        }
    }
}

typedef struct beam_search {
    const tw_pose *pose;
    tw_portal_search *result;
    tw_vec3 goal_at;
    int goal;
    double straight_m;
    tw_chain *beam; /* that is being filled, the highest estimate first */
    size_t count;
    tw_chain
        nearest; /* the best of those with the fewest doorways to go; its order is 0 for none */
} beam_search;

static bool has_entered(const tw_chain *chain, int room)
{
    while (chain && chain->room != room)
        chain = chain->before;
    return chain != NULL;
}

static double diagonal_m(const tw_doorway *doorway)
{
    return sqrt(doorway->width_m * doorway->width_m + doorway->height_m * doorway->height_m);
}

/* Of the bend in a chain's last doorway, towards a point. Moving it off the centre saves at most
 * the diagonal. */
static double gain_towards(const beam_search *work, const tw_chain *chain, tw_vec3 next)
{
    if (!chain->before)
        return 1;
    const tw_chain *before = chain->before;
    double detour_m = chain->length_m - before->length_m + tw_distance(chain->at, next) -
                      tw_distance(before->at, next);
    return tw_bend_bound(&work->pose->source->settings,
                         detour_m - (chain->slack_m - before->slack_m), SEARCH_THIRD);
}

/* Spherical spreading over the whole way, if the rest of it were straight. */
static double spreading(const beam_search *work, const tw_chain *chain)
{
    double length_m = chain->length_m + tw_distance(chain->at, work->goal_at) - chain->slack_m;
    double gain = length_m > work->straight_m ? work->straight_m / length_m : 1;
    return gain * gain;
}

/* Insertion into a list in falling order. Returns the estimate of whichever falls off its end. */
static double insert(tw_chain *list, size_t *count, size_t capacity, const tw_chain *chain)
{
    size_t at = *count;
    while (at > 0 && list[at - 1].estimate < chain->estimate)
        at--;
    if (at == capacity)
        return chain->estimate;
    double fallen = *count == capacity ? list[capacity - 1].estimate : 0;
    *count += *count < capacity;
    memmove(&list[at + 1], &list[at], (*count - 1 - at) * sizeof *list);
    list[at] = *chain;
    return fallen;
}

static double floor_of(const tw_portal_search *result)
{
    return result->count > 0 ? MIN_SHARE_OF_BEST * result->arrived->estimate : 0;
}

static void extend(beam_search *work, const tw_chain *chain, const tw_link *link)
{
    tw_portal_search *result = work->result;
    const tw_doorway *doorway = &work->pose->scene->doorways.items[link->doorway];
    tw_chain next = {chain,
                     link->doorway,
                     link->to,
                     chain->order + 1,
                     doorway->centre,
                     chain->length_m + tw_distance(chain->at, doorway->centre),
                     .slack_m = chain->slack_m + diagonal_m(doorway)};
    next.estimate = chain->gain * spreading(work, &next);
    if (next.estimate < floor_of(result) || has_entered(chain, link->to))
        return;
    double gain =
        gain_towards(work, chain, next.at) * tw_door_bound(work->pose, link->doorway, SEARCH_THIRD);
    next.gain = chain->gain * gain;
    next.estimate *= gain * (link->to == work->goal ? gain_towards(work, &next, work->goal_at) : 1);
    if (next.estimate < floor_of(result))
        return;
    if (link->to == work->goal) {
        result->left_out += insert(result->arrived, &result->count, TW_MAX_CHAINS, &next);
        return;
    }
    int hops = result->hops[link->to];
    for (int i = 0; i < hops; i++)
        next.estimate *= GAIN_OF_A_HOP;
    insert(work->beam, &work->count, TW_BEAM_WIDTH, &next);
    if (work->nearest.order == 0 || hops < result->hops[work->nearest.room] ||
        (hops == result->hops[work->nearest.room] && next.estimate > work->nearest.estimate))
        work->nearest = next;
}

/* A crowd of dead ends near the goal must not push out the one chain that leads there. */
static void keep_nearest(beam_search *work)
{
    bool is_kept = work->nearest.order == 0;
    for (size_t i = 0; i < work->count; i++)
        is_kept |= work->beam[i].before == work->nearest.before &&
                   work->beam[i].doorway == work->nearest.doorway;
    if (!is_kept)
        work->beam[work->count++] = work->nearest;
}

void tw_search_portals(const tw_pose *pose, const int rooms[2], const tw_vec3 ends[2],
                       tw_portal_search *search)
{
    const tw_building_index *index = &pose->scene->index;
    int max_order = pose->source->settings.max_doorways;
    assert(rooms[0] != rooms[1] && max_order <= TW_MAX_ORDER);
    search->count = 0;
    search->left_out = 0;
    count_hops(pose->scene, rooms[1], search);
    beam_search work = {pose,
                        search,
                        ends[1],
                        rooms[1],
                        tw_max(tw_distance(ends[0], ends[1]), TW_NEAR_PLANE_M),
                        search->beams[0],
                        .count = 1};
    *work.beam = (tw_chain){.room = rooms[0], .at = ends[0], .gain = 1};
    for (int order = 1; order <= max_order && work.count > 0; order++) {
        const tw_chain *first = work.beam, *end = first + work.count;
        work.beam = search->beams[order];
        work.count = work.nearest.order = 0;
        /* Those that arrive come first, since they raise the floor for the others. */
        for (const tw_chain *chain = first; chain < end; chain++) {
            tw_links last = tw_links_between(index, chain->room, work.goal);
            for (size_t i = 0; i < last.count; i++)
                extend(&work, chain, &last.items[i]);
        }
        for (const tw_chain *chain = first; chain < end; chain++) {
            tw_links onward = tw_links_from(index, chain->room);
            for (const tw_link *link = onward.items; link < onward.items + onward.count; link++)
                if (link->to != work.goal && search->hops[link->to] <= max_order - order)
                    extend(&work, chain, link);
        }
        keep_nearest(&work);
    }
    while (search->count > 0 && search->arrived[search->count - 1].estimate < floor_of(search))
        search->count--;
}
