/* Float WAV and RF64 through libsndfile, written into a tw_outfile. */
#include "io/audio.h"

#include "base/file.h"
#include "base/floats.h"

#include <errno.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BLOCK_FRAMES = 8192 };

struct tw_audio_writer {
    SNDFILE *file;
    const char *path;
    int rate_hz, channels;
    int64_t frames;

    /* libsndfile writes through its virtual I/O, which the functions below provide. Writing by
     * itself, it would lose the cause of a failure, and ignore a failure in the header. */
    FILE *stream;
    sf_count_t position, length;
    sf_count_t format_at; /* where the header has an extensible `fmt ` chunk, or 0 */
    int failure;          /* the first errno */
};

static sf_count_t get_length(void *user)
{
    return ((tw_audio_writer *)user)->length;
}

static sf_count_t get_position(void *user)
{
    return ((tw_audio_writer *)user)->position;
}

static sf_count_t seek_bytes(sf_count_t offset, int whence, void *user)
{
    tw_audio_writer *writer = user;
    offset += whence == SEEK_CUR ? writer->position : whence == SEEK_END ? writer->length : 0;
    if (fseeko(writer->stream, offset, SEEK_SET) != 0 && !writer->failure)
        writer->failure = errno;
    return writer->position = offset;
}

static sf_count_t write_bytes(const void *bytes, sf_count_t count, void *user)
{
    tw_audio_writer *writer = user;
    if (writer->position == 0) {
        static const char start[] = "fmt \x28\0\0\0\xfe\xff";
        const char *found = memmem(bytes, count, start, sizeof start - 1);
        writer->format_at = found ? found - (const char *)bytes : 0;
    }
    if (!writer->failure && fwrite(bytes, 1, count, writer->stream) != (size_t)count)
        writer->failure = errno;
    writer->position += count;
    if (writer->position > writer->length)
        writer->length = writer->position;
    return count;
}

static tw_status check_written(const tw_audio_writer *writer, tw_error *error)
{
    return writer->failure ? tw_fail_writing(error, writer->path, writer->failure) : TW_OK;
}

static tw_status check_target(tw_outfile *out, tw_error *error)
{
    static const char *const other_formats[] = {"aac",  "aif", "aifc", "aiff", "au",  "caf",
                                                "flac", "m4a", "mp3",  "mp4",  "oga", "ogg",
                                                "opus", "raw", "w64",  "wma",  "wv"};
    const char *path = tw_outfile_path(out);
    for (size_t i = 0; i < TW_COUNT(other_formats); i++)
        if (strcasecmp(tw_filename_extension(path), other_formats[i]) == 0)
            return tw_fail(error, "%s: audio is written as 32-bit float WAV; end the name in .wav",
                           path);
    if (strcmp(path, "-") == 0 || ftello(tw_outfile_stream(out)) < 0)
        return tw_fail(error, "%s: WAV cannot be written to a pipe or a terminal; name a file",
                       path);
    return tw_outfile_make_exclusive(out, error);
}

