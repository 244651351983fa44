#include "support/test.h"

#include "base/random.h"
#include "dsp/fir.h"
#include "support/response.h"

enum { AT_50_HZ = 4, AT_100_HZ = 7, AT_5_KHZ = 24, AT_10_KHZ = 27, OCTAVES = 6 };

static const double rates_hz[] = {44100, 48000, 96000, 8000, 22050, 384000};
enum { USUAL_RATES = 3 };

typedef struct outcome {
    double loss_db[TW_THIRDS];     /* by FFT */
    double reported_db[TW_THIRDS]; /* the designer's own account of its error */
} outcome;

static outcome design(double rate_hz, const double *target_db)
{
    tw_fir_designer *designer = tw_fir_designer_create(rate_hz);
    ck_assert_ptr_nonnull(designer);
    tw_fir fir = tw_fir_design(designer, target_db);
    ck_assert_ptr_nonnull(fir.taps);

    outcome result;
    response_losses(fir.taps, tw_fir_tap_count(rate_hz), rate_hz, tw_bands_all(TW_BANDS_THIRD),
                    result.loss_db);
    for (int i = 0; i < TW_THIRDS; i++) {
        result.loss_db[i] -= 20 * log10(fir.gain);
        result.reported_db[i] = fir.error_db[i];
    }
    tw_fir_designer_destroy(designer);
    return result;
}

static void assert_meets(double rate_hz, const double *target_db, int first, int last,
                         double tolerance_db)
{
    outcome result = design(rate_hz, target_db);
    for (int i = first; i <= last; i++)
        if (tw_band_high_hz(tw_bands_all(TW_BANDS_THIRD), i) < rate_hz / 2)
            assert_near(result.loss_db[i], target_db[i], tolerance_db);
}

TEST_LOOP(the_nrc_walls_are_met_in_every_third, index, TW_COUNT(rates_hz) * NRC_WALLS)
{
    double wall_db[TW_THIRDS], rate_hz = rates_hz[index / NRC_WALLS];
    nrc_wall_losses(index % NRC_WALLS, wall_db);
    assert_meets(rate_hz, wall_db, AT_100_HZ, AT_5_KHZ, 0.003);
    assert_meets(rate_hz, wall_db, AT_50_HZ, AT_10_KHZ, 0.015);
}

static double octave_loss_db(const double *thirds_db, int octave)
{
    const double *db = &thirds_db[AT_100_HZ + 3 * octave];
    return -10 * log10((tw_tau(db[0]) + tw_tau(db[1]) + tw_tau(db[2])) / 3);
}

/* Straight lines between the octaves' centres, and 6 dB for one octave beyond them. */
static void join_octaves(const double *centre_db, double *thirds_db)
{
    for (int i = 0; i < TW_THIRDS; i++) {
        double at = (i - AT_100_HZ - 1) / 3.0, inside = tw_clamp(at, 0, OCTAVES - 1);
        int below = (int)fmin(inside, OCTAVES - 2);
        thirds_db[i] = centre_db[below] +
                       (inside - below) * (centre_db[below + 1] - centre_db[below]) +
                       6 * tw_clamp(at - inside, -1, 1);
    }
}

static void random_placard(tw_random *random, double *placard_db, double *thirds_db)
{
    double centre_db[OCTAVES];
    placard_db[0] = tw_random_between(random, 10, 80);
    for (int i = 1; i < OCTAVES; i++)
        placard_db[i] = tw_clamp(placard_db[i - 1] + tw_random_between(random, -8, 15), 10, 80);
    for (int i = 0; i < OCTAVES; i++)
        centre_db[i] = placard_db[i];
    for (int round = 0; round < 40; round++) {
        join_octaves(centre_db, thirds_db);
        for (int i = 0; i < OCTAVES; i++)
            centre_db[i] += placard_db[i] - octave_loss_db(thirds_db, i);
    }
}

TEST_LOOP(seventy_random_placards_are_met_in_every_octave, rate, USUAL_RATES)
{
    tw_random random = {(uint64_t)rate};
    for (int placard = 0; placard < 70; placard++) {
        double placard_db[OCTAVES], thirds_db[TW_THIRDS];
        random_placard(&random, placard_db, thirds_db);
        outcome result = design(rates_hz[rate], thirds_db);
        for (int i = 0; i < OCTAVES; i++)
            assert_near(octave_loss_db(result.loss_db, i), placard_db[i], 0.003);
    }
}

