#include "material/row.h"

#include "base/file.h"
#include "io/table/cell_text.h"

#include <stdio.h>
#include <string.h>

/* No partition falls from here to nothing within an octave, so a 0 beside it marks a gap. */
#define PLAINLY_A_WALL_DB 10.0

static tw_status read_number(const tw_band_property *property, double *value, tw_error *error)
{
    if (!tw_cell_number(property->text, value))
        return tw_fail(error, "%s is '%s'; write a plain number, with a decimal point if any",
                       property->key, property->text);
    return TW_OK;
}

/* The band in a key such as "absorption_125" or "slope_db_31_5", or NULL. */
static const char *band_after(const char *key, const char *stem)
{
    size_t length = strlen(stem);
    bool matches = strncmp(key, stem, length) == 0 && key[length] == '_';
    return matches && key[length + 1] >= '0' && key[length + 1] <= '9' ? key + length + 1 : NULL;
}

static tw_status read_by_band(const tw_band_property *property, const char *stem,
                              tw_band_values *values, tw_error *error)
{
    double value;
    TW_TRY(read_number(property, &value, error));
    const char *band = band_after(property->key, stem);
    if (!band) {
        if (tw_band_values_span(values).count > 0)
            return tw_fail(error, "%s is given twice; keep one", stem);
        *values = tw_band_values_flat(value);
        return TW_OK;
    }
    char label[32];
    snprintf(label, sizeof label, "%s", band);
    for (char *mark = label; (mark = strchr(mark, '_'));)
        *mark = mark[1] >= '0' && mark[1] <= '9' ? '.' : ' ';
    return tw_band_values_set(values, label, value, error);
}

static bool has_stem(const char *key, const char *stem)
{
    return strcmp(key, stem) == 0 || band_after(key, stem);
}

/* Any other column is the user's own affair, unless it looks meant to change the result. */
static bool is_near_miss(const char *key)
{
    static const char *const starts[] = {"thick", "slope", "leak", "absorp"};
    for (size_t i = 0; i < TW_COUNT(starts); i++)
        if (strncmp(key, starts[i], strlen(starts[i])) == 0)
            return strcmp(key, "absorption_source") != 0;
    return false;
}

static tw_status read_property(const tw_band_property *property, const char *path, tw_run *run,
                               tw_material_spec *spec, tw_error *error)
{
    const struct {
        const char *key;
        double *value;
        double per_unit;
    } numbers[] = {{"thickness_m", &spec->thickness_m, 1},
                   {"thickness_cm", &spec->thickness_m, 100},
                   {"thickness_mm", &spec->thickness_m, 1000},
                   {"surface_mass_kg_m2", &spec->surface_mass_kg_m2, 1},
                   {"leak", &spec->leak, 1}};
    for (size_t i = 0; i < TW_COUNT(numbers); i++) {
        if (strcmp(property->key, numbers[i].key) != 0)
            continue;
        if (*numbers[i].value != 0)
            return tw_fail(error, "%s repeats an earlier column; keep one", property->key);
        TW_TRY(read_number(property, numbers[i].value, error));
        *numbers[i].value /= numbers[i].per_unit;
        return TW_OK;
    }
    if (has_stem(property->key, "slope_db"))
        return read_by_band(property, "slope_db", &spec->slope_db, error);
    if (has_stem(property->key, "absorption"))
        return read_by_band(property, "absorption", &spec->absorption, error);
    if (is_near_miss(property->key))
        tw_warn(run,
                "%s: '%s' is ignored; those that count are thickness_m, thickness_cm, "
                "thickness_mm, slope_db, leak and absorption",
                path, property->key);
    return TW_OK;
}

static tw_status refuse_zero_for_gap(const tw_band_values *loss_db, tw_error *error)
{
    for (int third = 0, before = -1; third < TW_THIRDS; third++) {
        if (!loss_db->given[third])
            continue;
        if (before >= 0) {
            int lower = loss_db->value[third] < loss_db->value[before] ? third : before;
            double higher_db = loss_db->value[lower == third ? before : third];
            if (loss_db->value[lower] == 0 && higher_db >= PLAINLY_A_WALL_DB)
                return tw_fail(error,
                               "the loss is 0 at %g Hz but %g dB in the next band; leave the cell "
                               "empty if it was not measured, or put ':" TW_ZERO_IS_GAP
                               "' after the table's name; write 0.01 if it was",
                               tw_third_nominal_hz(lower), higher_db);
        }
        before = third;
    }
    return TW_OK;
}

tw_status tw_material_spec_from_row(const tw_band_table *table, const tw_band_row *row, tw_run *run,
                                    tw_material_spec *spec, tw_error *error)
{
    const char *source = tw_band_row_property(row, "source");
    *spec = (tw_material_spec){.name = row->name,
                               .description = tw_band_row_property(row, "description"),
                               .kind = tw_band_row_property(row, "kind"),
                               .source = source ? source : tw_filename_name(table->path),
                               .original = tw_band_row_property(row, "original"),
                               .note = tw_band_row_property(row, "note"),
                               .absorption_source = tw_band_row_property(row, "absorption_source"),
                               .loss_db = row->values};
    for (size_t i = 0; i < row->property_count; i++)
        TW_TRY(read_property(&row->properties[i], table->path, run, spec, error));
    for (int third = 0; third < TW_THIRDS; third++) {
        spec->is_upper_limit[third] = row->is_upper[third];
        spec->is_lower_limit[third] = row->limit[third] && !row->is_upper[third];
        if (row->limit[third])
            tw_warn(run,
                    row->is_upper[third]
                        ? "%s: '%s' has only an upper limit at %g Hz; ratings leave that band out, "
                          "and all else takes it as %g dB"
                        : "%s: '%s' has only a limit at %g Hz; %g dB is taken as its loss",
                    table->path, row->name, tw_third_nominal_hz(third), row->values.value[third]);
    }
    return refuse_zero_for_gap(&row->values, error);
}
