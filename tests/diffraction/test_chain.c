#include "support/test.h"

#include "base/random.h"
#include "diffraction/chain.h"
#include "diffraction/diffraction.h"

#define SPEED_M_S 343.0
#define LONG_M 2000.0

typedef struct wedge {
    tw_edge edge;
    tw_corner corners[2];
} wedge;

static tw_vec3 heading(double angle_rad)
{
    return (tw_vec3){cos(angle_rad), sin(angle_rad), 0};
}

/* An edge along z, whose air runs anticlockwise from the heading `face_rad`. */
static void make_wedge(tw_vec3 from, double length_m, double face_rad, double open_rad, wedge *made)
{
    const tw_crease crease = {
        from,
        {0, 0, 1},
        length_m,
        {heading(face_rad), heading(face_rad + open_rad)},
        {heading(face_rad + TW_PI / 2), heading(face_rad + open_rad - TW_PI / 2)},
        .open_rad = open_rad};
    tw_edge_from_creases(&crease, 1, made->corners, &made->edge);
}

/* The two corners of a thick barrier, which fills y < 0 from x = 0 to its width. */
static void make_barrier(double width_m, wedge corners[2])
{
    make_wedge((tw_vec3){0, 0, -LONG_M / 2}, LONG_M, 0, 1.5 * TW_PI, &corners[0]);
    make_wedge((tw_vec3){width_m, 0, -LONG_M / 2}, LONG_M, -TW_PI / 2, 1.5 * TW_PI, &corners[1]);
}

static tw_edge_chain taut_chain(tw_vec3 from, const wedge *wedges, int count, bool is_reversed,
                                tw_vec3 to)
{
    tw_edge_chain chain = {{from, to}, .order = count};
    for (int i = 0; i < count; i++) {
        const tw_edge *edge = &wedges[is_reversed ? count - 1 - i : i].edge;
        chain.bends[i] = (tw_bend){edge, .z_m = edge->length_m / 2};
    }
    tw_chain_relax(&chain);
    return chain;
}

/* Relative to free field over the straight line, with the phase of the detour. */
static double complex field_of(const tw_edge_chain *chain, double frequency_hz)
{
    double k = 2 * TW_PI * frequency_hz / SPEED_M_S, root = sqrt(k);
    double straight_m = tw_distance(chain->ends[0], chain->ends[1]);
    double complex pressure;
    tw_chain_pressure(chain, &root, 1, &pressure);
    return pressure * straight_m / chain->length_m *
           cexp(tw_complex(0, -k * (chain->length_m - straight_m)));
}

static double loss_db(double complex field)
{
    return -20 * log10(cabs(field));
}

static tw_vec3 point_of(tw_polar polar)
{
    return (tw_vec3){polar.r * cos(polar.theta), polar.r * sin(polar.theta), polar.z};
}

static double btm_error_db(tw_wedge shape, double frequency_hz)
{
    tw_frequencies at = tw_frequencies_round(frequency_hz, 0, SPEED_M_S);
    double tau, from_m = fmax(shape.z1, -LONG_M / 2);
    tw_diffraction_btm.wedge(&shape, &at, &tau);

    wedge made;
    make_wedge((tw_vec3){0, 0, from_m}, fmin(shape.z2, LONG_M / 2) - from_m, 0, shape.open_angle,
               &made);
    tw_edge_chain chain =
        taut_chain(point_of(shape.source), &made, 1, false, point_of(shape.receiver));
    bool is_lit = shape.receiver.theta - shape.source.theta < TW_PI;
    return loss_db(is_lit + field_of(&chain, frequency_hz)) + 10 * log10(tau);
}

/* No face reflects towards the receiver, which may be a little way into the lit zone. */
static tw_wedge random_wedge(tw_random *random)
{
    double open = tw_radians(tw_random_between(random, 260, 360));
    double source = tw_random_between(random, 0.5, open - TW_PI - 0.5);
    double receiver = tw_random_between(random, source + TW_PI - 0.3, open);
    tw_wedge shape = {{.theta = source}, {.theta = receiver}, -INFINITY, INFINITY, open};
    for (int end = 0; end < 2; end++) {
        tw_polar *polar = end ? &shape.receiver : &shape.source;
        polar->r = tw_random_between(random, 1, 5);
        polar->z = tw_random_between(random, -1, 1);
    }
    return shape;
}

