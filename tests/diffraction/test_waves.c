#include "support/test.h"

#include "base/units.h"
#include "diffraction/btm.h"

static const tw_rectangle screens[] = {
    {{0.2, -2, 1.2}, {0.5, 2, 1.6}, 2, 2, .on_floor = true},
    {{3, -9, 1.5}, {-4, 20, 4}, 30, 5, .on_floor = true},
    {{0, -1, 0.1}, {0.2, 1, 0.1}, 0.3, 0.3, .on_floor = false},
};

TEST_LOOP(a_bands_mean_is_that_of_many_single_frequencies, i, TW_COUNT(screens))
{
    enum { STEPS = 1500 };
    tw_frequencies at = tw_frequencies_of(tw_bands_usual(TW_BANDS_THREE), 343);
    tw_components components;
    double tau[TW_MAX_BANDS];
    tw_components_of_screen(&screens[i], &components);
    tw_wave_tau(&components, tw_btm_waves, &at, tau);
    for (int band = 0; band < at.count; band++) {
        double mean = 0;
        for (int step = 0; step < STEPS; step++) {
            double hz =
                at.low_hz[band] * pow(at.high_hz[band] / at.low_hz[band], (step + 0.5) / STEPS);
            mean +=
                pow(cabs(tw_pressure(&components, tw_btm_waves, 2 * TW_PI * hz / 343)), 2) / STEPS;
        }
        assert_near(tw_loss_db(tau[band]), tw_loss_db(mean), 0.005);
    }
}
