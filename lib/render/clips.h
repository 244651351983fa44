/* A cache of the short audio files that a scene triggers. Each is read once, and held as mono at
 * one rate. */
#ifndef TW_RENDER_CLIPS_H
#define TW_RENDER_CLIPS_H

#include "base/memory.h"
#include "base/run.h"

#include <stdint.h>

#define TW_LONGEST_CLIP_S 60

typedef struct tw_clip {
    const char *path;
    float *samples;
    int64_t frames;
} tw_clip;

/* Starts with only its rate and its run. */
typedef struct tw_clips {
    int rate_hz;
    tw_run *run;
    TW_ARRAY(tw_clip) cached;
} tw_clips;

/* The path must outlive the clips, and the samples last as long as they do. */
tw_status tw_clips_get(tw_clips *clips, const char *path, tw_clip *clip, tw_error *error);
void tw_clips_free(tw_clips *clips);

/* Adds the clip to a block that begins `offset` frames after it did, or before it if negative. */
void tw_clip_add(const tw_clip *clip, int64_t offset, double gain, float *block, size_t frames);

#endif
