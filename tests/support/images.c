#include "support/images.h"

#include "support/test.h"

#include <png.h>

void write_png(const char *path, png_shape shape, const unsigned char *rows)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, shape.width, shape.height, shape.depth, shape.colour_type,
                 shape.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_gAMA(png, info, 1 / 2.2);
    if (shape.colour_type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, (const png_color[]){{0, 0, 255}, {0, 0, 0}}, 2);
        png_set_tRNS(png, info, (const png_byte[]){255, 0}, 2, NULL);
    }
    png_write_info(png, info);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (size_t row = 0; row < shape.height; row++)
            png_write_row(png, rows + row * png_get_rowbytes(png, info));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    ck_assert_int_eq(fclose(file), 0);
}

void write_grey_png(const char *path, unsigned width, unsigned height, const unsigned char *rows)
{
    write_png(path, (png_shape){width, height, PNG_COLOR_TYPE_GRAY, .depth = 8}, rows);
}
