#include "material/library.h"
#include "support/test.h"

#include <string.h>

static const tw_material *find(tw_library *library, const char *name)
{
    const tw_material *material = NULL;
    assert_ok(tw_library_find(library, name, &material, &test_error));
    return material;
}

static tw_library *create(void)
{
    tw_library *library = NULL;
    assert_ok(tw_library_create(&library, &test_error));
    return library;
}

static double octave_db(const tw_material *material, int octave)
{
    tw_spectrum spectrum = tw_material_spectrum(material, tw_bands_usual(TW_BANDS_OCTAVE));
    return tw_spectrum_loss_db(&spectrum, octave);
}

TEST(every_built_in_material_says_where_it_came_from_and_has_its_slope)
{
    tw_library *library = create();
    tw_material_list list = tw_library_list(library);
    ck_assert_uint_ge(list.count, 34);
    for (size_t i = 0; i < list.count; i++) {
        const tw_material_spec *spec = &list.items[i]->spec;
        ck_assert(spec->description && spec->kind && !strstr(spec->source, "reference/"));
        ck_assert(strcmp(spec->kind, "estimate") == 0 ? spec->note : spec->original);
        ck_assert(list.items[i]->has_absorption == (spec->absorption_source != NULL));
        double slope_db = strstr(spec->name, "concrete")  ? 4
                          : strstr(spec->name, "plywood") ? 2
                                                          : 0;
        assert_near(list.items[i]->slope_db[0], slope_db, 0);
    }
    tw_library_destroy(library);
}

TEST(the_nrc_stud_wall_keeps_its_published_thirds)
{
    static const double tl_93_176_db[] = {16.3, 12.5, 11.4, 22.6, 32.7, 36.7, 42.0, 44.2, 48.4,
                                          53.4, 56.1, 57.3, 57.4, 55.4, 45.5, 43.0, 47.4, 53.0};
    tw_library *library = create();
    tw_spectrum thirds =
        tw_material_spectrum(find(library, "stud_wood_insulated"), tw_bands_usual(TW_BANDS_THIRD));
    for (int i = 0; i < thirds.bands.count; i++) {
        assert_near(tw_spectrum_loss_db(&thirds, i), tl_93_176_db[i], 1e-9);
        ck_assert_int_eq(thirds.flags[i], 0);
    }
    tw_library_destroy(library);
}

TEST(a_file_wins_by_name_and_its_columns_are_read)
{
    write_file("lab.csv",
               "Name;Thickness (mm);Slope dB;Leak;absorption_125;absorption_250;125;250\n"
               "glass_6mm;6,5;3;;0,1;0,3;40;41\n"
               "vent;;;0,1;;;200;200\n");
    tw_library *library = create();
    const tw_material *built_in = find(library, "glass_6mm");
    size_t count = tw_library_list(library).count;
    assert_ok(tw_library_add_file(library, "lab.csv", NULL, &test_error));

    const tw_material *glass = find(library, "glass_6mm");
    assert_near(octave_db(glass, 0), 40, 1e-9);
    assert_near(glass->spec.thickness_m, 0.0065, 1e-15);
    assert_near(glass->slope_db[0], 3, 0);
    assert_near(glass->absorption[TW_THIRDS - 1], 0.3, 0);
    assert_near(octave_db(find(library, "vent"), 1), 10, 1e-9);
    assert_near(octave_db(built_in, 0), 18, 1e-9);
    ck_assert_uint_eq(tw_library_list(library).count, count + 1);
    tw_library_destroy(library);
}

TEST(an_added_material_keeps_its_own_copy_of_its_name)
{
    char name[] = "mine";
    tw_library *library = create();
    tw_material_spec spec = {.name = name, .loss_db = tw_band_values_flat(20)};
    assert_ok(tw_library_add(library, &spec, &test_error));
    name[0] = 'w';
    assert_near(octave_db(find(library, "mine"), 3), 20, 1e-9);
    tw_library_destroy(library);
}

