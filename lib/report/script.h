/* A figure as a gnuplot script that draws to standard output. */
#ifndef TW_REPORT_SCRIPT_H
#define TW_REPORT_SCRIPT_H

#include "base/figure.h"

#include <stdio.h>

typedef enum tw_picture_kind { TW_PICTURE_SVG, TW_PICTURE_PNG, TW_PICTURE_PDF } tw_picture_kind;

/* The figure needs a panel. False when memory runs out. */
bool tw_write_script(FILE *stream, const tw_figure *figure, tw_picture_kind kind);

#endif
