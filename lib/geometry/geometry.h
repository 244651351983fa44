/* Solids in space, and where rays cross them. docs/geometry.md gives the rules, and the tests in
 * tests/geometry hold the code to them. */
#ifndef TW_GEOMETRY_GEOMETRY_H
#define TW_GEOMETRY_GEOMETRY_H

#include "base/error.h"
#include "base/vec3.h"
#include "io/mesh.h"

#include <stdbool.h>
#include <stddef.h>

/* A point this near to a surface is on it. */
#define TW_ON_SURFACE_M 1e-5

/* The builder refuses a thinner box, and a larger coordinate. */
#define TW_THINNEST_BOX_M 2e-5
#define TW_FARTHEST_M 1e8

/* The caller's own numbers for a piece of geometry, which come back on its crossings. */
typedef struct tw_tag {
    int solid, material;
} tw_tag;

typedef struct tw_bounds {
    tw_vec3 min, max;
} tw_bounds;

/* Building. A geometry never changes, and any number of threads may share it. */

typedef struct tw_geometry_builder tw_geometry_builder;
typedef struct tw_geometry tw_geometry;

/* NULL when memory runs out. */
tw_geometry_builder *tw_geometry_builder_create(void);
void tw_geometry_builder_destroy(tw_geometry_builder *builder);

/* The box is turned about its centre, counter-clockwise as seen from above. */
tw_status tw_geometry_add_box(tw_geometry_builder *builder, tw_bounds box, double yaw_rad,
                              tw_tag tag, tw_error *error);

/* `tags` has one tag for each of the mesh's materials. Neither is needed after the call. */
tw_status tw_geometry_add_mesh(tw_geometry_builder *builder, const tw_mesh *mesh,
                               const tw_tag *tags, tw_error *error);

/* Takes what was added, which may be nothing. The builder is still the caller's to destroy. */
tw_status tw_geometry_build(tw_geometry_builder *builder, tw_geometry **geometry, tw_error *error);
void tw_geometry_destroy(tw_geometry *geometry);

/* False if the geometry is empty. */
bool tw_geometry_bounds(const tw_geometry *geometry, tw_bounds *bounds);

/* Hands over the outline of everything at one height, for a plan. */
typedef void tw_segment_handler(void *user, tw_vec3 from, tw_vec3 to, tw_tag tag);
void tw_geometry_section(const tw_geometry *geometry, double z_m, tw_segment_handler *handler,
                         void *user);

/* Hands over the bounds of each box and triangle that reaches into a region, and those of each
 * upright face of a box that is turned. Only a box along the axes fills its bounds. */
typedef void tw_bounds_handler(void *user, tw_bounds bounds, bool is_filled, tw_tag tag);
void tw_geometry_within(const tw_geometry *geometry, tw_bounds region, tw_bounds_handler *handler,
                        void *user);

/* Casting. Nothing here allocates but tw_caster_create. */

enum {
    TW_MAX_RAYS = 256,       /* in one bundle */
    TW_MAX_CROSSINGS = 65536 /* of all the rays of a bundle together; more is an error */
};

enum {
    TW_CROSSING_OPEN = 1,          /* a surface with no thickness: entry and exit are the same */
    TW_CROSSING_STARTS_INSIDE = 2, /* the entry is the ray's origin */
    TW_CROSSING_ENDS_INSIDE = 4    /* the exit is the ray's end */
};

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

/* One thread's scratch, good for any geometry. Each query overwrites the last one's rays. */
typedef struct tw_caster tw_caster;

/* NULL when memory runs out. */
tw_caster *tw_caster_create(void);
void tw_caster_destroy(tw_caster *caster);

/* Casts from `origin` to each of `count` ends. `*rays` then points at `count` rays in `caster`. */
tw_status tw_geometry_cast(const tw_geometry *geometry, tw_caster *caster, tw_vec3 origin,
                           const tw_vec3 *ends, size_t count, const tw_ignored *ignored,
                           tw_ray **rays, tw_error *error);

/* Which of the points can be reached from `origin` without passing a surface. From inside a solid,
 * those are the points in the same solid. */
tw_status tw_geometry_sees(const tw_geometry *geometry, tw_caster *caster, tw_vec3 origin,
                           const tw_vec3 *points, size_t count, const tw_ignored *ignored,
                           bool *seen, tw_error *error);

/* Whether a point is inside a solid, and if so which. A point on a surface is not. */
tw_status tw_geometry_solid_at(const tw_geometry *geometry, tw_caster *caster, tw_vec3 point,
                               const tw_ignored *ignored, bool *inside, tw_tag *tag,
                               tw_error *error);

/* The shortest way to the air along a face's normal, through any solids that touch or overlap.
 * A source is lifted to tw_along(point, normal, distance_m + lift_m). */
typedef struct tw_nearest_exit {
    bool found; /* false for a point that is neither in a solid nor on one */
    tw_vec3 normal;
    double distance_m; /* 0 on the surface */
} tw_nearest_exit;

tw_status tw_geometry_nearest_exit(const tw_geometry *geometry, tw_caster *caster, tw_vec3 point,
                                   const tw_ignored *ignored, tw_nearest_exit *way,
                                   tw_error *error);

#endif