TEST(a_placard_is_a_name_a_file_or_one_specimen_of_a_file)
{
    write_file("one.csv", "125,11\n250,12\n");
    write_file("a:b.csv", "name,125,250\nx,21,22\ny:z,31,32\n");
    static const char *const arguments[] = {"glass_6mm", "one.csv", "a:b.csv:x", "a:b.csv:y:z"};
    static const double expected_db[] = {18, 11, 21, 31};
    tw_library *library = create();
    const tw_material *placard;
    for (size_t i = 0; i < TW_COUNT(arguments); i++) {
        assert_ok(tw_library_placard(library, arguments[i], NULL, &placard, &test_error));
        assert_near(octave_db(placard, 0), expected_db[i], 1e-9);
    }
    static const char *const refused[][2] = {{"a:b.csv", "pick one, as in 'a:b.csv:x'"},
                                             {"a:b.csv:wall", "no specimen 'wall' (choose from x"},
                                             {"two.csv", "two.csv: there is no such file"},
                                             {"glas_6mm", "did you mean 'glass_6mm'?"}};
    for (size_t i = 0; i < TW_COUNT(refused); i++)
        assert_bad_input(tw_library_placard(library, refused[i][0], NULL, &placard, &test_error),
                         refused[i][1]);
    tw_library_destroy(library);
}

static const char *const doubtful[][2] = {
    {"name,125,250\nw,-20,-30\n", "lab.csv:2: material 'w': its losses are negative"},
    {"name,125,250\nw,0,30\n", "lab.csv:2: material 'w': the loss is 0 at 125 Hz"},
    {"name,thickness_mm,125,250\nw,6 in,20,30\n", "thickness_mm is '6 in'"},
    {"name;thickness_mm;125;250\nw;1,200;20;30\n", "thickness_mm is '1,200'"},
    {"name,thickness_mm,thickness_m,125,250\nw,6,0.1,20,30\n", "repeats an earlier column"},
    {"name,leak (mm),125,250\nw,0.5,20,30\n", "a unit that does not fit"},
    {"name,thickness (%),125,250\nw,5,20,30\n", "a unit that does not fit"},
    {"name,leakage (%),125,250\nw,0.5,20,30\n", "not understood"},
    {"name,absorption_125,absorption,125,250\nw,0.1,0.2,20,30\n", "given twice"}};

TEST_LOOP(a_doubtful_file_is_refused_with_its_line, i, TW_COUNT(doubtful))
{
    write_file("lab.csv", doubtful[i][0]);
    tw_library *library = create();
    assert_bad_input(tw_library_add_file(library, "lab.csv", NULL, &test_error), doubtful[i][1]);
    tw_library_destroy(library);
}

static const struct {
    const char *heading, *cell;
    double leak, thickness_m, mass_kg_m2, absorption;
} with_units[] = {{"Leak (%)", "0.5", .leak = 0.005},
                  {"Leak (\u2030)", "5", .leak = 0.005},
                  {"% leak", "0.5%", .leak = 0.005},
                  {"leak", "0.5 %", .leak = 0.005},
                  {"Thickness (in)", "2", .thickness_m = 0.0508},
                  {"Thickness", "12 cm", .thickness_m = 0.12},
                  {"Surface mass (lb/ft2)", "10", .mass_kg_m2 = 48.8243},
                  {"Mass (kg/m\u00b2)", "10", .mass_kg_m2 = 10},
                  {"Absorption (%)", "1", .absorption = 0.01},
                  {"Absorption 500 Hz (%)", "30", .absorption = 0.3}};

TEST_LOOP(a_unit_in_a_heading_or_a_cell_counts, i, TW_COUNT(with_units))
{
    write_file("lab.csv", test_format("name,%s,125,250\nw,%s,20,30\n", with_units[i].heading,
                                      with_units[i].cell));
    tw_library *library = create();
    assert_ok(tw_library_add_file(library, "lab.csv", NULL, &test_error));
    const tw_material *material = find(library, "w");
    assert_near(material->spec.leak, with_units[i].leak, 1e-12);
    assert_near(material->spec.thickness_m, with_units[i].thickness_m, 1e-12);
    assert_near(material->spec.surface_mass_kg_m2, with_units[i].mass_kg_m2, 1e-4);
    assert_near(material->absorption[TW_AT_500_HZ], with_units[i].absorption, 1e-12);
    tw_library_destroy(library);
}
