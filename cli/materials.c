#include "options.h"

#include "material/plausible.h"
#include "study/materials/engines.h"
#include "study/materials/materials.h"

#include <stdlib.h>

static const cli_option own_options[] = {
    {"fit", VALUE_TEXT, "FILTER", "give the best gain and cut-off, and their error, for a one-pole",
     .choices = TW_NAMES("lowpass")},
    {"export", VALUE_TEXT, "BANDS", "three gains on amplitude, for Steam Audio's bands or ours",
     .choices = tw_export_names},
    {0}};

typedef struct chosen_materials {
    tw_library *library;
    named_materials named;
} chosen_materials;

static tw_status read_engine_options(const cli_arguments *args, int *target, tw_error *error)
{
    int fit = 0;
    TW_TRY(refuse_together(args, "export", TW_NAMES("fit", "bands", "range"), error));
    TW_TRY(read_choice(args, "fit", &fit, error));
    return read_choice(args, "export", target, error);
}

static tw_status show(const cli_arguments *args, const cli_context *context,
                      chosen_materials *chosen, tw_sink *sink)
{
    tw_bands bands;
    int target = 0;
    TW_TRY(read_engine_options(args, &target, context->error));
    TW_TRY(read_bands(args, TW_BANDS_OCTAVE, &bands, context->error));
    TW_TRY(tw_library_create(&chosen->library, context->error));
    TW_TRY(read_materials(args, context, chosen->library, &chosen->named));
    bool named = chosen->named.count > 0;
    tw_material_list list = named ? (tw_material_list){chosen->named.items, chosen->named.count}
                                  : tw_library_list(chosen->library);
    for (size_t i = 0; i < list.count; i++)
        tw_warn_if_implausible(list.items[i], context->run);

    bool fit = has_option(args, "fit");
    tw_figure figure;
    (fit ? tw_lowpass_fit_figure : tw_materials_figure)(list, bands, &figure);
    TW_TRY(finish_plot(args, context, &figure, TW_OK));
    if (fit)
        tw_lowpass_fit_tables(list, bands, sink);
    else if (has_option(args, "export"))
        tw_export_table(list, (tw_export)target, sink);
    else
        (named ? tw_materials_curves : tw_materials_catalogue)(list, bands, sink);
    tw_predictions_table(list, sink);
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
    .description =
        "Alone, lists the library and says what kind of figure each material is. With\n"
        "names or CSV files, shows each loss curve and where it came from. FILE:NAME\n"
        "picks one specimen of a file. Bands that the placard does not give are marked.\n"
        "A name such as glass:6mm or gypsum:13mm+90mm+gypsum:13mm is a prediction.",
    .examples = "materials\n"
                "materials glass_6mm stud_wood_insulated --bands third --plot walls.svg\n"
                "materials lab.csv --format csv\n"
                "materials glass:6mm gypsum:13mm+90mm@400mm+gypsum:13mm\n"
                "materials --export steam --format csv",
    .syntax = {.operands = "[NAME|FILE...]",
               .max_operands = ANY_NUMBER,
               .operand_kind = VALUE_INPUT,
               .options = {own_options, band_options, plot_options, output_options}},
    .tables = TW_NAMES("losses", "materials", "sources", "properties", "predictions", "fit",
                       "fit_bands", "export", "export_bands"),
    .run = run,
};
