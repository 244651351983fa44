/* The wave solver against exact answers, on grids small enough to be quick. */
#include "support/csv.h"
#include "support/shapes.h"
#include "support/test.h"

#include "base/random.h"
#include "diffraction/diffraction.h"
#include "dsp/fft.h"
#include "wave/kernels.h"
#include "wave/voxels.h"

#include <string.h>

#define SPEED_M_S 343.0
#define RMS_DB 0.3 /* what the defaults promise against an exact answer */
#define WORST_DB 1.0

enum { MAX_FACES = 64, MAX_LISTENERS = 32, RATE_HZ = 4000 };

static tw_wave_face faces[MAX_FACES];
static tw_vec3 listeners[MAX_LISTENERS];
static double absorption[TW_THIRDS];
static tw_wave_problem problem = {faces, .listeners = listeners, .speed_m_s = SPEED_M_S};
static tw_wave_plan plan;
static tw_wave_result result;

/* Its normal is u x v. */
static void add_quad(tw_vec3 corner, tw_vec3 u, tw_vec3 v)
{
    tw_vec3 far = tw_add(corner, tw_add(u, v));
    ck_assert_uint_le(problem.face_count + 2, MAX_FACES);
    faces[problem.face_count++] = (tw_wave_face){{corner, tw_add(corner, u), far}, absorption};
    faces[problem.face_count++] = (tw_wave_face){{corner, far, tw_add(corner, v)}, absorption};
}

static void add_floor(double z_m)
{
    add_quad(POINT(-50, -50, z_m), POINT(100, 0, 0), POINT(0, 100, 0));
}

/* From the origin, and facing inwards. */
static void add_room(tw_vec3 size)
{
    const tw_vec3 sides[] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int axis = 0; axis < 3; axis++) {
        add_quad(POINT(0, 0, 0), sides[(axis + 1) % 3], sides[(axis + 2) % 3]);
        add_quad(sides[axis], sides[(axis + 2) % 3], sides[(axis + 1) % 3]);
    }
}

static void listen_at(tw_vec3 point)
{
    ck_assert_uint_lt(problem.listener_count, MAX_LISTENERS);
    listeners[problem.listener_count++] = point;
}

static void absorb(double share)
{
    for (int third = 0; third < TW_THIRDS; third++)
        absorption[third] = share;
}

/* Tilts everything about x, which the grid cannot follow, and then turns it about z. */
static tw_vec3 turned(tw_vec3 point, double tilt_deg, double yaw_deg)
{
    tw_vec3 tilted = tw_turn(POINT(point.y, point.z, point.x), tw_radians(tilt_deg));
    return tw_turn(POINT(tilted.z, tilted.x, tilted.y), tw_radians(yaw_deg));
}

static void turn_all(double tilt_deg, double yaw_deg)
{
    for (size_t i = 0; i < 3 * problem.face_count; i++)
        faces[i / 3].corners[i % 3] = turned(faces[i / 3].corners[i % 3], tilt_deg, yaw_deg);
    for (size_t i = 0; i < problem.listener_count; i++)
        listeners[i] = turned(listeners[i], tilt_deg, yaw_deg);
    problem.source = turned(problem.source, tilt_deg, yaw_deg);
}

static tw_status make_plan(const char *range)
{
    assert_ok(tw_bands_parse("octave", range, &problem.options.bands, &test_error));
    return tw_wave_make_plan(&problem, &plan, &test_error);
}

static void solve(const char *range)
{
    tw_wave_result_free(&result);
    assert_ok(make_plan(range));
    assert_ok(tw_wave_solve(&problem, &plan, (tw_wave_progress){0}, &result, &test_error));
}

static double loss_db(size_t listener, int band)
{
    return tw_spectrum_loss_db(&result.answers[listener].spectrum, band);
}

static double complex spectrum_at(size_t listener, double hz, size_t first, size_t end)
{
    double complex sum = 0, phase = 1, turn = cexp(-2 * TW_PI * I * hz / RATE_HZ);
    for (size_t frame = first; frame < end; frame++, phase *= turn)
        sum += result.impulses[frame * problem.listener_count + listener] * phase;
    return sum;
}

