#include "render/glide.h"

#include <math.h>

#define NEAR_DB 0.01

static double kept(double glide_s, double block_s)
{
    return glide_s > 0 ? exp(-block_s / glide_s) : 0;
}

tw_glides tw_glides_of(double louder_s, double quieter_s, double block_s)
{
    return (tw_glides){kept(louder_s, block_s), kept(quieter_s, block_s)};
}

double tw_glide(double value, double target, double keep, double near)
{
    double left = (value - target) * keep;
    return fabs(left) < near ? target : target + left;
}

bool tw_glide_losses(const tw_glides *glides, const double *target_db, double *loss_db, int count)
{
    bool moved = false;
    for (int i = 0; i < count; i++) {
        double keep = target_db[i] < loss_db[i] ? glides->louder_keep : glides->quieter_keep;
        moved = moved || loss_db[i] != target_db[i];
        loss_db[i] = tw_glide(loss_db[i], target_db[i], keep, NEAR_DB);
    }
    return moved;
}
