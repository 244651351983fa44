/* Predictions, fits and exports, as a user meets them. */
#include "support/command.h"
#include "support/csv.h"

#include <math.h>

TEST(a_prediction_is_labelled_and_shows_its_frequencies)
{
    const char *names = "glass:6mm gypsum:9.535mm+90mm+gypsum:9.535mm"; /* 8.2 kg/m2 each */
    csv table = csv_of(thruwall_ok("materials %s --format csv --table predictions", names));
    assert_near(csv_number(table, 0, "coincidence_hz"), 2080, 5);
    assert_near(csv_number(table, 1, "resonance_hz"), 99, 0.5);
    table = csv_of(thruwall_ok("materials %s --format csv --table materials", names));
    ck_assert_str_eq(csv_text(table, 1, "kind"), "predicted");
    assert_exit(thruwall("materials %s", names), 0, "is an ideal");
    assert_exit(thruwall("materials glass:6.5cm"), 2, "'6.5cm' is not a length in mm");
}

TEST(a_scene_takes_a_prediction_as_material_and_placard)
{
    write_file("pane.yaml",
               "thruwall: 1\nsolids:\n"
               "  - name: pane\n"
               "    material: glass:6.4mm\n"
               "    box: {min: [-5, 0, -5], max: [5, 0.0064, 5]}\n"
               "sources: [{name: voice, position: [0, -1, 0]}]\n"
               "listeners: [{name: ear, position: [0, 1, 0], placard: glass:6.4mm}]\n");
    csv table = csv_of(thruwall_ok("check pane.yaml --format csv"));
    /* The mean of tau over an octave's thirds lies 0.3 dB under the mass law at its centre. */
    assert_near(csv_number(table, csv_find(table, "band_hz", "500"), "measured_db"),
                20 * log10(16 * 501.2) - 47 - 0.3, 0.05);
}

TEST(only_an_implausible_placard_draws_a_warning)
{
    ck_assert_str_eq(thruwall("materials").err, "");
    write_file("lab.csv", "name,surface_mass_kg_m2,125,250,500\nfoam,1,35,40,45\n");
    assert_exit(thruwall("materials lab.csv"), 0,
                "35 dB at 125 Hz is implausibly high for 1 kg/m2");
}

/* The integral of df / (f (1 + (f / cutoff)^2)). */
static double pole_integral(double hz, double cutoff_hz)
{
    return log(hz / hypot(hz, cutoff_hz));
}

TEST(a_fit_recovers_a_gain_and_a_pole)
{
    const char *file = "name,125,250,500,1000,2000,4000\npole";
    for (int octave = -3; octave <= 2; octave++) {
        double low_hz = 1000 * pow(10, 0.3 * octave - 0.15), high_hz = low_hz * pow(10, 0.3);
        double tau =
            (pole_integral(high_hz, 700) - pole_integral(low_hz, 700)) / log(high_hz / low_hz);
        file = test_format("%s,%.6f", file, 20 - 10 * log10(tau));
    }
    write_file("pole.csv", file);
    csv table = csv_of(thruwall_ok("materials pole.csv 12 --fit lowpass --format csv"));
    assert_near(csv_number(table, 0, "gain"), 0.1, 1e-4);
    assert_near(csv_number(table, 0, "cutoff_hz"), 700, 0.5);
    assert_near(csv_number(table, 0, "rms_db"), 0, 0.005);
    assert_near(csv_number(table, 1, "gain_db"), -12, 1e-4);
    ck_assert_str_eq(csv_text(table, 1, "cutoff_hz"), "");
}

TEST(a_fit_reports_what_it_cannot_follow)
{
    /* No pole helps a falling loss, so the fit is the mean, 22 dB. */
    write_file("falling.csv", "name,125,250,500,1000,2000,4000\nwall,32,20,20,20,20,20\n");
    csv table = csv_of(thruwall_ok("materials falling.csv --fit lowpass --format csv"));
    assert_near(csv_number(table, 0, "rms_db"), sqrt((100 + 5 * 4) / 6.0), 1e-3);
    assert_near(csv_number(table, 0, "worst_error_db"), -10, 1e-3);
    assert_near(csv_number(table, 0, "worst_band_hz"), 125, 0);
}

TEST(our_bands_are_exported_as_amplitude)
{
    csv table = csv_of(thruwall_ok("materials glass_6mm --export three --format csv"));
    assert_near(csv_number(table, 0, "low"), sqrt((pow(10, -1.8) + pow(10, -2.3)) / 2), 1e-6);
    assert_near(csv_number(table, 0, "mid_db"), 31.8, 0.05);
    assert_near(csv_number(table, 0, "high_db"), 28.8, 0.05);
}

TEST(steam_bands_split_at_800_and_8000_hz)
{
    /* The thirds at 800 Hz and 8 kHz end at 891 and 8913 Hz. */
    write_file("steps.csv", "name,100,800,1000,8000,10000,20000\nsteps,20,20,40,40,60,60\n");
    csv table = csv_of(thruwall_ok("materials steps.csv glass_6mm --export steam --format csv"));
    double mid = log(891.25 / 800) / log(10), high = log(8912.5 / 8000) / log(2.5);
    assert_near(csv_number(table, 0, "low"), 0.1, 1e-6);
    assert_near(csv_number(table, 0, "mid"), sqrt(mid * 1e-2 + (1 - mid) * 1e-4), 1e-6);
    assert_near(csv_number(table, 0, "high"), sqrt(high * 1e-4 + (1 - high) * 1e-6), 1e-6);
    ck_assert_str_eq(csv_text(table, 1, "note"), "mid and high extrapolated");
}

/* Octave losses of an impulse through Steam Audio 4.8.0's own EQEffect at 48 kHz, given the
 * exported gains, and then those to the power 1.5. The stud wall meets the equaliser's floor. */
static const struct {
    const char *name;
    double once_db[6], box_db[6], worst_db, worst_box_db;
} PLAYED[] = {
    {"stud_wood_insulated",
     {19.024, 21.329, 25.572, 31.578, 39.435, 39.961},
     {27.920, 30.225, 34.468, 40.474, 48.331, 48.857},
     31.578 - 55.28,
     27.920 - 12.95},
    {"concrete_200mm",
     {43.789, 45.182, 48.332, 53.409, 59.386, 60.517},
     {65.994, 68.298, 72.541, 78.547, 86.404, 86.930},
     60.517 - 65,
     68.298 - 41},
};

TEST_LOOP(the_steam_export_predicts_what_steam_audio_plays, i, TW_COUNT(PLAYED))
{
    const char *command = test_format("materials %s --export steam --format csv", PLAYED[i].name);
    csv table = csv_of(thruwall_ok("%s --table export_bands", command));
    for (int band = 0; band < 6; band++) {
        assert_near(csv_number(table, band, "steam_db"), PLAYED[i].once_db[band], 0.005);
        assert_near(csv_number(table, band, "box_db"), PLAYED[i].box_db[band], 0.005);
    }
    table = csv_of(thruwall_ok("%s", command));
    assert_near(csv_number(table, 0, "worst_error_db"), PLAYED[i].worst_db, 0.01);
    assert_near(csv_number(table, 0, "worst_box_error_db"), PLAYED[i].worst_box_db, 0.01);
}

TEST(engine_options_are_checked)
{
    assert_exit(thruwall("materials --export wwise"), 2, "steam");
    assert_exit(thruwall("materials --fit highpass"), 2, "lowpass");
    assert_exit(thruwall("materials --export steam --fit lowpass"), 2, "--fit");
}
