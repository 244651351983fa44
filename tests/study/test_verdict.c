#include "support/test.h"

#include "base/store.h"
#include "study/common/verdict.h"

TEST(a_band_may_have_a_tolerance_of_its_own)
{
    tw_tolerance tolerance;
    assert_ok(tw_tolerance_parse("0.6,705=3.5", false, &tolerance, &test_error));
    ck_assert_int_eq(tw_judge(&tolerance, 705, -3.5, true), TW_PASS);
    ck_assert_int_eq(tw_judge(&tolerance, 705, 3.51, true), TW_FAIL);
    ck_assert_int_eq(tw_judge(&tolerance, 177, 0.61, true), TW_FAIL);
    assert_ok(tw_tolerance_fits(&tolerance, tw_bands_usual(TW_BANDS_THREE), &test_error));
    assert_bad_input(tw_tolerance_fits(&tolerance, tw_bands_usual(TW_BANDS_OCTAVE), &test_error),
                     "names 705 Hz");
}

static const char *const bad_tolerances[] = {"-1", "0,5", "0.5,", "705=", "=1", "half", "705=-1"};

TEST_LOOP(a_malformed_tolerance_is_refused, i, TW_COUNT(bad_tolerances))
{
    tw_tolerance tolerance;
    assert_bad_input(tw_tolerance_parse(bad_tolerances[i], false, &tolerance, &test_error),
                     "0.5,705=3.5");
}

TEST(at_least_passes_extra_loss_but_not_an_untrusted_band)
{
    tw_tolerance tolerance = {.db = 0.5, .at_least = true};
    ck_assert_int_eq(tw_judge(&tolerance, 125, 30, true), TW_PASS);
    ck_assert_int_eq(tw_judge(&tolerance, 125, -0.6, true), TW_FAIL);
    ck_assert_int_eq(tw_judge(&tolerance, 125, 30, false), TW_INCONCLUSIVE);
}

static bool concludes_failed(const tw_tally *tally)
{
    tw_store store;
    tw_store_init(&store);
    tw_tally_conclude(tally, &(tw_tolerance){.db = 0.5}, &store.sink);
    tw_store_free(&store);
    return store.sink.out_of_tolerance;
}

TEST(nothing_judged_and_one_inconclusive_band_both_fail)
{
    tw_tally tally = {0};
    ck_assert(concludes_failed(&tally));
    tw_tally_add(&tally, TW_PASS, NULL, 125, 0.1);
    ck_assert(!concludes_failed(&tally));
    tw_tally_add(&tally, TW_INCONCLUSIVE, NULL, 250, 0);
    ck_assert(concludes_failed(&tally));
}
