/* Writing PNG files for tests. Each claims sRGB's gamma, as a paint program's would. */
#ifndef TESTS_SUPPORT_IMAGES_H
#define TESTS_SUPPORT_IMAGES_H

#include <stdbool.h>

typedef struct png_shape {
    unsigned width, height;
    int colour_type, depth; /* libpng's; a palette holds blue, and then a transparent black */
    bool interlaced;
} png_shape;

/* `rows` are as the file stores them, from the top. */
void write_png(const char *path, png_shape shape, const unsigned char *rows);
void write_grey_png(const char *path, unsigned width, unsigned height, const unsigned char *rows);

#endif
