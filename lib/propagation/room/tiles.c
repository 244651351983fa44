#include "propagation/room/tiles.h"

#include <math.h>
#include <stdbool.h>

enum { CROWD = 16 };

/* The share of the whole below which a tile with a crowd of outlines is left uncut. */
#define SMALL_SHARE 1e-4

/* Edges that are closer than this are one. */
#define NARROWEST_M 1e-4

typedef struct tiling {
    tw_tile whole;
    int min_per_side;
    tw_tile *outlines;
    tw_tile_handler *handler;
    void *user;
} tiling;

typedef struct cut {
    int axis; /* or -1 for none */
    double at;
} cut;

static double side(tw_tile tile, int axis)
{
    return tile.max[axis] - tile.min[axis];
}

static bool is_within(tw_tile tile, int axis, double at)
{
    return at > tile.min[axis] + NARROWEST_M && at < tile.max[axis] - NARROWEST_M;
}

static bool has_edge_in(tw_tile outline, tw_tile tile)
{
    bool has_edge = false;
    for (int axis = 0; axis < 2; axis++) {
        if (outline.max[axis] <= tile.min[axis] + NARROWEST_M ||
            outline.min[axis] >= tile.max[axis] - NARROWEST_M)
            return false;
        has_edge |=
            is_within(tile, axis, outline.min[axis]) || is_within(tile, axis, outline.max[axis]);
    }
    return has_edge;
}

/* Moves those with an edge in the tile to the front, and counts them. */
static size_t partition(tw_tile *outlines, size_t count, tw_tile tile)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        tw_tile outline = outlines[i];
        if (has_edge_in(outline, tile)) {
            outlines[i] = outlines[kept];
            outlines[kept++] = outline;
        }
    }
    return kept;
}

/* The edge that leaves the widest margin to the tile's own. */
static cut middlemost_edge(const tw_tile *outlines, size_t count, tw_tile tile)
{
    cut best = {-1, 0};
    double widest_m = 0;
    for (size_t i = 0; i < count; i++) {
        for (int edge = 0; edge < 4; edge++) {
            int axis = edge / 2;
            double at = edge % 2 ? outlines[i].max[axis] : outlines[i].min[axis];
            double margin_m = fmin(at - tile.min[axis], tile.max[axis] - at);
            if (margin_m > widest_m) {
                widest_m = margin_m;
                best = (cut){axis, at};
            }
        }
    }
    return best;
}

static cut choose_cut(const tiling *job, size_t count, tw_tile tile)
{
    double shares[2] = {side(tile, 0) / side(job->whole, 0), side(tile, 1) / side(job->whole, 1)};
    if (count > 0 && (count <= CROWD || shares[0] * shares[1] > SMALL_SHARE))
        return middlemost_edge(job->outlines, count, tile);
    int axis = shares[1] > shares[0];
    return (cut){shares[axis] * job->min_per_side > 1 ? axis : -1,
                 (tile.min[axis] + tile.max[axis]) / 2};
}

static tw_status divide(const tiling *job, tw_tile tile, size_t count, tw_error *error)
{
    count = partition(job->outlines, count, tile);
    cut line = choose_cut(job, count, tile);
    if (line.axis < 0 || !is_within(tile, line.axis, line.at))
        return job->handler(job->user, tile, error);
    tw_tile low = tile, high = tile;
    low.max[line.axis] = high.min[line.axis] = line.at;
    TW_TRY(divide(job, low, count, error));
    return divide(job, high, count, error);
}

tw_status tw_cut_into_tiles(tw_tile whole, int min_per_side, tw_tile *outlines, size_t count,
                            tw_tile_handler *handler, void *user, tw_error *error)
{
    return divide(&(tiling){whole, min_per_side, outlines, handler, user}, whole, count, error);
}
