#include "support/scenes.h"
#include "support/sound.h"

#include "base/file.h"
#include "base/random.h"

#include <complex.h>
#include <fftw3.h>

static const int rates_hz[] = {44100, 48000, 96000};

TEST_LOOP(the_booth_meets_its_placards_in_octaves_and_thirds, i, TW_COUNT(rates_hz))
{
    csv octaves = csv_of(thruwall_ok("check booth --rate %d --format csv", rates_hz[i]));
    ck_assert_uint_eq(octaves.rows, 72);
    assert_column(octaves, "error_db", 0, 0.05);
    assert_near(csv_number(octaves, csv_find(octaves, "listener", "concrete") + 5, "measured_db"),
                76, 0.05);
    csv thirds =
        csv_of(thruwall_ok("check booth --rate %d --bands third --format csv", rates_hz[i]));
    ck_assert_uint_eq(thirds.rows, 216);
    assert_column(thirds, "error_db", 0, 0.1);
}

/* The power spectrum of the second period of a render of looped pink noise, by FFTW alone. */
static const double *steady_power(const char *path, size_t period)
{
    sound audio = load_sound(path);
    ck_assert_uint_eq(audio.frames, 2 * period);
    double *samples = test_alloc(period, sizeof *samples);
    double complex *bins = test_alloc(period / 2 + 1, sizeof *bins);
    fftw_plan plan = fftw_plan_dft_r2c_1d((int)period, samples, bins, FFTW_ESTIMATE);
    for (size_t i = 0; i < period; i++)
        samples[i] = audio.samples[period + i];
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    for (size_t i = 0; i <= period / 2; i++)
        samples[i] = creal(bins[i] * conj(bins[i]));
    return samples;
}

/* Renders a listener, and holds bands of `width` thirds from 100 Hz up to a placard. */
static void confirm_by_fft(const char *scene, int rate_hz, const double *placard_db, int width,
                           double tolerance_db)
{
    enum { PERIOD_S = 4 };
    thruwall_ok("signal pink --duration %d --rate %d -o pink.wav", PERIOD_S, rate_hz);
    thruwall_ok("render %s --signal pink.wav --duration %d -o wet.wav --open dry.wav", scene,
                2 * PERIOD_S);
    const double *dry = steady_power("dry.wav", (size_t)PERIOD_S * rate_hz);
    const double *wet = steady_power("wet.wav", (size_t)PERIOD_S * rate_hz);
    for (int band = 0; band * width < 18; band++) {
        double low = PERIOD_S * pow(10, (19.5 + band * width) / 10);
        double high = low * pow(10, width / 10.0), dry_sum = 0, wet_sum = 0;
        for (int bin = (int)round(low); bin <= (int)round(high); bin++) {
            double share = fmin(bin + 0.5, high) - fmax(bin - 0.5, low);
            dry_sum += share * dry[bin];
            wet_sum += share * wet[bin];
        }
        assert_near(10 * log10(dry_sum / wet_sum), placard_db[band], tolerance_db);
    }
}

TEST_LOOP(a_plain_fft_of_one_steady_period_agrees, i, TW_COUNT(rates_hz))
{
    /* NRC IRC-IR-761, TL-93-176 and TL-93-185; ASHRAE 2019. */
    static const double insulated[] = {16.3, 12.5, 11.4, 22.6, 32.7, 36.7, 42.0, 44.2, 48.4,
                                       53.4, 56.1, 57.3, 57.4, 55.4, 45.5, 43.0, 47.4, 53.0};
    static const double resilient[] = {15.7, 20.5, 28.6, 36.4, 43.7, 48.5, 54.0, 57.2, 61.0,
                                       64.0, 67.0, 69.4, 70.0, 66.8, 55.4, 52.7, 56.0, 61.0};
    static const double concrete[] = {40, 40, 49, 58, 67, 76};
    confirm_by_fft("booth --listener stud_wall", rates_hz[i], insulated, 1, 0.1);
    confirm_by_fft("booth --listener resilient_wall", rates_hz[i], resilient, 1, 0.1);
    confirm_by_fft("booth --listener concrete", rates_hz[i], concrete, 3, 0.05);
}

enum { RANDOM_PLACARDS = 200 };

static void draw_placard(tw_random *random, double *placard_db)
{
    placard_db[0] = tw_random_between(random, 10, 80);
    for (int i = 1; i < 6; i++)
        placard_db[i] = tw_random_between(random, fmax(10, placard_db[i - 1] - 8),
                                          fmin(80, placard_db[i - 1] + 15));
}

