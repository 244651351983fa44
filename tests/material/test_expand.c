#include "base/random.h"
#include "material/expand.h"
#include "support/test.h"

enum { THIRD_AT_125_HZ = 8, OCTAVES = 6, FIRST = THIRD_AT_125_HZ - 1, END = FIRST + 3 * OCTAVES };

static void expand(const double octaves_db[OCTAVES], double thirds_db[TW_THIRDS])
{
    tw_band_values values = {0};
    for (int i = 0; i < OCTAVES; i++) {
        values.value[THIRD_AT_125_HZ + 3 * i] = octaves_db[i];
        values.given[THIRD_AT_125_HZ + 3 * i] = true;
    }
    tw_expand_steps(&values, thirds_db);
    tw_expand_smooth(tw_band_values_bands(&values), thirds_db);
}

static double folded_db(const double *thirds_db, int octave)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += pow(10, -thirds_db[FIRST + 3 * octave + i] / 10);
    return -10 * log10(sum / 3);
}

static double roughness(const double *thirds_db)
{
    double sum = 0;
    for (int i = FIRST + 1; i < END - 1; i++)
        sum += pow(thirds_db[i - 1] - 2 * thirds_db[i] + thirds_db[i + 1], 2);
    return sum;
}

TEST(the_octaves_of_a_straight_line_give_the_line_back)
{
    double line_db[TW_THIRDS], octaves_db[OCTAVES], thirds_db[TW_THIRDS];
    for (int i = 0; i < TW_THIRDS; i++)
        line_db[i] = 5 + 2 * i;
    for (int i = 0; i < OCTAVES; i++)
        octaves_db[i] = folded_db(line_db, i);
    expand(octaves_db, thirds_db);
    for (int i = FIRST; i < END; i++)
        assert_near(thirds_db[i], line_db[i], 1e-4);
}

/* Far wilder than any wall: silence, near-silence and cliffs side by side. */
TEST_LOOP(any_octaves_fold_back_exactly_and_no_third_is_a_gain, batch, 4)
{
    static const double scales_db[] = {0, 0.01, 2, 40, 200};
    tw_random random = {(uint64_t)batch};
    for (int trial = 0; trial < 50; trial++) {
        double octaves_db[OCTAVES], thirds_db[TW_THIRDS];
        for (int i = 0; i < OCTAVES; i++) {
            double scale_db = scales_db[tw_random_bits(&random) % TW_COUNT(scales_db)];
            octaves_db[i] = tw_random_between(&random, 0, scale_db);
        }
        expand(octaves_db, thirds_db);
        for (int i = 0; i < OCTAVES; i++)
            assert_near(folded_db(thirds_db, i), octaves_db[i], 1e-9);
        for (int i = FIRST; i < END; i++)
            ck_assert_double_ge(thirds_db[i], 0);
    }
}

TEST_LOOP(no_nearby_curve_with_the_same_octaves_is_smoother, seed, 5)
{
    tw_random random = {(uint64_t)seed};
    double octaves_db[OCTAVES] = {40}, thirds_db[TW_THIRDS];
    for (int i = 1; i < OCTAVES; i++)
        octaves_db[i] = octaves_db[i - 1] + tw_random_between(&random, -8, 15);
    expand(octaves_db, thirds_db);

    for (int moved = 2 * FIRST; moved < 2 * END; moved++) {
        double other_db[TW_THIRDS];
        for (int i = 0; i < TW_THIRDS; i++)
            other_db[i] = thirds_db[i];
        other_db[moved / 2] += moved % 2 ? 0.01 : -0.01;
        int octave = (moved / 2 - FIRST) / 3;
        double shift_db = octaves_db[octave] - folded_db(other_db, octave);
        for (int i = 0; i < 3; i++)
            other_db[FIRST + 3 * octave + i] += shift_db;
        ck_assert_double_gt(roughness(other_db), roughness(thirds_db));
    }
}
