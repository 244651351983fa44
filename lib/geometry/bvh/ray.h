/* Rays, and what they report of the solids that they cross. */
#ifndef TW_GEOMETRY_BVH_RAY_H
#define TW_GEOMETRY_BVH_RAY_H

#include "base/vec3.h"

#include <stdbool.h>
#include <stddef.h>

/* A point this near to a surface is on it. */
#define TW_ON_SURFACE_M 1e-5

/* The caller's own numbers for a piece of geometry, which come back on its crossings. */
typedef struct tw_tag {
    int solid, material;
} tw_tag;

enum {
    TW_MAX_RAYS = 256,       /* in one bundle */
    TW_MAX_CROSSINGS = 65536 /* of all the rays of a bundle together; more is an error */
};

enum {
    TW_CROSSING_OPEN = 1,          /* a surface with no thickness: entry and exit are the same */
    TW_CROSSING_STARTS_INSIDE = 2, /* the entry is the ray's origin */
    TW_CROSSING_ENDS_INSIDE = 4    /* the exit is the ray's end */
};

/* The interval of a ray that lies in one solid.
 *
 *                    entry_normal <--|#######|--> exit_normal
 *   origin o-------------------------+#######+----------------> end
 *          0                    entry_m     exit_m        length_m
 */
typedef struct tw_crossing {
    tw_tag tag;
    unsigned flags;
    double entry_m, exit_m; /* from the ray's origin */
    /* Unit vectors out of the solid: against the ray at the entry, and with it at the exit. An end
     * that is inside takes the opposite of the other's; if both are, they lie along the ray. */
    tw_vec3 entry_normal, exit_normal;
} tw_crossing;

typedef struct tw_ray {
    tw_vec3 direction; /* a unit vector; zero for a ray of no length, which crosses nothing */
    double length_m;
    size_t count;
    tw_crossing *crossings; /* in order of entry; the caller may edit them, and lower `count` */
} tw_ray;

/* Solids to pass through, by their tags' `solid`. Wherever one is taken, NULL ignores none. */
typedef struct tw_ignored {
    const int *solids; /* in rising order */
    size_t count;
} tw_ignored;

/* A binary search. */
static inline bool tw_is_ignored(const tw_ignored *ignored, int solid)
{
    size_t low = 0, high = ignored ? ignored->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ignored->solids[middle] == solid)
            return true;
        if (ignored->solids[middle] < solid)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

#endif
