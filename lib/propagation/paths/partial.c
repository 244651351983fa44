#include "propagation/paths/partial.h"

void tw_warn_if_partial(tw_run *run, const tw_source *source, const tw_spectrum *heard)
{
    unsigned flags = 0;
    for (int band = 0; band < heard->bands.count; band++)
        flags |= heard->flags[band];
    if (flags & TW_BAND_PARTIAL && tw_settings_find_edges(&source->settings))
        tw_warn(run,
                "in places '%s' has more paths round edges than the search can follow, so it may "
                "be far louder there",
                source->name);
}