static double impulse_energy(size_t listener, double from_s, double to_s)
{
    double sum = 0;
    ck_assert_double_le(to_s * RATE_HZ, (double)result.frames);
    for (size_t frame = (size_t)(from_s * RATE_HZ); frame < (size_t)(to_s * RATE_HZ); frame++)
        sum += pow(result.impulses[frame * problem.listener_count + listener], 2);
    return sum;
}

/* The RMS error of the highest band, with none worse than `worst_db`. */
static double rms_error_db(double (*exact_tau)(size_t listener, double low_hz, double high_hz),
                           double worst_db)
{
    tw_bands bands = problem.options.bands;
    int top = bands.count - 1;
    double sum = 0;
    for (size_t i = 0; i < problem.listener_count; i++) {
        double tau = exact_tau(i, tw_band_low_hz(bands, top), tw_band_high_hz(bands, top));
        ck_assert_int_eq(result.answers[i].outcome, TW_WAVE_SETTLED);
        assert_near(loss_db(i, top), tw_loss_db(tau), worst_db);
        sum += pow(loss_db(i, top) - tw_loss_db(tau), 2);
    }
    return sqrt(sum / (double)problem.listener_count);
}

TEST(free_field_loses_nothing_in_any_direction)
{
    listen_at(POINT(2, 0, 0));
    listen_at(POINT(1.3, 1.3, 0));
    listen_at(POINT(-1.1, 1.1, 1.1));
    listen_at(POINT(0.31, -0.77, 0.53));
    solve("63:125");
    for (size_t i = 0; i < 2 * problem.listener_count; i++)
        assert_near(loss_db(i / 2, i % 2), 0, 0.05);
}

TEST(an_impulse_in_free_field_has_the_gain_and_delay_of_its_distance)
{
    listen_at(POINT(1, 0, 0));
    listen_at(POINT(3, 0, 0));
    problem.options.impulse_rate_hz = RATE_HZ;
    solve("125:125");
    double complex near = spectrum_at(0, 125, 0, result.frames);
    double complex far = spectrum_at(1, 125, 0, result.frames);
    assert_near(cabs(near), 1, 0.02);
    assert_near(cabs(3 * far / near - cexp(-2 * TW_PI * I * 125 * 2 / SPEED_M_S)), 0, 0.03);
    /* The filters are causal and of minimum phase, so the sound begins as it arrives. */
    double arrival_s = 3 / SPEED_M_S, all = impulse_energy(1, 0, 0.04);
    ck_assert_double_lt(impulse_energy(1, 0, arrival_s), 1e-4 * all);
    ck_assert_double_gt(impulse_energy(1, arrival_s, arrival_s + 0.015), 0.8 * all);
}

static tw_vec3 image;

static double with_image(size_t listener, double low_hz, double high_hz)
{
    enum { POINTS = 200 };
    double direct_m = tw_distance(problem.source, listeners[listener]);
    double image_m = tw_distance(image, listeners[listener]), sum = 0;
    for (int i = 0; i < POINTS; i++) {
        double k = 2 * TW_PI * low_hz * pow(high_hz / low_hz, (i + 0.5) / POINTS) / SPEED_M_S;
        sum += tw_power(1 + direct_m / image_m * cexp(-I * k * (image_m - direct_m)));
    }
    return sum / POINTS;
}

/* The first listener lies on the floor, as nearly as a mesh's floats allow, and the next within a
 * cell of it. */
static void place_over_floor(void)
{
    add_floor(0);
    problem.source = POINT(0, 0, 1.23);
    image = POINT(0, 0, -1.23);
    for (int i = 0; i < 12; i++)
        listen_at(POINT(1.7, 0.9, 0.02 * i * i - 1e-6));
}

TEST_LOOP(a_floor_adds_the_image_source_however_it_is_tilted, index, 3)
{
    place_over_floor();
    turn_all(17.0 * index, 0);
    image = turned(image, 17.0 * index, 0);
    solve("125:125");
    ck_assert(plan.folds_faces == (index > 0));
    ck_assert_double_lt(rms_error_db(with_image, WORST_DB), RMS_DB);
}

