#include "support/test.h"

#include "base/random.h"
#include "diffraction/btm.h"

enum { SEEDS = 4, ROUNDS = 100 };

static tw_wedge random_wedge(tw_random *random, double least_open_deg)
{
    double open = tw_radians(tw_random_between(random, least_open_deg, 360));
    tw_polar ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = (tw_polar){exp(tw_random_between(random, -2, 2.5)),
                             tw_random_between(random, 0, open), tw_random_between(random, -2, 2)};
    bool is_finite = tw_random_bits(random) % 2;
    return (tw_wedge){ends[0], ends[1], is_finite ? tw_random_between(random, -5, -2) : -INFINITY,
                      is_finite ? tw_random_between(random, 2, 5) : INFINITY, open};
}

static tw_rectangle random_rectangle(tw_random *random)
{
    tw_vec3 ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = (tw_vec3){tw_random_between(random, -3, 3),
                            (i ? 1 : -1) * tw_random_between(random, 0.2, 4),
                            tw_random_between(random, 0, 3)};
    return (tw_rectangle){ends[0], ends[1], tw_random_between(random, 0.3, 3),
                          tw_random_between(random, 0.5, 3), .on_floor = false};
}

static tw_frequencies random_frequency(tw_random *random)
{
    return tw_frequencies_round(exp(tw_random_between(random, log(50), log(8000))), 0, 343);
}

static double wedge_gain(int model, tw_wedge wedge, const tw_frequencies *at)
{
    double tau;
    tw_diffractions[model]->wedge(&wedge, at, &tau);
    return sqrt(tau);
}

static double rectangle_gain(int model, bool is_screen, tw_rectangle rectangle,
                             const tw_frequencies *at)
{
    double tau;
    (is_screen ? tw_diffractions[model]->screen : tw_diffractions[model]->aperture)(&rectangle, at,
                                                                                    &tau);
    return sqrt(tau);
}

static double complex btm_pressure(tw_wedge wedge, const tw_frequencies *at, bool with_rays)
{
    tw_components components;
    tw_components_of_wedge(&wedge, &components);
    components.ray_count *= with_rays;
    return tw_pressure(&components, tw_btm_waves, 2 * TW_PI * at->centre_hz[0] / 343);
}

TEST_LOOP(source_and_receiver_may_change_places, seed, SEEDS)
{
    tw_random random = {(uint64_t)seed};
    for (int round = 0; round < ROUNDS * TW_DIFFRACTIONS; round++) {
        int model = round % TW_DIFFRACTIONS;
        tw_frequencies at = random_frequency(&random);
        tw_wedge wedge = random_wedge(&random, 10), turned = wedge;
        turned.source = wedge.receiver;
        turned.receiver = wedge.source;
        assert_near(wedge_gain(model, turned, &at), wedge_gain(model, wedge, &at), 1e-6);

        tw_rectangle rectangle = random_rectangle(&random);
        for (int kind = 0; kind < 3; kind++) {
            rectangle.on_floor = kind == 2;
            tw_rectangle back = rectangle;
            back.source = rectangle.receiver;
            back.receiver = rectangle.source;
            assert_near(rectangle_gain(model, kind > 0, back, &at),
                        rectangle_gain(model, kind > 0, rectangle, &at), 1e-6);
        }
    }
}

/* A boundary lies half a turn from the source, or from any image of it. */
TEST_LOOP(the_field_is_continuous_across_every_boundary_of_a_wedge, seed, SEEDS)
{
    tw_random random = {(uint64_t)seed};
    int boundaries = 0;
    for (int round = 0; round < ROUNDS; round++) {
        tw_frequencies at = random_frequency(&random);
        tw_wedge wedge = random_wedge(&random, 40);
        for (int i = 0; i < 4 * 11; i++) {
            int image = i / 4 - 5;
            double theta = (i & 1 ? TW_PI : -TW_PI) + (i & 2 ? 1 : -1) * wedge.source.theta +
                           2 * image * wedge.open_angle;
            if (theta < 1e-6 || theta > wedge.open_angle - 1e-6)
                continue;
            boundaries++;
            for (int model = 0; model < TW_DIFFRACTIONS; model++) {
                wedge.receiver.theta = theta;
                double on = wedge_gain(model, wedge, &at);
                for (int step = 0; step < 4; step++) {
                    wedge.receiver.theta = theta + (step & 1 ? 1 : -1) * (step & 2 ? 1e-7 : 1e-10);
                    assert_near(wedge_gain(model, wedge, &at), on, 1e-3);
                }
            }
        }
    }
    ck_assert_int_ge(boundaries, ROUNDS);
}

