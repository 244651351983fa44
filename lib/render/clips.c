#include "render/clips.h"

#include "dsp/resample.h"
#include "io/audio.h"
#include "render/playback.h"

#include <stdlib.h>
#include <string.h>

/* On failure `*stream` may still need closing, and the clip's samples freeing. */
static tw_status read_clip(tw_clips *clips, tw_clip *clip, tw_stream **stream, tw_error *error)
{
    TW_TRY(tw_audio_open(clip->path, clips->run, stream, error));
    int64_t stored = (*stream)->frames;
    if (stored == TW_UNKNOWN_LENGTH || stored > (int64_t)TW_LONGEST_CLIP_S * (*stream)->rate_hz)
        return tw_fail(error, "%s: a sample or a tail must be a file of at most %d s; trim it",
                       clip->path, TW_LONGEST_CLIP_S);
    if ((*stream)->channels > 1)
        tw_warn(clips->run, "%s has %d channels; it sounds from a point, so their mean is played",
                clip->path, (*stream)->channels);
    TW_TRY(tw_mix_to_mono(stream, error));
    TW_TRY(tw_resample(stream, clips->rate_hz, error));

    size_t frames = (size_t)(*stream)->frames;
    clip->samples = calloc(frames + 1, sizeof *clip->samples);
    if (!clip->samples)
        return tw_fail_memory(error);
    TW_TRY(tw_stream_read(*stream, clip->samples, frames, &frames, error));
    clip->frames = (int64_t)frames;
    return TW_ARRAY_PUSH(&clips->cached, *clip) ? TW_OK : tw_fail_memory(error);
}

tw_status tw_clips_get(tw_clips *clips, const char *path, tw_clip *clip, tw_error *error)
{
    for (size_t i = 0; i < clips->cached.count; i++) {
        *clip = clips->cached.items[i];
        if (strcmp(clip->path, path) == 0)
            return TW_OK;
    }
    *clip = (tw_clip){.path = path};
    tw_stream *stream = NULL;
    tw_status status = read_clip(clips, clip, &stream, error);
    tw_stream_close(stream);
    if (status != TW_OK)
        free(clip->samples);
    return status;
}

void tw_clips_free(tw_clips *clips)
{
    for (size_t i = 0; i < clips->cached.count; i++)
        free(clips->cached.items[i].samples);
    free(clips->cached.items);
}

void tw_clip_add(const tw_clip *clip, int64_t offset, double gain, float *block, size_t frames)
{
    for (int64_t i = offset < 0 ? -offset : 0; i < (int64_t)frames && offset + i < clip->frames;
         i++)
        block[i] += (float)(gain * clip->samples[offset + i]);
}