TEST(the_error_falls_with_the_square_of_the_step)
{
    place_over_floor();
    problem.options.step_m = 0.32;
    solve("125:125");
    double coarse_db = rms_error_db(with_image, 3);
    problem.options.step_m = 0.16;
    solve("125:125");
    ck_assert_double_gt(coarse_db / rms_error_db(with_image, WORST_DB), 3.5);
}

TEST(a_window_leaves_out_a_later_reflection)
{
    /* The floor's reflection comes 9.6 ms after the direct sound. */
    add_floor(0);
    problem.source = POINT(0, 0, 3.05);
    image = POINT(0, 0, -3.05);
    listen_at(POINT(4, 0, 3.05));
    problem.options.window_s = 0.005;
    solve("250:250");
    assert_near(loss_db(0, 0), 0, 0.05);
    problem.options.window_s = 0.015;
    solve("250:250");
    ck_assert_double_lt(rms_error_db(with_image, WORST_DB), plan.error_db);
    ck_assert_double_lt(loss_db(0, 0), -0.5);
}

static tw_wedge wedges[MAX_LISTENERS];

/* Biot-Tolstoy-Medwin is exact for an infinite rigid wedge. */
static double round_wedge(size_t listener, double low_hz, double high_hz)
{
    tw_frequencies band =
        tw_frequencies_round(sqrt(low_hz * high_hz), log2(high_hz / low_hz), SPEED_M_S);
    double tau;
    tw_diffraction_btm.wedge(&wedges[listener], &band, &tau);
    return tau;
}

static tw_vec3 from_polar(tw_polar at)
{
    return POINT(at.r * cos(at.theta), at.r * sin(at.theta), at.z);
}

static void place_round_wedge(double open_deg)
{
    add_quad(POINT(0, 0, -50), POINT(0, 0, 100), POINT(50, 0, 0));
    if (open_deg < 360)
        add_quad(POINT(0, 0, -50), POINT(0, -50, 0), POINT(0, 0, 100));
    for (int i = 0; i < 12; i++) {
        wedges[i] = (tw_wedge){{2, 0.6, 0},
                               {1.2, tw_radians(10 + (open_deg - 20) * i / 11), 0.7},
                               -INFINITY,
                               INFINITY,
                               tw_radians(open_deg)};
        listen_at(from_polar(wedges[i].receiver));
    }
    problem.source = from_polar(wedges->source);
}

TEST_LOOP(corners_and_knife_edges_diffract_as_btm_says_however_they_lie, index, 6)
{
    const double tilts_deg[] = {0, 0, 20}, yaws_deg[] = {0, 30, 30};
    place_round_wedge(index % 2 ? 360 : 270);
    turn_all(tilts_deg[index / 2], yaws_deg[index / 2]);
    solve("125:125");
    ck_assert_double_lt(rms_error_db(round_wedge, WORST_DB), RMS_DB);
}

TEST(the_grid_is_turned_to_the_walls)
{
    place_round_wedge(270);
    turn_all(0, 30);
    assert_ok(make_plan("125:125"));
    assert_near(tw_degrees(plan.yaw_rad), 30, 1e-9);
}

/* The table's band is the octave round 177 Hz, which is taken from the impulse response. */
TEST(a_doorway_in_a_sheet_has_the_exact_loss)
{
    csv table = csv_of(read_file(source_path("reference/diffraction/door_bands.csv"), NULL));
    add_quad(POINT(-50, 0, -50), POINT(49.55, 0, 0), POINT(0, 0, 100));
    add_quad(POINT(0.45, 0, -50), POINT(49.55, 0, 0), POINT(0, 0, 100));
    add_quad(POINT(-0.45, 0, -50), POINT(0.9, 0, 0), POINT(0, 0, 50));
    add_quad(POINT(-0.45, 0, 2.1), POINT(0.9, 0, 0), POINT(0, 0, 50));
    problem.source = POINT(0, -2, 1.5);
    size_t rows[MAX_LISTENERS];
    for (size_t row = 0; row < table.rows; row++) {
        if (strcmp(csv_text(table, row, "tag"), "walk") != 0 ||
            csv_number(table, row, "band_hz") != 177 || csv_number(table, row, "rx") > 3)
            continue;
        rows[problem.listener_count] = row;
        listen_at(POINT(csv_number(table, row, "rx"), csv_number(table, row, "ry"),
                        csv_number(table, row, "rz")));
    }
    ck_assert_uint_ge(problem.listener_count, 5);
    problem.options.impulse_rate_hz = RATE_HZ;
    problem.options.step_m = 0.12;
    solve("125:250");
    for (size_t i = 0; i < problem.listener_count; i++) {
        double sum = 0, distance_m = tw_distance(problem.source, listeners[i]);
        for (int point = 0; point < 20; point++)
            sum += tw_power(spectrum_at(i, 125.16 * exp2((point + 0.5) / 20), 0, result.frames));
        assert_near(tw_loss_db(sum / 20 * distance_m * distance_m),
                    csv_number(table, rows[i], "exact_il_db"), RMS_DB);
    }
}

