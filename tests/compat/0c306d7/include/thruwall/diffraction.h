/* The loss of sound that bends round edges, as `thruwall compare` gives it. */
#ifndef THRUWALL_DIFFRACTION_H
#define THRUWALL_DIFFRACTION_H

#include <thruwall/bands.h>

#include <math.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tw_edge_shape {
    TW_SHAPE_WEDGE = 0,
    TW_SHAPE_OPENING = 1, /* a rectangle in an endless wall */
    TW_SHAPE_SCREEN = 2   /* a solid rectangle */
} tw_edge_shape;

typedef struct tw_diffraction_options {
    size_t size;
    const char *model; /* "ka", "utd", "btm" or "steam" */
    tw_edge_shape shape;
    tw_band_set bands;
    bool is_on_floor;          /* a screen stands on a rigid floor at z = 0 */
    double speed_of_sound_m_s; /* from 10 to 10000 */
    /* For a wedge, r, theta in degrees and z round its edge. Otherwise x, y and z, on either side
     * of the plane y = 0. They have no usable default. */
    double source[3], receiver[3];
    double open_angle_deg, edge_from_m, edge_to_m; /* of a wedge; the ends may be infinite */
    double width_m, height_m; /* of a rectangle, centred on x = 0 and upwards from z = 0 */
} tw_diffraction_options;

static inline tw_diffraction_options tw_diffraction_defaults(void)
{
    tw_diffraction_options options = {
        sizeof options, "btm", TW_SHAPE_OPENING, TW_IN_OCTAVES, false, 343, {0, 0, 0},
        {0, 0, 0},      360,   -HUGE_VAL,        HUGE_VAL,      0.9,   2.1};
    return options;
}

/* Where a model has no path the loss is 1000 dB. Any thread may call it.
 *
 * TW_BAD_INPUT: an unknown model or shape, a size, angle or point that the shape cannot have, or a
 * `count` other than tw_band_count(options->bands). */
TW_API tw_status tw_diffraction_loss(const tw_diffraction_options *options, double *loss_db,
                                     size_t count, tw_error *error);

#ifdef __cplusplus
}
#endif

#endif
