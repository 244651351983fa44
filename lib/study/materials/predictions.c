#include "study/materials/predictions.h"

#include "material/predict.h"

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
