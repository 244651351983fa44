#include "material/library.h"

#include "base/bundled.h"
#include "base/file.h"
#include "base/index.h"
#include "base/text.h"
#include "io/table/band_file.h"
#include "io/table/cell_text.h"
#include "material/predict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUILT_IN_FOLDER "reference/materials/"

/* No partition falls from here to nothing within an octave, so a 0 beside it marks a gap. */
#define PLAINLY_A_WALL_DB 10.0

struct tw_library {
    TW_ARRAY(const tw_material *) listed;
    tw_index by_name; /* from a name to its index in `listed` */
    tw_arena arena;
};

static bool copy_texts(tw_arena *arena, tw_material_spec *spec)
{
    const char **texts[] = {
        &spec->name, &spec->description,       &spec->kind,  &spec->source, &spec->original,
        &spec->note, &spec->absorption_source, &spec->sample};
    for (size_t i = 0; i < TW_COUNT(texts); i++) {
        if (!*texts[i])
            continue;
        *texts[i] = tw_arena_strdup(arena, *texts[i]);
        if (!*texts[i])
            return false;
    }
    return true;
}

tw_status tw_library_make(tw_library *library, const tw_material_spec *spec,
                          const tw_material **material, tw_error *error)
{
    tw_material_spec kept = *spec;
    tw_material *created = tw_arena_alloc(&library->arena, 1, sizeof *created);
    if (!created || !copy_texts(&library->arena, &kept))
        return tw_fail_memory(error);
    TW_TRY(tw_material_init(created, &kept, error));
    *material = created;
    return TW_OK;
}

static const char *hint_among(tw_material_list list, tw_hint *hint)
{
    for (size_t i = 0; i < list.count; i++)
        tw_hint_offer(hint, list.items[i]->spec.name);
    return tw_hint_text(hint);
}

/* Lists a material, in place of any that has its name. */
static tw_status enlist(tw_library *library, const tw_material *material, tw_error *error)
{
    size_t index = library->listed.count;
    if (tw_index_find(&library->by_name, material->spec.name, &index))
        library->listed.items[index] = material;
    else if (!TW_ARRAY_PUSH(&library->listed, material) ||
             !tw_index_add(&library->by_name, material->spec.name, index))
        return tw_fail_memory(error);
    return TW_OK;
}

static tw_status enlist_all(tw_library *library, tw_material_list list, tw_error *error)
{
    for (size_t i = 0; i < list.count; i++)
        TW_TRY(enlist(library, list.items[i], error));
    return TW_OK;
}

static const tw_material **new_list(tw_library *library, size_t count, tw_material_list *list)
{
    const tw_material **items = tw_arena_alloc(&library->arena, count, sizeof(const tw_material *));
    *list = (tw_material_list){items, count};
    return items;
}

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
        if (tw_band_values_bands(values).count > 0)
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

/* A row of a band table as a material; docs/materials.md lists the columns. The spec's texts are
 * the table's. The caller adds the place to an error. */