static const tw_vec3 room = {2.93, 2.17, 1.71};

/* In opposite corners, where every mode is strong. */
static void place_in_room(tw_vec3 size)
{
    add_room(size);
    problem.source = POINT(0.1, 0.07, 0.12);
    listen_at(tw_sub(size, POINT(0.03, 0.11, 0.08)));
}

TEST(a_rigid_box_rings_at_its_modes_and_keeps_its_energy)
{
    place_in_room(room);
    problem.options.impulse_rate_hz = RATE_HZ;
    problem.options.longest_s = 4;
    solve("63:125");
    ck_assert_int_eq(result.answers[0].outcome, TW_WAVE_RINGING);
    ck_assert(plan.is_enclosed);
    const int modes[][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {2, 0, 1}, {0, 2, 0}};
    for (size_t i = 0; i < TW_COUNT(modes); i++) {
        tw_vec3 cycles = {modes[i][0] / room.x, modes[i][1] / room.y, modes[i][2] / room.z};
        double mode_hz = SPEED_M_S / 2 * tw_length(cycles), peak_hz = 0, peak = 0;
        for (int step = -20; step <= 20; step++) {
            double hz = mode_hz * (1 + 0.0005 * step);
            double level = cabs(spectrum_at(0, hz, 0, result.frames));
            peak_hz = level > peak ? hz : peak_hz;
            peak = fmax(level, peak);
        }
        assert_near(peak_hz, mode_hz, 0.005 * mode_hz);
    }
    assert_near(10 * log10(impulse_energy(0, 2.1, 3.9) / impulse_energy(0, 0.2, 2)), 0, 0.1);
}

TEST(a_tilted_rigid_box_keeps_its_energy)
{
    place_in_room(room);
    turn_all(23, 11);
    problem.options.impulse_rate_hz = RATE_HZ;
    /* Its modes are split, and beat slowly. */
    problem.options.longest_s = 20;
    problem.options.step_m = 0.16;
    solve("63:125");
    assert_near(10 * log10(impulse_energy(0, 10, 19) / impulse_energy(0, 1, 10)), 0, 0.1);
}

/* Morse and Ingard: a mode's amplitude decays at c b (e_x / L_x + e_y / L_y + e_z / L_z), where e
 * is 1 along an axis on which the mode is uniform, and otherwise 2. A staircase must not absorb
 * more for its larger area. */
TEST_LOOP(a_mode_decays_as_its_walls_admit, index, 2)
{
    place_in_room(room);
    turn_all(30.0 * index, 0);
    absorb(0.03);
    problem.options.step_m = 0.16;
    problem.options.impulse_rate_hz = RATE_HZ;
    solve("63:125");
    double mode_hz = SPEED_M_S / 2 / room.x, b = tw_admittance_of(0.03);
    double fall = cabs(spectrum_at(0, mode_hz, RATE_HZ / 10, result.frames - RATE_HZ / 2)) /
                  cabs(spectrum_at(0, mode_hz, RATE_HZ / 10 + RATE_HZ / 2, result.frames));
    double decay_per_s = SPEED_M_S * b * (2 / room.x + 1 / room.y + 1 / room.z);
    assert_near(log(fall) * 2, decay_per_s, 0.05 * decay_per_s);
}

TEST_LOOP(an_admittance_absorbs_its_share_of_diffuse_sound, index, 4)
{
    double share = (const double[]){0.02, 0.25, 0.6, 0.95}[index], b = tw_admittance_of(share);
    double sum = 0;
    for (int i = 0; i < 10000; i++) {
        double cosine = (i + 0.5) / 10000, reflection = (cosine - b) / (cosine + b);
        sum += (1 - reflection * reflection) * 2 * cosine / 10000;
    }
    assert_near(sum, share, 1e-5);
}

