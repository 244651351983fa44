#include "material/predict.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

#define AIR_DENSITY_KG_M3 1.21
#define AIR_IMPEDANCE (AIR_DENSITY_KG_M3 * TW_SPEED_OF_SOUND_M_S)

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define FORMS "write it as glass:6mm, or as gypsum:13mm+90mm+gypsum:13mm"

enum { MAX_NAME = 128 };

static const char source[] = "computed from constants in github.com/jmrplens/phonometry @a9d7dad "
                             "src/phonometry/solids/data/hopkins-2007-table-a2.json";

typedef struct substance {
    const char *name;
    double density_kg_m3;
    double speed_m_s; /* of longitudinal waves in a plate */
    double loss_factor;
} substance;

/* Hopkins, Sound Insulation (2007), Table A2, read from github.com/jmrplens/phonometry @a9d7dad,
 * src/phonometry/solids/data/hopkins-2007-table-a2.json. Ours: the middle of its ranges for the
 * density of brick and the loss factor of glass, and its upper bounds for those of the metals. */
static const substance substances[] = {
    {"aluminium", 2700, 5100, 0.001}, {"brick", 1750, 2700, 0.01},   {"chipboard", 760, 2200, 0.01},
    {"concrete", 2200, 3800, 0.005},  {"glass", 2500, 5200, 0.0045}, {"gypsum", 860, 1490, 0.0141},
    {"mdf", 760, 2560, 0.01},         {"osb", 590, 2570, 0.01},      {"plywood", 710, 3850, 0.016},
    {"steel", 7800, 5270, 0.0001}};

typedef struct length_range {
    const char *what;
    double min_mm, max_mm;
} length_range;

static const length_range leaf_range = {"a leaf", 0.1, 500};
static const length_range cavity_range = {"a cavity", 1, 1000};
static const length_range stud_range = {"the spacing of studs", 100, 2000};

/* Ends the text at the first `mark`, and returns what follows it, or NULL if there is none. */
static char *cut_at(char *text, char mark)
{
    char *found = strchr(text, mark);
    if (!found)
        return NULL;
    *found = '\0';
    return found + 1;
}

static tw_status read_length(char *text, const length_range *range, double *length_m,
                             tw_error *error)
{
    char *unit = strstr(text, "mm");
    if (!unit || strcmp(unit, "mm") != 0)
        return tw_fail(error, "'%s' is not a length in mm; " FORMS, text);
    *unit = '\0';
    double mm;
    if (!tw_parse_number(text, &mm))
        return tw_fail(error, "'%smm' is not a length in mm; " FORMS, text);
    if (mm < range->min_mm || mm > range->max_mm)
        return tw_fail(error, "%s is %g mm, but must be from %g to %g mm", range->what, mm,
                       range->min_mm, range->max_mm);
    *length_m = mm / 1000;
    return TW_OK;
}

static tw_status find_substance(const char *name, const substance **found, tw_error *error)
{
    tw_hint hint = {.typed = name};
    for (size_t i = 0; i < TW_COUNT(substances); i++) {
        *found = &substances[i];
        if (strcmp(substances[i].name, name) == 0)
            return TW_OK;
        tw_hint_offer(&hint, substances[i].name);
    }
    return tw_fail(error, "unknown substance '%s'%s", name, tw_hint_text(&hint));
}

static tw_status read_leaf(char *text, tw_leaf *leaf, tw_error *error)
{
    char *thickness = cut_at(text, ':');
    if (!thickness)
        return tw_fail(error, "'%s' is not a leaf; " FORMS, text);
    const substance *made_of;
    TW_TRY(find_substance(text, &made_of, error));
    TW_TRY(read_length(thickness, &leaf_range, &leaf->thickness_m, error));
    leaf->mass_kg_m2 = made_of->density_kg_m3 * leaf->thickness_m;
    leaf->loss_factor = made_of->loss_factor;
    /* The coincidence (critical) frequency, at which bending waves are as fast as sound in air. */
    leaf->coincidence_hz = sqrt(3) * TW_SPEED_OF_SOUND_M_S * TW_SPEED_OF_SOUND_M_S /
                           (TW_PI * made_of->speed_m_s * leaf->thickness_m);
    return TW_OK;
}

static tw_status read_layers(const char *name, tw_construction *construction, tw_error *error)
{
    char first[MAX_NAME];
    size_t length = strlen(name);
    if (length >= sizeof first)
        return tw_fail(error, "the name is too long; " FORMS);
    memcpy(first, name, length + 1);

    char *cavity = cut_at(first, '+');
    *construction = (tw_construction){.leaf_count = cavity ? 2 : 1};
    TW_TRY(read_leaf(first, &construction->leaves[0], error));
    if (!cavity)
        return TW_OK;
    char *second = cut_at(cavity, '+');
    if (!second || strchr(second, '+'))
        return tw_fail(error, "only one leaf, or two with a cavity, can be predicted; " FORMS);
    char *studs = cut_at(cavity, '@');
    TW_TRY(read_length(cavity, &cavity_range, &construction->cavity_m, error));
    if (studs)
        TW_TRY(read_length(studs, &stud_range, &construction->stud_spacing_m, error));
    return read_leaf(second, &construction->leaves[1], error);
}

bool tw_names_construction(const char *name)
{
    size_t word = strspn(name, LETTERS);
    return word > 0 && name[word] == ':' && strspn(name + word + 1, "0123456789.-") > 0;
}

tw_status tw_construction_parse(const char *name, tw_construction *construction, tw_error *error)
{
    tw_status status = read_layers(name, construction, error);
    if (status != TW_OK)
        tw_error_prefix(error, "material '%s': ", name);
    return status;
}

double tw_mass_law_db(double mass_kg_m2, double hz)
{
    return 20 * log10(mass_kg_m2 * hz) - 47;
}