/* One wall and one listener for each placard, in a row far from the source. */
TEST_LOOP(random_placards_are_met_in_every_octave, i, TW_COUNT(rates_hz))
{
    tw_random random = {(uint64_t)i};
    double db[RANDOM_PLACARDS][6];
    FILE *scene = fopen("scene.yaml", "w");
    fputs("thruwall: 1\nsources: [{name: s, position: [0, 0, 0]}]\nmaterials:\n", scene);
    for (int n = 0; n < RANDOM_PLACARDS; n++) {
        draw_placard(&random, db[n]);
        fprintf(scene,
                "- {name: m%d, loss_db: {125: %f, 250: %f, 500: %f, 1k: %f, 2k: %f, 4k: %f}}\n", n,
                db[n][0], db[n][1], db[n][2], db[n][3], db[n][4], db[n][5]);
    }
    fputs("solids:\n", scene);
    for (int n = 0; n < RANDOM_PLACARDS; n++)
        fprintf(scene,
                "- {name: w%d, material: m%d, box: {min: [99.8, %d, -1], max: [99.9, %d.9, 1]}}\n",
                n, n, n, n);
    fputs("listeners:\n", scene);
    for (int n = 0; n < RANDOM_PLACARDS; n++)
        fprintf(scene, "- {name: l%d, position: [100, %d.6, 0], placard: m%d}\n", n, n, n);
    fclose(scene);

    csv bands =
        csv_of(thruwall_ok("check scene.yaml --rate %d --duration 2 --format csv", rates_hz[i]));
    for (size_t row = 0; row < (size_t)6 * RANDOM_PLACARDS; row++)
        assert_near(csv_number(bands, row, "measured_db"), db[row / 6][row % 6], 0.05);
    confirm_by_fft("scene.yaml --listener l7", rates_hz[i], db[7], 3, 0.05);
}

TEST(three_bands_fall_short_on_a_stud_wall_unless_compensated)
{
    const char *out = assert_exit(thruwall("check booth --model game --format csv"), 1, "FAIL");
    csv game = csv_of(out);
    size_t row = csv_find(game, "listener", "stud_wall");
    assert_near(csv_number(game, row, "error_db"), 0.54, 0.02);
    assert_near(csv_number(game, row + 1, "error_db"), -2.94, 0.02);
    ck_assert_str_eq(csv_text(game, row + 1, "verdict"), "fail");
    thruwall_ok("check booth --model game --tolerance 0.6,705=3 --listener stud_wall");
    out = thruwall_ok("check booth --model game --set settings.compensate=true --format csv");
    assert_column(csv_of(out), "error_db", 0, 0.2);
}

TEST(stock_takes_as_much_off_a_curtain_as_off_concrete)
{
    static const double expected_db[] = {14.1, 15.8, 23.2};
    csv stock = csv_of(assert_exit(thruwall("check booth --model stock --format csv"), 1, "FAIL"));
    for (size_t band = 0; band < 3; band++) {
        double curtain =
            csv_number(stock, csv_find(stock, "listener", "curtain") + band, "measured_db");
        assert_near(curtain, expected_db[band], 0.05);
        assert_near(
            csv_number(stock, csv_find(stock, "listener", "concrete") + band, "measured_db"),
            curtain, 0);
    }
}

TEST(a_wrong_wall_behind_a_right_placard_fails)
{
    const char *glass = "check booth --listener glass --set solids.glass.material";
    assert_contains(assert_exit(thruwall("%s=glass_4mm", glass), 1, ""), "FAIL");
    assert_exit(thruwall("%s=brick_203mm", glass), 1, "");
    thruwall_ok("%s=brick_203mm --at-least", glass);
}

TEST(bands_that_a_tone_cannot_measure_never_pass)
{
    const char *out = assert_exit(
        thruwall("check booth --listener glass --signal tone --tolerance 99 --format csv"), 1, "");
    ck_assert_str_eq(csv_text(csv_of(out), 0, "verdict"), "inconclusive");
}

TEST(several_sources_are_heard_together_by_energy)
{
    /* One source is in the open, and one as far away is behind 20 dB. */
    write_scene("[0, 0, 0]", "[4, 0, 0]",
                "materials: [{name: m, loss_db: 20}]\n"
                "solids: [{name: w, material: m, box: {min: [1, -9, -9], max: [2, 9, 9]}}]");
    const char *out = thruwall_ok(
        "check scene.yaml --format csv --set listeners.l.placard=%f "
        "--set 'sources=[{name: a, position: [0, 0, 0]}, {name: b, position: [8, 0, 0]}]'",
        -10 * log10((1 + 0.01) / 2));
    assert_column(csv_of(out), "error_db", 0, 0.3);
}

TEST(out_keeps_audio_that_measures_the_same_at_any_number_of_jobs)
{
    const char *one = thruwall_ok("check plywood --jobs 1 --format csv --out a/b");
    ck_assert_str_eq(thruwall_ok("check plywood --jobs 3 --format csv"), one);
    ck_assert_str_eq(read_file("a/b/check.csv", NULL), one);
    ck_assert(tw_file_exists("a/b/placards.png") && tw_file_exists("a/b/plan.png"));
    thruwall_ok("measure a/b/01-one_sheet.open.wav a/b/01-one_sheet.wav --placard plywood_12mm "
                "--tolerance 0.05");
}

TEST(a_scene_without_placards_is_not_a_pass)
{
    write_scene("[0, 0, 0]", "[4, 0, 0]", "");
    assert_exit(thruwall("check scene.yaml"), 2, "no placard");
}

TEST(a_plot_that_cannot_be_written_stops_a_check_before_any_output)
{
    assert_exit(thruwall("check plywood --out kept --plot no/plot.png"), 2,
                "folder does not exist");
    ck_assert(!tw_file_exists("kept/01-one_sheet.wav"));
}
