/* Cuts a rectangle into tiles that no outline's edge runs through, as a k-d tree does.
 *
 * Ours. One line through the middle of each tile then samples a slit or a small pane by its true
 * area, where an even lattice would miss it or weigh it as a whole square. Tested in
 * tests/propagation/test_diffuse.c. */
#ifndef TW_PROPAGATION_ROOM_TILES_H
#define TW_PROPAGATION_ROOM_TILES_H

#include "base/error.h"

#include <stddef.h>

typedef struct tw_tile {
    double min[2], max[2];
} tw_tile;

typedef tw_status tw_tile_handler(void *user, tw_tile tile, tw_error *error);

/* There are at least so many tiles a side. Where outlines crowd, as a detailed mesh's do, small
 * tiles are left uncut. The outlines are reordered. */
tw_status tw_cut_into_tiles(tw_tile whole, int min_per_side, tw_tile *outlines, size_t count,
                            tw_tile_handler *handler, void *user, tw_error *error);

#endif
