#include "diffraction/energy.h"

void tw_energy_screen(const tw_rectangle *screen, tw_side_tau *model, const tw_frequencies *at,
                      double *tau)
{
    tw_rectangle images[2];
    size_t count = tw_screen_images(screen, images);
    double direct_m = tw_distance(screen->source, screen->receiver);
    for (int band = 0; band < at->count; band++)
        tau[band] = 0;
    for (const tw_rectangle *image = images; image < images + count; image++) {
        double round_sides[TW_COUNT(at->centre_hz)] = {0}, round_one[TW_COUNT(at->centre_hz)];
        for (tw_side side = 0; side < TW_SIDES; side++) {
            if (image->is_closed[side])
                continue;
            model(image, side, at, round_one);
            for (int band = 0; band < at->count; band++)
                round_sides[band] += round_one[band];
        }
        double spreading = direct_m / tw_distance(image->source, image->receiver);
        for (int band = 0; band < at->count; band++)
            tau[band] += fmin(round_sides[band], 1) * spreading * spreading;
    }
}