/* UTD is left out at the corners, where it loses an edge. */
TEST_LOOP(the_field_is_continuous_round_the_sides_and_corners_of_a_rectangle, seed, SEEDS)
{
    tw_random random = {(uint64_t)seed};
    for (int round = 0; round < ROUNDS; round++) {
        tw_frequencies at = random_frequency(&random);
        tw_rectangle rectangle = random_rectangle(&random);
        bool at_corner = round % 2, is_screen = round / 2 % 2;
        tw_vec3 rim = {rectangle.width_m / 2, 0, rectangle.height_m * (at_corner ? 1 : 0.3)};
        tw_vec3 on_boundary = tw_lerp(rectangle.source, rim, 1.7);
        for (int model = 0; model < TW_DIFFRACTIONS; model++) {
            rectangle.receiver = on_boundary;
            double on = rectangle_gain(model, is_screen, rectangle, &at);
            for (int step = 0; step < 4 && !(at_corner && model == TW_UTD); step++) {
                rectangle.receiver = tw_add(
                    on_boundary, (tw_vec3){step & 1 ? 1e-7 : -1e-7, 0, step & 2 ? 1e-7 : -1e-7});
                assert_near(rectangle_gain(model, is_screen, rectangle, &at), on, 1e-3);
            }
        }
    }
}

/* A flat wall, and a corner of 180 / n degrees, are solved exactly by their images. */
TEST_LOOP(a_flat_wall_or_a_square_corner_does_not_diffract, seed, SEEDS)
{
    tw_random random = {(uint64_t)seed};
    for (int round = 0; round < ROUNDS; round++) {
        int n = 1 + round % 3;
        tw_frequencies at = random_frequency(&random);
        tw_wedge wedge = random_wedge(&random, 360);
        wedge.open_angle /= 2 * n;
        wedge.source.theta /= 2 * n;
        wedge.receiver.theta /= 2 * n;
        assert_near(cabs(btm_pressure(wedge, &at, false)), 0, 1e-9);

        double complex images = 0;
        double direct_m = 0;
        tw_polar s = wedge.source, r = wedge.receiver;
        for (int i = 2 * n; i-- > 0;) {
            double theta = (i % 2 ? -s.theta : s.theta) + (i - i % 2) * wedge.open_angle;
            direct_m = tw_distance((tw_vec3){s.r * cos(theta), s.r * sin(theta), s.z},
                                   (tw_vec3){r.r * cos(r.theta), r.r * sin(r.theta), r.z});
            images += cexp(-2 * I * TW_PI * at.centre_hz[0] / 343 * direct_m) / direct_m;
        }
        assert_near(wedge_gain(TW_BTM, wedge, &at), cabs(images) * direct_m, 1e-8);
        assert_near(wedge_gain(TW_UTD, wedge, &at), cabs(images) * direct_m, 1e-8);
    }
}

