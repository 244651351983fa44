/* From a name such as "glass:6mm" to leaves and a cavity. */
#include "material/predict.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define FORMS "write it as glass:6mm, or as gypsum:13mm+90mm+gypsum:13mm"

enum { MAX_NAME = 128 };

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
    double least_mm, most_mm;
} length_range;

static const length_range leaf_range = {"a leaf", 0.1, 500};
static const length_range cavity_range = {"a cavity", 1, 1000};
static const length_range stud_range = {"the spacing of studs", 100, 2000};

/* Ends the text at the first `mark`, and yields what follows it, or NULL if there is none. */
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
    if (mm < range->least_mm || mm > range->most_mm)
        return tw_fail(error, "%s is %g mm, but must be from %g to %g mm", range->what, mm,
                       range->least_mm, range->most_mm);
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
    /* Where bending waves are as fast as sound in air. */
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
