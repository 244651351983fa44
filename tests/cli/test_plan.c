#include "support/scenes.h"

#include <string.h>

static const char *plan_of(const char *arguments)
{
    thruwall_ok("trace %s --plot plan.svg", arguments);
    return read_file("plan.svg", NULL);
}

TEST(a_model_that_ignores_materials_has_its_rays_drawn_clear_or_blocked)
{
    const char *walled = plan_of("two_rooms --model hemisphere");
    assert_contains(walled, "blocked ray");
    ck_assert_ptr_null(strstr(walled, "clear ray"));
    ck_assert_ptr_null(strstr(walled, "Loss of a ray"));
    assert_contains(plan_of("screen --listener north --model hemisphere"), "clear ray");

    const char *physical = plan_of("two_rooms");
    assert_contains(physical, "Loss of a ray");
    ck_assert_ptr_null(strstr(physical, "blocked ray"));
}

TEST(the_legend_names_only_what_is_drawn)
{
    const char *screened = plan_of("screen");
    assert_contains(screened, "screens");
    ck_assert_ptr_null(strstr(screened, "solids"));
    const char *walled = plan_of("two_rooms");
    assert_contains(walled, "solids");
    ck_assert_ptr_null(strstr(walled, "screens"));
}