TEST_LOOP(a_tilt_of_100_db_is_met_at_any_level, index, 4)
{
    const double start_db[] = {150, 250, 800, -20}, tilt_db[] = {100, -100, 100, 100};
    double target_db[TW_THIRDS];
    for (int i = 0; i < TW_THIRDS; i++)
        target_db[i] = start_db[index] + tilt_db[index] * tw_clamp((i - AT_100_HZ) / 17.0, 0, 1);
    assert_meets(48000, target_db, AT_50_HZ, AT_10_KHZ, 0.01);
}

TEST_LOOP(two_stud_walls_in_series_are_met, wall, NRC_WALLS)
{
    double target_db[TW_THIRDS];
    nrc_wall_losses(wall, target_db);
    for (int i = 0; i < TW_THIRDS; i++)
        target_db[i] *= 2;
    assert_meets(48000, target_db, AT_100_HZ, AT_5_KHZ, 0.015);
}

static void jagged(int seed, double reach_db, double *target_db)
{
    tw_random random = {(uint64_t)seed};
    for (int i = 0; i < TW_THIRDS; i++)
        target_db[i] = 40 + tw_random_between(&random, -reach_db, reach_db);
}

TEST_LOOP(thirds_that_jump_by_12_db_are_met, seed, 10)
{
    double target_db[TW_THIRDS];
    jagged(seed, 6, target_db);
    assert_meets(48000, target_db, AT_100_HZ, AT_5_KHZ, 0.015);
}

TEST_LOOP(what_cannot_be_met_is_reported_truly, seed, 10)
{
    double target_db[TW_THIRDS];
    jagged(seed, 40, target_db);
    outcome result = design(48000, target_db);
    for (int i = AT_100_HZ; i <= AT_5_KHZ; i++) {
        double error_db = result.loss_db[i] - target_db[i];
        assert_near(result.reported_db[i], error_db, 0.05 + 0.1 * fabs(error_db));
    }
}

TEST(a_silent_band_is_held_at_the_range_and_spares_the_rest)
{
    enum { HOLE = 17 };
    double target_db[TW_THIRDS] = {[HOLE] = TW_MAX_LOSS_DB};
    outcome result = design(48000, target_db);
    assert_near(result.loss_db[HOLE], TW_FIR_RANGE_DB, 3);
    assert_near(result.reported_db[HOLE], TW_FIR_RANGE_DB - TW_MAX_LOSS_DB, 3);
    for (int i = AT_100_HZ; i <= AT_5_KHZ; i++)
        if (i != HOLE)
            assert_near(result.loss_db[i], 0, 0.1);
}

TEST(a_spectrum_that_is_flat_below_nyquist_needs_only_a_gain)
{
    double target_db[TW_THIRDS];
    for (int i = 0; i < TW_THIRDS; i++)
        target_db[i] = i < AT_5_KHZ ? 20 : 0;
    tw_fir_designer *designer = tw_fir_designer_create(8000);
    tw_fir fir = tw_fir_design(designer, target_db);
    ck_assert_ptr_null(fir.taps);
    assert_near(fir.gain, 0.1, 1e-12);
    tw_fir_designer_destroy(designer);
}

/* By Jensen's formula, ln|h[0]| is the mean of ln|H| only if no zero lies outside the circle. */
TEST(the_phase_is_minimum)
{
    enum { POINTS = 500 };
    double wall_db[TW_THIRDS], mean = 0;
    nrc_wall_losses(NRC_INSULATED, wall_db);
    tw_fir_designer *designer = tw_fir_designer_create(8000);
    tw_fir fir = tw_fir_design(designer, wall_db);
    for (int i = 0; i < POINTS; i++)
        mean += log(cabs(response_at(fir.taps, tw_fir_tap_count(8000), (i + 0.5) / POINTS / 2)));
    assert_near(log((double)fir.taps[0]), mean / POINTS, 1e-3);
    tw_fir_designer_destroy(designer);
}
