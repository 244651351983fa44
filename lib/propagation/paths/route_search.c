#include "propagation/paths/route_search.h"

#include <string.h>

/* Bends are moved one at a time until a round shortens the way by less than this. */
#define TIGHT_M 1e-9
enum { MAX_ROUNDS = 60 };

/* A way grows from both its ends. Each half lists its rooms, and the doorways between them. */
typedef struct half_way {
    size_t count;
    int doorways[TW_MAX_ORDER], rooms[TW_MAX_ORDER + 1];
} half_way;

typedef struct search {
    const tw_scene *scene;
    const tw_vec3 *ends;
    size_t most_doorways;
    half_way halves[2];
    tw_way *ways;
    size_t count;
} search;

/* A neighbour in the doorway's own plane, such as the next door of a corridor, or behind it, is
 * moved to just on the side where its room is. */
static tw_vec3 on_its_side(const tw_doorway *doorway, tw_vec3 point, int room)
{
    tw_vec3 local = tw_doorway_local(doorway, point);
    double sign = doorway->rooms[TW_AHEAD] == room ? 1 : -1;
    return (tw_vec3){local.x, sign * fmax(sign * local.y, TW_NEAR_PLANE_M),
                     local.z + doorway->height_m / 2};
}

tw_rectangle tw_way_opening(const tw_scene *scene, const tw_way *way, size_t index)
{
    const tw_doorway *doorway = &scene->doorways.items[way->doorways[index]];
    return (tw_rectangle){on_its_side(doorway, way->points[index], way->rooms[index]),
                          on_its_side(doorway, way->points[index + 2], way->rooms[index + 1]),
                          doorway->width_m, doorway->height_m, .on_floor = false};
}

static double length_m(const tw_way *way)
{
    double sum = 0;
    for (size_t i = 0; i <= way->count; i++)
        sum += tw_distance(way->points[i], way->points[i + 1]);
    return sum;
}

/* The length is convex in the bends, so moving one at a time finds its least. */
static void pull_tight(const tw_scene *scene, tw_way *way)
{
    for (int round = 0; round < (way->count == 1 ? 1 : MAX_ROUNDS); round++) {
        for (size_t i = 0; i < way->count; i++) {
            const tw_doorway *doorway = &scene->doorways.items[way->doorways[i]];
            tw_rectangle opening = tw_way_opening(scene, way, i);
            tw_vec3 bend = tw_rectangle_bend(&opening);
            way->points[i + 1] =
                tw_doorway_world(doorway, (tw_vec3){bend.x, 0, bend.z - doorway->height_m / 2});
        }
        double before_m = way->length_m;
        way->length_m = length_m(way);
        if (before_m - way->length_m < TIGHT_M)
            break;
    }
}

/* Joins the halves by a doorway, and keeps the way if it is among the shortest. */
static void consider(search *work, int joint)
{
    const half_way *first = &work->halves[0], *second = &work->halves[1];
    tw_way way = {.count = first->count + 1 + second->count};
    double slack_m = 0;
    for (size_t i = 0; i <= way.count; i++)
        way.rooms[i] = i <= first->count ? first->rooms[i] : second->rooms[way.count - i];
    for (size_t i = 0; i < way.count; i++) {
        way.doorways[i] = i < first->count    ? first->doorways[i]
                          : i == first->count ? joint
                                              : second->doorways[way.count - 1 - i];
        const tw_doorway *doorway = &work->scene->doorways.items[way.doorways[i]];
        way.points[i + 1] = doorway->centre;
        slack_m += hypot(doorway->width_m, doorway->height_m);
    }
    way.points[0] = work->ends[0];
    way.points[way.count + 1] = work->ends[1];
    way.length_m = length_m(&way);
    if (work->count == TW_TIGHT_WAYS &&
        way.length_m - slack_m >= work->ways[TW_TIGHT_WAYS - 1].length_m)
        return;

    pull_tight(work->scene, &way);
    size_t at = work->count;
    while (at > 0 && work->ways[at - 1].length_m > way.length_m)
        at--;
    if (at == TW_TIGHT_WAYS)
        return;
    work->count += work->count < TW_TIGHT_WAYS;
    memmove(&work->ways[at + 1], &work->ways[at], (work->count - 1 - at) * sizeof way);
    work->ways[at] = way;
}

static bool is_visited(const search *work, int room)
{
    for (const half_way *half = work->halves; half < work->halves + 2; half++)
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
    if (work->halves[0].count + work->halves[1].count + 2 > work->most_doorways)
        return;

    tw_links onward[2] = {tw_links_from(index, tips[0]), tw_links_from(index, tips[1])};
    int side = onward[1].count < onward[0].count;
    half_way *half = &work->halves[side];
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

size_t tw_find_ways(const tw_scene *scene, const int rooms[2], const tw_vec3 ends[2],
                    size_t most_doorways, tw_way *ways)
{
    search work = {scene, ends, most_doorways, {{.rooms = {rooms[0]}}, {.rooms = {rooms[1]}}},
                   ways,  0};
    if (most_doorways > 0)
        explore(&work);
    return work.count;
}
