/* A way to detect: one file, and one row in detector.c. Private to this folder. */
#ifndef TW_DETECT_METHOD_H
#define TW_DETECT_METHOD_H

#include "detect/cues.h"
#include "detect/extract.h"

typedef struct tw_detection_method {
    /* One block from malloc, or NULL. The first `calibration` frames must not fire. */
    void *(*create)(const tw_frame_layout *layout, size_t calibration);

    /* True if a sound starts in this frame. */
    bool (*hear)(void *state, const tw_frame *frame);

    /* The side is judged from the frame that fired, one before it and this many after. True if one
     * channel looks inverted. */
    size_t frames_after;
    bool (*judge)(void *state, tw_cues *cues, const tw_frame *const *frames, size_t count,
                  tw_event *event);

    /* Fills a clip's mask, for an event that was judged less than a second ago. */
    void (*mask)(const void *state, const tw_event *event, tw_extractor *extractor);
} tw_detection_method;

extern const tw_detection_method tw_whitened_method, tw_classic_method;

/* For listen.c. */
void tw_detector_mask(const tw_detector *detector, const tw_event *event, tw_extractor *extractor);

#endif