TEST(bands_that_absorb_differently_are_each_as_if_alone)
{
    place_in_room(room);
    absorb(0.5);
    solve("125:125");
    double dead_db = loss_db(0, 0);
    absorb(0.1);
    solve("63:125");
    ck_assert_uint_eq(plan.run_count, 1);
    double live_db = loss_db(0, 0);
    for (int third = TW_AT_100_HZ; third < TW_THIRDS; third++)
        absorption[third] = 0.5;
    solve("63:125");
    ck_assert_uint_eq(plan.run_count, 2);
    assert_near(loss_db(0, 0), live_db, RMS_DB);
    assert_near(loss_db(0, 1), dead_db, 0.02);
}

TEST(the_air_meets_a_thin_carpet_and_not_the_floor_under_it)
{
    static const double rigid[TW_THIRDS];
    place_over_floor();
    absorb(0.8);
    solve("125:125");
    double carpet_db = loss_db(0, 0);
    add_floor(-0.004);
    faces[2].absorption = faces[3].absorption = rigid;
    solve("125:125");
    ck_assert_double_gt(carpet_db, -5);
    assert_near(loss_db(0, 0), carpet_db, 0.01);
}

TEST_LOOP(a_sheet_leaks_nothing_at_any_angle, seed, 6)
{
    tw_random random = {seed};
    add_floor(0);
    problem.source = POINT(0, 0, 0.001 + 0.3 * tw_random_between(&random, 0, 1));
    listen_at(POINT(0.3, 0.2, -0.001));
    listen_at(POINT(0.5, 0.6, 0.001));
    turn_all(seed * 90 * tw_random_between(&random, 0, 1), 360 * tw_random_between(&random, 0, 1));
    solve("63:63");
    ck_assert_int_eq(result.answers[0].outcome, TW_WAVE_UNREACHED);
    ck_assert_double_eq(result.answers[0].spectrum.tau[0], 0);
    assert_near(loss_db(1, 0), -6, 0.5);
}

TEST(oblique_walls_that_leave_the_domain_stay_finite_and_fall_silent)
{
    place_round_wedge(360);
    add_quad(POINT(-1, -2, -50), POINT(-40, 23, 0), POINT(0, 31, 100));
    turn_all(25, 10);
    problem.options.window_s = 2;
    problem.options.impulse_rate_hz = RATE_HZ;
    problem.options.reach_m = 2;
    solve("63:63");
    ck_assert_double_lt(impulse_energy(0, 1.5, 1.9), 1e-8 * impulse_energy(0, 0, 0.1));
}

TEST(swapping_the_ends_beside_walls_changes_nothing)
{
    place_in_room(room);
    add_quad(POINT(1.4, 0, 0), POINT(0.4, 1.3, 0), POINT(0, 0, room.z));
    absorb(0.3);
    solve("125:125");
    double there_db = loss_db(0, 0);
    tw_vec3 source = problem.source;
    problem.source = listeners[0];
    listeners[0] = source;
    tw_wave_result_free(&result);
    assert_ok(tw_wave_solve(&problem, &plan, (tw_wave_progress){0}, &result, &test_error));
    assert_near(loss_db(0, 0), there_db, 0.02);
}

/* Each lies over neither face, and some share a subcell with the pillar. */
TEST(listeners_just_off_the_edges_of_a_pillar_are_in_the_air)
{
    const tw_vec3 centre = POINT(1.3, 0.2, 0);
    for (int side = 0; side < 4; side++) {
        tw_vec3 corner = tw_turn(POINT(0.2055, -0.2055, 0), side * TW_PI / 2);
        add_quad(tw_add(tw_add(centre, corner), POINT(0, 0, -50)),
                 tw_turn(POINT(0, 0.411, 0), side * TW_PI / 2), POINT(0, 0, 100));
        listen_at(tw_along(centre, corner, 1.001));
    }
    problem.options.step_m = 0.3;
    solve("125:125");
    for (size_t i = 0; i < problem.listener_count; i++)
        ck_assert_int_eq(result.answers[i].outcome, TW_WAVE_SETTLED);
}

