/* A path: sound that bends on its way from the source to the listener, through the apertures of
 * doorways (portals) or round the edges of screens.
 *
 *     nodes[0]        nodes[1]      nodes[2]        nodes[3]
 *     source  o---------->|           |
 *                  leg 0  o---------->o  leg 2
 *                         |   leg 1   |---------->o  listener          order = 2
 *
 * A finder (finders.h) gives a path its geometry, the evaluator here gives it its transmission, and
 * the combiner (combine.h) adds the paths to the sound that comes straight through the walls.
 * docs/pipeline.md follows a query through all three. */
#ifndef TW_PROPAGATION_PATHS_PATH_H
#define TW_PROPAGATION_PATHS_PATH_H

#include "propagation/query.h"

#include <complex.h>

typedef enum tw_path_node_kind {
    TW_PATH_END,
    TW_PATH_APERTURE,
    TW_PATH_SCREEN_EDGE,
    TW_PATH_EDGE /* of any solid; a path that wraps round a thick one may have two nodes on it */
} tw_path_node_kind;

typedef struct tw_path_node {
    tw_path_node_kind kind;
    int feature; /* the index of an aperture's doorway, of a screen, or in the scene's edges */
    int side; /* TW_BEHIND or TW_AHEAD, from which sound enters the doorway; the edge's tw_side */
    tw_vec3 point; /* below the ground, if there is one, for a path that it mirrors */
    int solid;     /* that a TW_PATH_EDGE belongs to */
} tw_path_node;

/* The bands of a path's `bounds`. */
enum { TW_LOW_BOUND_THIRD = TW_AT_125_HZ, TW_HIGH_BOUND_THIRD = TW_AT_4000_HZ };

enum { TW_OCTAVES = 10 }; /* those of tw_bands_all */

struct tw_path {
    size_t order; /* the number of bends */
    tw_path_node nodes[TW_MAX_ORDER + 2];
    double length_m;
    /* The path is evaluated outwards from this node. The finder picks one that does not depend on
     * which end is the source, so that the result is reciprocal even where a ray grazes a seam. */
    size_t anchor;
    /* A factor on amplitude, which is negative for inverted polarity. It is kept apart from the
     * spectrum so that a voice can glide it through 0, where the polarity changes. */
    double weight;
    /* The finder's upper estimates of its energy in the lowest and the highest band that is judged,
     * by which the quietest are never evaluated. INFINITY if it has none. */
    double bounds[2];
    /* In the model's bands, relative to free field and without `weight`. Evaluating gives the bends
     * alone in the first two. The finder balances those, and then `transmission` takes in `legs`.
     */
    tw_spectrum transmission;
    tw_spectrum uncapped; /* the same without `doorway_cap_db` */
    tw_spectrum legs;
    /* Only of the edge finder's paths, whose order may be 0: the pressure at each octave's centre,
     * relative to free field and without the phase of the path's delay. */
    double complex pressure[TW_OCTAVES];
};

/* Of a path's nodes, from the source's to the listener's. */
double tw_polyline_length_m(const tw_path_node *nodes, size_t order);

/* The evaluator: the source's diffraction model at each bend, and a ray along each leg. */
tw_status tw_path_evaluate(const tw_query *query, tw_path *path, tw_error *error);

/* The factor on amplitude that refers the product of the bends' losses to the straight line. */
double tw_path_spreading(const tw_path *path);

/* The energy that a path carries, with its weight; and the mean of that at 500-1000 Hz. */
tw_spectrum tw_path_energy(const tw_path *path);
double tw_path_loudness(const tw_path *path);

/* The unit vector from the listener towards the last bend. */
tw_vec3 tw_path_direction(const tw_path *path);

/* The path as an arrival of its own, beside the direct one. */
tw_arrival tw_path_arrival(const tw_pose *pose, const tw_path *path, const tw_arrival *direct);

#endif
