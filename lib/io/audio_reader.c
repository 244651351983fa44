/* An audio file or pipe as a tw_stream, with the checks for truncation and for bad samples that
 * libsndfile leaves out. */
#include "io/audio.h"

#include "base/floats.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* No audio is this large, and sums of larger samples would overflow. */
#define MAX_SAMPLE 1e30F

typedef struct audio_file {
    tw_stream stream;
    SNDFILE *file;
    int descriptor; /* libsndfile closes it once it has seen it, even if it fails to open it */
    int64_t position;
    char name[];
} audio_file;

static double seconds(const audio_file *audio, int64_t frames)
{
    return (double)frames / audio->stream.rate_hz;
}

static tw_status fail_truncated(const audio_file *audio, int64_t held, int64_t promised,
                                tw_error *error)
{
    return tw_fail(error,
                   "%s: the file is truncated: its header promises %.3f s but it holds %.3f s; "
                   "copy or export it again",
                   audio->name, seconds(audio, promised), seconds(audio, held));
}

static tw_status check_samples(const audio_file *audio, const float *samples, size_t frames,
                               tw_error *error)
{
    size_t channels = audio->stream.channels;
    size_t i = tw_first_not_below(samples, frames * channels, MAX_SAMPLE);
    if (i == frames * channels)
        return TW_OK;
    const char *fault = isnan(samples[i])   ? "not a number (NaN)"
                        : isinf(samples[i]) ? "infinite"
                                            : "too large to be audio";
    return tw_fail(error, "%s: the sample at %.4f s in channel %zu is %s; export it again",
                   audio->name, seconds(audio, audio->position + (int64_t)(i / channels)),
                   i % channels + 1, fault);
}

static tw_status read_samples(tw_stream *stream, float *samples, size_t frames, size_t *got,
                              tw_error *error)
{
    audio_file *audio = (audio_file *)stream;
    *got = (size_t)sf_readf_float(audio->file, samples, (sf_count_t)frames);
    if (stream->sample_bits == 0)
        TW_TRY(check_samples(audio, samples, *got, error));
    audio->position += (int64_t)*got;
    if (*got < frames && audio->position < stream->frames)
        return fail_truncated(audio, audio->position, stream->frames, error);
    if (sf_error(audio->file) != SF_ERR_NO_ERROR)
        return tw_fail(error, "%s: the audio is damaged or truncated near %.3f s (%s)", audio->name,
                       seconds(audio, audio->position), sf_strerror(audio->file));
    if (frames > 0 && audio->position == 0)
        return tw_fail(error, "%s: there is a header but no audio", audio->name);
    return TW_OK;
}

static tw_status seek_frame(tw_stream *stream, int64_t frame, tw_error *error)
{
    audio_file *audio = (audio_file *)stream;
    if (stream->frames != TW_UNKNOWN_LENGTH && frame > stream->frames)
        frame = stream->frames;
    if (sf_seek(audio->file, frame, SEEK_SET) < 0)
        return tw_fail(error, "%s: the audio is damaged or truncated before %.3f s", audio->name,
                       seconds(audio, frame));
    audio->position = frame;
    return TW_OK;
}

static void close_file(tw_stream *stream)
{
    audio_file *audio = (audio_file *)stream;
    if (audio->file)
        sf_close(audio->file);
    else if (audio->descriptor >= 0)
        close(audio->descriptor);
    free(audio);
}

/* The bits in an integer sample, or 0 for floating point and for lossy formats. */
static int integer_bits(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return 8;
    case SF_FORMAT_PCM_16:
        return 16;
    case SF_FORMAT_PCM_24:
        return 24;
    case SF_FORMAT_PCM_32:
        return 32;
    default:
        return 0;
    }
}

/* The bytes that a sample takes in the file, or 0 if that varies. */
static int sample_bytes(int format)
{
    int encoding = format & SF_FORMAT_SUBMASK;
    if (encoding == SF_FORMAT_FLOAT || encoding == SF_FORMAT_DOUBLE)
        return encoding == SF_FORMAT_FLOAT ? 4 : 8;
    return encoding == SF_FORMAT_ULAW || encoding == SF_FORMAT_ALAW ? 1 : integer_bits(format) / 8;
}

/* The size in the header of a chunk, or 0 if it is missing or only a placeholder. */
static uint64_t chunk_bytes(const audio_file *audio, const char id[4])
{
    /* A program that writes to a pipe cannot know the size, and puts a placeholder. SoX puts just
     * under 2 GB, and others the largest number that 31 or 32 bits hold. */
    static const uint32_t placeholders[] = {0x7f000000, 0x7fff0000, 0xffff0000};
    enum { PLACEHOLDER_SPREAD = 0x10000 };

    SF_CHUNK_INFO chunk = {.id_size = 4};
    memcpy(chunk.id, id, chunk.id_size);
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(audio->file, &chunk);
    if (!found || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR)
        return 0;
    for (size_t i = 0; i < TW_COUNT(placeholders); i++)
        if (chunk.datalen >= placeholders[i] &&
            chunk.datalen - placeholders[i] <= PLACEHOLDER_SPREAD)
            return 0;
    return chunk.datalen;
}

