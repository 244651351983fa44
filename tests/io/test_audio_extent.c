/* Audio is read whole, or refused with the time at which it stops. */
#include "io/audio.h"
#include "support/sound.h"
#include "support/test.h"

#include <endian.h>
#include <fcntl.h>
#include <sndfile.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RATE_HZ = 48000, FRAMES = 24000 };
enum {
    PCM_WAV = SF_FORMAT_WAV | SF_FORMAT_PCM_16,
    RF64 = SF_FORMAT_RF64 | SF_FORMAT_PCM_24,
    VORBIS = SF_FORMAT_OGG | SF_FORMAT_VORBIS,
    OPUS = SF_FORMAT_OGG | SF_FORMAT_OPUS,
    MP3 = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III,
};
enum { WAV_SIZE_AT = 40, WAV_HEADER_BYTES = 44 };

typedef struct bytes {
    char *data;
    size_t length;
} bytes;

static bytes joined(bytes first, const void *more, size_t length)
{
    bytes both = {test_alloc(first.length + length, 1), first.length + length};
    memcpy(both.data, first.data, first.length);
    memcpy(both.data + first.length, more, length);
    return both;
}

static bytes encoded(sound audio, int format)
{
    save_sound("encoded", audio, format);
    size_t length;
    const char *data = read_file("encoded", &length);
    return joined((bytes){(char[1]){0}, 0}, data, length);
}

static sound noise(double duration_s)
{
    return sound_of_signal("white", duration_s, RATE_HZ);
}

static void put_32(char *at, uint32_t value)
{
    value = htole32(value);
    memcpy(at, &value, sizeof value);
}

static char *find(bytes file, const char *id)
{
    char *found = memmem(file.data, file.length, id, strlen(id));
    ck_assert_ptr_nonnull(found);
    return found;
}

typedef enum route { BY_FILE, BY_PIPE, BY_SOCKET, ROUTES } route;

