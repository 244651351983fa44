#include "io/audio.h"
#include "support/sound.h"
#include "support/test.h"

#include <math.h>
#include <signal.h>
#include <sndfile.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FLOAT_WAV = SF_FORMAT_WAV | SF_FORMAT_FLOAT, PCM_WAV = SF_FORMAT_WAV | SF_FORMAT_PCM_16 };
enum { PCM_DATA_SIZE_AT = 40 };

static const struct {
    int format, bits;
} formats[] = {
    {PCM_WAV, 16},
    {FLOAT_WAV, 0},
    {SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, 24},
    {SF_FORMAT_RF64 | SF_FORMAT_FLOAT, 0},
    {SF_FORMAT_AIFF | SF_FORMAT_PCM_16, 16},
    {SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 24},
};

static sound noise(void)
{
    return sound_of_signal("white", 0.5, 48000);
}

static tw_status read_through(const char *path)
{
    tw_stream *stream;
    TW_TRY(tw_audio_open(path, NULL, &stream, &test_error));
    float block[1000];
    tw_status status = TW_OK;
    for (size_t got = 1; status == TW_OK && got > 0;)
        status = tw_stream_read(stream, block, TW_COUNT(block), &got, &test_error);
    tw_stream_close(stream);
    return status;
}

static tw_status write_sound(const char *path, sound audio)
{
    tw_outfile *out;
    assert_ok(tw_outfile_open(path, NULL, &out, &test_error));
    tw_stream *stream = stream_of_sound(audio);
    tw_status status = tw_audio_write(out, stream, &test_error);
    if (status == TW_OK)
        status = tw_outfile_commit(out, &test_error);
    tw_stream_close(stream);
    tw_outfile_close(out);
    return status;
}

/* A 16-bit WAV as a program writes it that does not know its length. */
static const char *wav_of_unknown_length(size_t *length)
{
    save_sound("a.wav", noise(), PCM_WAV);
    const char *original = read_file("a.wav", length);
    char *bytes = memcpy(test_alloc(*length, 1), original, *length);
    memset(bytes + 4, 0xff, 4);
    memset(bytes + PCM_DATA_SIZE_AT, 0xff, 4);
    return bytes;
}

TEST_LOOP(each_format_reads_back_within_its_rounding, i, TW_COUNT(formats))
{
    sound original = noise();
    save_sound("a", original, formats[i].format);
    tw_stream *stream;
    assert_ok(tw_audio_open("a", NULL, &stream, &test_error));
    ck_assert_int_eq(stream->frames, 24000);
    ck_assert_int_eq(stream->sample_bits, formats[i].bits);
    assert_ok(tw_stream_seek(stream, 23000, &test_error));
    sound rest = sound_of_stream(stream);
    ck_assert_uint_eq(rest.frames, 1000);
    double step = formats[i].bits ? ldexp(1, 1 - formats[i].bits) : 0;
    for (size_t n = 0; n < rest.frames; n++)
        assert_near(rest.samples[n], original.samples[23000 + n], step);
}

TEST_LOOP(a_truncated_file_is_refused, i, TW_COUNT(formats))
{
    save_sound("a", noise(), formats[i].format);
    size_t length;
    const char *bytes = read_file("a", &length);
    write_bytes("cut", bytes, length / 2);
    assert_bad_input(read_through("cut"), "truncated");
}

TEST(bad_files_are_named_with_their_fault)
{
    assert_bad_input(read_through("missing.wav"), "missing.wav: cannot be read: No such file");
    write_file("empty.wav", "");
    assert_bad_input(read_through("empty.wav"), "empty.wav: the file is empty");
    write_file("text.wav", "This is a letter, and no kind of audio at all.\n");
    assert_bad_input(read_through("text.wav"), "text.wav: not audio");
    assert_bad_input(read_through("."), "is a folder");
    save_sound("bare.wav", silent_sound(0, 1, 48000), PCM_WAV);
    assert_bad_input(read_through("bare.wav"), "no audio");
    save_sound("slow.wav", silent_sound(10, 1, 7999), PCM_WAV);
    assert_bad_input(read_through("slow.wav"), "7999 Hz is outside");
    save_sound("fast.wav", silent_sound(10, 1, 384001), PCM_WAV);
    assert_bad_input(read_through("fast.wav"), "384001 Hz is outside");
}

