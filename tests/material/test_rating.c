#include "material/rating.h"

#include "base/text.h"
#include "base/units.h"
#include "support/csv.h"
#include "support/test.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { REFERENCE_ROWS = 19, HZ_50 = 4, HZ_100 = 7, HZ_500 = 14, HZ_5000 = 24, HZ_6300 = 25 };

static csv reference(void)
{
    csv table = csv_of(read_file(source_path("reference/ratings.csv"), NULL));
    ck_assert_uint_eq(table.rows, REFERENCE_ROWS);
    return table;
}

static tw_rating_curve curve_of(csv table, size_t row)
{
    tw_rating_curve curve = {0};
    for (int third = HZ_50; third <= HZ_6300; third++) {
        const char *hz = test_format("%g", tw_band_nominal_hz(tw_bands_all(TW_BANDS_THIRD), third));
        curve.db.given[third] = *csv_text(table, row, hz) != '\0';
        if (curve.db.given[third])
            curve.db.value[third] = csv_number(table, row, hz);
    }
    return curve;
}

static tw_rating_curve curve_named(const char *name)
{
    csv table = reference();
    return curve_of(table, csv_find(table, "name", name));
}

/* Rw in tenths of a dB: by how many the curve can be lowered and keep its whole Rw. */
static double rw_in_tenths(const tw_ratings *ratings)
{
    int tenths = 9;
    for (; tenths > 0; tenths--) {
        tw_rating_curve lowered = ratings->curve;
        for (int third = 0; third < TW_THIRDS; third++)
            lowered.db.value[third] -= tenths / 10.0;
        if (tw_rate(&lowered).value[TW_RW] == ratings->value[TW_RW])
            break;
    }
    return ratings->value[TW_RW] + tenths / 10.0;
}

static double figure_named(const tw_ratings *ratings, const char *name)
{
    if (strcmp(name, "rw_sum") == 0)
        return ratings->rw_fit.sum_db;
    if (strcmp(name, "rw_tenths") == 0)
        return rw_in_tenths(ratings);
    int index = tw_index_of(name, tw_rating_names);
    ck_assert_msg(index >= 0, "no rating is called %s", name);
    return ratings->value[index];
}

TEST_LOOP(ratings_come_out_as_published_but_for_the_counter_examples, row, REFERENCE_ROWS)
{
    csv table = reference();
    tw_rating_curve curve = curve_of(table, (size_t)row);
    tw_ratings ratings = tw_rate(&curve);
    int agreed = 0, differed = 0;
    for (const char *next = csv_text(table, (size_t)row, "expected"); *next;) {
        char name[32] = "", *end;
        for (size_t i = 0; *next != '='; i++)
            name[i] = (char)tolower((unsigned char)*next++);
        double expected = strtod(next + 1, &end), found = figure_named(&ratings, name);
        ck_assert(!isnan(found));
        *(fabs(found - expected) < 1e-9 ? &agreed : &differed) += 1;
        next = end + (*end == ' ');
    }
    if (strstr(csv_text(table, (size_t)row, "basis"), "counter-example"))
        ck_assert(ratings.in_octaves && differed > 0);
    else
        ck_assert(agreed > 0 && differed == 0);
}

/* Every source spectrum sums to 0 dB, so a flat loss needs no adapting. */
TEST(a_flat_loss_is_its_own_rating)
{
    tw_ratings ratings = tw_rate(&(tw_rating_curve){.db = tw_band_values_flat(40)});
    for (int i = 0; i < TW_RATINGS; i++)
        assert_near(ratings.value[i], tw_rating_is_term((tw_rating)i) ? 0 : 40, 0);
}

TEST(octaves_may_fall_short_by_ten_decibels_and_have_no_stc)
{
    tw_rating_curve curve = {0};
    const char *labels[] = {"125", "250", "500", "1000", "2000"};
    const double contour_db[] = {36, 45, 52, 55, 56};
    for (size_t i = 0; i < TW_COUNT(labels); i++)
        assert_ok(tw_band_values_set(&curve.db, labels[i], contour_db[i], &test_error));
    tw_ratings ratings = tw_rate(&curve);
    assert_near(ratings.value[TW_RW], 54, 0);
    assert_near(ratings.rw_fit.sum_db, 10, 0);
    assert_near(ratings.rw_fit.contour_db.value[HZ_500], 54, 0);
    assert_near(ratings.rw_fit.shortfall_db[HZ_500], 2, 0);
    ck_assert(isnan(ratings.value[TW_STC]) && isnan(ratings.value[TW_C_50_5000]));
    curve.db.value[HZ_500] -= 0.1;
    assert_near(tw_rate(&curve).value[TW_RW], 53, 0);
}

TEST(a_missing_band_takes_only_the_ratings_that_need_it)
{
    tw_rating_curve curve = curve_named("iso717_C2");
    curve.db.given[HZ_5000] = false;
    tw_ratings ratings = tw_rate(&curve);
    ck_assert(isnan(ratings.value[TW_C_50_5000]) && !isnan(ratings.value[TW_C_50_3150]));
    curve.db.value[HZ_100] = NAN;
    ratings = tw_rate(&curve);
    ck_assert(isnan(ratings.value[TW_RW]) && isnan(ratings.value[TW_OITC]));
    ck_assert(!isnan(ratings.value[TW_STC]));
}

TEST(a_limit_matters_only_where_it_holds_the_rating_down)
{
    tw_rating_curve curve = curve_named("stc_8dB_rule");
    curve.headroom_db[HZ_500] = TW_MAX_LOSS_DB;
    tw_ratings ratings = tw_rate(&curve);
    ck_assert(!tw_ratings_are_limited(&ratings));
    curve.headroom_db[HZ_5000 - 3] = TW_MAX_LOSS_DB; /* the dip */
    ratings = tw_rate(&curve);
    ck_assert(tw_ratings_are_limited(&ratings));
    assert_near(ratings.value[TW_STC], 43, 0);
    assert_near(ratings.at_best[TW_STC], 52, 0);
}

TEST(a_curve_made_from_a_rating_rates_back_to_it)
{
    for (int value = 1; value <= 100; value++) {
        tw_rating_curve rw = {.db = tw_curve_from_rating(TW_RW, value)};
        tw_rating_curve stc = {.db = tw_curve_from_rating(TW_STC, value)};
        assert_near(tw_rate(&rw).value[TW_RW], value, 0);
        assert_near(tw_rate(&stc).value[TW_STC], value, 0);
        ck_assert(rw.db.value[HZ_100] >= 0 && stc.db.value[HZ_100] >= 0);
    }
}
