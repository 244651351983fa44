/* The cases of `compare wedge`, `door` and `screen`: from a file, or from one geometry and a sweep.
 */
#ifndef TW_STUDY_DIFFRACTION_EDGE_CASES_H
#define TW_STUDY_DIFFRACTION_EDGE_CASES_H

#include "base/memory.h"
#include "base/run.h"
#include "diffraction/components.h"
#include "diffraction/diffraction.h"

typedef enum tw_obstacle { TW_WEDGE, TW_DOOR, TW_SCREEN } tw_obstacle;

/* A geometry is a row of numbers under a cases file's headings. Both kinds begin with the three of
 * the source and the three of the receiver. */
enum { TW_SOURCE_AT = 0, TW_RECEIVER_AT = 3, TW_GEOMETRY_VALUES = 9 };
enum { TW_EDGE_ENDS_AT = 6, TW_OPEN_ANGLE_AT = 8 }; /* of a wedge */
enum { TW_WIDTH_AT = 6, TW_HEIGHT_AT };             /* of a door or a screen */

/* Ends with NULL. */
const char *const *tw_geometry_keys(tw_obstacle obstacle);

typedef struct tw_edge_case {
    const char *id;
    size_t place; /* cases of one geometry share it, and it counts from 0 */
    double geometry[TW_GEOMETRY_VALUES];
    double hz; /* a band's label, or the one frequency */
    double low_hz, centre_hz, high_hz;
} tw_edge_case;

typedef struct tw_edge_cases {
    tw_obstacle obstacle;
    bool on_floor;
    double speed_m_s;
    bool in_bands;
    int swept; /* the place in the geometry that a sweep moves, or -1 */
    TW_ARRAY(tw_edge_case) list;
    tw_arena arena;
} tw_edge_cases;

typedef struct tw_edge_request {
    double geometry[TW_GEOMETRY_VALUES]; /* a file's own columns win */
    const char *path;                    /* of a cases file, or NULL */
    const char *sweep;                   /* KEY=A:B:STEP, f_hz=A:B, or NULL */
    double hz;                           /* one frequency, or 0 for the bands */
    tw_bands bands;
} tw_edge_request;

/* With the built-in geometry. */
tw_edge_request tw_edge_request_usual(tw_obstacle obstacle);

/* Writes a sweep of the receiver that suits a geometry, and passes through its shadow boundary. */
enum { TW_WALK_LENGTH = 96 };
void tw_edge_usual_walk(tw_obstacle obstacle, const double *geometry, char *sweep);

/* `cases` starts with its obstacle, floor and speed, and must be freed whether or not this
 * succeeds. Every case has then passed its shape's check. */
tw_status tw_edge_cases_make(const tw_edge_request *request, tw_run *run, tw_edge_cases *cases,
                             tw_error *error);
void tw_edge_cases_free(tw_edge_cases *cases);

/* Uncapped, and INFINITY where the model has no path. */
double tw_edge_case_loss_db(const tw_edge_cases *cases, const tw_edge_case *one,
                            const tw_diffraction *model);

void tw_edge_case_paths(const tw_edge_cases *cases, const tw_edge_case *one, tw_components *paths);

#endif