/* The expected values were worked by a separate program, from the same formulas. */
TEST(a_sheet_and_a_thick_barrier_give_their_worked_values)
{
    const double frequencies_hz[] = {177, 705, 2800};
    const double sheet_db[] = {11.08, 16.38, 22.37}, barrier_db[] = {10.38, 17.03, 26.38};
    wedge sheet, corners[2];
    make_wedge((tw_vec3){0, 0, -LONG_M / 2}, LONG_M, -TW_PI / 2, 2 * TW_PI, &sheet);
    make_barrier(0.4, corners);
    tw_edge_chain thin = taut_chain((tw_vec3){-2, -1, 0}, &sheet, 1, false, (tw_vec3){2, -1, 0});
    tw_edge_chain thick =
        taut_chain((tw_vec3){-2, -1, 0}, corners, 2, false, (tw_vec3){2.4, -1, 0});
    assert_near(thin.length_m, 2 * sqrt(5), 1e-3);
    assert_near(thick.length_m, 2 * sqrt(5) + 0.4, 1e-3);
    for (size_t i = 0; i < TW_COUNT(frequencies_hz); i++) {
        assert_near(loss_db(field_of(&thin, frequencies_hz[i])), sheet_db[i], 0.05);
        assert_near(loss_db(field_of(&thick, frequencies_hz[i])), barrier_db[i], 0.05);
    }
}

/* Parallel edges unfold into a plane, in which the path is straight. */
TEST(a_slanting_path_is_as_long_as_its_unfolded_line)
{
    wedge corners[2];
    make_barrier(0.4, corners);
    tw_edge_chain chain =
        taut_chain((tw_vec3){-2, -1, -1}, corners, 2, false, (tw_vec3){2.4, -1, 2});
    double across_m = 2 * sqrt(5) + 0.4;
    assert_near(chain.length_m, hypot(across_m, 3), 1e-3);
    assert_near(tw_bend_point(&chain.bends[0], 0).z, -1 + 3 * sqrt(5) / across_m, 1e-3);
}

TEST(an_infinite_wedge_follows_btm)
{
    tw_random random = {1};
    for (int round = 0; round < 100; round++) {
        tw_wedge shape = random_wedge(&random);
        assert_near(btm_error_db(shape, 250 << round % 5), 0, 0.5);
    }
}

/* The ends' waves are a mean over an octave, and BTM's here are not, so single cases may stray. */
TEST(a_finite_wedge_follows_btm_in_the_mean)
{
    enum { ROUNDS = 100 };
    tw_random random = {2};
    double squares = 0;
    for (int round = 0; round < ROUNDS; round++) {
        tw_wedge shape = random_wedge(&random);
        shape.z1 = tw_wedge_apex_z(&shape) + tw_random_between(&random, -1, 0);
        shape.z2 = shape.z1 + tw_random_between(&random, 0.5, 2);
        squares += pow(btm_error_db(shape, 125 << round % 3), 2);
    }
    assert_near(sqrt(squares / ROUNDS), 0, 1);
}

TEST_LOOP(the_sum_is_continuous_where_an_edge_cuts_the_direct_sound_off, octave, 6)
{
    wedge post;
    make_wedge((tw_vec3){0, 0, -0.3}, 1, -TW_PI / 2, 1.5 * TW_PI, &post);
    const tw_vec3 source = {2, -1, 0};
    tw_edge_chain lit = taut_chain(source, &post, 1, false, (tw_vec3){-2, 1.0005, 0});
    tw_edge_chain shaded = taut_chain(source, &post, 1, false, (tw_vec3){-2, 0.9995, 0});
    assert_near(cabs(1 + field_of(&lit, 125 << octave) - field_of(&shaded, 125 << octave)), 0,
                0.01);
}

/* The listener sinks through the plane of the barrier's top, and its far corner takes over. */
TEST_LOOP(the_sum_is_continuous_where_a_second_edge_takes_over, octave, 6)
{
    wedge corners[2];
    make_barrier(0.6, corners);
    const tw_vec3 source = {-2, -1, 0}, above = {2, 5e-4, 1}, below = {2, -5e-4, 1};
    tw_edge_chain single = taut_chain(source, corners, 1, false, above);
    tw_edge_chain lit = taut_chain(source, corners, 2, false, above);
    tw_edge_chain shaded = taut_chain(source, corners, 2, false, below);
    double complex before = field_of(&single, 125 << octave) + field_of(&lit, 125 << octave);
    assert_near(cabs(field_of(&shaded, 125 << octave) / before - 1), 0, 0.02);
}

TEST(a_chain_of_finite_edges_is_reciprocal)
{
    enum { ORDER = 3 };
    tw_random random = {3};
    for (int round = 0; round < 100; round++) {
        wedge sheets[ORDER];
        for (int i = 0; i < ORDER; i++) {
            tw_vec3 from = {i, tw_random_between(&random, -0.4, 0.4), 0};
            from.z = tw_random_between(&random, -1.5, 0.3);
            make_wedge(from, 1.5, (i % 2 ? 0.5 : -0.5) * TW_PI, 2 * TW_PI, &sheets[i]);
        }
        const tw_vec3 a = {-1, -0.6, -0.5}, b = {3.5, -0.3, 0.7};
        tw_edge_chain out = taut_chain(a, sheets, ORDER, false, b);
        tw_edge_chain back = taut_chain(b, sheets, ORDER, true, a);
        assert_near(cabs(field_of(&out, 500) / field_of(&back, 500) - 1), 0, 0.01);
        assert_near(out.rank / back.rank, 1, 0.01);
    }
}
