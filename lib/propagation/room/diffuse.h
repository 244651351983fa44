/* The diffuse sound in each declared room, and what passes from one room to the next.
 *
 * The statistical theory of coupled rooms. Sabine's absorption area A sets a room's level, and
 * Eyring's formula its decay. A surface absorbs at least what it lets through, so an opening counts
 * in full. In the steady state each room loses what it gains:
 *
 *     A_j E_j = 16 pi [if the source is in j] + sum over i of (S tau)_ij E_i
 *
 * For two rooms that is L2 = L1 - R + 10 log10(S / A2). Tested in
 * tests/propagation/test_diffuse.c. */
#ifndef TW_PROPAGATION_ROOM_DIFFUSE_H
#define TW_PROPAGATION_ROOM_DIFFUSE_H

#include "base/units.h"
#include "propagation/query.h"

/* The diffuse energy of a source in a room, times the room's absorption area. */
#define TW_SOURCE_STRENGTH_M2 (16 * TW_PI)

/* Openings are part of the surface. All is finite, and only a room that is all solid has no volume.
 */
typedef struct tw_room_field {
    double volume_m3, surface_m2;
    double absorption_m2[TW_THIRDS]; /* above 0 */
    double t60_s[TW_THIRDS];         /* its own, as if nothing came back; 0 if nothing reflects */
} tw_room_field;

/* A doorway, or one solid's part of a wall. Two rooms may share several. */
typedef struct tw_coupling {
    int from, to; /* the count of rooms stands for `outside`, from which nothing comes back */
    int doorway;  /* or -1 for a wall */
    tw_tag face;  /* the leaf, or what `from` sees of the wall; both -1 where there is only air */
    tw_vec3 centre;
    double area_m2;
    double transmitting_m2[TW_THIRDS]; /* S tau, with the scale and caps of the source's model */
} tw_coupling;

typedef struct tw_couplings {
    const tw_coupling *items;
    size_t count;
} tw_couplings;

typedef struct tw_diffuse tw_diffuse;

/* Traces every room of the query's scene, which may take milliseconds for each, and then updates.
 */
tw_status tw_diffuse_create(const tw_query *query, tw_diffuse **diffuse, tw_error *error);
void tw_diffuse_destroy(tw_diffuse *diffuse);

/* The room whose field a point lies in, which is none beyond the walls, even within the box. */
tw_status tw_diffuse_room_at(tw_diffuse *diffuse, const tw_query *query, tw_vec3 point, int *room,
                             tw_error *error);

/* Evaluates all anew for the pose's doors and its source's settings. It casts and allocates
 * nothing, and the couplings keep their number, order and addresses. */
void tw_diffuse_update(tw_diffuse *diffuse, const tw_pose *pose);

/* `room` is a declared one, and not `outside`. */
const tw_room_field *tw_diffuse_room(const tw_diffuse *diffuse, int room);
tw_couplings tw_couplings_from(const tw_diffuse *diffuse, int room);

/* Fills a row for each declared room with its steady energy, relative to the direct sound at 1 m
 * from a source in `source_room`. A source that is outside excites none. */
void tw_diffuse_steady(const tw_diffuse *diffuse, int source_room, double (*energy)[TW_THIRDS]);

#endif
