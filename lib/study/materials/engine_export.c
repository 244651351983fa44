#include "study/materials/engines.h"

#include "base/units.h"

enum { BANDS = 3 };

const char *const tw_export_names[] = {"steam", "three", NULL};

/* Steam Audio splits at 800 Hz and 8 kHz. Its low band starts, as ours does, with the 125 Hz
 * octave: from lower down, bass that no lab measured would rule the mean. */
static const double steam_edges_hz[BANDS + 1] = {89.2, 800, 8000, 20000};

/* The pink-weighted mean of the thirds, each by as much of it as lies within the band. */
static tw_spectrum steam_spectrum(const tw_material *material)
{
    const tw_spectrum *thirds = &material->thirds;
    tw_spectrum steam = {.bands = material->three.bands};
    for (int band = 0; band < BANDS; band++) {
        double low_hz = steam_edges_hz[band], high_hz = steam_edges_hz[band + 1];
        for (int third = 0; third < TW_THIRDS; third++) {
            double overlap = log(fmin(high_hz, tw_band_high_hz(thirds->bands, third)) /
                                 fmax(low_hz, tw_band_low_hz(thirds->bands, third)));
            if (overlap <= 0)
                continue;
            steam.tau[band] += thirds->tau[third] * overlap / log(high_hz / low_hz);
            steam.flags[band] |= thirds->flags[third];
        }
    }
    return steam;
}

static const char *export_note(const tw_spectrum *spectrum)
{
    static const char *const notes[1 << BANDS] = {NULL,
                                                  "low extrapolated",
                                                  "mid extrapolated",
                                                  "low and mid extrapolated",
                                                  "high extrapolated",
                                                  "low and high extrapolated",
                                                  "mid and high extrapolated",
                                                  "all extrapolated"};
    unsigned which = 0;
    for (int band = 0; band < BANDS; band++)
        if (spectrum->flags[band] & TW_BAND_EXTRAPOLATED)
            which |= 1U << band;
    return notes[which];
}

void tw_export_table(tw_material_list list, tw_export target, tw_sink *sink)
{
    static const tw_column columns[] = {
        TW_TEXT_COLUMN("name", TW_KEY),  TW_VALUE_COLUMN("low", NULL, 7),
        TW_VALUE_COLUMN("mid", NULL, 7), TW_VALUE_COLUMN("high", NULL, 7),
        TW_DB_COLUMN("low_db"),          TW_DB_COLUMN("mid_db"),
        TW_DB_COLUMN("high_db"),         TW_TEXT_COLUMN("kind", TW_VALUE),
        TW_TEXT_COLUMN("note", TW_VALUE)};
    static const tw_schema schema = {"export", columns, TW_COUNT(columns), false};
    tw_sink_setting(sink, "export", tw_text(tw_export_names[target]));
    tw_sink_table(sink, &schema);
    for (size_t i = 0; i < list.count; i++) {
        const tw_material *material = list.items[i];
        tw_spectrum three = target == TW_EXPORT_STEAM ? steam_spectrum(material) : material->three;
        const double *tau = three.tau;
        TW_ROW(sink, tw_text(material->spec.name), tw_number(sqrt(tau[0])), tw_number(sqrt(tau[1])),
               tw_number(sqrt(tau[2])), tw_number(tw_loss_db(tau[0])),
               tw_number(tw_loss_db(tau[1])), tw_number(tw_loss_db(tau[2])),
               tw_text(material->spec.kind), tw_text(export_note(&three)));
    }
}