static tw_status spec_from_row(const tw_band_table *table, const tw_band_row *row, tw_run *run,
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

static tw_status make_row(tw_library *library, const tw_band_table *table, const tw_band_row *row,
                          tw_run *run, const tw_material **material, tw_error *error)
{
    tw_material_spec spec;
    tw_status status = spec_from_row(table, row, run, &spec, error);
    if (status == TW_OK)
        status = tw_library_make(library, &spec, material, error);
    else
        tw_error_prefix(error, "material '%s': ", row->name);
    if (status != TW_OK)
        tw_error_prefix(error, "%s:%zu: ", table->path, row->line);
    return status;
}

static tw_status make_rows(tw_library *library, const tw_band_table *table, tw_run *run,
                           tw_material_list *list, tw_error *error)
{
    const tw_material **items = new_list(library, table->rows.count, list);
    if (!items)
        return tw_fail_memory(error);
    for (size_t i = 0; i < table->rows.count; i++)
        TW_TRY(make_row(library, table, &table->rows.items[i], run, &items[i], error));
    return TW_OK;
}

static tw_status read_file(tw_library *library, const char *argument, tw_run *run,
                           tw_material_list *list, tw_error *error)
{
    tw_band_table table = {0};
    tw_status status = tw_band_table_read(argument, run, &table, error);
    if (status == TW_OK)
        status = make_rows(library, &table, run, list, error);
    tw_band_table_free(&table);
    return status;
}

static tw_status add_bundled(tw_library *library, const tw_bundled_file *file, tw_error *error)
{
    tw_band_table table = {0};
    tw_material_list list = {0};
    tw_status status = tw_band_table_parse(file->path, file->text, file->length, &table, error);
    if (status == TW_OK)
        status = make_rows(library, &table, NULL, &list, error);
    tw_band_table_free(&table);
    return status == TW_OK ? enlist_all(library, list, error) : status;
}

tw_status tw_library_create(tw_library **library, tw_error *error)
{
    tw_library *created = calloc(1, sizeof *created);
    if (!created)
        return tw_fail_memory(error);
    tw_status status = TW_OK;
    for (const tw_bundled_file *file = tw_bundled_files; file->path && status == TW_OK; file++)
        if (strncmp(file->path, BUILT_IN_FOLDER, strlen(BUILT_IN_FOLDER)) == 0)
            status = add_bundled(created, file, error);
    if (status != TW_OK) {
        tw_library_destroy(created);
        return status;
    }
    *library = created;
    return TW_OK;
}

void tw_library_destroy(tw_library *library)
{
    if (!library)
        return;
    free(library->listed.items);
    tw_index_free(&library->by_name);
    tw_arena_free(&library->arena);
    free(library);
}

tw_status tw_library_add(tw_library *library, const tw_material_spec *spec, tw_error *error)
{
    const tw_material *material;
    TW_TRY(tw_library_make(library, spec, &material, error));
    return enlist(library, material, error);
}

tw_status tw_library_add_file(tw_library *library, const char *path, tw_run *run, tw_error *error)
{
    tw_material_list list;
    TW_TRY(read_file(library, path, run, &list, error));
    return enlist_all(library, list, error);
}

tw_material_list tw_library_list(const tw_library *library)
{
    return (tw_material_list){library->listed.items, library->listed.count};
}

static tw_status add_prediction(tw_library *library, const char *name, const tw_material **material,
                                tw_error *error)
{
    tw_material_spec spec;
    TW_TRY(tw_predict(name, &spec, error));
    TW_TRY(tw_library_make(library, &spec, material, error));
    return enlist(library, *material, error);
}

tw_status tw_library_find(tw_library *library, const char *name, const tw_material **material,
                          tw_error *error)
{
    tw_material_list list = tw_library_list(library);
    size_t index = list.count;
    tw_index_find(&library->by_name, name, &index);
    if (index == list.count && tw_names_construction(name))
        return add_prediction(library, name, material, error);
    if (index == list.count) {
        tw_hint hint = {.typed = name};
        return tw_fail(error, "unknown material '%s'%s", name, hint_among(list, &hint));
    }
    *material = list.items[index];
    return TW_OK;
}

tw_status tw_library_resolve(tw_library *library, const char *argument, tw_run *run,
                             tw_material_list *list, tw_error *error)
{
    const tw_material **items = new_list(library, 1, list);
    if (!items)
        return tw_fail_memory(error);
    tw_error lookup_error; /* no failure yet, since the argument may be a file or a number */
    tw_status status = tw_library_find(library, argument, items, &lookup_error);
    if (status == TW_OK) {
        tw_warn_if_ideal(items[0], run);
        return TW_OK;
    }
    if (tw_band_table_exists(argument))
        return read_file(library, argument, run, list, error);

    double flat_db;
    if (tw_parse_number(argument, &flat_db)) {
        tw_material_spec flat = {.name = argument, .loss_db = tw_band_values_flat(flat_db)};
        return tw_library_make(library, &flat, items, error);
    }

    if (strpbrk(argument, "./") && !tw_names_construction(argument))
        return tw_fail(error, "%s: there is no such file or material", argument);
    tw_error_set(error, "%s", lookup_error.message);
    return status;
}

tw_status tw_library_placard(tw_library *library, const char *argument, tw_run *run,
                             const tw_material **material, tw_error *error)
{
    tw_material_list list;
    TW_TRY(tw_library_resolve(library, argument, run, &list, error));
    if (list.count > 1)
        return tw_fail(error, "%s: it holds %zu specimens; pick one, as in '%s:%s'", argument,
                       list.count, argument, list.items[0]->spec.name);
    *material = list.items[0];
    return TW_OK;
}
