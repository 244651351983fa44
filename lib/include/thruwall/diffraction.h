/* The loss of sound that bends round edges, as `thruwall compare` gives it. */
#ifndef THRUWALL_DIFFRACTION_H
#define THRUWALL_DIFFRACTION_H

#include <thruwall/bands.h>

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tw_edge_shape { TW_SHAPE_WEDGE, TW_SHAPE_OPENING, TW_SHAPE_SCREEN } tw_edge_shape;

typedef struct tw_diffraction_options {
    size_t size;
    const char *model; /* "ka", "utd", "btm" or "steam" */
    tw_edge_shape shape;
    tw_band_set bands;
    double speed_m_s;
    /* For a wedge, r, theta in degrees and z round its edge. Otherwise x, y and z, on either side
     * of the plane y = 0. */
    double source[3], receiver[3];
    double open_angle_deg, edge_from_m, edge_to_m; /* of a wedge; the ends may be infinite */
    double width_m, height_m; /* of a rectangle, centred on x = 0 and upwards from z = 0 */
    int on_floor;             /* a screen stands on a rigid floor at z = 0 */
} tw_diffraction_options;

static inline tw_diffraction_options tw_diffraction_defaults(void)
{
    tw_diffraction_options options = {sizeof options,
                                      "btm",
                                      TW_SHAPE_OPENING,
                                      TW_IN_OCTAVES,
                                      343,
                                      {0, 0, 0},
                                      {0, 0, 0},
                                      360,
                                      -INFINITY,
                                      INFINITY,
                                      0.9,
                                      2.1,
                                      0};
    return options;
}

/* `count` must be the band set's own. Where a model has no path the loss is 1000 dB. */
TW_API tw_status tw_diffraction_loss(const tw_diffraction_options *options, double *loss_db,
                                     size_t count, tw_error *error);

#ifdef __cplusplus
}
#endif

#endif
