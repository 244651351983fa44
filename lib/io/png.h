/* A PNG of any depth and colour type, as grey. */
#ifndef TW_IO_PNG_H
#define TW_IO_PNG_H

#include "base/run.h"

enum { TW_MAX_PIXELS = 4096 * 4096 };

typedef struct tw_grey_image {
    size_t width, height;
    float *pixels; /* from 0 for black to 1 for white, row by row from the top */
} tw_grey_image;

/* Values count as they are stored, whatever gamma the file claims. A colour counts by its Rec. 709
 * luma, and what is transparent lies on white. On success the caller frees `pixels`. */
tw_status tw_png_read(const char *path, tw_run *run, tw_grey_image *image, tw_error *error);

#endif
