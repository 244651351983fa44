#include "render/glide.h"

#include <math.h>

#define EPSILON_DB 0.01

double tw_glide_pole(double glide_s, double block_s)
{
    return glide_s > 0 ? exp(-block_s / glide_s) : 0;
}

tw_glides tw_glides_of(double louder_s, double quieter_s, double block_s)
{
    return (tw_glides){tw_glide_pole(louder_s, block_s), tw_glide_pole(quieter_s, block_s)};
}

double tw_glide(double value, double target, double pole, double epsilon)
{
    double remaining = (value - target) * pole;
    return fabs(remaining) < epsilon ? target : target + remaining;
}

bool tw_glide_losses(const tw_glides *glides, const double *target_db, double *loss_db, int count)
{
    bool moved = false;
    for (int i = 0; i < count; i++) {
        double pole = target_db[i] < loss_db[i] ? glides->louder_pole : glides->quieter_pole;
        moved = moved || loss_db[i] != target_db[i];
        loss_db[i] = tw_glide(loss_db[i], target_db[i], pole, EPSILON_DB);
    }
    return moved;
}
