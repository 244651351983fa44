/* Glides: one-pole smoothing of a parameter, once a block. A loss has one time constant towards
 * louder and another towards quieter, like a compressor's attack and release. */
#ifndef TW_RENDER_GLIDE_H
#define TW_RENDER_GLIDE_H

#include <stdbool.h>

/* A glide of a gain on amplitude ends this near its target. */
#define TW_GAIN_EPSILON 1e-6

/* Each pole is the fraction of the distance to the target that is left after a block. */
typedef struct tw_glides {
    double louder_pole, quieter_pole;
} tw_glides;

/* From time constants; 0 means no glide. */
double tw_glide_pole(double glide_s, double block_s);
tw_glides tw_glides_of(double louder_s, double quieter_s, double block_s);

/* One block's step. The value snaps to its target once it is within `epsilon`. */
double tw_glide(double value, double target, double pole, double epsilon);

/* Returns false if every loss was at its target already. */
bool tw_glide_losses(const tw_glides *glides, const double *target_db, double *loss_db, int count);

#endif
