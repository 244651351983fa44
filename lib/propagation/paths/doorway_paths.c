/* The finder of paths through doorways.
 *
 * portal_search.h lists the chains of doorways that may matter. Each is pulled tight as a string
 * would be, with one bend in each doorway's mid-plane, and ranked by a bound on its energy.
 *
 *        +-----------+-----------+-----------+
 *        |  S        |           |           |
 *        |    ` .    |           |           |      S, L  the source and the listener
 *        |        ` .o . . . . . o           |      o     a bend, against the jamb
 *        |                         ` .       |
 *        |           |           |     ` L   |
 *        +-----------+-----------+-----------+
 *
 * Tested in tests/propagation/test_doorways.c and test_parallel_doorways.c. */
#include "propagation/paths/doorway.h"
#include "propagation/paths/finders.h"
#include "propagation/paths/portal_search.h"
#include "propagation/paths/screen.h"

#include <string.h>

/* Of all the paths of one query together, which bounds its cost. */
enum { MAX_BENDS = 256 };
static_assert((int)TW_MAX_CHAINS <= (int)TW_MAX_CANDIDATES, "the workspace has room for them");

/* A sum is marked as partial if what was left out may be this share of it, or 1 dB. */
#define PARTIAL_SHARE 0.25

/* Bends are moved one at a time until a round shortens the path by less than this. */
#define TIGHT_M 1e-9
enum { MAX_ROUNDS = 60 };

/* String pulling by coordinate descent. The length is convex in the bends, so moving each in turn
 * to the best point of its aperture finds the minimum. */
static void pull_tight(const tw_scene *scene, tw_path *path)
{
    path->length_m = tw_polyline_length_m(path->nodes, path->order);
    for (int round = 0; round < (path->order == 1 ? 1 : MAX_ROUNDS); round++) {
        for (tw_path_node *bend = path->nodes + 1; bend <= path->nodes + path->order; bend++) {
            const tw_doorway *doorway = &scene->doorways.items[bend->feature];
            tw_rectangle aperture =
                tw_doorway_aperture(doorway, bend->side, bend[-1].point, bend[1].point);
            tw_vec3 best = tw_rectangle_bend(&aperture);
            bend->point =
                tw_doorway_world(doorway, (tw_vec3){best.x, 0, best.z - doorway->height_m / 2});
        }
        double before_m = path->length_m;
        path->length_m = tw_polyline_length_m(path->nodes, path->order);
        if (before_m - path->length_m < TIGHT_M)
            break;
    }
}

/* With the cap, since a path that is faint without it may still be the one that sets it. */
static void set_bounds(const tw_pose *pose, tw_path *path)
{
    static const int thirds[] = {TW_LOW_BOUND_THIRD, TW_HIGH_BOUND_THIRD};
    const tw_settings *settings = &pose->source->settings;
    double cap = tw_tau(settings->doorway_cap_db);
    for (size_t end = 0; end < TW_COUNT(thirds); end++) {
        path->bounds[end] = pow(tw_path_spreading(path), 2);
        for (const tw_path_node *bend = path->nodes + 1; bend <= path->nodes + path->order;
             bend++) {
            double detour_m =
                tw_polyline_length_m(bend - 1, 1) - tw_distance(bend[-1].point, bend[1].point);
            path->bounds[end] *= fmax(tw_bend_bound(settings, detour_m, thirds[end]), cap) *
                                 tw_door_bound(pose, bend->feature, thirds[end]);
        }
    }
}

static void reverse(tw_path *path)
{
    for (size_t i = 0, j = path->order + 1; i < j; i++, j--) {
        tw_path_node node = path->nodes[i];
        path->nodes[i] = path->nodes[j];
        path->nodes[j] = node;
    }
    for (size_t i = 1; i <= path->order; i++)
        path->nodes[i].side = !path->nodes[i].side;
    path->anchor = path->order + 1;
}

static void make_path(const tw_pose *pose, const tw_chain *chain, tw_vec3 goal_at, tw_path *path)
{
    path->order = chain->order;
    path->anchor = 0;
    path->weight = 1;
    path->nodes[chain->order + 1] = (tw_path_node){.point = goal_at};
    for (; chain->before; chain = chain->before) {
        const tw_doorway *doorway = &pose->scene->doorways.items[chain->doorway];
        int side = doorway->rooms[TW_AHEAD] == chain->room ? TW_BEHIND : TW_AHEAD;
        path->nodes[chain->order] =
            (tw_path_node){TW_PATH_APERTURE, chain->doorway, side, .point = chain->at};
    }
    path->nodes[0] = (tw_path_node){.point = chain->at};
    pull_tight(pose->scene, path);
    set_bounds(pose, path);
}