/* The bytes of audio that the header promises, or 0 if it does not say. */
static uint64_t promised_bytes(const audio_file *audio, int format)
{
    enum { RF64_DATA_SIZE_AT = 28, AIFF_PREAMBLE_BYTES = 8 };
    uint64_t bytes = 0;
    switch (format & SF_FORMAT_TYPEMASK) {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX:
        return chunk_bytes(audio, "data");
    case SF_FORMAT_AIFF:
        bytes = chunk_bytes(audio, "SSND");
        return bytes > AIFF_PREAMBLE_BYTES ? bytes - AIFF_PREAMBLE_BYTES : 0;
    case SF_FORMAT_RF64:
        if (pread(audio->descriptor, &bytes, sizeof bytes, RF64_DATA_SIZE_AT) != sizeof bytes)
            return 0;
        return le64toh(bytes) > INT64_MAX ? 0 : le64toh(bytes);
    default:
        return 0;
    }
}

/* libsndfile takes a truncated WAV or AIFF for a shorter one. A truncated FLAC shows when it is
 * read. */
static tw_status check_not_truncated(const audio_file *audio, const SF_INFO *info, tw_error *error)
{
    uint64_t frame_bytes = (uint64_t)sample_bytes(info->format) * info->channels;
    uint64_t promised = frame_bytes ? promised_bytes(audio, info->format) / frame_bytes : 0;
    if (promised > (uint64_t)info->frames)
        return fail_truncated(audio, info->frames, (int64_t)promised, error);
    if (info->frames == 0)
        return tw_fail(error, "%s: there is a header but no audio", audio->name);
    return TW_OK;
}

static tw_status read_header(audio_file *audio, bool is_pipe, SF_INFO *info, tw_error *error)
{
    /* libsndfile keeps the reason for a failed open in one global. */
    static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&opening);
    audio->file = sf_open_fd(audio->descriptor, SFM_READ, info, SF_TRUE);
    if (!audio->file) {
        audio->descriptor = -1;
        tw_error_set(error, "%s: not audio that can be read; use %s (libsndfile says: %s)",
                     audio->name, is_pipe ? "WAV in a pipe" : "WAV, FLAC, AIFF or Ogg",
                     sf_strerror(NULL));
    }
    pthread_mutex_unlock(&opening);
    return audio->file ? TW_OK : TW_BAD_INPUT;
}

/* A NULL path is standard input. */
static tw_status open_file(audio_file *audio, const char *path, tw_error *error)
{
    static const tw_stream_type file_type = {read_samples, seek_frame, close_file};
    static const tw_stream_type pipe_type = {read_samples, NULL, close_file};

    audio->descriptor =
        path ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat about;
    if (audio->descriptor < 0 || fstat(audio->descriptor, &about) != 0)
        return tw_fail(error, "%s: cannot be read: %s", audio->name, strerror(errno));
    if (S_ISDIR(about.st_mode))
        return tw_fail(error, "%s: is a folder, not an audio file", audio->name);
    if (isatty(audio->descriptor))
        return tw_fail(error, "%s: is a terminal; pipe audio into it or name a file", audio->name);
    bool is_pipe = !S_ISREG(about.st_mode);
    if (!is_pipe && about.st_size == 0)
        return tw_fail(error, "%s: the file is empty", audio->name);

    SF_INFO info = {0};
    TW_TRY(read_header(audio, is_pipe, &info, error));
    if (info.samplerate < TW_MIN_RATE_HZ || info.samplerate > TW_MAX_RATE_HZ)
        return tw_fail(error, "%s: its sample rate of %d Hz is outside %d to %d Hz; resample it",
                       audio->name, info.samplerate, TW_MIN_RATE_HZ, TW_MAX_RATE_HZ);

    bool length_known = !is_pipe && info.frames != SF_COUNT_MAX;
    audio->stream = (tw_stream){.type = is_pipe || !info.seekable ? &pipe_type : &file_type,
                                .name = audio->name,
                                .rate_hz = info.samplerate,
                                .channels = info.channels,
                                .frames = length_known ? info.frames : TW_UNKNOWN_LENGTH,
                                .sample_bits = integer_bits(info.format)};
    return length_known ? check_not_truncated(audio, &info, error) : TW_OK;
}

tw_status tw_audio_open(const char *path, tw_run *run, tw_stream **stream, tw_error *error)
{
    const char *name = path;
    if (strcmp(path, "-") == 0) {
        name = "standard input";
        path = NULL;
    }
    TW_TRY(tw_run_will_read(run, path ? path : "/dev/stdin", error));
    size_t name_size = strlen(name) + 1;
    audio_file *audio = calloc(1, sizeof *audio + name_size);
    if (!audio)
        return tw_fail_memory(error);
    memcpy(audio->name, name, name_size);

    tw_status status = open_file(audio, path, error);
    if (status == TW_OK)
        *stream = &audio->stream;
    else
        close_file(&audio->stream);
    return status;
}

tw_status tw_audio_open_pair(const char *first_path, const char *second_path, tw_run *run,
                             tw_stream **first, tw_stream **second, tw_error *error)
{
    if (second_path && strcmp(first_path, "-") == 0 && strcmp(second_path, "-") == 0)
        return tw_fail(error, "standard input can be only one of the two recordings");
    TW_TRY(tw_audio_open(first_path, run, first, error));
    return second_path ? tw_audio_open(second_path, run, second, error) : TW_OK;
}
