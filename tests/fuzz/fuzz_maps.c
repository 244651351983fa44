/* Parts: a PNG image, or a baked soundmap without its checksum; and overrides of the scene below,
 * one to a line. Checksums are put right, since no fuzzer could guess them. */
#include "fuzz/scenes.h"

#include "io/digest.h"
#include "io/png.h"
#include "io/soundmap.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define SCENE_TO_SOUNDMAP                                                                          \
    "thruwall: 1\n"                                                                                \
    "settings: {model: soundmap}\n"                                                                \
    "materials: [{name: wood, loss_db: 20}]\n"                                                     \
    "rooms: [{name: hall, box: {min: [0, 0, 0], max: [4, 5, 3]}},\n"                               \
    "        {name: study, box: {min: [4, 0, 0], max: [8, 5, 3]}}]\n"                              \
    "doorways: [{name: front, between: [hall, study], centre: [4, 1, 1], width_m: 1,\n"            \
    "            height_m: 2, door: {material: wood, angle_deg: 30}}]\n"                           \
    "listeners: [{name: desk, position: [2, 3, 1.5]}]\n"                                           \
    "sources:\n"                                                                                   \
    "- name: radio\n"                                                                              \
    "  position: [6, 4, 1]\n"                                                                      \
    "  soundmap: "

static const char baked_scene[] = SCENE_TO_SOUNDMAP "map";
static const char painted_scene[] =
    SCENE_TO_SOUNDMAP "{image: map, box: {min: [0, 0, 0], max: [8, 5, 3]}}";

/* A painted map may be far larger, but then a case takes seconds. */
enum { MAX_PIXELS = 1 << 16 };

static uint32_t big_word(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return be32toh(word);
}

static uint32_t png_crc(const char *bytes, size_t length)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < length; i++) {
        crc ^= (unsigned char)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

/* A chunk is a word of length, a word of type, the data, and a word of checksum. */
static bool read_image(fuzz_case *input, char *bytes, size_t length)
{
    enum { SIGNATURE = 8, WORD = 4, FRAME = 3 * WORD, WIDTH_AT = 16, HEIGHT_AT = 20 };
    for (size_t at = SIGNATURE;
         at + FRAME <= length && big_word(bytes + at) <= length - at - FRAME;) {
        size_t size = big_word(bytes + at);
        uint32_t crc = htobe32(png_crc(bytes + at + WORD, WORD + size));
        at += FRAME + size;
        memcpy(bytes + at - WORD, &crc, WORD);
    }
    uint64_t pixels = (uint64_t)big_word(bytes + WIDTH_AT) * big_word(bytes + HEIGHT_AT);
    if (pixels > MAX_PIXELS && pixels <= TW_MAX_PIXELS)
        return false;
    tw_grey_image image;
    const char *path = fuzz_save_bytes("map", bytes, length);
    if (!fuzz_accepted(input, tw_png_read(path, input->run, &image, input->error)))
        return false;
    for (size_t i = 0; i < image.width * image.height; i++)
        FUZZ_EXPECT(image.pixels[i] >= 0 && image.pixels[i] <= 1);
    free(image.pixels);
    return true;
}

static bool read_baked(fuzz_case *input, char *bytes, size_t length)
{
    tw_digest digest = tw_digest_start();
    tw_digest_add(&digest, bytes, length);
    tw_digest_text sum = tw_digest_read(digest);
    memcpy(bytes + length, sum.text, sizeof sum.text);
    const char *path = fuzz_save_bytes("map", bytes, length + strlen(sum.text));
    tw_soundmap map;
    return fuzz_accepted(input,
                         tw_soundmap_read(path, input->run, &input->arena, &map, input->error));
}

void fuzz_one(fuzz_case *input)
{
    size_t length = input->parts[0].length;
    char *bytes = tw_arena_alloc(&input->arena, length + sizeof(tw_digest_text), 1);
    memcpy(bytes, input->parts[0].bytes, length);
    bool is_image = bytes[0] == '\x89';
    if (!(is_image ? read_image : read_baked)(input, bytes, length))
        return;

    const char *text = is_image ? painted_scene : baked_scene;
    tw_words overrides = fuzz_lines(input, 1);
    tw_scene_request request = {.path = fuzz_save_bytes("scene.yaml", text, strlen(text)),
                                .overrides = overrides.items,
                                .override_count = overrides.count};
    fuzz_load_and_ask(input, &request);
}
