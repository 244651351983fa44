#include "material/library.h"

#include "base/bundled.h"
#include "base/index.h"
#include "base/text.h"
#include "io/table/band_file.h"
#include "material/placard_row.h"
#include "material/predict.h"
#include "material/printed_ratings.h"

#include <stdlib.h>
#include <string.h>

#define BUILT_IN_FOLDER "reference/materials/"

struct tw_library {
    TW_ARRAY(const tw_material *) listed;
    tw_index by_name; /* from a name to its index in `listed` */
    tw_arena arena;
};

static bool copy_text(tw_arena *arena, const char **text)
{
    if (!*text)
        return true;
    *text = tw_arena_strdup(arena, *text);
    return *text != NULL;
}

static bool copy_texts(tw_arena *arena, tw_material_spec *spec)
{
    const char **texts[] = {
        &spec->name, &spec->description,       &spec->kind,  &spec->source, &spec->original,
        &spec->note, &spec->absorption_source, &spec->sample};
    for (size_t i = 0; i < TW_COUNT(texts); i++)
        if (!copy_text(arena, texts[i]))
            return false;
    for (int third = 0; third < TW_THIRDS; third++)
        if (!copy_text(arena, &spec->band_notes[third]))
            return false;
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

static tw_status make_row(tw_library *library, const tw_band_table *table, const tw_band_row *row,
                          tw_run *run, const tw_material **material, tw_error *error)
{
    tw_material_spec spec;
    tw_status status = tw_spec_from_row(table, row, run, &spec, error);
    if (status == TW_OK)
        status = tw_library_make(library, &spec, material, error);
    else
        tw_error_prefix(error, "material '%s': ", row->name);
    if (status != TW_OK)
        tw_error_prefix(error, "%s:%zu: ", table->path, row->line);
    else
        tw_warn_if_misrated(table->path, row, run);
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