TEST(the_shortest_window_holds_the_whole_pulse)
{
    listen_at(POINT(1.2, 0.3, 0.2));
    assert_ok(make_plan("63:63"));
    problem.options.window_s = plan.shortest_window_s;
    solve("63:63");
    assert_near(loss_db(0, 0), 0, 0.1);
}

#if TW_HAS_AVX2
TEST_LOOP(the_avx2_kernels_give_the_bits_of_their_scalar_references, count, 30)
{
    enum {
        ROW = 48,
        PLANE = 3 * ROW,
        CELLS = 3 * PLANE,
        STATES = 3 * 32,
        ALL = 2 * CELLS + STATES
    };
    if (!tw_cpu_runs_avx2())
        return;
    float memory[2][ALL], decays[ROW];
    tw_random random = {count};
    for (size_t i = 0; i < ALL; i++)
        decays[i % ROW] = memory[0][i] = memory[1][i] = (float)tw_random_between(&random, 0, 1);
    uint32_t first = PLANE + ROW + 1 + count % 7;
    tw_wall_row wall = {{first, count + 1}, {0.1F, 0.2F, 0, 0.3F, 0.25F, 0.15F}, 0.9F};
    tw_layer_row layer = {
        wall.cells, {first - ROW, first + ROW}, {0.2F, 0.3F}, count % 2, decays, decays + 1, 0};
    tw_pressures plain = {memory[0], memory[0] + CELLS, ROW, PLANE};
    tw_pressures wide = {memory[1], memory[1] + CELLS, ROW, PLANE};
    tw_step_air(plain, &wall.cells, 1);
    tw_step_walls(plain, &wall, 1);
    tw_step_air_avx2(wide, &wall.cells, 1);
    tw_step_walls_avx2(wide, &wall, 1);
    for (int step = 0; step < 2; step++) {
        tw_step_layer(plain, &layer, 1, plain.next + CELLS);
        tw_step_layer_avx2(wide, &layer, 1, wide.next + CELLS);
    }
    ck_assert_mem_eq(plain.next, wide.next, CELLS * sizeof(float));
}
#endif

TEST(a_listener_beside_the_source_is_flagged)
{
    listen_at(POINT(0.2, 0, 0));
    listen_at(POINT(0, 0, 0));
    solve("125:125");
    ck_assert_int_eq(result.answers[0].outcome, TW_WAVE_TOO_NEAR);
    ck_assert_int_eq(result.answers[1].outcome, TW_WAVE_TOO_NEAR);
}

TEST(a_hall_keeps_its_walls_beyond_the_reach_and_open_ground_does_not)
{
    place_in_room(POINT(40, 25, 9));
    listeners[0] = POINT(3, 3, 1);
    assert_ok(make_plan("63:63"));
    ck_assert(plan.is_enclosed && isinf(plan.left_out_m));
    ck_assert(plan.size_m.x > 40 && plan.size_m.y > 25 && plan.size_m.z > 9);
    problem.face_count -= 2;
    assert_ok(make_plan("63:63"));
    ck_assert(!plan.is_enclosed && plan.size_m.x < 20);
    assert_near(plan.left_out_m, 22, 1e-9);
}

TEST(a_job_that_will_not_fit_names_the_range_that_would)
{
    place_in_room(POINT(20, 15, 8));
    /* 2400 m3 at 8 bytes a cell: 300 MB at 40 mm, and 2.4 GB at 20 mm. */
    problem.options.memory_bytes = 1.5e9;
    assert_bad_input(make_plan("125:16000"), "the range 125:500 would fit");
    assert_bad_input(make_plan("2000:4000"), "the range 500:500 would fit");
    assert_ok(make_plan("125:500"));
    problem.options.step_m = 0.001;
    assert_bad_input(make_plan("125:500"), "the usual step would fit");
    problem.options.step_m = 0.2;
    assert_bad_input(make_plan("125:500"), "cannot carry the band at 500 Hz");
    problem.options.step_m = 0;
    problem.options.memory_bytes = 1000;
    assert_bad_input(make_plan("125:500"), "no range would fit");
}
