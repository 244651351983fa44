#include "io/png.h"

#include "base/file.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIGNATURE_BYTES = 8, PIXEL_BYTES = 8 }; /* red, green, blue and alpha, in 16 bits each */

typedef struct reader {
    png_structp png;
    png_infop info;
    png_bytep samples;
    tw_error *error;
} reader;

static void on_error(png_structp png, png_const_charp message)
{
    tw_error_set(png_get_error_ptr(png), "the PNG is damaged or cut short (%s); export it again",
                 message);
    png_longjmp(png, 1);
}

/* libpng's warnings are about colour profiles and comments, which are not used here. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static double channel(png_const_bytep pixel, size_t index)
{
    return png_get_uint_16(pixel + 2 * index) / 65535.0;
}

/* Rec. 709 luma, composited over white. */
static float grey_of(png_const_bytep pixel)
{
    double luma =
        0.2126 * channel(pixel, 0) + 0.7152 * channel(pixel, 1) + 0.0722 * channel(pixel, 2);
    return (float)(luma * channel(pixel, 3) + (1 - channel(pixel, 3)));
}

static tw_status read_pixels(reader *in, tw_grey_image *image)
{
    png_set_user_limits(in->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours has a better message */
    png_set_keep_unknown_chunks(in->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(in->png, in->info);
    size_t width = png_get_image_width(in->png, in->info);
    size_t height = png_get_image_height(in->png, in->info);
    if ((double)width * (double)height > TW_MAX_PIXELS)
        return tw_fail(in->error,
                       "the image has %zu by %zu pixels, and the limit is as many as 4096 by 4096; "
                       "scale it down",
                       width, height);

    png_set_expand_16(in->png);
    png_set_gray_to_rgb(in->png);
    png_set_add_alpha(in->png, 0xffff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(in->png);
    png_read_update_info(in->png, in->info);
    in->samples = calloc(width * height, PIXEL_BYTES);
    *image = (tw_grey_image){width, height, calloc(width * height, sizeof *image->pixels)};
    if (!in->samples || !image->pixels)
        return tw_fail_memory(in->error);
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < height; row++)
            png_read_row(in->png, in->samples + row * width * PIXEL_BYTES, NULL);
    png_read_end(in->png, NULL);
    for (size_t i = 0; i < width * height; i++)
        image->pixels[i] = grey_of(in->samples + i * PIXEL_BYTES);
    return TW_OK;
}

static tw_status read_file(reader *in, FILE *file, tw_grey_image *image)
{
    png_byte signature[SIGNATURE_BYTES];
    if (fread(signature, 1, sizeof signature, file) != sizeof signature ||
        png_sig_cmp(signature, 0, sizeof signature) != 0)
        return tw_fail(in->error, "this is not a PNG image; export it as one");
    if (setjmp(png_jmpbuf(in->png)))
        return TW_BAD_INPUT;
    png_init_io(in->png, file);
    png_set_sig_bytes(in->png, SIGNATURE_BYTES);
    return read_pixels(in, image);
}

tw_status tw_png_read(const char *path, tw_run *run, tw_grey_image *image, tw_error *error)
{
    *image = (tw_grey_image){0};
    FILE *file;
    TW_TRY(tw_open_input(path, run, &file, error));
    reader in = {png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning),
                 .error = error};
    in.info = png_create_info_struct(in.png);
    tw_status status = in.info ? read_file(&in, file, image) : tw_fail_memory(error);
    png_destroy_read_struct(&in.png, &in.info, NULL);
    free(in.samples);
    fclose(file);
    if (status != TW_OK) {
        free(image->pixels);
        image->pixels = NULL;
        tw_error_prefix(error, "%s: ", path);
    }
    return status;
}
