/* Materials by name: the built-in ones, and a user's own, which win. */
#ifndef TW_MATERIAL_LIBRARY_H
#define TW_MATERIAL_LIBRARY_H

#include "base/run.h"
#include "material/material.h"

#include <stddef.h>

/* It owns its materials and their texts. A pointer to one is good until the library is destroyed,
 * even if another takes its name. */
typedef struct tw_library tw_library;

/* Starts with the built-in materials. */
tw_status tw_library_create(tw_library **library, tw_error *error);
void tw_library_destroy(tw_library *library);

/* Makes a material from a copy of the spec, and lists it in place of any that had its name. */
tw_status tw_library_add(tw_library *library, const tw_material_spec *spec, tw_error *error);

/* The same for each row of a band table. */
tw_status tw_library_add_file(tw_library *library, const char *path, tw_run *run, tw_error *error);

/* Makes a material that is not listed, as for a placard that is written out in a scene. */
tw_status tw_library_make(tw_library *library, const tw_material_spec *spec,
                          const tw_material **material, tw_error *error);

typedef struct tw_material_list {
    const tw_material *const *items;
    size_t count;
} tw_material_list;

/* All that are listed. Good until the next is added. */
tw_material_list tw_library_list(const tw_library *library);

/* A name such as "glass:6mm" is predicted, as material/predict.h says, and listed on first use.
 * Fails with "unknown material 'concret' (did you mean 'concrete_150mm'?)". */
tw_status tw_library_find(tw_library *library, const char *name, const tw_material **material,
                          tw_error *error);

/* What an argument stands for: a listed material, a flat loss in dB, every row of FILE, or the row
 * FILE:NAME. Rows are not listed. */
tw_status tw_library_resolve(tw_library *library, const char *argument, tw_run *run,
                             tw_material_list *list, tw_error *error);

/* The same where exactly one is needed. */
tw_status tw_library_placard(tw_library *library, const char *argument, tw_run *run,
                             const tw_material **material, tw_error *error);

#endif
