#include "io/png.h"

#include "support/images.h"
#include "support/test.h"

#include <png.h>
#include <stdlib.h>

/* Two pixels in a row, as the file stores them, and the greys that they stand for. */
static const struct {
    int colour_type, depth;
    unsigned char row[16];
    double greys[2];
} kinds[] = {
    {PNG_COLOR_TYPE_GRAY, 1, {0x40}, {0, 1}},
    {PNG_COLOR_TYPE_GRAY, 2, {0x60}, {1 / 3.0, 2 / 3.0}},
    {PNG_COLOR_TYPE_GRAY, 4, {0x3f}, {0.2, 1}},
    {PNG_COLOR_TYPE_GRAY, 8, {51, 204}, {0.2, 0.8}},
    {PNG_COLOR_TYPE_GRAY, 16, {0x01, 0x02, 0x80, 0x00}, {258 / 65535.0, 32768 / 65535.0}},
    {PNG_COLOR_TYPE_GRAY_ALPHA, 8, {0, 0, 0, 51}, {1, 0.8}},
    {PNG_COLOR_TYPE_RGB, 8, {255, 0, 0, 51, 51, 51}, {0.2126, 0.2}},
    {PNG_COLOR_TYPE_RGB_ALPHA, 16, {0, 0, 255, 255, 0, 0, 255, 255}, {0.7152, 1}},
    {PNG_COLOR_TYPE_PALETTE, 8, {0, 1}, {0.0722, 1}},
};

TEST_LOOP(every_depth_and_colour_type_is_read_as_stored, i, 2 * TW_COUNT(kinds))
{
    write_png("a.png",
              (png_shape){2, 1, kinds[i / 2].colour_type, kinds[i / 2].depth, .interlaced = i % 2},
              kinds[i / 2].row);
    tw_grey_image image;
    assert_ok(tw_png_read("a.png", NULL, &image, &test_error));
    ck_assert(image.width == 2 && image.height == 1);
    assert_near(image.pixels[0], kinds[i / 2].greys[0], 1e-7);
    assert_near(image.pixels[1], kinds[i / 2].greys[1], 1e-7);
    free(image.pixels);
}

TEST(a_file_that_is_cut_anywhere_is_refused)
{
    write_grey_png("a.png", 2, 2, (const unsigned char[]){0, 80, 160, 240});
    size_t length;
    const char *bytes = read_file("a.png", &length);
    tw_grey_image image;
    for (size_t kept = 0; kept < length; kept++) {
        write_bytes("cut.png", bytes, kept);
        assert_bad_input(tw_png_read("cut.png", NULL, &image, &test_error),
                         kept < 8 ? "cut.png: this is not a PNG" : "cut.png: the PNG is damaged");
    }
}

TEST(an_image_beyond_the_limit_is_refused)
{
    write_png("a.png", (png_shape){4096, 4097, PNG_COLOR_TYPE_GRAY, .depth = 1},
              test_alloc(4097, 4096 / 8));
    tw_grey_image image;
    assert_bad_input(tw_png_read("a.png", NULL, &image, &test_error), "4096 by 4097 pixels");
}