static tw_status start_file(tw_audio_writer *writer, tw_error *error)
{
    SF_VIRTUAL_IO io = {
        .get_filelen = get_length, .seek = seek_bytes, .write = write_bytes, .tell = get_position};
    /* RF64 that stays under 4 GB is closed as plain WAV. Begun this way, a file has no PEAK chunk,
     * whose timestamp would change its bytes from run to run. */
    SF_INFO info = {.samplerate = writer->rate_hz,
                    .channels = writer->channels,
                    .format = SF_FORMAT_RF64 | SF_FORMAT_FLOAT};
    writer->file = sf_open_virtual(&io, SFM_WRITE, &info, writer);
    if (!writer->file)
        return tw_fail(error, "%s: WAV cannot hold %d channels at %d Hz", writer->path,
                       writer->channels, writer->rate_hz);
    sf_command(writer->file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    return check_written(writer, error);
}

tw_status tw_audio_writer_open(tw_outfile *out, int rate_hz, int channels, tw_audio_writer **writer,
                               tw_error *error)
{
    TW_TRY(check_target(out, error));
    tw_audio_writer *opened = malloc(sizeof *opened);
    if (!opened)
        return tw_fail_memory(error);
    *opened = (tw_audio_writer){.path = tw_outfile_path(out),
                                .rate_hz = rate_hz,
                                .channels = channels,
                                .stream = tw_outfile_stream(out)};
    tw_status status = start_file(opened, error);
    if (status == TW_OK)
        *writer = opened;
    else
        tw_audio_writer_close(opened);
    return status;
}

tw_status tw_audio_writer_add(tw_audio_writer *writer, const float *samples, size_t frames,
                              tw_error *error)
{
    assert(writer->file);
    size_t channels = writer->channels;
    size_t i = tw_first_not_below(samples, frames * channels, INFINITY);
    if (i < frames * channels) {
        int64_t frame = writer->frames + (int64_t)(i / channels);
        return tw_fail(error, "%s: the audio overflows at %.4f s; lower its gain", writer->path,
                       (double)frame / writer->rate_hz);
    }
    if (sf_writef_float(writer->file, samples, (sf_count_t)frames) != (sf_count_t)frames)
        return tw_fail_environment(error, "%s: %s", writer->path, sf_strerror(writer->file));
    writer->frames += (int64_t)frames;
    return check_written(writer, error);
}

/* libsndfile closes a small RF64 file as WAVE_FORMAT_EXTENSIBLE, and SoX 14.4 warns of every such
 * float file: "wave header missing extended part of fmt chunk". One or two channels need no more
 * than WAVE_FORMAT_IEEE_FLOAT, whose chunk begins alike and is 22 bytes shorter. So the chunk is
 * patched in place, and a JUNK chunk fills the gap. */
static void simplify_format(tw_audio_writer *writer)
{
    enum { SIZE_AT = 4, EXTENSION_AT = 24 };
    static const char size_and_tag[6] = {18, 0, 0, 0, 3, 0};
    static const char no_extension_and_filler[24] = {0, 0, 'J', 'U', 'N', 'K', 14};
    seek_bytes(writer->format_at + SIZE_AT, SEEK_SET, writer);
    write_bytes(size_and_tag, sizeof size_and_tag, writer);
    seek_bytes(writer->format_at + EXTENSION_AT, SEEK_SET, writer);
    write_bytes(no_extension_and_filler, sizeof no_extension_and_filler, writer);
}

tw_status tw_audio_writer_finish(tw_audio_writer *writer, tw_error *error)
{
    assert(writer->file);
    sf_close(writer->file);
    writer->file = NULL;
    if (writer->format_at > 0 && writer->channels <= 2 && writer->length <= UINT32_MAX)
        simplify_format(writer);
    return check_written(writer, error);
}

void tw_audio_writer_close(tw_audio_writer *writer)
{
    if (writer && writer->file)
        sf_close(writer->file);
    free(writer);
}

static tw_status copy_stream(tw_audio_writer *writer, tw_stream *stream, float *block,
                             tw_error *error)
{
    for (size_t got = BLOCK_FRAMES; got == BLOCK_FRAMES;) {
        TW_TRY(tw_stream_read(stream, block, BLOCK_FRAMES, &got, error));
        TW_TRY(tw_audio_writer_add(writer, block, got, error));
    }
    return tw_audio_writer_finish(writer, error);
}

tw_status tw_audio_write(tw_outfile *out, tw_stream *stream, tw_error *error)
{
    tw_audio_writer *writer = NULL;
    TW_TRY(tw_audio_writer_open(out, stream->rate_hz, stream->channels, &writer, error));
    float *block = malloc(sizeof *block * BLOCK_FRAMES * stream->channels);
    tw_status status = block ? copy_stream(writer, stream, block, error) : tw_fail_memory(error);
    free(block);
    tw_audio_writer_close(writer);
    return status;
}

tw_status tw_audio_save(const char *path, const float *samples, size_t frames, int channels,
                        int rate_hz, tw_run *run, tw_error *error)
{
    tw_stream *stream = NULL;
    TW_TRY(
        tw_stream_from_memory(path, samples, (int64_t)frames, channels, rate_hz, &stream, error));
    tw_outfile *out = NULL;
    tw_status status = tw_outfile_open(path, run, &out, error);
    if (status == TW_OK)
        status = tw_audio_write(out, stream, error);
    if (status == TW_OK)
        status = tw_outfile_commit(out, error);
    tw_outfile_close(out);
    tw_stream_close(stream);
    return status;
}