TEST(a_sample_that_is_not_finite_is_refused_with_its_time)
{
    sound audio = noise();
    audio.samples[12000] = NAN;
    save_sound("a.wav", audio, FLOAT_WAV);
    assert_bad_input(read_through("a.wav"), "0.2500 s in channel 1 is not a number");
    audio.samples[4800] = -INFINITY;
    save_sound("a.wav", audio, FLOAT_WAV);
    assert_bad_input(read_through("a.wav"), "0.1000 s in channel 1 is infinite");
    assert_bad_input(write_sound("b.wav", audio), "overflows at 0.1000 s");
}

TEST(the_false_length_of_a_saved_pipe_is_not_truncation)
{
    size_t length;
    const char *bytes = wav_of_unknown_length(&length);
    write_bytes("saved.wav", bytes, length);
    ck_assert_uint_eq(load_sound("saved.wav").frames, 24000);
}

TEST(a_pipe_is_read_to_its_end_whatever_its_header_claims)
{
    size_t length;
    const char *bytes = wav_of_unknown_length(&length);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], bytes, length), length); /* it fits a pipe's 64 KiB */
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);

    tw_stream *stream;
    assert_ok(tw_audio_open("-", NULL, &stream, &test_error));
    ck_assert_int_eq(stream->frames, TW_UNKNOWN_LENGTH);
    assert_bad_input(tw_stream_seek(stream, 0, &test_error), "standard input: a pipe");
    ck_assert_uint_eq(sound_of_stream(stream).frames, 24000);
}

TEST(written_audio_is_plain_wav_with_every_bit_and_no_timestamp)
{
    sound audio = noise();
    audio.channels = 2;
    audio.frames /= 2;
    audio.samples[5] = 3.5F;
    assert_ok(write_sound("a.wav", audio));

    size_t length;
    const char *bytes = read_file("a.wav", &length);
    ck_assert_mem_eq(bytes, "RIFF", 4);
    ck_assert_ptr_null(memmem(bytes, length, "PEAK", 4));
    sound back = load_sound("a.wav");
    ck_assert_int_eq(back.channels, 2);
    ck_assert_uint_eq(back.frames, audio.frames);
    ck_assert_mem_eq(back.samples, audio.samples, 2 * audio.frames * sizeof(float));
}

TEST(a_name_that_promises_another_format_is_refused)
{
    write_file("a.FLAC", "old");
    assert_bad_input(write_sound("a.FLAC", noise()), "end the name in .wav");
    ck_assert_str_eq(read_file("a.FLAC", NULL), "old");
}

TEST(a_pipe_is_refused_as_an_output)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    assert_bad_input(write_sound(test_format("/proc/self/fd/%d", ends[1]), noise()), "to a pipe");
}

TEST(a_full_disk_is_the_fault_of_the_environment)
{
    /* Files may not grow past this limit, so a write fails as it would on a full disk. */
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){50000, usual.rlim_max}), 0);
    tw_status status = write_sound("a.wav", noise());
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
    ck_assert_int_eq(status, TW_BAD_ENVIRONMENT);
    assert_contains(test_error.message, "File too large");
}

TEST(a_written_file_has_the_plain_float_header_that_every_reader_knows)
{
    assert_ok(write_sound("a.wav", noise()));
    size_t length;
    const char *bytes = read_file("a.wav", &length);
    /* WAVEFORMATEX of 18 bytes: IEEE float, mono, 48000 Hz, 192000 bytes a second, 32 bits. */
    static const char format[] = "fmt \x12\0\0\0\3\0\1\0\x80\xbb\0\0\0\xee\2\0\4\0\x20\0\0\0";
    ck_assert_ptr_nonnull(memmem(bytes, length, format, sizeof format - 1));
    ck_assert_uint_eq(load_sound("a.wav").frames, 24000);
}
