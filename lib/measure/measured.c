#include "measure/measured.h"

#include <math.h>
#include <string.h>

const char *const tw_method_names[] = {"auto", "transfer", "energy", "filters", NULL};
static_assert(TW_COUNT(tw_method_names) == TW_METHOD_FILTERS + 2, "a name each, and NULL");

static const struct {
    unsigned flag;
    const char *text;
} by_severity[] = {
    {TW_MEASURED_ABOVE_NYQUIST, "unavailable: above Nyquist"},
    {TW_MEASURED_NO_SIGNAL, "no signal"},
    {TW_MEASURED_SILENT, "no signal in the wet recording"},
    {TW_MEASURED_CLIPPED, "clipped"},
    {TW_MEASURED_TOO_SHORT, "too short for this band"},
    {TW_MEASURED_DEAD_CHANNEL, "dead channel"},
    {TW_MEASURED_GAPS, "gaps of silence"},
    {TW_MEASURED_IN_BACKGROUND, "limited by background"},
    {TW_MEASURED_NEAR_BACKGROUND, "near the background"},
    {TW_MEASURED_FAINT, "little or no signal"},
    {TW_MEASURED_QUANTISED, "limited by quantisation"},
    {TW_MEASURED_NOISY, "limited by noise"},
    {TW_MEASURED_INCOHERENT, "low coherence"},
    {TW_MEASURED_PADDED, "padded with silence"},
    {TW_MEASURED_PARTIAL, "not all measured"},
};

const char *tw_measured_flags_text(unsigned flags)
{
    for (size_t i = 0; i < TW_COUNT(by_severity); i++)
        if (flags & by_severity[i].flag)
            return by_severity[i].text;
    return NULL;
}

unsigned tw_measured_flags_named(const char *note)
{
    unsigned flags = 0;
    while (*note) {
        size_t length = strcspn(note, ";");
        for (size_t i = 0; i < TW_COUNT(by_severity); i++)
            if (strlen(by_severity[i].text) == length &&
                strncmp(note, by_severity[i].text, length) == 0)
                flags |= by_severity[i].flag;
        note += length + strspn(note + length, "; ");
    }
    return flags;
}

void tw_measured_flag_all(tw_measured *measured, unsigned flags)
{
    for (int band = 0; band < measured->bands.count; band++)
        measured->flags[band] |= flags;
}

tw_time_range tw_asked_interval(const tw_measure_options *options)
{
    bool is_named = options->from_s > 0 || options->to_s > 0;
    return (tw_time_range){is_named ? options->from_s : -INFINITY,
                           options->to_s > 0 ? options->to_s : INFINITY};
}

tw_measured tw_measured_empty(const tw_measure_options *options)
{
    tw_measured measured = {.bands = options->bands, .method = options->method, .latency_s = NAN};
    for (int band = 0; band < TW_MAX_BANDS; band++)
        measured.db[band] = measured.coherence[band] = NAN;
    return measured;
}
