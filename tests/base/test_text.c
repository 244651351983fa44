#include "support/test.h"

#include "base/text.h"

static const char *const not_numbers[] = {"",      "15cm", "nan", "inf", "1,5",  "0x10",
                                          "1e999", " 1",   "1 ",  "-",   "1.2.3"};

TEST_LOOP(what_is_not_wholly_a_number_is_refused, i, TW_COUNT(not_numbers))
{
    double value;
    ck_assert(!tw_parse_number(not_numbers[i], &value));
}

TEST(numbers_take_signs_points_and_exponents)
{
    double value = 0;
    ck_assert(tw_parse_number("-.5e+2", &value));
    assert_near(value, -50, 0);
}

static const char *hint_for(const char *typed)
{
    tw_hint hint = {.typed = typed};
    tw_hint_offer_all(&hint, (const char *const[]){"concrete_150mm", "rays", "curtain", NULL});
    return test_format("%s", tw_hint_text(&hint));
}

TEST(a_hint_finds_typos_and_names_cut_short)
{
    ck_assert_str_eq(hint_for("concret"), " (did you mean 'concrete_150mm'?)");
    ck_assert_str_eq(hint_for("rasy"), " (did you mean 'rays'?)");
    ck_assert_str_eq(hint_for("CURTAIN"), " (did you mean 'curtain'?)");
    ck_assert_str_eq(hint_for("zinc"), " (choose from concrete_150mm, rays, curtain)");
}
