/* Diffraction round a sequence of edges, each of any angle, length and direction.
 *
 *                 edge 0        edge 1
 *       S o--------->o----------->o---------->o R          order = 2
 *            leg 0  /#\   leg 1  |#|  leg 2
 *
 * Each edge is a wedge of the uniform theory of diffraction (UTD; Kouyoumjian and Pathak, 1974).
 * Three things are added to it, so that a sum of paths is continuous wherever one cuts off another:
 *
 *   Reach   An edge's Fresnel zone is set by the whole path, and only a neighbour that bends more
 *           shortens it. This extends Pierce's (1974) double edge to any order.
 *   Ends    A finite edge carries only its share of the Fresnel zone, and its ends send waves.
 *   Faces   No reflection is part of the sum, so the terms that would meet one fade out there.
 *
 * A path that passes an edge on its lit side has a pressure too, of the opposite sign. Faces are
 * rigid, and time goes as exp(+jwt). Tested in tests/diffraction/test_chain.c. */
#ifndef TW_DIFFRACTION_CHAIN_H
#define TW_DIFFRACTION_CHAIN_H

#include "geometry/edges/edge.h"

#include <complex.h>

/* CMPLX, which not every compiler has. */
static inline double complex tw_complex(double real, double imaginary)
{
    union {
        double parts[2];
        double complex whole;
    } number = {{real, imaginary}};
    return number.whole;
}

enum { TW_MAX_CHAIN = 12 };

/* Paths are ranked at 250 Hz. */
#define TW_RANK_WAVENUMBER 4.6

typedef struct tw_bend {
    const tw_edge *edge;
    tw_vec3 step; /* off the plate, if the leg before it runs along one: see tw_step_to_face */
    double z_m;   /* of the apex; any start will do, but a near one is quicker */

    /* The rest is set by tw_chain_relax. */
    int sense;            /* 1 if the angle round the edge grows along the path, or else -1 */
    int corners[2];       /* at which it arrives and leaves */
    double angles[2];     /* towards the points before and after */
    double fresnel;       /* 2 v sin^2(beta), for the reach v and the angle beta to the edge */
    double to_ends[2];    /* signed; its square times k is the phase that each end adds */
    double faces_weight;  /* on the two terms of the faces' reflections */
    double weight;        /* on the whole bend */
    double rank_before;   /* the product of the earlier bends' factors */
    bool crosses_opening; /* the leg before it runs from one knife edge to another that faces it */
} tw_bend;

typedef struct tw_edge_chain {
    tw_vec3 ends[2];
    int order;
    tw_bend bends[TW_MAX_CHAIN];

    /* The rest is set by tw_chain_relax. */
    double length_m;
    bool is_in_air; /* no leg starts behind the faces of its edge */
    /* A smooth estimate of the amplitude, relative to free field at 1 m, in which an edge on its
     * shadow boundary counts 1. So two paths that hand over there fade out together. */
    double rank;
} tw_edge_chain;

/* Pulls the path taut, by Fermat's principle, and finds all that does not depend on frequency. */
void tw_chain_relax(tw_edge_chain *chain);

/* Where a bend arrives (0) or leaves (1), lifted off its edge. */
static inline tw_vec3 tw_bend_point(const tw_bend *bend, int which)
{
    return tw_edge_lifted(bend->edge, bend->corners[which], bend->z_m);
}

/* The pressure for each of the wavenumbers, whose square roots are given. It is relative to free
 * field over the path's own length. */
void tw_chain_pressure(const tw_edge_chain *chain, const double *root_wavenumbers, int count,
                       double complex *pressure);

#endif
