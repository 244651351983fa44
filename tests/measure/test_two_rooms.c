#include "measure/two_rooms.h"

#include "support/test.h"

#include <math.h>

static const tw_two_rooms field = {.volume_m3 = 50, .area_m2 = 12};

TEST(a_worked_band)
{
    /* A = 0.16 * 50 / 0.8 = 10 m2; 10 log10(1.6) = 2.0412; 10 log10(1.2) = 0.7918. */
    tw_band_insulation band = tw_two_rooms_band(&field, (tw_room_readings){95, 50, NAN, 0.8});
    assert_near(band.d_db, 45, 1e-9);
    assert_near(band.dnt_db, 47.0412, 1e-4);
    assert_near(band.r_db, 45.7918, 1e-4);
    ck_assert(!band.is_limit);
}

static const struct {
    tw_background_rule rule;
    bool is_limit;
    double background_db, correction_db;
} backgrounds[] = {
    {TW_RULE_FIELD, false, -INFINITY, 0},     {TW_RULE_FIELD, false, 36.3, 0},
    {TW_RULE_FIELD, false, 36.4, 0.4688},     {TW_RULE_FIELD, false, 38.3, 0.7494},
    {TW_RULE_FIELD, false, 40.2, 1.2232},     {TW_RULE_FIELD, true, 40.3, 1.3},
    {TW_RULE_FIELD, true, 60, 1.3},           {TW_RULE_LABORATORY, false, 31.3, 0},
    {TW_RULE_LABORATORY, false, 34.3, 0.283}, {TW_RULE_LABORATORY, false, 36.3, 0.4576},
    {TW_RULE_LABORATORY, true, 40.3, 1.3},
};

TEST_LOOP(the_background_is_corrected_by_its_margin, i, TW_COUNT(backgrounds))
{
    tw_two_rooms rooms = {50, 12, backgrounds[i].rule};
    tw_band_insulation band =
        tw_two_rooms_band(&rooms, (tw_room_readings){96.3, 46.3, backgrounds[i].background_db, 1});
    assert_near(band.d_db, 50 + backgrounds[i].correction_db, 1e-4);
    ck_assert_int_eq(band.is_limit, backgrounds[i].is_limit);
}

TEST(d_needs_no_reverberation_time)
{
    tw_band_insulation band = tw_two_rooms_band(&field, (tw_room_readings){95, 50, 20, NAN});
    assert_near(band.d_db, 45, 1e-9);
    ck_assert(isnan(band.dnt_db) && isnan(band.r_db));
}

TEST(positions_are_averaged_as_energy)
{
    tw_level_mean mean = {0};
    ck_assert(isnan(tw_level_mean_db(mean)));
    tw_level_mean_add(&mean, 90);
    tw_level_mean_add(&mean, 80);
    assert_near(tw_level_mean_db(mean), 87.4036, 1e-4); /* 10 log10(5.5e8) */
    tw_level_mean_add(&mean, NAN);
    ck_assert(isnan(tw_level_mean_db(mean)));
}
