#include "options.h"

#include "study/materials.h"

#include <stdlib.h>

typedef struct chosen_materials {
    tw_library *library;
    TW_ARRAY(const tw_material *) named;
} chosen_materials;

static tw_status choose(const cli_arguments *args, const cli_context *context,
                        chosen_materials *chosen)
{
    TW_TRY(tw_library_create(&chosen->library, context->error));
    for (size_t i = 0; i < args->operands.count; i++) {
        tw_material_list list;
        TW_TRY(tw_library_resolve(chosen->library, args->operands.items[i], context->run, &list,
                                  context->error));
        for (size_t j = 0; j < list.count; j++)
            if (!TW_ARRAY_PUSH(&chosen->named, list.items[j]))
                return tw_fail_memory(context->error);
    }
    return TW_OK;
}

static tw_status show(const cli_arguments *args, const cli_context *context,
                      chosen_materials *chosen, tw_sink *sink)
{
    tw_bands bands;
    TW_TRY(read_bands(args, TW_BANDS_OCTAVE, &bands, context->error));
    TW_TRY(choose(args, context, chosen));
    bool named = chosen->named.count > 0;
    tw_material_list list = named ? (tw_material_list){chosen->named.items, chosen->named.count}
                                  : tw_library_list(chosen->library);
    tw_figure figure;
    tw_materials_figure(list, bands, &figure);
    TW_TRY(finish_plot(args, context, &figure, TW_OK));
    (named ? tw_materials_curves : tw_materials_catalogue)(list, bands, sink);
    return TW_OK;
}

static tw_status run(const cli_arguments *args, const cli_context *context, tw_sink *sink)
{
    chosen_materials chosen = {0};
    tw_status status = show(args, context, &chosen, sink);
    free(chosen.named.items);
    tw_library_destroy(chosen.library);
    return status;
}

const cli_command materials_command = {
    .name = "materials",
    .summary = "list the built-in materials, or show curves and their sources",
    .description = "Alone, lists the library and says what kind of figure each material is. With\n"
                   "names or CSV files, shows each loss curve and where it came from. FILE:NAME\n"
                   "picks one specimen of a file. Bands that the placard does not give are marked.",
    .examples = "materials\n"
                "materials glass_6mm stud_wood_insulated --bands third --plot walls.svg\n"
                "materials lab.csv --format csv",
    .syntax = {"[NAME|FILE...]",
               0,
               ANY_NUMBER,
               VALUE_INPUT,
               {band_options, plot_options, output_options}},
    .tables = (const char *const[]){"losses", "materials", "sources", "properties", NULL},
    .run = run,
};
