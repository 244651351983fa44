/* Both ears' waveform and spectrogram, with events marked. It keeps a fixed number of columns of
 * time, and merges them in pairs as the audio grows. Each holds its peaks, so that a click still
 * shows in an hour. */
#ifndef TW_STUDY_DETECTION_DETECTION_FIGURE_H
#define TW_STUDY_DETECTION_DETECTION_FIGURE_H

#include "base/figure.h"
#include "detect/detector.h"

typedef struct tw_overview tw_overview;

tw_status tw_overview_create(int rate_hz, tw_overview **overview, tw_error *error);

/* Accepts NULL. */
void tw_overview_destroy(tw_overview *overview);

/* Takes the next frames, left and right interleaved. */
void tw_overview_add(tw_overview *overview, const float *samples, size_t frames);
void tw_overview_mark(tw_overview *overview, const tw_event *event);

/* Adds four panels, with the first `calibrate_s` shaded. */
void tw_overview_draw(const tw_overview *overview, double calibrate_s, tw_figure *figure);

#endif
