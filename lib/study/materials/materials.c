#include "study/materials/materials.h"

#include "base/index.h"
#include "material/partition.h"
#include "material/predict.h"
#include "study/common/rating_columns.h"

#include <stdio.h>

static tw_cell number_if_given(double number)
{
    return number > 0 ? tw_number(number) : tw_empty();
}

static void report_materials(tw_material_list list, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY),
                                        TW_TEXT_COLUMN("kind", TW_VALUE),
                                        TW_TEXT_COLUMN("placard", TW_VALUE),
                                        TW_VALUE_COLUMN("thickness_m", "m", 4),
                                        TW_VALUE_COLUMN("leak", NULL, TW_AS_NEEDED),
                                        TW_PARTITION_COLUMNS,
                                        TW_TEXT_COLUMN("description", TW_VALUE)};
    static const tw_schema schema = {"materials", columns, TW_COUNT(columns), false};
    tw_sink_table(sink, &schema);
    for (size_t i = 0; i < list.count; i++) {
        const tw_material_spec *spec = &list.items[i]->spec;
        tw_bands range = list.items[i]->placard_bands;
        char placard[48];
        snprintf(placard, sizeof placard, "%s %g-%g", tw_bands_name(range),
                 tw_band_nominal_hz(range, 0), tw_band_nominal_hz(range, range.count - 1));
        tw_part whole = {list.items[i], 1};
        tw_partition rated = tw_partition_rate(&whole, 1, range.kind);
        TW_ROW(sink, tw_text(spec->name), tw_text(spec->kind), tw_text(placard),
               number_if_given(spec->thickness_m), number_if_given(spec->leak),
               TW_PARTITION_CELLS(&rated), tw_text(spec->description));
    }
}

static void report_losses(tw_material_list list, tw_bands bands, bool detail, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY), TW_BAND_COLUMN,
                                        TW_DB_COLUMN("loss_db"), TW_TEXT_COLUMN("note", TW_VALUE)};
    const tw_schema schema = {"losses", columns, TW_COUNT(columns), detail};
    tw_sink_table(sink, &schema);
    for (size_t i = 0; i < list.count; i++) {
        tw_spectrum spectrum = tw_material_spectrum(list.items[i], bands);
        for (int band = 0; band < bands.count; band++)
            TW_ROW(sink, tw_text(list.items[i]->spec.name),
                   tw_number(tw_band_nominal_hz(bands, band)),
                   tw_number(tw_spectrum_loss_db(&spectrum, band)),
                   tw_text(tw_band_flags_text(spectrum.flags[band])));
    }
}

/* Whether this very material came earlier in the list. `names` maps each name to its first index,
 * and the search goes on from there, since materials from two files may share a name. */
static bool is_repeated(tw_material_list list, size_t index, tw_index *names)
{
    size_t first = index;
    if (!tw_index_find(names, list.items[index]->spec.name, &first))
        tw_index_add(names, list.items[index]->spec.name, index);
    while (list.items[first] != list.items[index])
        first++;
    return first < index;
}

/* Each text has a row of its own, as they are too long to stand side by side. */
static void report_sources(tw_material_list list, bool detail, bool with_absorption, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY),
                                        TW_TEXT_COLUMN("item", TW_KEY),
                                        TW_TEXT_COLUMN("text", TW_VALUE)};
    const tw_schema schema = {"sources", columns, TW_COUNT(columns), detail};
    tw_sink_table(sink, &schema);
    tw_index names = {0};
    for (size_t i = 0; i < list.count; i++) {
        if (is_repeated(list, i, &names))
            continue;
        const tw_material_spec *spec = &list.items[i]->spec;
        const char *items[][2] = {{"original", spec->original},
                                  {"source", spec->source},
                                  {"note", spec->note},
                                  {"absorption", with_absorption ? spec->absorption_source : NULL}};
        for (size_t j = 0; j < TW_COUNT(items); j++)
            if (items[j][1])
                TW_ROW(sink, tw_text(spec->name), tw_text(items[j][0]), tw_text(items[j][1]));
    }
    tw_index_free(&names);
}

static void report_properties(tw_material_list list, tw_bands bands, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY), TW_BAND_COLUMN,
                                        TW_DB_COLUMN("slope_db"),
                                        TW_VALUE_COLUMN("absorption", NULL, 2)};
    static const tw_schema schema = {"properties", columns, TW_COUNT(columns), true};
    tw_sink_table(sink, &schema);
    for (size_t i = 0; i < list.count; i++) {
        const tw_material *material = list.items[i];
        for (int band = 0; band < bands.count; band++)
            TW_ROW(sink, tw_text(material->spec.name), tw_number(tw_band_nominal_hz(bands, band)),
                   tw_number(tw_band_mean(material->slope_db, bands, band)),
                   material->has_absorption
                       ? tw_number(tw_band_mean(material->absorption, bands, band))
                       : tw_empty());
    }
}