/* The mass-air-mass resonance: the two leaves on the spring of the air between them. */
double tw_resonance_hz(double first_kg_m2, double second_kg_m2, double cavity_m)
{
    double stiffness = AIR_IMPEDANCE * TW_SPEED_OF_SOUND_M_S / cavity_m;
    return sqrt(stiffness * (1 / first_kg_m2 + 1 / second_kg_m2)) / (2 * TW_PI);
}

/* The total loss factor is the substance's own, and what a lab's mounting takes at the edges. */
static double above_coincidence_db(const tw_leaf *leaf, double hz)
{
    double damping = leaf->loss_factor + leaf->mass_kg_m2 / (485 * sqrt(hz));
    return 20 * log10(TW_PI * leaf->mass_kg_m2 * hz / AIR_IMPEDANCE) +
           10 * log10(2 * damping * hz / (TW_PI * leaf->coincidence_hz));
}

/* Negative where the leaf is too light for the mass law. */
static double leaf_db(const tw_leaf *leaf, double hz)
{
    double knee_hz = leaf->coincidence_hz / 2;
    if (hz <= knee_hz)
        return tw_mass_law_db(leaf->mass_kg_m2, hz);
    if (hz >= leaf->coincidence_hz)
        return above_coincidence_db(leaf, hz);
    double knee_db = tw_mass_law_db(leaf->mass_kg_m2, knee_hz);
    double dip_db = above_coincidence_db(leaf, leaf->coincidence_hz);
    return knee_db + (dip_db - knee_db) * log2(hz / knee_hz);
}

/* Two leaves that move together. Under the mass law this is the loss of their summed mass; that
 * each keeps its own dip is ours. */
static double as_one_db(double first_db, double second_db)
{
    return 20 * log10(tw_amplitude(first_db) + tw_amplitude(second_db));
}

/* The two lines cross at 1.33 times the resonance, where Sharp puts that of a real wall. */
double tw_double_leaf_db(double first_db, double second_db, double cavity_m, double hz)
{
    double cavity_db = fmin(20 * log10(hz * cavity_m) - 29, 6);
    return fmax(as_one_db(first_db, second_db), first_db + second_db + cavity_db);
}

/* What a wall on studs gains over its leaves as one. Ours: m1 is the heavier leaf, and fc the
 * higher, so that the loss is the same both ways. */
static double stud_gain_db(const tw_construction *wall)
{
    const tw_leaf *a = &wall->leaves[0], *b = &wall->leaves[1];
    double share = fmax(a->mass_kg_m2, b->mass_kg_m2) / (a->mass_kg_m2 + b->mass_kg_m2);
    double coincidence_hz = fmax(a->coincidence_hz, b->coincidence_hz);
    return fmax(10 * log10(wall->stud_spacing_m * coincidence_hz) + 20 * log10(share) - 18, 0);
}

static double construction_db(const tw_construction *wall, double hz)
{
    assert(wall->leaf_count == 1 || wall->leaf_count == 2);
    double first_db = leaf_db(&wall->leaves[0], hz);
    if (wall->leaf_count == 1)
        return first_db;
    double second_db = leaf_db(&wall->leaves[1], hz);
    double apart_db = tw_double_leaf_db(first_db, second_db, wall->cavity_m, hz);
    if (wall->stud_spacing_m == 0)
        return apart_db;
    return fmin(apart_db, as_one_db(first_db, second_db) + stud_gain_db(wall));
}

static void describe(const tw_construction *wall, tw_material_spec *spec)
{
    if (wall->leaf_count == 1) {
        spec->description = "One leaf";
        spec->note = "sealed and mounted as in a lab; too high for thick masonry above 1 kHz";
    } else if (wall->stud_spacing_m > 0) {
        spec->description = "Two leaves on rigid studs";
        spec->note = "absorbent in the cavity; real walls dip at the resonance, and this does not";
    } else {
        spec->description = "Two leaves that nothing joins";
        spec->note = "an ideal, with absorbent in the cavity; studs, a frame or an empty cavity "
                     "cost 10 dB or more at high frequencies";
    }
}

tw_status tw_predict(const char *name, tw_material_spec *spec, tw_error *error)
{
    tw_construction wall;
    TW_TRY(tw_construction_parse(name, &wall, error));
    *spec = (tw_material_spec){.name = name,
                               .kind = "predicted",
                               .source = source,
                               .original = "Sharp (1978); Hopkins (2007) Table A2",
                               .thickness_m = wall.cavity_m};
    describe(&wall, spec);
    for (int i = 0; i < wall.leaf_count; i++) {
        spec->thickness_m += wall.leaves[i].thickness_m;
        spec->surface_mass_kg_m2 += wall.leaves[i].mass_kg_m2;
    }
    for (int third = TW_AT_50_HZ; third <= TW_AT_10000_HZ; third++) {
        double hz = tw_band_centre_hz(tw_bands_all(TW_BANDS_THIRD), third);
        spec->loss_db.value[third] = tw_clamp(construction_db(&wall, hz), 0, TW_MAX_PLACARD_DB);
        spec->loss_db.given[third] = true;
    }
    return TW_OK;
}

bool tw_construction_of(const tw_material *material, tw_construction *construction)
{
    return material->spec.source && strcmp(material->spec.source, source) == 0 &&
           tw_construction_parse(material->spec.name, construction, NULL) == TW_OK;
}

void tw_warn_if_ideal(const tw_material *material, tw_run *run)
{
    tw_construction wall;
    if (tw_construction_of(material, &wall) && wall.leaf_count == 2 && wall.stud_spacing_m == 0)
        tw_warn(run, "material '%s' is %s", material->spec.name, material->spec.note);
}