/* Simpson's rule along the edge, from the integral as it is published. */
static double complex along_edge(tw_wedge w, double k)
{
    enum { STEPS = 4000 };
    double nu = TW_PI / w.open_angle, dz = (w.z2 - w.z1) / STEPS;
    double complex sum = 0;
    for (int i = 0; i <= STEPS; i++) {
        double zs = w.z1 + i * dz - w.source.z, zr = w.z1 + i * dz - w.receiver.z, beta = 0;
        double m = hypot(w.source.r, zs), l = hypot(w.receiver.r, zr);
        double eta = asinh(zs / w.source.r) + asinh(zr / w.receiver.r);
        for (int j = 0; j < 4; j++) {
            double phi =
                TW_PI + (j & 1 ? 1 : -1) * w.source.theta + (j & 2 ? 1 : -1) * w.receiver.theta;
            beta += sin(nu * phi) / (cosh(nu * eta) - cos(nu * phi));
        }
        sum += (i == 0 || i == STEPS ? 1 : 2 + i % 2 * 2) * beta * cexp(-I * k * (m + l)) / (m * l);
    }
    return -nu / (4 * TW_PI) * sum * dz / 3;
}

TEST_LOOP(an_edge_cut_in_two_sums_to_the_whole, seed, SEEDS)
{
    tw_random random = {(uint64_t)seed};
    for (int round = 0; round < ROUNDS; round++) {
        tw_frequencies at = random_frequency(&random);
        tw_wedge whole = random_wedge(&random, 20), lower = whole, upper = whole;
        lower.z2 = upper.z1 =
            round % 4 ? tw_random_between(&random, -2, 2) : tw_wedge_apex_z(&whole);
        double complex sum = btm_pressure(lower, &at, false) + btm_pressure(upper, &at, false);
        assert_near(cabs(sum - btm_pressure(whole, &at, false)), 0, 1e-6);

        /* Both halves share their terms with the whole, so one piece is also integrated plainly. */
        tw_wedge piece = whole;
        piece.z1 = tw_wedge_apex_z(&whole) + 0.1;
        piece.z2 = piece.z1 + 1;
        double direct_m = tw_wedge_direct_m(&piece), k = 2 * TW_PI * at.centre_hz[0] / 343;
        double complex plain = along_edge(piece, k) * direct_m * cexp(I * k * direct_m);
        assert_near(cabs(btm_pressure(piece, &at, false) - plain), 0, 1e-4);
    }
}

TEST_LOOP(a_floor_doubles_the_pressure_of_a_source_that_lies_on_it, seed, SEEDS)
{
    tw_random random = {(uint64_t)seed};
    tw_frequencies at = random_frequency(&random);
    tw_rectangle standing = random_rectangle(&random), doubled;
    standing.source.z = 0;
    doubled = standing;
    standing.on_floor = true;
    doubled.height_m *= 2;
    doubled.source.z += standing.height_m;
    doubled.receiver.z += standing.height_m;
    assert_near(rectangle_gain(TW_BTM, true, standing, &at),
                2 * rectangle_gain(TW_BTM, true, doubled, &at), 1e-9);
}

/* Well clear of the screen, the direct path is 4 m and the path by the floor 5 m. */
TEST_LOOP(a_floor_adds_its_images_energy_by_the_inverse_square_law, is_steam, 2)
{
    tw_rectangle standing = {{9, -2, 1.5}, {9, 2, 1.5}, 1, 2, .on_floor = true};
    tw_frequencies at = tw_frequencies_round(1000, 0, 343);
    assert_near(rectangle_gain(is_steam ? TW_STEAM : TW_KA, true, standing, &at),
                sqrt(1 + 16.0 / 25), 1e-9);
}

/* Babinet's principle holds for two rigid shapes only in the limit of many wavelengths' distance.
 */
TEST(a_distant_screen_and_opening_add_up_to_free_field)
{
    tw_rectangle rectangle = {{0.1, -600, 0.9}, {0.9, 500, 1.2}, 1.5, 2, .on_floor = false};
    tw_components opening, screen;
    tw_components_of_aperture(&rectangle, &opening);
    tw_components_of_screen(&rectangle, &screen);
    double complex through = tw_pressure(&opening, tw_btm_waves, 600);
    assert_near(cabs(through + tw_pressure(&screen, tw_btm_waves, 600) - 1), 0, 0.01);
    ck_assert(cabs(through) > 0.3 && cabs(through - 1) > 0.3);
}