/* Insertion sort: the paths come nearly in order, and qsort may allocate. */
static void sort_by(tw_candidates *found, double (*key)(const tw_path *path))
{
    for (size_t i = 1; i < found->count; i++) {
        size_t at = i;
        while (at > 0 && key(&found->items[at - 1]) < key(&found->items[i]))
            at--;
        if (at == i)
            continue;
        tw_path path = found->items[i];
        memmove(&found->items[at + 1], &found->items[at], (i - at) * sizeof path);
        found->items[at] = path;
    }
}

static double bound_of(const tw_path *path)
{
    return path->bounds[0] * path->bounds[1];
}

/* The search starts from the room with the lower index, whichever end is in it, and that end is the
 * paths' anchor. So the source and the listener may change places. */
static tw_status find_doorway_paths(const tw_query *query, const int rooms[2], tw_candidates *found,
                                    tw_error *error)
{
    (void)error;
    const tw_pose *pose = &query->pose;
    if (rooms[0] == rooms[1])
        return TW_OK;
    int first = rooms[1] < rooms[0];
    const tw_vec3 ends[] = {pose->source_at, pose->listener_at};
    tw_portal_search *search = query->workspace->portal_search;
    tw_search_portals(pose, (const int[]){rooms[first], rooms[!first]},
                      (const tw_vec3[]){ends[first], ends[!first]}, search);

    size_t bends = 0;
    double kept = 0, left_out = search->left_out;
    for (const tw_chain *chain = search->arrived; chain < search->arrived + search->count;
         chain++) {
        bends += chain->order;
        *(bends <= MAX_BENDS ? &kept : &left_out) += chain->estimate;
        if (bends > MAX_BENDS)
            continue;
        tw_path *path = tw_next_candidate(found);
        make_path(pose, chain, ends[!first], path);
        if (first)
            reverse(path);
    }
    found->is_partial = left_out > PARTIAL_SHARE * kept;
    sort_by(found, bound_of);
    return TW_OK;
}

/* Ours. The cap stands for the sound that finds some way round, so it holds once for parallel
 * paths: their sum is that of their uncapped energies, or that of the loudest capped path if it is
 * more. Otherwise twenty distant doors at 25 dB each would add up to 12. Each path has a part of
 * what the cap adds, in proportion to what it would have had alone. */
static void cap_once(tw_candidates *found, int band)
{
    double uncapped = 0, capped = 0, loudest = 0;
    for (const tw_path *path = found->items; path < found->items + found->count; path++) {
        uncapped += path->uncapped.tau[band] * path->legs.tau[band];
        capped += path->transmission.tau[band] * path->legs.tau[band];
        loudest = fmax(loudest, path->transmission.tau[band] * path->legs.tau[band]);
    }
    double share = loudest > uncapped ? (loudest - uncapped) / (capped - uncapped) : 0;
    for (tw_path *path = found->items; found->count > 1 && path < found->items + found->count;
         path++) {
        double *tau = &path->transmission.tau[band];
        *tau = path->uncapped.tau[band] + share * (*tau - path->uncapped.tau[band]);
        if (share == 0)
            path->transmission.flags[band] = path->uncapped.flags[band];
        if (found->is_partial)
            path->transmission.flags[band] |= TW_BAND_PARTIAL;
    }
}

static double loudness_with_legs(const tw_path *path)
{
    return tw_path_loudness(path) * tw_middle_tau(&path->legs);
}

static void balance_doorway_paths(const tw_pose *pose, tw_candidates *found, tw_paths *paths)
{
    if (found->count == 0)
        return;
    for (int band = 0; band < found->items->transmission.bands.count; band++)
        cap_once(found, band);
    sort_by(found, loudness_with_legs);
    /* Screens get no paths beside these, so the straight line loses what a leg would to each. */
    tw_screens_attenuate(pose, pose->source_at, pose->listener_at, false, &paths->direct);
}

const tw_path_finder tw_doorway_finder = {find_doorway_paths, balance_doorway_paths,
                                          .has_phase = false};
