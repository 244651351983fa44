/* One-pole glides, taken a block at a time. */
#ifndef TW_RENDER_GLIDE_H
#define TW_RENDER_GLIDE_H

#include <stdbool.h>

/* A glide of a gain on amplitude ends this near its target. */
#define TW_NEAR_GAIN 1e-6

/* The share of a glide that is left after a block. */
typedef struct tw_glides {
    double louder_keep, quieter_keep;
} tw_glides;

/* From time constants; 0 means no glide. */
tw_glides tw_glides_of(double louder_s, double quieter_s, double block_s);

/* It ends when it is within `near` of its target. */
double tw_glide(double value, double target, double keep, double near);

/* Yields false if every loss was at its target already. */
bool tw_glide_losses(const tw_glides *glides, const double *target_db, double *loss_db, int count);

#endif
