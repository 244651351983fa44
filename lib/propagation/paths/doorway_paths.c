/* The finder of paths through doorways: portal pathfinding in the graph whose vertices are the
 * declared rooms, and whose edges are their doorways.
 *
 * A bidirectional depth-first search lists the chains of doorways from the source's room to the
 * listener's, with no room entered twice. Each is pulled tight as a string would be, with one bend
 * in each doorway's mid-plane. The four shortest are evaluated, and the two loudest of those count.
 *
 *        +-----------+-----------+-----------+
 *        |  S        |           |           |
 *        |    ` .    |           |           |      S, L  the source and the listener
 *        |        ` .o . . . . . o           |      o     a bend, against the jamb
 *        |                         ` .       |
 *        |           |           |     ` L   |
 *        +-----------+-----------+-----------+
 *
 * Tested in tests/propagation/test_doorways.c. */
#include "propagation/paths/doorway.h"
#include "propagation/paths/finders.h"
#include "propagation/paths/screen.h"

#include <string.h>

enum { SHORTEST_KEPT = 4, LOUDEST_KEPT = 2 };

/* Bends are moved one at a time until a round shortens the chain by less than this. */
#define TIGHT_M 1e-9
enum { MAX_ROUNDS = 60 };

/* The geometry of a path, from the search's first end to its second. */
typedef struct chain {
    size_t order;
    tw_path_node nodes[TW_MAX_ORDER + 2];
    double length_m;
} chain;

/* A chain grows from both its ends. Each half lists its rooms, and the doorways between them. */
typedef struct half_chain {
    tw_vec3 end;
    size_t count;
    int doorways[TW_MAX_ORDER], rooms[TW_MAX_ORDER + 1];
} half_chain;

typedef struct search {
    const tw_scene *scene;
    size_t max_doorways;
    half_chain halves[2];
    chain shortest[SHORTEST_KEPT]; /* in order of length */
    size_t count;
} search;

/* String pulling by coordinate descent. The length is convex in the bends, so moving each in turn
 * to the best point of its aperture finds the minimum. */
static void pull_tight(const tw_scene *scene, chain *path)
{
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

/* Joins the halves by a doorway, and keeps the chain if it is among the shortest. */
static void consider(search *work, int joint)
{
    const half_chain *first = &work->halves[0], *second = &work->halves[1];
    chain path;
    path.order = first->count + 1 + second->count;
    assert(path.order <= TW_MAX_ORDER);
    double slack_m = 0;
    for (size_t i = 0; i < path.order; i++) {
        int index = i < first->count    ? first->doorways[i]
                    : i == first->count ? joint
                                        : second->doorways[path.order - 1 - i];
        int from_room = i <= first->count ? first->rooms[i] : second->rooms[path.order - i];
        const tw_doorway *doorway = &work->scene->doorways.items[index];
        int side = doorway->rooms[TW_AHEAD] == from_room ? TW_AHEAD : TW_BEHIND;
        path.nodes[i + 1] = (tw_path_node){TW_PATH_APERTURE, index, side, doorway->centre};
        slack_m += hypot(doorway->width_m, doorway->height_m);
    }
    path.nodes[0] = (tw_path_node){.point = first->end};
    path.nodes[path.order + 1] = (tw_path_node){.point = second->end};
    path.length_m = tw_polyline_length_m(path.nodes, path.order);
    /* Branch and bound: moving a bend from its doorway's centre saves at most the diagonal. */
    if (work->count == SHORTEST_KEPT &&
        path.length_m - slack_m >= work->shortest[SHORTEST_KEPT - 1].length_m)
        return;

    pull_tight(work->scene, &path);
    size_t at = work->count;
    while (at > 0 && work->shortest[at - 1].length_m > path.length_m)
        at--;
    if (at == SHORTEST_KEPT)
        return;
    work->count += work->count < SHORTEST_KEPT;
    memmove(&work->shortest[at + 1], &work->shortest[at], (work->count - 1 - at) * sizeof path);
    work->shortest[at] = path;
}

static bool is_visited(const search *work, int room)
{
    for (const half_chain *half = work->halves; half < work->halves + 2; half++)
        for (size_t i = 0; i <= half->count; i++)
            if (half->rooms[i] == room)
                return true;
    return false;
}

/* The half whose room has fewer doorways grows, so a long corridor, or the outside, is passed
 * through without visiting all that it leads to. */
static void explore(search *work)
{
    const tw_building_index *index = &work->scene->index;
    int tips[2] = {work->halves[0].rooms[work->halves[0].count],
                   work->halves[1].rooms[work->halves[1].count]};
    tw_links joints = tw_links_between(index, tips[0], tips[1]);
    for (size_t i = 0; i < joints.count; i++)
        consider(work, joints.items[i].doorway);
    if (work->halves[0].count + work->halves[1].count + 2 > work->max_doorways)
        return;

    tw_links onward[2] = {tw_links_from(index, tips[0]), tw_links_from(index, tips[1])};
    int side = onward[1].count < onward[0].count;
    half_chain *half = &work->halves[side];
    for (const tw_link *link = onward[side].items; link < onward[side].items + onward[side].count;
         link++) {
        if (is_visited(work, link->to))
            continue;
        half->doorways[half->count] = link->doorway;
        half->rooms[++half->count] = link->to;
        explore(work);
        half->count--;
    }
}

/* The search starts from the room with the lower index, whichever end is in it, and that end is the
 * paths' anchor. So the source and the listener may change places. */
static tw_status find_doorway_paths(const tw_query *query, const int rooms[2], tw_candidates *found,
                                    tw_error *error)
{
    (void)error;
    const tw_pose *pose = &query->pose;
    size_t max_doorways = pose->source->settings.max_doorways;
    if (rooms[0] == rooms[1] || max_doorways == 0)
        return TW_OK;
    bool is_reversed = rooms[1] < rooms[0];
    search work = {pose->scene, .max_doorways = max_doorways};
    work.halves[is_reversed] = (half_chain){pose->source_at, .rooms = {rooms[0]}};
    work.halves[!is_reversed] = (half_chain){pose->listener_at, .rooms = {rooms[1]}};
    explore(&work);

    for (const chain *next = work.shortest; next < work.shortest + work.count; next++) {
        tw_path *path = tw_next_candidate(found);
        *path = (tw_path){next->order, .length_m = next->length_m,
                          .anchor = is_reversed ? next->order + 1 : 0, .weight = 1};
        for (size_t i = 0; i <= next->order + 1; i++) {
            path->nodes[i] = next->nodes[is_reversed ? next->order + 1 - i : i];
            path->nodes[i].side ^= is_reversed;
        }
    }
    return TW_OK;
}

/* Screens get no paths beside these, so the straight line loses what a leg would to each. */
static void attenuate_direct(const tw_pose *pose, tw_candidates *found, tw_paths *paths)
{
    if (found->count > 0)
        tw_screens_attenuate(pose, pose->source_at, pose->listener_at, false, &paths->direct);
}

const tw_path_finder tw_doorway_finder = {find_doorway_paths, attenuate_direct,
                                          .max_paths = LOUDEST_KEPT};
