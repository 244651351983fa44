/* The cases of `compare wedge`, `door` and `screen`. A case is one geometry at one frequency or in
 * one band. They come from a file, or from one geometry and a sweep. */
#ifndef TW_STUDY_DIFFRACTION_EDGE_CASES_H
#define TW_STUDY_DIFFRACTION_EDGE_CASES_H

#include "base/memory.h"
#include "base/run.h"
#include "diffraction/diffraction.h"

typedef enum tw_obstacle { TW_WEDGE, TW_DOOR, TW_SCREEN } tw_obstacle;

/* A geometry is a row of numbers, in the order of a cases file's columns, and these are indices
 * into it. diffraction/shapes.h defines the coordinates.
 *
 *                0    1            2    3    4            5    6        7         8
 *     wedge      r_s  theta_s_deg  z_s  r_r  theta_r_deg  z_r  z1       z2        open_angle_deg
 *     rectangle  sx   sy           sz   rx   ry           rz   width_m  height_m
 */
enum { TW_SOURCE_AT = 0, TW_RECEIVER_AT = 3, TW_GEOMETRY_VALUES = 9 };
enum { TW_EDGE_ENDS_AT = 6, TW_OPEN_ANGLE_AT = 8 }; /* of a wedge */
enum { TW_WIDTH_AT = 6, TW_HEIGHT_AT };             /* of a door or a screen */

/* The names of those columns, ending with NULL. */
const char *const *tw_geometry_keys(tw_obstacle obstacle);

typedef struct tw_edge_case {
    const char *id;
    size_t geometry_index; /* from 0; consecutive cases of one geometry share it */
    double geometry[TW_GEOMETRY_VALUES];
    double hz; /* a band's label, or the one frequency */
    double low_hz, centre_hz, high_hz;
} tw_edge_case;

typedef struct tw_edge_cases {
    tw_obstacle obstacle;
    bool on_floor;
    double speed_m_s;
    bool in_bands;
    int swept; /* the index of the value that a sweep moves, or -1 */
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

/* A request with the built-in geometry. */
tw_edge_request tw_edge_request_default(tw_obstacle obstacle);

/* Writes a sweep of the receiver that suits a geometry, and passes through its shadow boundary. */
enum { TW_SWEEP_TEXT_SIZE = 96 };
void tw_edge_default_sweep(tw_obstacle obstacle, const double *geometry, char *sweep);

/* `cases` starts with its obstacle, floor and speed, and must be freed whether or not this
 * succeeds. Every case has then passed its shape's check. */
tw_status tw_edge_cases_make(const tw_edge_request *request, tw_run *run, tw_edge_cases *cases,
                             tw_error *error);
void tw_edge_cases_free(tw_edge_cases *cases);

/* A model's insertion loss for one case. It is uncapped, and INFINITY where the model has no
 * path. */
double tw_edge_case_loss_db(const tw_edge_cases *cases, const tw_edge_case *one,
                            const tw_diffraction *model);

/* Saves the impulse response of the Biot-Tolstoy-Medwin model as a WAV file. It fails unless all
 * the cases have one geometry. A duration of 0 means a quarter of a second past the direct sound.
 */
tw_status tw_edge_impulse_save(const tw_edge_cases *cases, int rate_hz, double duration_s,
                               const char *path, tw_run *run, tw_error *error);

#endif