void tw_materials_catalogue(tw_material_list list, tw_bands bands, tw_sink *sink)
{
    tw_sink_setting(sink, "bands", tw_text(tw_bands_name(bands)));
    report_materials(list, sink);
    report_losses(list, bands, true, sink);
    report_sources(list, true, true, sink);
    report_properties(list, bands, sink);
}

void tw_materials_curves(tw_material_list list, tw_bands bands, tw_sink *sink)
{
    tw_sink_setting(sink, "bands", tw_text(tw_bands_name(bands)));
    report_losses(list, bands, false, sink);
    report_materials(list, sink);
    report_sources(list, false, true, sink);
    report_properties(list, bands, sink);
}

static void add_points(tw_figure *figure, const tw_spectrum *spectrum, unsigned without_flags)
{
    for (int band = 0; band < spectrum->bands.count; band++) {
        if (spectrum->flags[band] & without_flags)
            tw_figure_gap(figure);
        else
            tw_figure_point(figure, tw_band_nominal_hz(spectrum->bands, band),
                            tw_spectrum_loss_db(spectrum, band));
    }
}

/* Dots are the placard's own figures, and the line is dashed where it runs beyond them. */
static void add_curve(tw_figure *figure, const tw_spectrum *spectrum, tw_colour colour,
                      const char *name)
{
    tw_figure_series(figure, TW_SERIES_DASHED, colour, NULL);
    add_points(figure, spectrum, 0);
    tw_figure_series(figure, TW_SERIES_LINE, colour, name);
    add_points(figure, spectrum, TW_BAND_EXTRAPOLATED);
    tw_figure_series(figure, TW_SERIES_POINTS, colour, NULL);
    add_points(figure, spectrum, TW_BAND_EXTRAPOLATED | TW_BAND_INTERPOLATED);
}

void tw_materials_figure(tw_material_list list, tw_bands bands, tw_figure *figure)
{
    bool shared = list.count <= TW_HUES;
    tw_figure_init(figure, "Transmission loss");
    for (size_t i = 0; i < list.count; i++) {
        const char *name = list.items[i]->spec.name;
        if (i == 0 || !shared)
            tw_figure_panel(figure, &(tw_axes){.title = shared ? NULL : name,
                                               .x_label = "Band (Hz)",
                                               .y_label = "Loss (dB)",
                                               .bands = true});
        tw_spectrum spectrum = tw_material_spectrum(list.items[i], bands);
        add_curve(figure, &spectrum, shared ? (tw_colour)i : TW_BLUE, shared ? name : NULL);
    }
}

void tw_placard_sources(tw_material_list placards, tw_sink *sink)
{
    report_sources(placards, true, false, sink);
}

static void report_prediction(const tw_material_spec *spec, const tw_construction *wall,
                              tw_sink *sink)
{
    const tw_leaf *first = &wall->leaves[0], *second = &wall->leaves[1];
    bool two = wall->leaf_count == 2;
    TW_ROW(sink, tw_text(spec->name), tw_number(spec->surface_mass_kg_m2),
           tw_number(first->coincidence_hz), two ? tw_number(second->coincidence_hz) : tw_empty(),
           two ? tw_number(tw_resonance_hz(first->mass_kg_m2, second->mass_kg_m2, wall->cavity_m))
               : tw_empty());
}

void tw_predictions_table(tw_material_list list, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY),
                                        TW_VALUE_COLUMN("surface_mass_kg_m2", NULL, 1),
                                        TW_VALUE_COLUMN("coincidence_hz", "Hz", 0),
                                        TW_VALUE_COLUMN("second_coincidence_hz", "Hz", 0),
                                        TW_VALUE_COLUMN("resonance_hz", "Hz", 0)};
    static const tw_schema schema = {"predictions", columns, TW_COUNT(columns), false};
    bool started = false;
    for (size_t i = 0; i < list.count; i++) {
        tw_construction wall;
        if (!tw_construction_of(list.items[i], &wall))
            continue;
        if (!started)
            tw_sink_table(sink, &schema);
        started = true;
        report_prediction(&list.items[i]->spec, &wall, sink);
    }
}