/* Returns the path to open. */
static const char *deliver(bytes file, route by)
{
    if (by == BY_FILE) {
        write_bytes("audio", file.data, file.length);
        return "audio";
    }
    int ends[2];
    ck_assert_int_eq(by == BY_PIPE ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    if (by == BY_PIPE)
        ck_assert_int_gt(fcntl(ends[1], F_SETPIPE_SZ, (int)file.length), 0);
    ck_assert_int_eq(write(ends[1], file.data, file.length), file.length);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    return "-";
}

static tw_status read_through(bytes file, route by)
{
    tw_stream *stream;
    TW_TRY(tw_audio_open(deliver(file, by), NULL, &stream, &test_error));
    float block[1000];
    tw_status status = TW_OK;
    for (size_t got = 1; status == TW_OK && got > 0;)
        status = tw_stream_read(stream, block, TW_COUNT(block), &got, &test_error);
    tw_stream_close(stream);
    return status;
}

static void assert_reads_as(bytes file, route by, sound expected, double tolerance)
{
    sound actual = load_sound(deliver(file, by));
    ck_assert_uint_eq(actual.frames, expected.frames);
    for (size_t n = 0; n < actual.frames; n += 97)
        assert_near(actual.samples[n], expected.samples[n], tolerance);
}

static const int sized_formats[] = {
    PCM_WAV,
    RF64,
    SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM,
    SF_FORMAT_W64 | SF_FORMAT_PCM_24,
    SF_FORMAT_AIFF | SF_FORMAT_PCM_24,
    SF_FORMAT_AU | SF_FORMAT_PCM_16,
    VORBIS,
    OPUS,
    MP3,
};

TEST_LOOP(whole_audio_is_read_and_cut_audio_is_refused, i, 2 * TW_COUNT(sized_formats))
{
    route by = i % 2 ? BY_PIPE : BY_FILE;
    bytes file = encoded(noise(2), sized_formats[i / 2]);
    assert_ok(read_through(file, by));
    file.length = file.length * 4 / 5;
    assert_bad_input(read_through(file, by), "truncated");
}

TEST_LOOP(the_rarer_formats_are_refused_when_cut, i, 3)
{
    static const int formats[] = {SF_FORMAT_NIST, SF_FORMAT_SVX, SF_FORMAT_CAF};
    bytes file = encoded(noise(0.5), formats[i] | SF_FORMAT_PCM_16);
    assert_ok(read_through(file, BY_FILE));
    file.length -= 2000;
    assert_bad_input(read_through(file, BY_FILE), "truncated");
}

TEST_LOOP(files_joined_end_to_end_are_refused_at_the_joint, i, 8)
{
    static const struct {
        int format;
        route by;
    } cases[] = {{VORBIS, BY_FILE},  {VORBIS, BY_PIPE},
                 {OPUS, BY_FILE},    {OPUS, BY_PIPE},
                 {MP3, BY_FILE},     {MP3, BY_PIPE},
                 {PCM_WAV, BY_PIPE}, {SF_FORMAT_FLAC | SF_FORMAT_PCM_16, BY_FILE}};
    bytes first = encoded(noise(1), cases[i].format), second = encoded(noise(2), cases[i].format);
    assert_bad_input(read_through(joined(first, second.data, second.length), cases[i].by),
                     "only the first 1.00");
}

TEST_LOOP(a_damaged_ogg_page_is_refused, by, 2)
{
    bytes file = encoded(noise(3), VORBIS);
    file.data[file.length * 3 / 5] ^= 1;
    assert_bad_input(read_through(file, by), "damaged");
}

TEST_LOOP(rf64_is_read_sample_for_sample_with_or_without_its_sizes, by, ROUTES)
{
    sound audio = noise(0.5);
    bytes file = encoded(audio, RF64);
    assert_reads_as(file, by, audio, 1e-6);
    memset(find(file, "ds64") + 8, 0, 24); /* as ffmpeg writes to a pipe */
    assert_reads_as(file, by, audio, 1e-6);
}

TEST_LOOP(a_size_of_zero_is_a_placeholder_in_either_byte_order, by, 2)
{
    sound audio = noise(0.5);
    bytes wav = encoded(audio, PCM_WAV), big = encoded(audio, PCM_WAV | SF_ENDIAN_BIG);
    put_32(wav.data + WAV_SIZE_AT, 0);
    assert_reads_as(wav, by, audio, 1e-4);
    put_32(big.data + WAV_SIZE_AT, 0);
    assert_reads_as(big, by, audio, 1e-4);
}

TEST_LOOP(a_streamed_wav_is_read_past_its_placeholder, i, 3)
{
    static const uint32_t placeholders[] = {0x7ffff000, 0x80000000, 0xffffffff};
    const int64_t silent_frames = INT64_C(0x90000000);
    sound audio = noise(0.5);
    bytes file = encoded(audio, PCM_WAV);
    put_32(file.data + WAV_SIZE_AT, placeholders[i]);
    int sparse = open(deliver((bytes){file.data, WAV_HEADER_BYTES}, BY_FILE), O_WRONLY);
    ck_assert_int_gt(pwrite(sparse, file.data + WAV_HEADER_BYTES, file.length - WAV_HEADER_BYTES,
                            WAV_HEADER_BYTES + 2 * silent_frames),
                     0);
    close(sparse);

    tw_stream *stream;
    assert_ok(tw_audio_open("audio", NULL, &stream, &test_error));
    ck_assert_int_eq(stream->frames, silent_frames + FRAMES);
    assert_ok(tw_stream_seek(stream, silent_frames, &test_error));
    assert_near(sound_level_db(sound_of_stream(stream)), sound_level_db(audio), 0.01);
}

TEST_LOOP(audio_that_a_stale_header_leaves_out_is_refused, by, 2)
{
    bytes file = encoded(noise(0.5), PCM_WAV);
    put_32(file.data + 4, WAV_HEADER_BYTES - 8 + FRAMES);
    put_32(file.data + WAV_SIZE_AT, FRAMES);
    assert_bad_input(read_through(file, by), "only the first 0.250 s");
}

TEST_LOOP(chunks_tags_and_padding_after_the_audio_are_not_audio, by, 2)
{
    enum { LONG = 10000 };
    sound audio = noise(0.5);
    char *text = memset(test_alloc(LONG, 1), 'x', LONG);
    bytes file = joined(joined(encoded(audio, PCM_WAV), "iXML\x10\x27\0\0", 8), text, LONG);
    file = joined(joined(file, "ID3\3\0\0\0\0\x4e\x10", 10), text, LONG);
    assert_reads_as(joined(file, test_alloc(LONG, 1), LONG), by, audio, 1e-4);

    file = joined(encoded(audio, SF_FORMAT_W64 | SF_FORMAT_PCM_16),
                  "junk\xf3\xac\xd3\x11\x8c\xd1\0\xc0\x4f\x8e\xdb\x8a\x28\x27\0\0\0\0\0\0", 24);
    assert_reads_as(joined(file, text, LONG), by, audio, 1e-4);
}

TEST_LOOP(an_extensible_w64_of_floats_is_read_as_floats, by, 2)
{
    enum { FORMAT_BYTES = 40, W64_HEADER_BYTES = 24, GUID_BYTES = 16 };
    sound audio = noise(0.5);
    bytes plain = encoded(audio, SF_FORMAT_W64 | SF_FORMAT_FLOAT);
    const char *extensible = find(encoded(audio, SF_FORMAT_WAVEX | SF_FORMAT_FLOAT), "fmt ") + 8;
    char *format = find(plain, "fmt "), *data = find(plain, "data");
    put_32(format + GUID_BYTES, W64_HEADER_BYTES + FORMAT_BYTES);
    bytes file = {plain.data, (size_t)(format - plain.data) + W64_HEADER_BYTES};
    file = joined(joined(file, extensible, FORMAT_BYTES), data,
                  plain.length - (size_t)(data - plain.data));
    assert_reads_as(file, by, audio, 0);
}

TEST(a_w64_whose_header_was_written_twice_is_refused)
{
    bytes file = encoded(noise(0.5), SF_FORMAT_W64 | SF_FORMAT_PCM_24);
    bytes header = {file.data, file.length - (size_t)3 * FRAMES};
    assert_bad_input(read_through(joined(header, file.data, file.length), BY_FILE), "repeated");
}

/* The first frame is far larger than the rest, or far smaller, so a guess from it is far out. */
TEST_LOOP(an_mp3_without_a_xing_header_has_the_length_of_its_frames, starts_large, 2)
{
    /* Silent frames of MPEG-1 layer III, mono at 48 kHz, at 32 and at 320 kbit/s. */
    enum { COUNT = 250, FRAMES_IN_EACH = 1152 };
    static const char small[96] = "\xff\xfb\x14\xc0", large[960] = "\xff\xfb\xe4\xc0";
    bytes file = {test_alloc(COUNT, sizeof large), 0};
    for (int n = 0; n < COUNT; n++) {
        bool is_large = (n == 0) == starts_large;
        size_t length = is_large ? sizeof large : sizeof small;
        memcpy(file.data + file.length, is_large ? large : small, length);
        file.length += length;
    }
    tw_stream *stream;
    assert_ok(tw_audio_open(deliver(file, BY_FILE), NULL, &stream, &test_error));
    ck_assert_int_eq(stream->frames, (int64_t)COUNT * FRAMES_IN_EACH);
    assert_ok(tw_stream_seek(stream, RATE_HZ, &test_error));
    ck_assert_uint_eq(sound_of_stream(stream).frames, COUNT * FRAMES_IN_EACH - RATE_HZ);
    file.length -= 30;
    assert_bad_input(read_through(file, BY_FILE), "only the first 5.976 s");
}
